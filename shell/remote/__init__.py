"""What every viewport but the terminal stands on, so that none of them holds logic.

A `reception` makes a `guest` for each conversation, who speaks as a principal of its own and gets a `reply`; what waits
for the user is kept in `pending`. A `steward` is the user at another screen, who may look on and answer other
principals' requests. All of it blocks, so an event loop calls it from a thread.
"""
