"""The editing commands, with their keys."""

from PySide6.QtWidgets import QMenu, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.editor.files import DocumentStore
from mimoflow_desktop.ui.editor.finder import FindBar
from mimoflow_desktop.ui.editor.text import ScriptEdit
from mimoflow_desktop.ui.editor.typing_aids import toggle_comment
from mimoflow_desktop.ui.widgets.dialogs import ask_line
from mimoflow_desktop.ui.widgets.menus import action


def command_menu(
    app: AppContext, page: QWidget, text: ScriptEdit, finder: FindBar, files: DocumentStore
) -> QMenu:
    """The keys work while `page` is in sight."""
    menu = QMenu(page)
    wrap = action(menu, tr("Wrap long lines"), lambda: app.memory.setValue("wrap", wrap.isChecked()), "Alt+Z")
    wrap.setCheckable(True)
    wrap.toggled.connect(text.wrap)
    wrap.setChecked(bool(app.memory.value("wrap", True, bool)))
    page.addAction(wrap)
    for group in (
        [
            (tr("Find"), finder.open, "Ctrl+F"),
            (tr("Find and replace"), lambda: finder.open(replacing=True), "Ctrl+H|Ctrl+Alt+F"),
            (tr("Find next"), finder.step, "F3"),
            (tr("Go to line…"), lambda: app.start(_go_to_line(text)), "Ctrl+G"),
        ],
        [
            (
                tr("Comment or uncomment"),
                lambda: toggle_comment(text.textCursor(), text.comment_sign),
                "Ctrl+/",
            ),
            (tr("Complete the name"), text.suggest, "Ctrl+Space|Alt+/"),
            (tr("Explain the name"), text.show_help, "Shift+F1"),
            (tr("Next problem"), text.next_problem, "F8"),
            (tr("Fix this line"), text.fix_here, "Alt+Return"),
        ],
        [
            (tr("Larger text"), lambda: text.zoom(1), "Ctrl++|Ctrl+="),
            (tr("Smaller text"), lambda: text.zoom(-1), "Ctrl+-"),
            (tr("Usual size"), lambda: text.zoom(0), "Ctrl+0"),
        ],
        [
            (tr("Discard edits"), files.revert, ""),
            (tr("Save as a workflow…"), lambda: app.start(files.save_as()), "Ctrl+Shift+S"),
        ],
    ):
        menu.addSeparator()
        for title, work, keys in group:
            page.addAction(action(menu, title, work, *keys.split("|")))
    return menu


async def _go_to_line(text: ScriptEdit) -> None:
    if typed := (await ask_line(text, tr("Go to line"), tr("Go"), str(text.line)) or "").strip():
        if not typed.isdecimal():
            raise Refused(tr("“{text}” is not a line number.", text=typed))
        text.go_to_line(int(typed[:9]))
        text.setFocus()
