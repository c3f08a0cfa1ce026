"""The viewports: `app` (full screen), `line`, `pane` and `cli`.

The interactive ones share a `session`, which owns the hosted shell and its `requests`. `wiring` puts the parts
together.
"""
