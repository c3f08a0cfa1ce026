"""dwim as an MCP `server`, on stdio or `over_http`: a few broad `tools` before the registry, and some `resources`."""
