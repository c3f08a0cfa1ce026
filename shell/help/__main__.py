"""Rewrites the generated pages, from the repository's root: `make reference`."""

from pathlib import Path

from dwim.shell.help import failures

Path("docs/failures.md").write_text(failures.page(), "utf-8")
