"""Undo for typed commands: `saving` keeps what one has at stake, and `checking` sees afterwards what it did.

`protector` does both around one command, writes the journal's entry, and gives the `verdict`. It changes none of
the user's files: an undo is a plan like any other.
"""
