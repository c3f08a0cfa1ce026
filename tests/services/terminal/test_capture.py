import ctypes
import random

import pytest

from dwim.services.terminal import ghostty
from dwim.services.terminal.block import CommandBlock
from dwim.services.terminal.capture import Capture
from dwim.services.terminal.emulator import Emulator
from dwim.services.terminal.spool import Output, Spool
from dwim.widgets.ansi import segments


def captured(folder, data, step=None, cap=1 << 30):
    capture = Capture(Emulator(40, 10), CommandBlock("x", Output(Spool(folder, cap)), 0))
    for start in range(0, len(data), step or len(data)):
        capture.feed(data[start : start + (step or len(data))])
    capture.finish()
    return capture.block.output


def texts(output):
    return ["".join(s.text for s in segments(output.line(n))) for n in range(output.first, output.count)]


def test_the_binding_matches_pyghosttys_own_declarations():
    from pyghostty import ffi, lib

    for name, value in vars(ghostty).items():
        if isinstance(value, type) and issubclass(value, ctypes.Structure) and value is not ctypes.Structure:
            assert ctypes.sizeof(value) == ffi.sizeof(f"Ghostty{name}")
            offsets = {field: about.offset for field, about in ffi.typeof(f"Ghostty{name}").fields}
            assert all(getattr(value, f).offset == offsets[f] for f, _ in value._fields_ if f in offsets)
        elif name.isupper() and isinstance(value, int):
            prefix = "TERMINAL_" * name.startswith(("OPT", "DATA")) + "FORMATTER_" * name.startswith("FORMAT")
            assert value == getattr(lib, f"GHOSTTY_{prefix}{name}")


@pytest.mark.parametrize("step", [1, 7, 4096, None])
def test_every_line_is_kept_whole_however_the_bytes_arrive(tmp_path, step):
    chance = random.Random(1)
    lines = [chance.choice(["", "", "x", "日本語" * 20, "a" * 40, "b" * 95, "two words"]) for _ in range(900)] + ["end"]
    assert texts(captured(tmp_path, "".join(f"{line}\r\n" for line in lines).encode(), step)) == lines


def test_a_flood_looks_the_same_as_if_all_of_it_had_been_emulated(tmp_path):
    chance = random.Random(2)
    pieces = [
        "\x1b[31m",
        "\x1b[1m",
        "\x1b[0m",
        "\x1b[0m",
        "\x1b[38;2;1;2;3m",
        "\x1b[39m",
        "word",
        "é",
        "x\r\n",
        "y\r\n",
    ]
    data = ("plain\r\n" * 20 + "".join(chance.choice(pieces) for _ in range(60_000))).encode()

    def cells(output):
        return [[(c, s.style) for s in segments(output.line(n)) for c in s.text] for n in range(output.count)]

    assert cells(captured(tmp_path, data)) == cells(captured(tmp_path, data, 1000))


def test_a_progress_bar_and_a_full_screen_program_leave_what_a_terminal_would(tmp_path):
    data = b"10%\r50%\r100%\r\n\x1b[?1049hvim\x1b[?1049lafter\r\n\x1b[?1049hkilled"
    assert texts(captured(tmp_path, data)) == ["100%", "after"]


def test_past_the_cap_the_oldest_output_goes_and_numbers_hold_still(tmp_path):
    output = captured(tmp_path, b"".join(b"%d\r\n" % n for n in range(500_000)), 1 << 16, cap=1 << 20)
    assert output.count == 500_000 and 300_000 < output.first < 450_000
    assert output.line(output.first) == b"%d" % output.first and output.line(499_999) == b"499999"


def test_with_nowhere_to_spool_output_is_still_shown(tmp_path):
    (tmp_path / "file").touch()
    assert texts(captured(tmp_path / "file/below", b"one\r\ntwo\r\n")) == ["one", "two"]
