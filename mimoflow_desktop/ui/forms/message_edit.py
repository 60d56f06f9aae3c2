"""A text box for a message to an agent."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence

from mimoflow_desktop.ui.forms.inputs import TextArea
from mimoflow_desktop.ui.widgets.basics import ENTER


def send_keys() -> str:
    """The keys that send a message, as this system writes them."""
    return QKeySequence("Ctrl+Return").toString(QKeySequence.SequenceFormat.NativeText)


class MessageEdit(TextArea):
    """Enter starts a new line. Ctrl+Enter sends, whatever those keys do elsewhere on the screen."""

    submitted = Signal()

    def __init__(self, name: str, lines: int) -> None:
        super().__init__(lines=lines)
        self.setAccessibleName(name)

    def text(self) -> str:
        return self.toPlainText().strip()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and _sends(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if _sends(event):
            self.submitted.emit()
        else:
            super().keyPressEvent(event)


def _sends(event: QEvent) -> bool:
    control = Qt.KeyboardModifier.ControlModifier
    return isinstance(event, QKeyEvent) and event.key() in ENTER and control in event.modifiers()
