"""Memory and policy, read through the gate; and dwim's own manual and source."""

from pathlib import Path

from mcp import types

import dwim
from dwim.services.failure import Failed
from dwim.shell.remote.guest import Guest

_PACKAGE = Path(dwim.__file__).parent
_LIVE = {
    "dwim://memory": ("memory", "The user's pinned notes, and latest commands and requests"),
    "dwim://memory/where-was-i": ("where_was_i", "How the user's work was left: the place, and what still fails"),
    "dwim://policy": ("allowance", "What you may do, must ask for and may not do, and what is left of your budgets"),
    "dwim://approvals": ("approvals", "Your requests that wait for the user"),
}
SOURCE = types.ResourceTemplate(
    name="source", uri_template="dwim://source/{+path}", description="A file that dwim://source lists"
)


def listed() -> list[types.Resource]:
    about = {uri: text for uri, (_, text) in _LIVE.items()} | {"dwim://source": "The names of dwim's source files"}
    about |= {uri: f"The manual: {_title(path)}" for uri, path in _pages().items()}
    return [types.Resource(uri=uri, name=uri.removeprefix("dwim://"), description=text) for uri, text in about.items()]


def read(guest: Guest, uri: str) -> types.TextResourceContents:
    """It blocks, and raises Failed."""
    if uri in _LIVE:
        reply = guest.call(_LIVE[uri][0], {})
        if failure := reply.outcome.failure:
            raise Failed(failure.code, failure.message)
        text = reply.text()
    elif uri == "dwim://source":
        text = "\n".join(_sources())
    elif path := (_pages() | _sources()).get(uri):
        text = path.read_text("utf-8")
    else:
        raise Failed("not_found", "There is no such resource. List them.")
    return types.TextResourceContents(uri=uri, text=text, mime_type="text/markdown" if ".md" in uri else "text/plain")


def _pages() -> dict[str, Path]:
    return {f"dwim://docs/{path.name}": path for path in sorted((_PACKAGE / "docs").glob("*.md"))}


def _sources() -> dict[str, Path]:
    paths = (path for top in ("shell", "widgets", "intents", "services") for path in (_PACKAGE / top).rglob("*.py"))
    return {f"dwim://source/{path.relative_to(_PACKAGE)}": path for path in sorted(paths)}


def _title(page: Path) -> str:
    return page.read_text("utf-8").partition("\n")[0].removeprefix("# ")
