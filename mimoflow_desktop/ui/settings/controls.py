"""Controls that each show one setting and save it as soon as it is changed."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QLineEdit, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.core.settings import Settings
from mimoflow_desktop.core.values import Json
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.forms.inputs import ComboBox, LabelledInput
from mimoflow_desktop.ui.forms.model_menu import ModelMenu

DEFAULTS = Settings()
Keys = tuple[str, ...]  # of a setting in the file


def stored(settings: Settings, keys: Keys) -> Json:
    value: Json = settings
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else getattr(value, key, None)
    return value


class SettingControl(LabelledInput):
    def __init__(self, app: AppContext, keys: Keys, title: str, control: QWidget) -> None:
        super().__init__(title, control)
        self.app, self.keys = app, keys
        self._shown = stored(app.service.settings, keys)
        self.display(self._shown)
        app.settings_changed.connect(self._follow)

    def display(self, value: Json) -> None:
        raise NotImplementedError

    def save(self, read: Callable[[], object]) -> None:
        self.app.start(self._save(read))

    async def _save(self, read: Callable[[], object]) -> None:
        try:
            await self.app.set(self.keys, read())
        except Refused as error:
            self.complain(str(error))
        else:
            self.complain("")

    def _follow(self) -> None:
        if (value := stored(self.app.service.settings, self.keys)) != self._shown:
            self._shown = value
            self.display(value)
            self.complain("")


class SettingLine(SettingControl):
    """A text setting. When empty it shows the default in grey, and its key leaves the file."""

    def __init__(self, app: AppContext, keys: Keys, title: str, reader: Callable[[str], object]) -> None:
        self._default, self._reader = stored(DEFAULTS, keys), reader
        self.line = QLineEdit(placeholderText=_written(self._default))
        super().__init__(app, keys, title, self.line)
        self.line.editingFinished.connect(self._edited)

    def display(self, value: Json) -> None:
        self.line.setText("" if value == self._default else _written(value))

    def _edited(self) -> None:
        if self.line.isModified() or self.error.text():
            self.line.setModified(False)
            text = self.line.text().strip()
            self.save(lambda: self._reader(text) if text else None)


class SettingMenu(SettingControl):
    def __init__(self, app: AppContext, keys: Keys, title: str, choices: Iterable[tuple[str, str]]) -> None:
        self.menu = ComboBox(choices)
        super().__init__(app, keys, title, self.menu)
        self.menu.activated.connect(lambda: self.save(self.menu.currentData))

    def display(self, value: Json) -> None:
        self.menu.setCurrentIndex(self.menu.findData(value))


class SettingModel(SettingControl):
    def __init__(self, app: AppContext, keys: Keys, title: str, hint: str) -> None:
        self.menu = ModelMenu(app, hint)
        super().__init__(app, keys, title, self.menu)
        self.menu.chosen.connect(lambda: self.save(self._read))

    def display(self, value: Json) -> None:
        self.menu.set_name(value or "")

    def _read(self) -> str | None:
        name = self.app.service.models.resolve(self.menu.name)
        if self.menu.name and not name:
            raise Refused(tr("Write it as provider/model, with a provider from the Providers tab."))
        return name


def _written(value: Json) -> str:
    return f"{value:,.12g}" if isinstance(value, int | float) else value or ""
