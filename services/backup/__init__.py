"""dwim's settings, phrases and memory as text in a git repository.

`layout` is the format, `contents` makes it from a home, and `scrubbing` keeps secrets out of it. `saving` commits it
to a `repository`, and `restoring` reads it back.
"""
