"""Why a run stopped, and what resuming it would do, in words."""

from collections import Counter

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import clip
from mimoflow_desktop.runtime import Fate, Preview, RunView
from mimoflow_desktop.ui.formatting import compact, money, unmarked

LONGEST_CAUSE = 500


def headline(view: RunView) -> str:
    assert view.ended
    counts = view.root.counts
    if view.status == "completed" and counts["failed"]:
        text = tr("The run completed, but {failed} of its {total} agents failed. Its result may have gaps.")
        return text.format(failed=f"{counts['failed']:,}", total=f"{counts.total():,}")
    if view.status == "completed":
        return plural(
            view.problems, tr("The run completed with 1 error."), tr("The run completed with {n} errors.")
        )
    if view.started.dry:
        return tr("The dry run stopped early.")
    return {
        "interrupted": tr("The app closed while this run was working. Its finished work is saved."),
        "failed": tr("The run failed. Its finished work is saved."),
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
    return clip(view.ended.error or "", LONGEST_CAUSE)


def fates_of_failures(view: RunView, preview: Preview) -> Counter[Fate]:
    """One that is "reused" stands."""
    return Counter(fate for call, fate in preview.fates.items() if view.agents[call].failure)


def forecast(view: RunView, preview: Preview, retry_failed: bool) -> str:
    counts, failures = Counter(preview.fates.values()), fates_of_failures(view, preview)
    standing, kept = failures["reused"], preview.kept
    fates = [
        (counts["reused"] - standing, tr("1 result is reused."), tr("{n} results are reused.")),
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
    ]
    said = [plural(*fate) for fate in fates if fate[0]]
    if failures["again"] and not retry_failed:
        said.append(tr("A failure that nothing was built on is always tried again."))
    if kept.cost:
        said.append(tr("{money} is not spent again.", money=money(kept.cost)))
    elif kept.tokens:
        said.append(tr("{count} tokens are not spent again.", count=compact(kept.tokens)))
    return " ".join([*said, tr("Resuming can make new model calls.")])


def warning(preview: Preview, shown_cause: str) -> str:
    if preview.error and clip(preview.error, LONGEST_CAUSE) == shown_cause:
        return tr("As it stands, a resume fails in the same way.")
    if preview.error:
        return tr("As it stands, the script fails before anything runs: {error}", error=preview.error)
    if preview.head_moved:
        return tr("The project's HEAD has moved since this run, so reused results may describe older code.")
    return ""
