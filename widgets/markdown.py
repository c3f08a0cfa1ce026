"""Markdown as lines, in the terminal's own colours. A link shows its address, and is never a hyperlink."""

import io
from functools import lru_cache
from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement
from rich.segment import Segment
from rich.text import Text
from rich.theme import Theme

from dwim.services.capability.view import printable
from dwim.widgets.text import ACCENT, BOLD, DIM, Line

_WIDEST = 100
_THEME = Theme(
    {f"markdown.{name}": ACCENT for name in ("code", "link_url", "item.bullet", "item.number")}
    | {f"markdown.{name}": BOLD for name in ("link", "table.header", *(f"h{level}" for level in range(1, 7)))}
    | {f"markdown.{name}": DIM for name in ("block_quote", "hr", "table.border")}
)
_PARSER = MarkdownIt(options_update={"html": False}).enable(["strikethrough", "table"])
"""Rich's own would drop what looks like a tag, as in Vec<String>."""


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text(self.text.plain.rstrip("\n"), ACCENT, overflow="fold")


class _Document(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _Heading,
        "fence": _Code,
        "code_block": _Code,
    }


@lru_cache(256)
def markdown_lines(text: str, width: int) -> list[Line]:
    document = _Document("", hyperlinks=False)
    document.parsed = _PARSER.parse("\n".join(printable(line.expandtabs(4)) for line in text.splitlines()))
    console = Console(file=io.StringIO(), width=min(width, _WIDEST), theme=_THEME)
    lines = [_tidied(line) for line in console.render_lines(document, pad=False)]
    return lines[next((place for place, line in enumerate(lines) if line), 0) :]


def _tidied(line: Line) -> Line:
    """An entity can spell a control character. The theme knows the accent by its identity, which rendering loses."""
    line = [
        Segment(printable(text), ACCENT if style and style.color == ACCENT.color else style) for text, style, _ in line
    ]
    while line and not line[-1].text.strip():
        line.pop()
    return [*line[:-1], Segment(line[-1].text.rstrip(), line[-1].style)] if line else []
