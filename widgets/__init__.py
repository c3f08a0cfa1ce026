"""What is on the screen. Widgets take data and do no I/O.

`transcript`, `prompt` and `status` are the three widgets. The rest turns data into styled lines, and needs no
Textual, so the command line prints with it too: `blocks`, `results`, `plan`, `ansi`, `text`.
"""
