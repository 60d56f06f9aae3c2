"""A model with no account: a download that the user agrees to, or a folder of GGUF files."""

import asyncio

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from mimoflow_desktop.core.errors import Refused
from mimoflow_desktop.core.language import tr
from mimoflow_desktop.runtime import setup
from mimoflow_desktop.ui.app_context import AppContext
from mimoflow_desktop.ui.disk import size
from mimoflow_desktop.ui.forms.rows import ListRow, ShortList
from mimoflow_desktop.ui.widgets.basics import STRETCH, Note, button, column, row
from mimoflow_desktop.ui.widgets.dialogs import pick_folder

STEPS = 1000


class LocalModels(QWidget):
    chosen = Signal(str)

    def __init__(self, app: AppContext) -> None:
        super().__init__()
        self._app = app
        self._offer: setup.Offer | None = None
        self._task: asyncio.Task[None] | None = None
        self.at_hand = ShortList(tr("Local models"), tr("Use"), most=5)
        self.at_hand.used.connect(self.chosen.emit)
        self.about, self.outcome, self.progress = Note(), Note(), QProgressBar(maximum=STEPS)
        self.cause = Note()
        self.progress.setAccessibleName(tr("Download"))
        self.download = button("", self._start)
        self.cancel = button(tr("Cancel download"), lambda: self._task and self._task.cancel())
        folder = button(tr("Choose a GGUF folder…"), lambda: app.start(self._pick()))
        buttons = row(self.download, self.cancel, folder, STRETCH)
        self.setLayout(column(self.at_hand, self.about, self.progress, self.outcome, self.cause, buttons))
        self._show_state()

    async def look(self, wanted: str = "") -> None:
        """Offers `wanted` if it is a missing local model, and else the one that suits this machine."""
        names = await asyncio.to_thread(setup.local_models, self._app.service.settings.models.local_folder)
        self.at_hand.set_rows([ListRow(name.rpartition("/")[2], "", name) for name in names])
        if self._task:
            return
        try:
            self._offer = await asyncio.to_thread(setup.model_to_download, wanted)
        except Refused as error:
            self.outcome.say(str(error), "bad")
        self._show_state()

    def _show_state(self) -> None:
        offer, busy = self._offer, self._task is not None
        text = tr("{model} runs on this computer, with no account. It is downloaded from Hugging Face.")
        self.about.say(text.format(model=offer.title) if offer else "")
        self.download.setText(tr("Download {size}", size=size(offer.size if offer else 0)))
        self.download.setVisible(bool(offer) and not busy)
        self.cancel.setVisible(busy)
        self.progress.setVisible(busy)

    def _start(self) -> None:
        assert self._offer
        self.cause.say("")
        self._task = self._app.start(self._download(self._offer))
        self._advance(0, self._offer.size)
        self._show_state()
        self.cancel.setFocus()

    def _advance(self, done: int, total: int) -> None:
        self.progress.setValue(done * STEPS // max(total, 1))
        self.outcome.say(tr("{done} of {total}", done=size(done), total=size(total)), "muted")

    async def _download(self, offer: setup.Offer) -> None:
        try:
            await setup.download_model(offer, self._advance)
        except Refused as error:
            cure = tr(
                "The download failed. Check the network and the free space, then try again. "
                "Where Hugging Face is out of reach, set HF_ENDPOINT to a mirror, or choose a GGUF folder."
            )
            self.outcome.say(cure, "bad")
            self.cause.say(str(error))
            return
        except asyncio.CancelledError:
            kept = tr("The download has stopped. Its part is kept in {folder}, to carry on from.")
            self.outcome.say(kept.format(folder=setup.unfinished_downloads()), "muted")
            raise
        finally:
            self._task = None
            self._show_state()
        self.outcome.say("")
        await self.look()
        self.chosen.emit(offer.name)

    async def _pick(self) -> None:
        if not (folder := await pick_folder(self, tr("Choose a folder of GGUF models"))):
            return
        if not (names := await asyncio.to_thread(setup.models_in, folder)):
            self.outcome.say(tr("There is no GGUF model in {folder}.", folder=folder), "bad")
            return
        await self._app.set(("models", "local_folder"), str(folder))
        self.outcome.say("")
        await self.look()
        if len(names) == 1:
            self.chosen.emit(names[0])
