"""dwim as an A2A agent: its `card`, and the `executor` of its tasks, mounted by `over_http`."""
