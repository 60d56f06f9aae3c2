"""The panel of one agent, with its conversation."""
