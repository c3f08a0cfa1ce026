"""What a bash line would run, read, write and reach, judged from its text alone. Nothing is run.

`survey` walks the parse tree, `words` expands what it finds there, and `conduct` says what each program does with its
words: by the `usages` in `programs.txt`, or by a reader of its own for `wrappers`, `finding`, `git` and the `scripts`
of sed and awk. Whatever is not known to only read counts as a change. All of it is noted in `findings`.
"""
