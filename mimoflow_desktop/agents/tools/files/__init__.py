"""Finds, reads and changes files, within what an agent may do."""
