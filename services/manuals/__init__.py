"""What the machine's man pages and the tldr pages say. Nothing here runs a command that it offers or explains.

`lookup` turns a request into commands: `question` finds its words and values, `index` the examples that
share those words, and `placeholders` puts the values in. `explain` goes through a command: `grammar` knows
the shell's part, `arguments` each program's, by its `manual`. `tldr` and `man` (with `roff` and `options`)
read the pages.
"""
