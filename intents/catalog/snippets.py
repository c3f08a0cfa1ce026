"""What an agent's own `read` and `edit` tools call."""

from pathlib import Path
from typing import Annotated

from dwim import Context, Failed, Plan, Text, capability
from dwim.intents.catalog.rewriting import rewrite
from dwim.services.capability.slots import Reach
from dwim.services.files import snippets

Inside = Annotated[str, Reach("sandbox")]
_EDIT = r"(?P<file>\S+) (?P<old>\S+) (?P<new>.+)"


@capability("/read_file notes.txt 200", opens=r"read_file (?P<file>.+?)(?: (?P<line>\d+))?")
def read_file(context: Context, file: Path, line: int = 1, sandbox: Inside = "") -> Text:
    """Read a page of a text file, from a line on; as it is, or as a sandbox has it."""
    text, note = snippets.page(context.show(file), _content(context, context.cwd / file, sandbox), line)
    return Text(text, note=note)


@capability("/edit_file notes.txt colour color", changes=True, opens=rf"edit_file {_EDIT}")
def edit_file(context: Context, file: Path, new: str, old: str = "") -> Plan:
    """Replace the one place where some text stands in a file; with no old text, write the whole file."""
    path = (context.cwd / file).resolve()
    content = snippets.replaced(context.show(path), _content(context, path, ""), old, new)
    return rewrite(context, f"Edit {context.show(path)}", {path: content})


@capability(
    "/sandbox_edit experiment notes.txt colour color", opens=rf"sandbox_edit (?P<name>\S+) {_EDIT}", leaves_traces=True
)
def sandbox_edit(context: Context, name: Inside, file: Path, new: str, old: str = "") -> Text:
    """Make such an edit in a sandbox, where it stays."""
    from dwim.services.sandbox import files
    from dwim.services.sandbox.box import Boxes

    path = context.cwd / file
    content = snippets.replaced(context.show(path), _content(context, path, name), old, new)
    files.write(context, Boxes(context).get(name), path, content)
    return Text(f"Edited {context.show(path)}.")


def _content(context: Context, path: Path, sandbox: str) -> bytes | None:
    if "\0" in str(path):
        raise Failed("bad_argument", "No file can have that name.")
    if sandbox:
        from dwim.services.sandbox import files
        from dwim.services.sandbox.box import Boxes

        return files.read(context, Boxes(context).get(sandbox), path)
    if not path.exists():
        return None
    if not path.is_file():
        raise Failed("special_file", f"{context.show(path)} is a folder, a device or a FIFO. Name a plain file.")
    with path.open("rb") as file:
        return file.read(snippets.LONGEST_FILE + 1)
