"""Reading the machine, and spelling the commands that would change it. Nothing here changes it.

Other `programs` run with a time limit, and `waiting` makes a blocking call one that can be stopped.
The machine: `devices`, `people`, `processes`, services (`init`), `system_log`, `schedules`, `software`, `versions`
and container `engines`. The network: `routing`, `reaching` and `web`. The work in hand: `git`, `projects` and `tmux`.
`units` spells out quantities.
"""
