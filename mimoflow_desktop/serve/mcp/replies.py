"""A run as a model reads it: short, and saying where the rest is."""

import time

from mimoflow_desktop.core.values import Json, as_text, clip, one_line
from mimoflow_desktop.runtime import RunView, Service, TranscriptLine
from mimoflow_desktop.serve import shapes

RESULT_CHARACTERS = 4000
FIRST_LINES, LAST_LINES = 40, 160
LINE_CHARACTERS = 300
MOST_WORKTREES = 20


async def outcome(service: Service, view: RunView, *, with_transcript: bool) -> dict[str, Json]:
    report = await shapes.detailed(service, view)
    cuts = []
    for name in ("result", "error"):
        if len(text := as_text(report[name])) > RESULT_CHARACTERS:
            report[name] = text[:RESULT_CHARACTERS]
            cuts.append(f"The {name} is cut to {RESULT_CHARACTERS:,} of its {len(text):,} characters.")
    if (count := len(report["worktrees"])) > MOST_WORKTREES:
        del report["worktrees"][MOST_WORKTREES:]
        cuts.append(f"Only {MOST_WORKTREES} of {count:,} worktrees are listed.")
    if with_transcript:
        report["transcript"] = _transcript(view.transcript)
        if _is_cut(view.transcript):
            cuts.append("The transcript is cut.")
    if cuts:
        report["cut"] = " ".join([*cuts, f"`mimoflow show {view.id} --json` prints everything."])
    return _short_labels(report)


def listed(row: dict[str, Json]) -> dict[str, Json]:
    return _short_labels(row) | {
        "error": one_line(row["error"]) if "error" in row else None,
        "secondsSinceActivity": max(0, round(time.time() - row["updatedAt"] / 1000)),
    }


def headline(view: RunView) -> str:
    run = view.summary()
    where = f" ({one_line(run.phase, 60)})" if run.phase and run.status == "running" else ""
    errors = f", errors: {run.problems}" if run.problems else ""
    skipped = f", {run.skipped} skipped" if run.skipped else ""
    counts = f"{run.succeeded} of {run.agents} agents done{skipped}{errors}"
    return f"Run {run.id} of {one_line(run.name, 60)}: {run.status}{where}, {counts}."


def _transcript(lines: list[TranscriptLine]) -> list[str]:
    gap = len(lines) - FIRST_LINES - LAST_LINES
    if gap <= 0:
        return [*map(_line, lines)]
    return [*map(_line, lines[:FIRST_LINES]), f"[{gap:,} lines left out]", *map(_line, lines[-LAST_LINES:])]


def _is_cut(lines: list[TranscriptLine]) -> bool:
    return len(lines) > FIRST_LINES + LAST_LINES or any(len(line.text) > LINE_CHARACTERS for line in lines)


def _line(line: TranscriptLine) -> str:
    return f"{line.kind}: {clip(line.text, LINE_CHARACTERS)}"


def _short_labels(report: dict[str, Json]) -> dict[str, Json]:
    return report | {name: one_line(report[name]) for name in ("name", "currentPhase") if name in report}
