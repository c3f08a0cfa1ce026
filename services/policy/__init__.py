"""Who may do what without asking. The gate enforces what is decided here.

A call or a plan is taken apart into `acts`. `judging` holds each against the `rules` of policy.yaml, which `source`
keeps loaded and `patterns` matches, and against the `places` that no rule can open. `script` asks policy.py.
The `ledger` counts spending and calls. `widening` writes rules, for "always" and for the proposals of `trust`.
"""
