"""Models: the kernel's `encoder`, with its `download`, `export` and `tuning`; and the language models behind it.

The `roster` says which language models there are. The `router` takes a `chat` question up a chain of them: `fitting`
trims it, an `errand` pays for it, the `pool` makes room, and one of the `providers` sends it.
"""
