"""Runs commands over a copy-on-write view of the user's files, and turns what they wrote into a plan.

A `box` is a sandbox on disk. Its `view` says what is overlaid, read-only and hidden. A `backend` (`bubblewrap` or
`podman`) starts a command in that view, `running` keeps it to its `limits`, and `walls` says what it was refused.
`changes` reads the overlay back as effects. `proxy` is the only way out to the hosts that a sandbox is granted.
"""
