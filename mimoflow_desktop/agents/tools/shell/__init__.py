"""Runs commands inside the sandbox."""
