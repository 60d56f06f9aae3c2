"""What steering asks of a person. A form stays open, with what was typed, until its answer is sound."""

import asyncio
from collections.abc import Awaitable, Callable

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLayout, QLineEdit, QPlainTextEdit, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text, well_formed
from mimoflow_desktop.runtime.inbox import typed_answer
from mimoflow_desktop.ui.desk import Desk
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN, font
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, button, column, row
from mimoflow_desktop.ui.widgets.dialogs import shown
from mimoflow_desktop.ui.widgets.markdown import MarkdownView, code_html


class Form(QDialog):
    def __init__(self, desk: Desk, parent: QWidget, title: str, text: str) -> None:
        super().__init__(parent.window())
        self._desk, self._problem = desk, Label("", "body", "bad", wrap=True)
        self._column = column(
            Label(title, "heading", wrap=True), Label(text, "body", "muted", wrap=True), margins=MARGIN
        )
        self.setLayout(self._column)
        self.setWindowTitle(title)
        self.setMinimumWidth(480)

    async def ask(self, fields: QLayout, verb: str, take: Callable[[], Awaitable[None]]) -> bool:
        """`take` reads the fields, and raises Refused at what is wrong with them."""

        async def submit() -> None:
            try:
                await take()
            except Refused as refused:
                self._problem.show_text(str(refused))
            else:
                self.accept()

        go = button(verb, lambda: self._desk.start(submit(), replacing=self), "primary")
        self._column.addLayout(
            column(fields, self._problem, 4, row(STRETCH, button(tr("Cancel"), self.reject), go))
        )
        self._problem.hide()
        go.setDefault(True)
        try:
            return bool(await shown(self))
        finally:
            self._desk.cancel(self)


async def _model_field(desk: Desk, model: str) -> QComboBox:
    field = QComboBox(editable=True)
    field.setAccessibleName(tr("Model"))
    field.addItems(await desk.service.models.choices())
    field.setCurrentText(model)
    return field


async def ask_model(desk: Desk, parent: QWidget, label: str, model: str) -> str | None:
    field = await _model_field(desk, model)

    async def take() -> None:
        nonlocal model
        model = (await desk.service.models.open(field.currentText().strip())).name

    text = tr("{agent} starts afresh. Its earlier attempt stays readable.", agent=label)
    form = Form(desk, parent, tr("Retry on another model"), text)
    return model if await form.ask(column(field), tr("Retry"), take) else None


async def ask_result(desk: Desk, parent: QWidget, label: str, schema: Json) -> tuple[Json] | None:
    field, value = QPlainTextEdit(tabChangesFocus=True), None
    field.setProperty("look", "field")
    field.setAccessibleName(tr("Result"))
    fields = column(field)
    if schema is not None:
        field.setFont(font("code"))
        shape = MarkdownView()
        shape.set_rendered(code_html(as_text(schema, 2), "json"))
        shape.setAccessibleName(tr("Schema"))
        fields = column(field, Label(tr("It must be JSON that fits this schema"), "small", "muted"), shape)

    async def take() -> None:
        nonlocal value
        value = await asyncio.to_thread(typed_answer, schema, well_formed(field.toPlainText()))

    text = tr("The script gets this as the result of {agent}, and goes on.", agent=label)
    form = Form(desk, parent, tr("Type the result"), text)
    return (value,) if await form.ask(fields, tr("Use this result"), take) else None


def number_in(field: QLineEdit) -> float:
    try:
        number = float(field.text())
    except ValueError:
        raise Refused(
            tr("{field}: “{text}” is not a number.", field=field.accessibleName(), text=field.text())
        ) from None
    return int(number) if number.is_integer() else number


def limit_names() -> dict[str, str]:
    return {
        "concurrency": tr("Agents at once"),
        "spend_usd": tr("Spending cap, in dollars"),
        "spend_tokens": tr("Token cap, where no price is known"),
        "agents": tr("Most agents in the run"),
    }


async def ask_options(desk: Desk, parent: QWidget, options: RunOptions, live: bool) -> RunOptions | None:
    """The model can be changed only for a resume."""
    defaults, lines = desk.service.settings.limits, QFormLayout()
    lines.setSpacing(GAP)
    model = None if live else await _model_field(desk, options.model)
    if model:
        lines.addRow(tr("Model"), model)
    fields: dict[str, QLineEdit] = {}
    for name, title in limit_names().items():
        field = fields[name] = QLineEdit(f"{options.limits[name]:.12g}" if name in options.limits else "")
        field.setPlaceholderText(f"{getattr(defaults, name):.12g}")
        field.setAccessibleName(title)
        lines.addRow(title, field)
    chosen = options

    async def take() -> None:
        nonlocal chosen
        limits = {name: value for name, value in options.limits.items() if name not in fields}
        limits |= {name: number_in(field) for name, field in fields.items() if field.text().strip()}
        defaults.but(limits)  # which refuses any that is out of range
        chosen = replace(options, limits=limits)
        if model and (name := model.currentText().strip()) != options.model:
            chosen = replace(chosen, model=(await desk.service.models.open(name)).name, model_chosen=True)

    title = tr("Limits") if live else tr("Model and limits")
    form = Form(desk, parent, title, tr("For this run only. An empty limit follows the settings."))
    return chosen if await form.ask(lines, tr("Apply"), take) else None
