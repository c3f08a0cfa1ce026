"""Work that has a git branch and a worktree of its own, so that the user's checkout and index are never touched.

A `task` is read from its branch alone; a `repository` says where its worktrees and locks are. `working` begins or
reopens one, and records its steps. A `job` is an agent at work on one, perhaps in the `background`. `review` shows
what came of it, `merging` works out how it joins the user's commits, and its `remains` go when its branch does.
"""
