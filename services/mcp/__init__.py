"""Others' tools, over the Model Context Protocol: the `hub` keeps the `servers` of mcp.json, and adds `tools`."""
