"""Recipes: steps in a YAML file, each made through the gate as the principal `recipe:NAME`.

`recipe` is the format and `shelf` finds the files. `values` are what steps pass on; `conditions`, `commands` and
`lines` use them as data. `prospects` say what steps would do, for the user's one look and for the `simulation`.
A `run` follows the `flow` of steps, makes each `attempt` at its `desk`, and keeps a `record` to go on from.
`drafts` are new recipes, from what the user has typed.
"""
