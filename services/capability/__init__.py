"""A capability is one typed function, declared once (`declaration`) and found through the `registry`.

It is called with a `context`, takes parameters typed by `slots`, and returns one of the `results` or a plan.
The gate wraps whatever comes of it in an `outcome`.
"""
