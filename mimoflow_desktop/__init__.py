"""Run, review and resume multi-agent workflows."""

__version__ = "0.2.0"
