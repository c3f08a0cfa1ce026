"""What the user did and said, and the ways to find it again.

A `book` is one project's file of `entry` rows, and the `library` is all of them. `keeping` takes in what happens,
`fixes` learns from it, and `importing` and `portable` bring it from elsewhere. `recall` fuses a search by `words` with
one by `meaning`, through the `adapter`, both helped by a `gloss` of each command; `sql` is the other way to ask.
`profile` and `continuity` sum it up, and `erasing` forgets.
"""
