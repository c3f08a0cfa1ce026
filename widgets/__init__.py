"""What is on the screen. Everything here takes data and does no I/O.

`frame` is the Textual widget, a `surface` that repaints only what changed. `transcript`, `prompt` and `status`
make its rows. The rest turns data into styled lines and needs no Textual, so the command line prints with it too.
"""
