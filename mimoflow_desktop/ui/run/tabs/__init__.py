"""The views of a run, of which one is shown at a time."""
