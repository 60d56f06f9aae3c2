"""Runs a script in a child process. Each language has a child, and all speak one protocol."""
