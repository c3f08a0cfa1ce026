"""Agents: a `run` takes a task from its `briefing` to one plan, in a `workspace`, and acts only through the gate.

A `profile` says who does it: dwim's own `loop` with its `toolbox`, or another program over `acp`. The `staff` holds
what outlasts a call, and `attempts` reads earlier runs from the log.
"""
