"""Collects garbage on the UI thread. The automatic collector is off: on a worker it would crash Qt."""

import gc
import sys
import time

from PySide6.QtCore import QObject, QTimer

TICK_MS = 1000
BUSY_S = 0.03  # of processor time in a tick
IDLE_TICKS = 30
FULL_EVERY = 10


class GarbageCollector(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._modules = self._idle_ticks = 0
        self._worked = time.process_time()
        timer = QTimer(self, interval=TICK_MS)
        timer.timeout.connect(self._tick)
        timer.start()

    def _tick(self) -> None:
        self._idle_ticks = 0 if time.process_time() - self._worked > BUSY_S else self._idle_ticks + 1
        made, collections, _ = gc.get_count()
        if len(sys.modules) != self._modules:  # what imports make lives on, and scanning it would drop frames
            self._modules = len(sys.modules)
            gc.freeze()
        elif self._idle_ticks == IDLE_TICKS:  # a run that was open at a freeze may have been closed since
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        elif made > 700:  # a closed run is an old cycle, which only a full collection frees
            gc.collect(2 if collections >= FULL_EVERY else 0)
        self._worked = time.process_time()
