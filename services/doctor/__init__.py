"""`checkup` runs the checks of the user's `files`, dwim's `stores`, the `terminal` and its `outside`, for a `finding`
each. `kinds` knows every file that users write, and `schemas` describes them to editors."""
