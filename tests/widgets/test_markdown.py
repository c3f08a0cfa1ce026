from hypothesis import given
from hypothesis import strategies as st

from dwim.services.capability.view import printable
from dwim.widgets.markdown import markdown_lines
from dwim.widgets.text import width_of

PIECES = ["# ", "- ", "1. ", "> ", "```", "`", "**", "|a|b|\n|-|-|\n", "[x](http://e.org)", "![x](y)", "<b>", "&#27;", "&#x202e;", "\x1b[2J", "\n", "\r", "word ", "日本語", "x" * 90]  # fmt: skip


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.integers(20, 120))
def test_whatever_a_model_writes_stays_text_within_the_width(pieces, width):
    for line in markdown_lines("".join(pieces), width):
        assert width_of(line) <= width and all(
            printable(part.text) == part.text and not (part.style and part.style.link) for part in line
        )


def test_a_link_shows_where_it_leads_and_a_tag_is_kept():
    assert (
        "".join(part.text for part in markdown_lines("[docs](http://e.org) on <T>", 80)[0])
        == "docs (http://e.org) on <T>"
    )
