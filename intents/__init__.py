"""The kernel, which decides what a line is and what it asks for, and the `catalog` of things it can ask for.

`kernel` asks `detect` whether a line is a command. If not, `english` runs `slots`, `classify`, `binding` and
`understanding`; `slash` is the way in that needs no model. `conversation` takes a route to the gate, and
`lessons` explains a command that failed.
"""
