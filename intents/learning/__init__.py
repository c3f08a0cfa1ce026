"""What the kernel has learnt, and how.

A `model` is two `linear` layers over the encoder: the `classifier` says which intent a line is, and the `tagger` what
each of its words is for. `building` trains both from the `phrasebook`. `corrections` and `sayings` are the user's own.
"""
