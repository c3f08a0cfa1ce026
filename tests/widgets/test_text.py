from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.segment import Segment

from dwim.services.capability.view import printable
from dwim.widgets.text import clip, paragraph, width_of, wrap

TEXT = st.text(alphabet="ab 日💰\u0301", max_size=40)


@given(st.lists(TEXT, max_size=4), st.integers(2, 12))
def test_wrapping_keeps_every_character_and_fits(texts, width):
    rows = wrap([Segment(text) for text in texts], width)
    assert "".join(segment.text for row in rows for segment in row) == "".join(texts)
    assert all(width_of(row) <= width for row in rows)


@given(TEXT, st.integers(2, 12), st.booleans())
def test_clipping_and_paragraphs_fit(text, width, keep_end):
    assert cell_len(clip(text, width, keep_end)) <= width
    assert all(width_of(line) <= width for line in paragraph(text, width))


def test_what_could_steer_the_terminal_is_spelt_out():
    assert printable("a\x1b[2J\n\u202e\udcff") == r"a\x1b[2J\n\u202e\xff"
