"""Plans, and the one way to carry them out and take them back.

`effect` is the data. `sealing` adds and checks preconditions, against a `forecast` of the files. `executor`
writes the `journal` and then performs the `actions`. `reversal` plans an undo or a redo. For a repository,
`git_actions` does each of these, with the parts that `git_state` reads and puts back.
"""
