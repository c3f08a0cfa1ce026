"""The viewports (`app`, `cli`), the `session` behind the interactive ones, and the `wiring` of the parts."""
