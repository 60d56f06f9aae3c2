"""Pausing, resuming and mending a run."""
