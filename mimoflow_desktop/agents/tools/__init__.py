"""What an agent can do besides talking.

`builtin/` has our own tools, and `mcp/` those of MCP servers. `files/`, `shell/` and `web/` are
what the built-in ones work with. `catalog.py` gives each agent a `Toolbox`, which runs its calls.
"""
