"""Help for agents: a `guide` to each of the `commands` and `capabilities`, `llms` and the page of `failures`.

All of it derives from the parser and the registry, but for two files of data: `notes.yaml` and `failures.txt`.
`picking` measures the descriptions.
"""
