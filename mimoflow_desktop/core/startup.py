"""Starts the garbage collector, which is off while a process does its imports."""

import gc


def settle() -> None:
    """Call once the heavy imports are done: what they made is never scanned, and the collector starts."""
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    gc.enable()
