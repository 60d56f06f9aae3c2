"""The table of primitives: everything that a script can ask the runtime to do.

The functions that scripts call, the checks of their arguments, the linter, the editor's help and the
script writer's reference all come from here. To add a primitive, write its two functions and add a row.
"""

from collections.abc import Awaitable, Callable

from mimoflow_desktop.core.events import CallFinished
from mimoflow_desktop.runtime.context.call import CallContext
from mimoflow_desktop.runtime.primitives import agents, documents, files, questions, shell, web, worktrees
from mimoflow_desktop.script.vocabulary import HELPERS, LANGUAGE, WORKFLOW, Option, Signature

Perform = Callable[[CallContext], Awaitable[CallFinished]]


class Primitive(Signature, frozen=True, kw_only=True):
    """`live` and `dry` may raise Refused, which throws in the script, or NeedsPerson, which pauses it."""

    live: Perform
    dry: Perform  # with no model, command, network or write
    changes: bool  # it may change files, which makes later records stale (see `ScriptToolContext`)
    free: bool = False  # it costs nothing, so a resume repeats it if nothing was built on its result
    made_up: bool = False  # a dry run gives a placeholder for its result


READ_ONLY = Option("readOnly", "Change no file, by any means.", ("read_only",))
TIMEOUT = Option("timeoutMs", "Give up after this many milliseconds.", ("timeout_ms",))
AGENT_OPTIONS = (
    Option("label", "The title of the agent's card."),
    Option("phase", "The phase that the card is shown under."),
    Option("schema", "A JSON Schema. The result is a value that fits it, instead of text."),
    Option("model", "`provider/model`, or a group: lite, standard or ultra."),
    Option("effort", "How hard the model reasons, where it can."),
    Option("agentType", "general, explore, or a definition in an `agents` folder."),
    Option("tools", "The only tools that the agent may use."),
    READ_ONLY,
    Option("isolation", '"worktree" to work in a new git worktree, kept for review.'),
    Option("base", "The worktree that an isolated agent starts from."),
    Option("cwd", "The worktree to work inside."),
    Option("check", "A command that must exit 0 afterwards."),
    TIMEOUT,
    Option("stallMs", "Send a request again once the model has been silent this long."),
    Option("throws", "If the agent fails, throw its reason instead of giving null."),
    Option("retry", "`{attempts, baseMs, maxMs}`: start again after a rejection, timeout or error."),
)

SH_OPTIONS = (
    Option("cwd", "The folder or worktree to run in."),
    READ_ONLY,
    TIMEOUT,
    Option("outsideSandbox", "Run it with the user's logins. It takes the `external` permission."),
    Option("repeatable", "Run it again on resume if it was caught running."),
    Option("check", "Show its outcome in Review as the worktree's check. It is repeatable."),
)
ASK_OPTIONS = (
    Option("schema", "A JSON Schema that the answer must fit."),
    Option("default", "The answer when there is no window."),
    Option("show", "A value to show with the question: Markdown, or a list of objects as a table."),
    Option("choices", "Buttons. The answer is the one pressed, or with `schema`, `{choice, value}`."),
)
TABLE_OPTIONS = (
    Option("sheet", "The name of a workbook's sheet."),
    Option("headerRow", "The row that names the columns, counted from 1."),
)
WRITE_TABLE_OPTIONS = (
    Option("beside", "The table's source. If that is outside the workspace, a new file is made next to it."),
)

# fmt: off
TABLE = (
    Primitive(
        "agent", ("prompt: text", "options: options"),
        "Runs a fresh agent. Gives its text or a value that fits `schema`, or null if it fails.",
        AGENT_OPTIONS, live=agents.run_agent, dry=agents.dry_agent, changes=True, made_up=True,
    ),
    Primitive(
        "skill", ("name: text", "params", "options: options"),
        "Runs an agent on a SKILL.md. Throws if it fails.",
        AGENT_OPTIONS, live=agents.run_skill, dry=agents.run_skill, changes=True, made_up=True,
    ),
    Primitive(
        "sh", ("command: text", "options: options"),
        "Runs a command with no model. Gives `{code, stdout, stderr}`.",
        SH_OPTIONS, live=shell.run_sh, dry=shell.dry_sh, changes=True, made_up=True,
    ),
    Primitive(
        "ask", ("question: text", "options: options"), "Asks a person, and gives the answer.",
        ASK_OPTIONS, live=questions.ask, dry=questions.dry_ask, changes=False, made_up=True,
    ),
    Primitive(
        "worktree", ("...sources: reference",), "Makes a worktree from HEAD, or by merging the given ones.",
        live=worktrees.make_worktree, dry=worktrees.dry_worktree, changes=False,
    ),
    Primitive(
        "readFile", ("path: text",), "Gives a file's text, or null if there is no such file.",
        live=files.read_file, dry=files.read_file, changes=False, free=True,
    ),
    Primitive(
        "writeFile", ("path: text", "content: scalar"), "Writes a file, and makes its folders.",
        live=files.write_file, dry=files.dry_write_file, changes=True,
    ),
    Primitive(
        "glob", ("pattern: text",), "Gives the matching paths, relative and sorted.",
        live=files.glob, dry=files.glob, changes=False, free=True,
    ),
    Primitive(
        "exists", ("path: text",), "Says whether a file or folder exists.",
        live=files.exists, dry=files.exists, changes=False, free=True,
    ),
    Primitive(
        "listFiles", ("source: text",), "Gives the visible files of a folder or pattern.",
        live=documents.list_files, dry=documents.list_files, changes=False, free=True,
    ),
    Primitive(
        "readDocument", ("path: text",), "Gives `{text, scannedPages}` of a PDF, Office or text file.",
        live=documents.read_document, dry=documents.read_document, changes=False, free=True,
    ),
    Primitive(
        "readTable", ("path: text", "options: options"),
        "Gives `{columns, rows, above}` of a CSV or Excel file.",
        TABLE_OPTIONS, live=documents.read_table, dry=documents.read_table, changes=False, free=True,
    ),
    Primitive(
        "writeTable", ("path: text", "table", "options: options"),
        "Writes `{columns, rows}` as .xlsx or .csv, and gives its path, numbered if another file is there.",
        WRITE_TABLE_OPTIONS, live=documents.write_table, dry=documents.write_table, changes=True,
    ),
    Primitive(
        "websearch", ("query: text",), "Searches the web with no model. Gives the results as text.",
        live=web.use_web, dry=web.dry_web, changes=False, made_up=True,
    ),
    Primitive(
        "webfetch", ("url: text",), "Gives a page's text, with no model. Throws if it cannot be read.",
        live=web.use_web, dry=web.dry_web, changes=False, made_up=True,
    ),
    Primitive(
        "runInfo", (), "Gives `{dry, attended, costUSD, tokens}` for the run so far.",
        live=questions.run_info, dry=questions.run_info, changes=False,
    ),
    Primitive(
        "translations", (), "Gives the Chinese for each of the built-in workflows' phrases.",
        live=questions.translations, dry=questions.translations, changes=False,
    ),
)
TIMER = Primitive(
    "timer", ("ms: milliseconds",), "What `setTimeout` and `setInterval` call.",
    live=questions.timer, dry=questions.dry_timer, changes=False, free=True,
)
# fmt: on

PRIMITIVES = {each.name: each for each in (*TABLE, TIMER)}
CALLS = (*TABLE, WORKFLOW)  # the functions that a script's process makes from their signatures
VOCABULARY = {each.name: each for each in (*CALLS, *LANGUAGE, *HELPERS)}  # every name that a script can use
