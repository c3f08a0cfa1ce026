"""`dwim serve`: the one HTTP server, on loopback.

The `server` puts one `guard`, which knows the two `tokens`, before the `api`, the built-in apps and the plug-ins'
`apps`. Each of those is lent the `site`, does its blocking work through `working`, and answers with `responses`.
"""
