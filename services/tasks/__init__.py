"""Work that has a git branch and a worktree of its own, so that the user's checkout and index are never touched.

A `task` is read from its branch alone; a `repository` says where its worktrees and locks are. `working` begins or
reopens one, and records its steps. `review` shows what came of it.
"""
