"""Export, import, and other programs' histories."""

import shutil
from dataclasses import replace
from datetime import datetime

import apsw
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dwim.services.memory import portable
from dwim.services.memory.entry import Entry, storable
from dwim.services.memory.library import Library
from support import put, run_json

EXPORT = "version: 1\nmemories:\n- kind: note\n  text: yes\n  time: 2026-03-14T09:30:00+00:00\n"


def everything(library):
    return [
        replace(e, number=0) for name in library.names() for e in library.use(name, lambda book: [*book.everything()])
    ]


def test_export_and_import_lose_nothing(mind):
    mind.note("I prefer tabs"), mind.result("pin", memory="general:1")
    mind.enter("api").ran("make", 2, "error: 日本語\n\tsecond"), mind.ran("touch x"), mind.ran("make")
    before = everything(mind.library)
    assert {entry.kind for entry in before} == {"preference", "command", "lesson"}
    mind.result("export_memory", file="all.yaml")
    assert len(yaml.safe_load((mind.cwd / "all.yaml").read_text())["memories"]) == len(before)
    shutil.rmtree(mind.library.folder)
    mind.result("import_memory", source="all.yaml")
    assert everything(mind.library) == before
    assert "Already there" in mind.call("import_memory", source="all.yaml").plan.notes[0]
    assert everything(mind.library) == before


TEXT = st.text().map(storable)


@given(st.builds(Entry, st.just("command"), TEXT.filter(str.strip), st.integers(0, 4 * 10**12).map(lambda n: n / 1000), TEXT, st.just("user"), TEXT, TEXT, st.none() | st.integers(0, 255), st.none() | st.floats(0, 1e6), TEXT, TEXT))  # fmt: skip
@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_entry_survives_the_yaml(tmp_path, entry):
    shutil.rmtree(tmp_path / "memory", ignore_errors=True)
    library = Library(tmp_path / "memory", tmp_path)
    library.use("general", lambda book: book.add([entry]))
    with (tmp_path / "out.yaml").open("wb") as file:
        portable.write(library, file)
    assert list(portable.read(tmp_path / "out.yaml")) == [replace(entry, book="general")]


@pytest.mark.parametrize(
    "saved",
    [
        EXPORT.encode(), EXPORT.replace("\n", "\r\n\r\n").encode("utf-8-sig"), EXPORT.encode("utf-16"),
        EXPORT.replace("kind: note", "Kind: Note").replace("T09:30:00+00:00", " 09:30Z").encode(),
        b"memories:\n- {text: 'yes', time: '2026-03-14 09:30+00:00'}\nversion: 1\n",
    ],
)  # fmt: skip
def test_an_export_as_editors_save_it_gives_the_same(mind, saved):
    mind.result("import_memory", source=str(put(mind.home / "in.yaml", saved)))
    assert [(e.kind, e.text, e.time) for e in mind.library.latest(9)] == [("note", "yes", 1773480600)]


@pytest.mark.parametrize(
    "more, said",
    [
        ("- kind: poem\n  text: x\n", "line 6: `kind`"), ("- kind: note\n", "line 6: `text`"), ("- {text: x, time: soon}\n", "`time`"),
        ("- {text: x, book: ../../evil}\n", "`book`"), ("- {text: x, colour: red}\n", "`colour`"), ("- {text: [x]}\n", "line 6: expected"),
        ("- {text: &a x, output: *a}\n", "line 6: expected"), ("- text: 'x\n", "not valid YAML"), ("version: 2\n", "newer dwim"),
    ],
)  # fmt: skip
def test_a_bad_export_names_its_line_and_none_of_it_is_taken(mind, more, said):
    failure = mind.call("import_memory", source=str(put(mind.home / "in.yaml", EXPORT + more))).failure
    assert said in failure.message and not mind.texts()


def test_the_histories_of_all_three_shells_and_atuin_come_in_with_what_they_know(mind):
    api = mind.enter("api").cwd
    put(
        mind.home / ".bash_history",
        "plain one\n secret one\n#1700000000\nfor a in b\ndo c; done\nexport TOKEN=abcdef123456\n#1700000500\nmake twice\n",
    )
    put(mind.home / ".zsh_history", ": 1700000100:42;make \\\nzsh\n")
    put(mind.home / ".local/share/fish/fish_history", "- cmd: echo fish\n  when: 1700000200\n")
    put(atuin := mind.home / ".local/share/atuin/history.db")
    apsw.Connection(str(atuin)).execute(
        "CREATE TABLE history (id, timestamp, duration, exit, command, cwd, session, hostname, deleted_at);"
        "INSERT INTO history VALUES ('a', 1700000500250000000, 1500000000, 2, 'make twice', ?, 's', 'h', NULL),"
        "('b', 1700000600000000000, -1, -1, 'vim', 'unknown', 's', 'h', NULL), ('c', 1, 1, 0, 'deleted', '/', 's', 'h', 5)",
        (str(api),),
    )
    mind.result("import_memory"), mind.result("import_memory")
    assert [(e.text, e.time, e.seconds, e.status, e.book[:3]) for e in mind.library.latest(99)] == [
        ("vim", 1700000600, None, None, "gen"),
        ("make twice", 1700000500.25, 1.5, 2, "api"),
        ("echo fish", 1700000200, None, None, "gen"),
        ("make \nzsh", 1700000100, 42, None, "gen"),
        ("for a in b\ndo c; done", 1700000000, None, None, "gen"),
        ("export TOKEN=[redacted]", 0, None, None, "gen"),
        ("plain one", 0, None, None, "gen"),
    ]


def test_the_first_recall_knows_what_came_before_dwim(home, kernel):
    put(
        home / ".bash_history", f"#{datetime(2024, 4, 2).timestamp():.0f}\nffmpeg -i a.mov -vn a.mp3\n#1720000000\nls\n"
    )
    assert run_json(home, "memory", "recall", "rip the audio in april 2024")[1]["result"][0]["text"].startswith(
        "ffmpeg"
    )
