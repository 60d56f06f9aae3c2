"""The places in the window. A screen is a widget made as `Screen(app)`, with a method `open(route)`."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from msgspec import UNSET

from mimoflow_desktop.core.values import Json
from mimoflow_desktop.runtime import RunView
from mimoflow_desktop.runtime.workflows import Script


@dataclass(frozen=True)
class ToGallery:
    """With a `script`, its launch form is open, filled with `args`.

    With `reuse`, the form has that run's models and effort, and is set to take its answers.
    """

    screen: ClassVar = "gallery.screen:GalleryScreen"
    script: Script | None = None
    args: Json = UNSET
    reuse: RunView | None = None


@dataclass(frozen=True)
class ToRun:
    """With `call`, that agent's conversation is open. With `script`, a resume uses that edited script.

    With `thread`, it shows the end of the thread under its result.
    """

    screen: ClassVar = "run.screen:RunScreen"
    run_id: str
    call: int | None = None
    script: Script | None = None
    thread: bool = False


@dataclass(frozen=True)
class ToReview:
    screen: ClassVar = "review.screen:ReviewScreen"
    worktree_id: str | None = None


@dataclass(frozen=True)
class ToEditor:
    """A file, or the script of `run_id`, or one written for the `job` described, or else a new one."""

    screen: ClassVar = "editor.screen:EditorScreen"
    path: Path | None = None
    run_id: str | None = None
    job: str = ""
    line: int = 0


@dataclass(frozen=True)
class ToSettings:
    """With `tab`, such as "providers", that tab is open."""

    screen: ClassVar = "settings.screen:SettingsScreen"
    tab: str = ""


Route = ToGallery | ToRun | ToReview | ToEditor | ToSettings
