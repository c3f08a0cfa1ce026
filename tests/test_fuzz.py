"""dwim's own parsers, on seeded mutations of real input. Each may refuse, and none may meet a fault of its own.

DWIM_FUZZ sets the number of cases for each.
"""

import contextlib
import json
import os
import random
import re
from pathlib import Path

import pytest

from dwim.intents.evaluation.scoring import SPLITS, read_rows
from dwim.intents.imaginary import Imaginary
from dwim.intents.questions import example
from dwim.services.commands.glance import glance
from dwim.services.doctor import kinds
from dwim.services.failure import Failed
from dwim.services.manuals import roff
from dwim.services.scrutiny.survey import survey
from dwim.services.terminal import shell_history
from dwim.shell import keys
from dwim.widgets.markdown import markdown_lines
from support import put

CASES = int(os.environ.get("DWIM_FUZZ", 200))
ROOT = Path(__file__).parents[1]
PIECES = [*"\"'`$(){}[]<>|&;:,.*?!#\\/~=%-\n\t\0", " ", "  ", "0", "-1", "1e999", "9" * 30, "31", "25:61", "nan", "é", "٣", "²", "İ", "💰", "\udcff"]  # fmt: skip
PIECES += [" and ", " then ", " not ", " every ", " ago ", "{{", "}}", "&a ", "*a", "!!binary ", "\x1b[", "null"]


def mutations(seeds):
    chance = random.Random(1)
    for _ in range(CASES):
        parts = re.findall(r"\w+|\W", chance.choice(seeds))
        for _ in range(chance.choice((1, 1, 2, 5))):
            at, other = chance.randrange(len(parts) + 1), re.findall(r"\w+|\W", chance.choice(seeds))
            new = chance.choice(
                (
                    [],
                    [chance.choice(PIECES)],
                    [chance.choice(PIECES)],
                    other[chance.randrange(len(other)) :][:6],
                    parts[at : at + 3] * 9,
                )
            )
            parts[at : at + chance.randrange(3)] = new
        yield "".join(parts)


def faults(seeds, parse):
    found = {}
    for text in mutations(seeds):
        try:
            with contextlib.suppress(Failed):
                parse(text)
        except Exception as error:
            found.setdefault(repr(error)[:60], text)
    return found


def examples(language):
    return [
        block
        for page in sorted(ROOT.glob("docs/*.md"))
        for block in re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())
    ]


@pytest.mark.parametrize("source", ["phrases", "examples"])
def test_english(kernel, source):
    def parse(text):
        problem = kernel.route(text, Imaginary()).problem
        assert not problem or problem.code != "internal_error", problem.message[29:]

    own = [example(each) for each in kernel.english.registry] + re.findall(r"❯ (.+)", "".join(examples("text"))) * 10
    assert (
        faults(own if source == "examples" else [row["text"] for row in read_rows(SPLITS["validation"])], parse) == {}
    )


def test_commands(home):
    lines = [
        json.loads(line)
        for path in sorted(ROOT.glob("tests/services/policy/*.jsonl"))
        for line in path.read_text().splitlines()
    ]
    assert faults(lines, lambda text: (glance(text), survey(text, home, {"HOME": str(home)}))) == {}


def test_users_files(user, home):
    def parse(text):
        path = put(home / "some.yaml", text.encode(errors="surrogateescape"))
        with oversight.lent(oversight.bare_case("", user.caller)) as context:
            kinds.fault_of(context, kinds.kind_of(path), path)

    oversight = user.runtime.gate.oversight
    shipped = [path.read_text() for path in sorted(ROOT.glob("services/*/*/*.yaml"))]
    assert faults([*examples("yaml"), *examples("json"), *shipped], parse) == {}


def test_histories_keys_manuals_and_markdown(home):
    def history(text):
        return [*shell_history.entries(put(home / "history", text.encode(errors="surrogateescape")))]

    histories = [
        "#1700000000\nls -l\nfor a in b\ndo x\ndone\n",
        ": 1700000000:3;echo a\\\nb\n",
        "- cmd: ls\\n\n  when: 1700000000\n",
    ]
    presses = [
        "\x1b[200~a\r\n\x1b[201~",
        "\x1b[<0;1;1M\x1b[1;5A",
        "\x1b[27;2;13~\x1b[13;2u\x1bOP",
        "\x1b]11;rgb:0/0/0\x07",
    ]
    manual = [
        '.TH A 1\n.SH NAME\n.TP\n\\fB\\-a\\fR, \\(em \\[u00E9] \\*(lq\n.BR "a b" c\n',
        ".Sh NAME\n.It Fl a Ar file\n.Op Fl b\n.de X\n..\n",
    ]
    pages = [page.read_text()[:600] for page in sorted(ROOT.glob("docs/*.md"))]
    parsers = (
        (histories, history),
        (presses, keys.split),
        (manual, roff.paragraphs),
        (pages, lambda text: markdown_lines(text, 40)),
    )
    assert [faults(*each) for each in parsers] == [{}] * 4


def test_no_pattern_has_a_possessive_group():
    """Before Python 3.11.5 those match wrongly, and the tests mostly run on a later one."""
    root, possessive = Path(__file__).parents[1], re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
    sources = [path for part in ("intents", "services", "shell", "widgets") for path in (root / part).rglob("*.py")]
    assert sources and [path for path in sources if possessive.search(path.read_text())] == []
