"""Reading the machine: its `processes` and sockets, and `git` repositories. `units` spells out quantities."""
