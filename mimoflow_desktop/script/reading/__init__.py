"""Reads a script's text as data: its syntax tree, its literals and its `meta`."""
