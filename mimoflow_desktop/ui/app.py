"""The window's entry point. It imports Qt late, because Qt may not load and a second launch needs none."""

from __future__ import annotations

import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.ui.shell.qt_errors import why_qt_failed
from mimoflow_desktop.ui.shell.single_instance import OpenRequest, only_window

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from mimoflow_desktop.ui.window import Window

# Each call into Qt lets a busy worker have the interpreter for this long; the default is 5 ms.
THREAD_TURN_S = 0.0003


def run_window(folder: Path | None, run_id: str | None) -> int:
    try:
        with only_window(OpenRequest(str(folder) if folder else None, run_id)) as ours:
            if ours:
                from mimoflow_desktop.ui.lifecycle import run_application

                run_application(lambda application: open_window(application, folder, run_id))
    except (ImportError, Refused) as error:
        print(why_qt_failed(str(error)) if isinstance(error, ImportError) else error, file=sys.stderr)
        return 1
    return 0


@asynccontextmanager
async def open_window(
    application: QApplication, folder: Path | None, run_id: str | None
) -> AsyncIterator[Window]:
    from mimoflow_desktop.runtime import open_service
    from mimoflow_desktop.ui.app_context import AppContext
    from mimoflow_desktop.ui.routes import ToGallery, ToRun
    from mimoflow_desktop.ui.theme.style import apply_theme
    from mimoflow_desktop.ui.window import Window

    sys.setswitchinterval(THREAD_TURN_S)
    async with open_service(attended=True) as service:
        app = AppContext(service)

        def dress() -> None:
            apply_theme(application, service.settings.theme)

        dress()
        app.settings_changed.connect(dress)
        application.styleHints().colorSchemeChanged.connect(app.settings_changed)
        app.open_project(folder or app.last_project())
        left = await app.run_left_behind(folder)
        run_id = run_id or left
        window = Window(app)
        app.go(ToRun(run_id) if run_id else ToGallery())
        window.show()
        try:
            yield window
        finally:
            window.put_away()
            await app.close()
