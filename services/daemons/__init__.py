"""Work on a schedule.

A `daemon` is a file, with a `schedule` and `rules`. One `cycle` observes, decides and acts through the gate, and
leaves its `standing`. The `scheduler` is the background process that starts cycles; `starting` sees that it runs.
"""
