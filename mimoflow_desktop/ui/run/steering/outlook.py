"""Why a run stopped, and what resuming it would do, in words."""

import re
from collections import Counter
from typing import Literal

from mimoflow_desktop.core.errors import without_file
from mimoflow_desktop.core.language import plural, sentences, tr
from mimoflow_desktop.core.settings.limits import limit_named
from mimoflow_desktop.core.values import clip, one_line, without_colours
from mimoflow_desktop.runtime import AgentNode, Fate, NodeStatus, Preview, RunView
from mimoflow_desktop.ui.formatting import compact, money, unmarked

Remedy = Literal["settings", "limit", "rest", "retry", "script", "form"]
LONGEST_HEADLINE, LONGEST_CAUSE = 300, 500
# Where in the script it was thrown, and by which primitive, is of no use to someone who only pressed Run.
ORIGIN = re.compile(r"\A[^\n]*?:\d+:\d+: (Error: )?(\w+\(\): )?")
SCRIPT_BUG = re.compile(r"(Type|Reference|Range|Syntax|Name|NoMethod)Error\b")


def headline(view: RunView) -> str:
    assert view.ended
    counts = view.root.counts
    if view.status == "completed" and counts["failed"] == counts.total() == 1:
        reasons = [agent.failure.reason for agent in view.agents.values() if agent.failure]
        if reasons == ["check-failed"]:
            return tr("The run completed, but its agent's work did not pass the check.")
        return tr("The run completed, but its agent failed.")
    if view.status == "completed" and counts["failed"]:
        text = tr("The run completed, but {failed} of its {total} agents failed. Its result may have gaps.")
        return text.format(failed=f"{counts['failed']:,}", total=f"{counts.total():,}")
    if view.status == "completed" and counts["skipped"] and not view.problems:
        text = (
            tr("This was a sample: {ran} of {total} agents ran, and the result covers only those.")
            if view.sampled
            else tr("{ran} of {total} agents ran, and the result covers only those. You skipped the rest.")
        )
        return text.format(ran=f"{counts['completed']:,}", total=f"{counts.total():,}")
    if view.status == "completed":
        return plural(
            view.problems, tr("The run completed with 1 error."), tr("The run completed with {n} errors.")
        )
    if view.started.dry:
        return tr("The dry run stopped early.")
    return {
        "interrupted": tr("The app closed while this run was working. Its finished work is saved."),
        "failed": one_line(_error(view)[0], LONGEST_HEADLINE) or tr("The run failed."),
        "cancelled": tr("This run was stopped. Its finished work is saved."),
        "person": tr("This run is paused. Its work so far is saved."),
        "hand-over": tr("This run paused to go on in the background. Its work so far is saved."),
        "spending-cap": tr("This run paused at its spending cap."),
        "login": tr("An outside agent is not logged in. Log in to it, then resume."),
        "bad-key": tr("This run needs a working key. Its work so far is saved."),
        "forbidden": tr("The provider denies access. Mend that, or resume on another model."),
        "quota": tr("The provider's quota has run out. Add credit, or resume on another model."),
        "outage": tr("The provider is not answering. Resume when it is back, or on another model."),
        "search": tr("Web search is not working. Mend it in the settings, then resume."),
        "question": tr("The script has a question. Resume, and answer it here in the window."),
    }[view.ended.cause or ("person" if view.status == "paused" else view.status)]


def cause(view: RunView) -> str:
    assert view.ended
    if view.ended.cause == "question":
        return unmarked(view.ended.error or "")
    if view.ended.cause in ("spending-cap", "person", "hand-over"):  # the headline has said it
        return ""
    if view.status != "failed" or view.started.dry or view.ended.cause:
        return clip(view.ended.error or "", LONGEST_CAUSE)
    lines = [clip(_error(view)[1], LONGEST_CAUSE)]
    if view.root.counts["failed"]:
        agent = next(
            node for node in view.root.walk() if isinstance(node, AgentNode) and node.status == "failed"
        )
        detail = one_line(agent.failure.detail if agent.failure else "", LONGEST_HEADLINE)
        if detail not in one_line(view.ended.error or "", LONGEST_CAUSE):
            lines.append(tr("Before that, “{agent}” failed: {error}", agent=agent.label, error=detail))
    return "\n".join(filter(None, lines))


def _error(view: RunView) -> tuple[str, str]:
    """The first line of what ended the run, and the rest."""
    first, _, rest = without_colours(view.summary().error or "").strip().partition("\n")
    return without_file(first), rest.strip()


def remedy(view: RunView, preview: Preview | None) -> Remedy | None:
    """What would mend a run that has ended, where a plain resume would not."""
    assert view.ended
    error, counts = view.ended.error or "", view.root.counts
    if view.ended.cause in ("bad-key", "quota", "search"):
        return "settings"
    if view.status == "failed" and limit_named(error):
        return "limit"
    fails_again = view.status == "failed" and bool(preview and preview.error)
    if counts["skipped"] and (fails_again or view.status == "completed"):
        return "rest"
    if not (fails_again and preview):
        return None
    if fates_of(view, preview, "failed")["reused"]:
        return "retry"
    has_form = not (view.options.follows or view.options.parent)
    return "form" if has_form and not SCRIPT_BUG.match(ORIGIN.sub("", error)) else "script"


def advice(view: RunView, remedy: Remedy | None, preview: Preview | None) -> str:
    if view.status == "completed" and remedy == "rest":
        return tr("Running the rest keeps the answers so far. Steps that build on all the answers run again.")
    if view.status != "failed" or not preview:
        return ""
    steps: dict[Remedy | None, str] = {
        "limit": tr("Raise that limit, then resume."),
        "rest": tr("The script may need the answers of the agents that were skipped."),
        "retry": tr("The script may need the answers of the agents that failed."),
        "script": tr("Mend the script, then resume from the editor."),
        "form": tr("Change what you asked for, and run it again."),
    }
    saved = tr("The run failed, but its finished work is saved.")
    return sentences(saved, steps.get(remedy, tr("Resume to try again.")))


def fates_of(view: RunView, preview: Preview, status: NodeStatus) -> Counter[Fate]:
    """Counts the fates of the agents with that status. A failure or a skip that is "reused" stands."""
    return Counter(fate for call, fate in preview.fates.items() if view.agents[call].status == status)


def forecast(view: RunView, preview: Preview, retry_failed: bool) -> str:
    counts, failures = Counter(preview.fates.values()), fates_of(view, preview, "failed")
    standing, kept = failures["reused"], preview.kept
    skipped = fates_of(view, preview, "skipped")["reused"]
    fates = [
        (counts["reused"] - standing - skipped, tr("1 result is reused."), tr("{n} results are reused.")),
        (
            counts["continues"],
            tr("1 agent continues where it stopped."),
            tr("{n} agents continue where they stopped."),
        ),
        (
            counts["restarts"],
            tr("1 outside agent cannot load its conversation: it starts over, told what was done."),
            tr("{n} outside agents cannot load their conversations: they start over, told what was done."),
        ),
        (counts["again"], tr("1 runs again."), tr("{n} run again.")),
        (counts["starts"] + preview.new, tr("1 agent starts."), tr("{n} agents start.")),
        (counts["maybe"], tr("1 may run again."), tr("{n} may run again.")),
        (standing, tr("1 failure stands."), tr("{n} failures stand.")),
        (skipped, tr("1 stays skipped."), tr("{n} stay skipped.")),
    ]
    said = [plural(*fate) for fate in fates if fate[0]]
    if failures["again"] and not retry_failed:
        said.append(tr("A failed agent is tried again if no later step has gone on without it."))
    if kept.cost:
        said.append(tr("{money} is not spent again.", money=money(kept.cost)))
    elif kept.tokens:
        said.append(tr("{count} tokens are not spent again.", count=compact(kept.tokens)))
    return sentences(*said, tr("Resuming can make new model calls."))


def warning(view: RunView, preview: Preview) -> str:
    if preview.error and preview.error == view.summary().error:
        return tr("As it stands, a resume fails in the same way.")
    if preview.error:
        return tr("As it stands, the script fails before anything runs: {error}", error=preview.error)
    if preview.head_moved:
        return tr("The project's HEAD has moved since this run, so reused results may describe older code.")
    return ""
