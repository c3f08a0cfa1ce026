"""Help for agents: `--agent-help`, llms.txt and the page of failures.

All of it derives from the parser and the registry, but for two files of data: `notes.yaml` and `failures.txt`.
"""
