"""Reaches the web, for `webfetch` and `websearch`."""
