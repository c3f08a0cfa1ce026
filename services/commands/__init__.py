"""What a command line would do to files, worked out without running it.

A `glance` at its syntax says whether it matters at all. `reading` has a shell expand the `skeleton` of the line,
with the user's `habits`, into steps. `stakes` says which paths a step destroys: by the table in `destroyers`, and
for git by `git_stakes`.
"""
