"""What each key does in the full-screen shell.

`dispatch` decides whose key it is: the running program's, a mode's (`pickers`, `browsing`, `answering`) or the
prompt's (`prompting`, with `editing`, `vi` and `completing`). `keymap` holds the keys that can be rebound, and
`mouse` scrolls and selects.
"""
