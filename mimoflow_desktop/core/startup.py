"""Starts the garbage collector, which is off while a process does its imports."""

import gc


def settle() -> None:
    """Starts the collector once the heavy imports are done. What they made is never scanned."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    gc.enable()
