"""The kernel, which decides what a line is and what it asks for, and the `catalog` of things it can ask for.

`kernel` joins the steps: `detect` (shell or English), `slots` (parse), `classify`, `binding` (account for
every word) and `describe`. `slash` is the way in that needs no model. `conversation` takes a route to the gate.
"""
