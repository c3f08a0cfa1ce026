"""What each key does in the full-screen shell.

`dispatch` decides whose key it is: the running program's, a mode's (`pickers`, `browsing`, `answering`) or the
prompt's (`editing`, `vi`, `completing`). `keymap` holds the keys that can be rebound. `mouse` scrolls and selects.
"""
