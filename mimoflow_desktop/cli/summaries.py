"""A run's status, figures and next step, as text for the terminal."""

from collections import Counter

from mimoflow_desktop.core.conversation import Usage
from mimoflow_desktop.core.events import RunSummary
from mimoflow_desktop.core.settings.limits import limit_named
from mimoflow_desktop.runtime import RunView


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def status_of(run: RunSummary) -> str:
    if run.status == "running" and run.asking:
        return "waiting for you"
    if run.status == "completed" and run.problems:
        return f"completed with {count(run.problems, 'error')}"
    return "completed in part" if run.status == "completed" and run.skipped else run.status


def agents_of(run: RunSummary) -> str:
    others = {"failed": run.failed, "skipped": run.skipped, "reused": run.reused}
    extras = [f"{number:,} {word}" for word, number in others.items() if number]
    return ", ".join([f"{run.succeeded:,} of {count(run.agents, 'agent')} done", *extras])


def spending(usage: Usage) -> str:
    if usage.cost == 0:  # an outside agent may not have reported it yet
        return count(usage.tokens, "token")
    if usage.cost is None:
        cost = "price unknown"
    elif usage.cost < 0.005:
        cost = "under $0.01"
    else:
        cost = f"${usage.cost:,.2f}"
    return f"{count(usage.tokens, 'token')}, {cost}"


def closing(view: RunView) -> str:
    """How a run ended, and what to do next."""
    run = view.summary()
    if view.started.dry:
        lines = [f"Dry run of {run.name}: {status_of(run)}. Answers were placeholders.", *_plan(view)]
    else:
        lines = [f"Run {run.id} of {run.name}: {status_of(run)}. {agents_of(run)}; {spending(run.usage)}."]
    if run.saved.tokens:
        lines.append(f"Saved by reusing answers of run {view.options.reuse}: {spending(run.saved)}.")
    if run.error:
        lines.append(run.error)
    if not view.started.dry and run.status != "running" and (run.status != "completed" or run.failed):
        lines.append(f"To go on, keeping its finished work: mimoflow resume {run.id}{_what_to_change(view)}")
    elif run.status == "completed" and run.skipped:
        lines.append(f"To run the rest, keeping its finished work: mimoflow resume {run.id}")
    return "\n".join(lines)


def _what_to_change(view: RunView) -> str:
    """The options without which a resume would only stop in the same place."""
    run = view.summary()
    failed = run.status == "failed"
    if run.cause == "question":
        return " --answer ANSWER"
    if view.options.budget_tokens and run.usage.output >= view.options.budget_tokens:
        return " --budget-tokens MORE"
    if run.cause in (None, "spending-cap") and (limit := _limit_reached(view)):
        return f" --limit {limit}=MORE" + (" (or --script MENDED.js)" if failed else "")
    return " (with --script MENDED.js if the script is at fault)" if failed else ""


def _limit_reached(view: RunView) -> str | None:
    errors = [view.summary().error or ""]
    errors += [agent.failure.detail for agent in view.agents.values() if agent.failure]
    return limit_named(" ".join(errors))


def _plan(view: RunView) -> list[str]:
    """A line for each phase of a dry run, with its agents by model."""
    phases: dict[str, Counter[str]] = {phase.label: Counter() for phase in view.root.order}
    for agent in view.agents.values():
        workflow = agent.parent.parent
        title = f"{workflow.label} > {agent.parent.label}" if workflow.parent else agent.parent.label
        phases.setdefault(title.removesuffix(" > "), Counter())[agent.model or "the default model"] += 1
    lines = []
    for title, models in phases.items():
        agents = ", ".join(f"{count(n, 'agent')} on {model}" for model, n in models.items())
        if title or agents:
            lines.append(f"  {title or '(no phase)'}: {agents or 'no agents'}")
    return lines
