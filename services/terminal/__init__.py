"""The user's own shell in a PTY, cut into blocks.

`hosted` runs the shell, which a `dialect` and its hook script adapt. `capture` passes a block's output through
the `emulator` (libghostty, bound in `ghostty`) and freezes it into the `spool`.
"""
