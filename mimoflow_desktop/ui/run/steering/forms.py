"""The dialogs for steering a run. Each stays open, with what was typed, until its input is valid."""

import asyncio
from collections.abc import Awaitable, Callable

from msgspec.structs import replace
from PySide6.QtWidgets import QFormLayout, QLayout, QLineEdit, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.events import RunOptions
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.values import Json, as_text, well_formed
from mimoflow_desktop.runtime import typed_answer
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.model_menu import ModelMenu
from mimoflow_desktop.ui.forms.parsing import read_number
from mimoflow_desktop.ui.theme.tokens import GAP, MARGIN, font
from mimoflow_desktop.ui.widgets.basics import STRETCH, Label, Note, button, column, row, text_field
from mimoflow_desktop.ui.widgets.dialogs import new_dialog, shown
from mimoflow_desktop.ui.widgets.markdown import MarkdownView, code_html

Take = Callable[[], Awaitable[None]]  # reads the fields, and raises Refused at what is wrong with them


async def _ask(
    app: AppContext, parent: QWidget, title: str, text: str, fields: QLayout, verb: str, take: Take
) -> bool:
    dialog, problem = new_dialog(parent, title, 480), Note(tone="bad", kind="body")

    async def submit() -> None:
        try:
            await take()
        except Refused as refused:
            problem.say(str(refused))
        else:
            dialog.accept()

    go = button(verb, lambda: app.start(submit(), replacing=dialog), "primary")
    lead = Label(title, "heading", wrap=True), Label(text, "body", "muted", wrap=True)
    buttons = row(STRETCH, button(tr("Cancel"), dialog.reject), go)
    dialog.setLayout(column(*lead, column(fields, problem, 4, buttons), margins=MARGIN))
    go.setDefault(True)
    try:
        return bool(await shown(dialog))
    finally:
        app.cancel(dialog)


async def _model_field(app: AppContext, model: str) -> ModelMenu:
    field = ModelMenu(app)
    field.setAccessibleName(tr("Model"))
    field.set_name(model)
    await field.load()
    return field


async def ask_model(app: AppContext, parent: QWidget, label: str, model: str) -> str | None:
    field = await _model_field(app, model)

    async def take() -> None:
        nonlocal model
        model = (await app.service.models.open(field.currentText().strip())).name

    text = tr("{agent} starts afresh. Its earlier attempt stays readable.", agent=label)
    title = tr("Retry on another model")
    return model if await _ask(app, parent, title, text, column(field), tr("Retry"), take) else None


async def ask_result(app: AppContext, parent: QWidget, label: str, schema: Json) -> tuple[Json] | None:
    field, value = text_field(tr("Result")), None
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
    title = tr("Type the result")
    return (value,) if await _ask(app, parent, title, text, fields, tr("Use this result"), take) else None


def number_in(field: QLineEdit) -> float:
    try:
        return read_number(field.text())
    except Refused as refused:
        raise Refused(tr("{name}: {value}", name=field.accessibleName(), value=refused)) from None


def limit_names() -> dict[str, str]:
    return {
        "concurrency": tr("Agents at once"),
        "spend_usd": tr("Spending cap, in dollars"),
        "spend_tokens": tr("Token cap, where no price is known"),
        "agents": tr("Most agents in the run"),
    }


async def ask_options(app: AppContext, parent: QWidget, options: RunOptions, live: bool) -> RunOptions | None:
    """The model can be changed only for a resume."""
    defaults, lines = app.service.settings.limits, QFormLayout()
    lines.setSpacing(GAP)
    model = None if live else await _model_field(app, options.model)
    if model:
        lines.addRow(tr("Model"), model)
    fields: dict[str, QLineEdit] = {}
    for name, title in limit_names().items():
        field = fields[name] = QLineEdit(f"{options.limits[name]:,.12g}" if name in options.limits else "")
        field.setPlaceholderText(f"{getattr(defaults, name):,.12g}")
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
            opened = await app.service.models.open(name)
            # It replaces the phases' models too, since one of those may be what stopped the run.
            chosen = replace(chosen, model=opened.name, model_chosen=True, phase_models={})
        if "spend_usd" in limits and not (await app.service.models.open(chosen.model)).priced:
            text = tr("The price of {name} is unknown, so leave the cap in dollars empty and cap its tokens.")
            raise Refused(text.format(name=chosen.model))

    title = tr("Limits") if live else tr("Model and limits")
    text = tr("For this run only. An empty limit follows the settings.")
    return chosen if await _ask(app, parent, title, text, lines, tr("Apply"), take) else None
