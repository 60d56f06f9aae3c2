"""Run, review and resume multi-agent workflows."""

__version__ = "0.1.0"
