"""The dialog that tests a model. It says what it will send before it sends it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.model_info import ModelFinding
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.layout import refill
from mimoflow_desktop.ui.forms.model_menu import ModelMenu
from mimoflow_desktop.ui.settings.checks import state_chip
from mimoflow_desktop.ui.theme.tokens import MARGIN
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, frame, row
from mimoflow_desktop.ui.widgets.dialogs import NARROWEST, new_dialog, shown

CHIP_WIDTH = 60


def add_test_link(app: AppContext, menu: ModelMenu, head: QLayout) -> None:
    """Adds to `head` a link that tests the model in `menu`, and is hidden while there is none."""
    link = button(
        tr("Test…"), lambda: app.start(show_model_test(app, menu, menu.currentText().strip())), "link"
    )
    head.addWidget(link)
    link.setVisible(bool(menu.currentText()))
    menu.editTextChanged.connect(lambda text: link.setVisible(bool(text.strip())))


async def show_model_test(app: AppContext, parent: QWidget, name: str) -> None:
    async def send() -> None:
        close.setFocus()
        go.setEnabled(False)
        refill(results, [Note(tr("Waiting for its answer…"), kind="body")])
        refill(results, map(_line, await app.service.models.test(name)))
        go.setText(tr("Send again"))
        go.setEnabled(True)

    title = tr("Test {model}", model=name)
    dialog, results = new_dialog(parent, title), column()
    about = tr(
        "This sends the model one tiny request with a tool and a schema, and nothing from your project. "
        "The provider bills it like any other: usually a few hundred tokens."
    )
    close = button(tr("Close"), dialog.reject)
    go = button(tr("Send the request"), lambda: app.start(send(), replacing=dialog), "primary")
    heading = Label(title, "heading", wrap=True)
    heading.setFixedWidth(NARROWEST)
    layout = column(heading, Note(about, kind="body"), results, 4, row(STRETCH, close, go), margins=MARGIN)
    layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)  # so it grows with the findings
    dialog.setLayout(layout)
    go.setDefault(True)
    go.setFocus()
    try:
        await shown(dialog)
    finally:
        app.cancel(dialog)


def _line(finding: ModelFinding) -> QWidget:
    state, text = frame(row(state_chip(finding.state), STRETCH, gap=0)), Note(finding.text, "text", "body")
    state.setFixedWidth(CHIP_WIDTH)
    layout = row(state, text, grow=text)
    layout.setAlignment(state, Qt.AlignmentFlag.AlignTop)
    return frame(layout)
