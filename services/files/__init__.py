"""Choosing and reading files.

A `selector` says which. `search` is what capabilities call; it runs the scans (`walk`, `contents`, `usage`)
in a `child` process, which can be killed even when a mount hangs. `archives` packs and unpacks.
"""
