import pytest
from hypothesis import given
from hypothesis import strategies as st

from dwim.shell.keys import for_program, split

NAMES = {
    "a": "a", "\r": "enter", "\n": "ctrl+j", "\x03": "ctrl+c", "\x1b": "escape", "\x1b\r": "alt+enter", "\x1b.": "alt+.",
    "\x1b[A": "up", "\x1bOA": "up", "\x1b[1;5D": "ctrl+left", "\x1b[5;2~": "shift+pageup", "\x1bOP": "f1",
    "\x1b[13;2u": "shift+enter", "\x1b[4~": "end", "\x1b[<64;1;1M": "mouse", "\x1b[I": "report", "\x1f": "ctrl+_",
}  # fmt: skip


@pytest.mark.parametrize(("raw", "name"), NAMES.items())
def test_keys_have_names(raw, name):
    assert [press.name for press in split(raw)[0]] == [name]


@given(st.text(alphabet="\x1b[O;<0125~Aau?$y\r日", max_size=30), st.integers(0, 30))
def test_no_byte_is_lost_wherever_the_input_is_cut(text, cut):
    early, rest = split(text[:cut], final=False)
    assert "".join(press.raw for press in early + split(rest + text[cut:])[0]) == text


def test_a_program_gets_keys_in_its_own_modes():
    (up, paste), _ = split("\x1b[A\x1b[200~a\rb\x1b[201~")
    assert for_program(up, True, False) + for_program(paste, True, False) == b"\x1bOAa\rb"
    assert for_program(up, False, True) + for_program(paste, False, True) == b"\x1b[A\x1b[200~a\rb\x1b[201~"
