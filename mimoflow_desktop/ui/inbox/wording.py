"""What an item of the inbox asks, in words."""

from typing import NamedTuple

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.questions import Approval, FanOut, InboxItem, PermissionRequest, Question
from mimoflow_desktop.core.values import one_line, spelled_out
from mimoflow_desktop.ui.formatting import unmarked


def asks(item: InboxItem) -> str:
    is_own = item.label in ("", item.run_name)  # not an agent's or a child workflow's
    who = one_line((item.workflow_title or item.run_name) if is_own else item.label, 40)
    match item:
        case Question():
            return tr("{who} has a question", who=f"“{who}”")
        case FanOut():
            more = plural(
                item.waiting, tr("{who} wants to start 1 more agent"), tr("{who} wants to start {n} agents")
            )
            return more.format(who=f"“{one_line(item.run_title, 40)}”")
        case Approval():
            asker = tr("The workflow “{name}”") if item.by_script else tr("The agent “{name}”")
            return _wish(item.need).asks.format(who=asker.format(name=who))


def consequences(item: Approval) -> dict[str, str]:
    """What each verdict allows."""
    wider = tr("This run and all its agents may {what}, without asking again.")
    return {
        "once": tr("Only what is shown above. Next time, you are asked again."),
        "run": wider.format(what=_wish(item.need).grant),
        "always": tr(
            "The same for every run in this project, until you remove it in Settings › Permissions."
        ),
        "refuse": tr("It is not done, and the script gets an error.")
        if item.by_script
        else tr("It is not done. The agent is told so, and carries on."),
    }


class _Wish(NamedTuple):
    asks: str
    grant: str  # what the request's rules allow, which may be more than was asked for


def _wish(need: PermissionRequest) -> _Wish:
    is_address = need.subject.startswith(("http://", "https://"))
    match need.kind:
        case "edit":
            return _Wish(tr("{who} wants to change a file"), tr("change this file in any way"))
        case "bash":
            return _Wish(tr("{who} wants to run a command"), tr("run this command, or any command in it"))
        case "web" if is_address:
            return _Wish(tr("{who} wants to open a web page"), tr("open any page of this site"))
        case "web" if need.subject.startswith("search "):
            return _Wish(tr("{who} wants to search the web"), tr("search the web for anything"))
        case "web":
            return _Wish(tr("{who} wants to use the web"), tr("make this request"))
        case "mcp" if not need.confined and need.subject.partition("/")[2].startswith("start with "):
            return _Wish(
                tr("{who} wants to load the project's settings, which may run programs"),
                tr("load these settings"),
            )
        case "mcp" if not need.confined:
            return _Wish(tr("{who} wants to start an MCP server"), tr("start this server"))
        case "mcp":
            return _Wish(tr("{who} wants to use an MCP server's tool"), tr("use this tool with any input"))
        case "external" if need.is_command:
            return _Wish(
                tr("{who} wants to run a command outside the sandbox"),
                tr("run this command, or any command in it, outside the sandbox"),
            )
        case "external" if is_address:
            return _Wish(tr("{who} wants to open a private address"), tr("open any page of this site"))
    return _Wish(
        tr("{who} wants a file that is private, or outside the project"),
        tr("use this file, or all that is in this folder"),
    )


def gist(item: InboxItem) -> str:
    match item:
        case Question():
            return unmarked(item.text.strip().partition("\n")[0])
        case FanOut():
            return item.model
        case Approval():
            return one_line(spelled_out(item.need.subject))
