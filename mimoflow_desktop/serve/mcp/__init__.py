"""`mimoflow mcp`: the `workflow` tool, for coding agents."""
