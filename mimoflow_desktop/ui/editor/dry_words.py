"""A dry run's figures and troubles, in words."""

from collections import Counter
from typing import NamedTuple

from mimoflow_desktop.core.language import plural, tr
from mimoflow_desktop.core.values import as_text
from mimoflow_desktop.runtime.authoring import DRY_LIMITS, dry_problems
from mimoflow_desktop.runtime.record.view import RunView
from mimoflow_desktop.ui.editor.failures import errors_of, place_of
from mimoflow_desktop.ui.theme.tokens import Tone
from mimoflow_desktop.ui.words import agent_count, joined

MOST_REMARKS, MOST_MODELS = 3, 3


class Remark(NamedTuple):
    text: str
    tone: Tone
    line: int = 0


def totals(view: RunView, uncertain: int) -> str:
    models = Counter(agent.model or tr("no model chosen") for agent in view.agents.values())
    named = [
        name if len(models) == 1 else f"{name} × {count}" for name, count in models.most_common(MOST_MODELS)
    ]
    said = joined(agent_count(len(view.agents)), *named, "…" if len(models) > MOST_MODELS else "")
    one = tr("1 of them follows from a placeholder answer, so the real number may vary.")
    many = tr("{n} of them follow from placeholder answers, so the real number may vary.")
    return f"{said}\n{plural(uncertain, one, many)}" if uncertain else said


def remarks(view: RunView) -> list[Remark]:
    found, errors = [], errors_of(view)
    for problem in dry_problems(view)[:MOST_REMARKS]:
        line, text = place_of(problem, view.started.path)
        if any(f"limits.{name}" in text for name in DRY_LIMITS):  # which are not the user's settings
            text = tr(
                "The dry run was cut short, because the script took too long. Look for an endless loop."
            )
        if problem in errors:  # which may start with an agent's label
            found.append(Remark(text, "bad", line))
        else:
            found.append(Remark(text[:1].upper() + text[1:], "warn", line))
    if not found and not view.agents and view.ended and view.ended.result is not None:
        early = tr("It starts no agent, and returns: {result}", result=as_text(view.ended.result))
        found.append(Remark(early, "text"))
    return found
