import json
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwim.intents import reference, slash
from dwim.intents.dialogue import Dialogue, Focus
from dwim.intents.imaginary import Imaginary
from dwim.intents.learning import building, phrasebook
from dwim.intents.learning.model import Layers
from dwim.intents.questions import example
from dwim.intents.surroundings import Surroundings
from dwim.services.capability.registry import Registry
from support import environment, put

NOW = datetime(2026, 3, 18, 15, 30)  # a Wednesday
MB = 1 << 20
REGISTRY = Registry.installed()


@pytest.fixture(scope="module")
def around(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    for name in ("src/a.py", "logs/a.log", "notes.txt", "README.md", "tax return.pdf", "../Downloads/x", "lib/x"):
        put(home / "work" / name)
    return Surroundings(home / "work", environment(home), NOW)


def at(*fields):
    return datetime(*fields).timestamp()


SLOTS = [
    ("find the PDF from last month", "find", {"kinds": ["pdf"], "after": at(2026, 2, 1), "before": at(2026, 3, 1)}),
    ("find pdfs from the last month", "find", {"kinds": ["pdf"], "after": at(2026, 2, 18, 15, 30)}),
    ("find photos from last week", "find", {"kinds": ["image"], "after": at(2026, 3, 9), "before": at(2026, 3, 16)}),
    ("find videos from december", "find", {"kinds": ["video"], "after": at(2025, 12, 1), "before": at(2026, 1, 1)}),
    ("find pdfs modified on 3 Feb 2025", "find", {"kinds": ["pdf"], "after": at(2025, 2, 3), "before": at(2025, 2, 4)}),
    ("find pdfs from before 25/12/2024", "find", {"kinds": ["pdf"], "before": at(2024, 12, 25)}),
    (
        "find pdfs not opened in a year",
        "find",
        {"kinds": ["pdf"], "before": at(2025, 3, 18, 15, 30), "clock": "accessed"},
    ),
    ("find videos over 1.5 GB", "find", {"kinds": ["video"], "min_size": 1536 * MB + 1}),
    ("find mp3s between 1 and 5 megs", "find", {"kinds": ["mp3"], "min_size": MB, "max_size": 5 * MB}),
    ("find python files in src owned by root", "find", {"kinds": ["python"], "where": ["work/src"], "owner": "root"}),
    (
        "find the invoice pdf in my downlaods",
        "find",
        {"kinds": ["pdf"], "where": ["Downloads"], "names": ["*invoice*"]},
    ),
    ("search the /nowhere directory for *.so files", "find", {"kinds": [".so"], "where": ["/nowhere"]}),
    ("delete files with spaces in their names", "trash", {"type": "file", "names": ["* *"]}),
    (
        "remove all .txt files in and below the current directory",
        "trash",
        {"kinds": [".txt"], "where": ["work"], "depth": 0},
    ),
    ("delete the pyc files under src", "trash", {"kinds": ["pyc"], "where": ["work/src"], "depth": 0}),
    ("find the mp4 video files", "find", {"kinds": ["mp4"]}),
    ("find pdfs whose names are not a.pdf", "find", {"kinds": ["pdf"], "exclude": [{"names": ["a.pdf"]}]}),
    ("find files writable by both group and others", "find", {"type": "file", "permits": ["go+w"]}),
    ("find the *.app directories", "find", {"type": "folder", "names": ["*.app"]}),
    ("find files that are 2560 bytes in size", "find", {"type": "file", "min_size": 2560, "max_size": 2560}),
    ("find world-writable files of group staff", "find", {"type": "file", "group": "staff", "permits": ["o+w"]}),
    ("delete the pdfs apart from a.pdf", "trash", {"kinds": ["pdf"], "exclude": [{"names": ["a.pdf"]}]}),
    ("find the text and pdf files", "find", {"kinds": ["txt", "pdf"]}),
    (
        "find pdfs newer than notes.txt but not newer than README.md",
        "find",
        {"kinds": ["pdf"], "newer": "work/notes.txt", "older": "work/README.md"},
    ),
    ("find the .css files", "find", {"kinds": [".css"]}),
    ("find broken symlinks", "find", {"type": "link", "broken": True}),
    ("find logs newer than notes.txt", "find", {"kinds": ["log"], "newer": "work/notes.txt"}),
    (
        "find pdfs between 7 and 14 days old",
        "find",
        {"kinds": ["pdf"], "after": at(2026, 3, 4, 15, 30), "before": at(2026, 3, 11, 15, 30)},
    ),
    (
        "find js files except in node_modules",
        "find",
        {"kinds": ["js"], "exclude": [{"names": ["node_modules", "node_modules.*"]}]},
    ),
    ('display all the ".c" files in the current folder', "find", {"kinds": [".c"], "where": ["work"]}),
    ("find the pdfs in src and delete them", "trash", {"kinds": ["pdf"], "where": ["work/src"], "depth": 0}),
    ("find empty folders", "find", {"type": "folder", "empty": True}),
    ("find pdfs not in src", "find", {"kinds": ["pdf"], "exclude": [{"where": ["work/src"]}]}),
    ("the 3 biggest videos", "biggest", {"kinds": ["video"], "order": "largest", "limit": 3}),
    ("trash logs older than 30 days", "trash", {"kinds": ["log"], "before": at(2026, 2, 16, 15, 30)}),
    ("delete the logs folder", "trash", {"paths": ["work/logs"]}),
    ("delete tax return.pdf", "trash", {"paths": ["work/tax return.pdf"]}),
    ("delte notes.txt and README.md", "trash", {"paths": ["work/notes.txt", "work/README.md"]}),
    ("delete a.py in src", "trash", {"paths": ["work/src/a.py"]}),
    ("delete the oldest pdf", "trash", {"kinds": ["pdf"], "order": "oldest", "limit": 1}),
    (
        "delete everything except the pdfs in downloads",
        "trash",
        {"type": "any", "where": ["Downloads"], "exclude": [{"kinds": ["pdf"]}]},
    ),
]


def relative(value, home):
    if isinstance(value, dict):
        return {key: relative(item, home) for key, item in value.items()}
    if isinstance(value, list):
        return [relative(item, home) for item in value]
    return ("." if value == str(home) else value.removeprefix(f"{home}/")) if isinstance(value, str) else value


@pytest.mark.parametrize(("line", "intent", "files"), SLOTS)
def test_the_selector_holds_exactly_what_was_said(kernel, around, line, intent, files):
    data = kernel.route(line, around).data()
    assert data["route"] == "intent" and REGISTRY[data["intent"]].family == REGISTRY[intent].family
    assert relative(data["slots"], around.home) == {"files": files}


@pytest.mark.parametrize(
    ("line", "intent", "slots"),
    [
        ("who is on port 80", "port", {"port": 80}),
        ("force kill whatever is on 3000", "stop_process", {"port": 3000, "force": True}),
        ("kill firefox", "stop_process", {"name": "firefox"}),
        ("make a folder called old", "new_folder", {"names": ["old"]}),
        ("create a folder named Tax Returns in src", "new_folder", {"names": ["Tax Returns"], "inside": "work/src"}),
        ("rename notes.txt to Reprot.txt", "rename", {"files": {"paths": ["work/notes.txt"]}, "to": "Reprot.txt"}),
        ("put notes.txt in src", "move", {"files": {"paths": ["work/notes.txt"]}, "to": "work/src"}),
        ("organize my downloads by date", "organize", {"folder": "Downloads", "by": "month", "files": {}}),
        ("move notes.txt to Downloads/old", "move", {"files": {"paths": ["work/notes.txt"]}, "to": "Downloads/old"}),
        ("move notes.txt up one level", "move", {"files": {"paths": ["work/notes.txt"]}, "to": "."}),
        ("delete the pdfs i downloaded", "trash", {"files": {"kinds": ["pdf"], "where": ["Downloads"]}}),
        ("search for all rights reserved", "search", {"text": "all rights reserved", "files": {}}),
        ("run npm run dev in a pane below", "open_pane", {"command": "npm run dev", "side": "below"}),
        ("search for TODO in src", "search", {"text": "TODO", "files": {"where": ["work/src"]}}),
        ("show the last 5 lines of notes.txt", "tail", {"file": "work/notes.txt", "count": 5}),
        ("show me the readme", "show", {"files": {"paths": ["work/README.md"]}}),
        ("top 3 processes by memory", "processes", {"by": "memory", "top": 3}),
        ("/move notes.txt src", "move", {"files": {"paths": ["work/notes.txt"]}, "to": "work/src"}),
        ("/new-folder old", "new_folder", {"names": ["old"]}),
        (
            "/replace foo with bar in notes.txt",
            "replace",
            {"old": "foo", "new": "bar", "files": {"paths": ["work/notes.txt"]}},
        ),
        ("/rename notes.txt b.txt", "rename", {"files": {"paths": ["work/notes.txt"]}, "to": "b.txt"}),
        ("/set_mode notes.txt 600", "set_mode", {"files": {"paths": ["work/notes.txt"]}, "mode": "600"}),
        ("/service nginx reload", "service", {"name": "nginx", "action": "reload"}),
        ("/install htop jq", "install", {"names": ["htop", "jq"]}),
        ("/git_commit fix the log files", "git_commit", {"message": "fix the log files"}),
        ("/calculate 2 + 2", "calculate", {"expression": "2 + 2"}),
        ("/head notes.txt 3", "head", {"file": "work/notes.txt", "count": 3}),
        ("/go src", "go", {"to": "work/src"}),
        ("/explain ls -l", "explain", {"command": "ls -l"}),
        ("bounce the redis service", "service", {"name": "redis", "action": "restart"}),
        ("is firefox running", "processes", {"name": "firefox"}),
        ("commit with the message fix the old log files", "git_commit", {"message": "fix the old log files"}),
        (
            "take away write access from others on notes.txt",
            "set_mode",
            {"files": {"paths": ["work/notes.txt"]}, "mode": "o-w"},
        ),
        ("create a symlink named current to src", "link", {"file": "work/src", "at": "work/current"}),
        ("open notes.txt at line 12", "open", {"file": "work/notes.txt", "line": 12}),
        ("i don't need notes.txt anymore, delete it", "trash", {"files": {"paths": ["work/notes.txt"]}}),
        ("/port 22", "port", {"port": 22}),
        ("/search needle", "search", {"text": "needle", "files": {}}),
    ],
)
def test_slots_are_filled(kernel, around, line, intent, slots):
    data = kernel.route(line, around).data()
    assert (data["intent"], relative(data["slots"], around.home), data["message"]) == (intent, slots, None)


@pytest.mark.parametrize(
    "line",
    [
        "don't delete notes.txt", "never move notes.txt to src", "i deleted notes.txt", "how do i delete src",
        "is it safe to kill pid 1", "should i delete the logs", "delete the old logs", "delete the big files",
        "delete the blurry photos", "delete the logs if the build passes", "delete files", "move the pdfs in downloads",
        "delete pdfs older than a year or bigger than 1gb", "delete pdfs from 01/02/2024", "delete it",
        "delete them all", "remove a.txt from photos.zip", "remove hello from README.md", "delete some pdfs",
        "delete pdfs in downloads and logs here", "delete the pdfs and the files over 1MB", "zip each pdf",
        "delete the newest pdf and the newest log", "delete the biggest and the oldest pdf", "delete one of the logs",
        "copy notes.txt to src and logs", "delete files containing TODO and hello", "send notes.txt to bob",
                "delete the files in src but not in lib", "delete folders containing TODO",
        "rename the branch to main", "delete the database", "delete 5 pdfs",
        "move the videos longer than ten minutes to src", "keep the blank lines in notes.txt", "skip clearing the caches",
        "would converting notes.txt to crlf break it", "bob deleted the logs", "we already moved notes.txt to src",
        "what happens if i empty the trash", "move the pdfs to another folder", "delete the logs and then email bob",
        "delete the logs tomorrow", "leave the pdfs, delete everything", "cut every third line out of notes.txt",
        "copy the pictures shot in Lisbon to src", "delete the stale logs", "?rg delete all files", "remove all core dump files from my home directory", "clear out downloads next friday", "copy notes.txt to the clipboard", "move half of the pdfs to src", "zip src with a password", "lösche notes.txt", "删除 notes.txt", "🗑️ notes.txt",
        "?supprime notes.txt", "?borra el archivo notes.txt", "?delete notes.txt\x1b[2J", "?delete notes.txt\ndelete src", "?",
        "delete everything except the important ones", "delete pdfs from 31 february", "what can i undo from yesterday",
    ],
)  # fmt: skip
def test_a_half_understood_line_is_never_a_change(kernel, around, line):
    route = kernel.route(line, around)
    assert route.kind in ("clarify", "agent") or not REGISTRY[route.intent].changes
    offered = [option for option in route.options if option.arguments is not None and REGISTRY[option.intent].changes]
    assert route.kind == "clarify" or not offered


def test_the_agent_route_says_that_there_is_no_model_and_offers_the_nearest(kernel, around):
    route = kernel.route("zip notes.txt with a password", around)
    assert route.kind == "agent" and "language model" in route.problem.message
    assert route.options[0].intent == "archive"


def test_a_missing_slot_is_asked_for(kernel, around):
    route = kernel.route("move notes.txt", around)
    assert (route.kind, route.problem.message, route.question.slot) == ("clarify", "Where to?", "to")


@pytest.mark.parametrize("capability", list(REGISTRY), ids=lambda capability: capability.name)
def test_each_example_routes_to_its_own_capability(kernel, capability):
    route = kernel.route(example(capability), Imaginary(dialogue=Dialogue(Focus(text="an answer"))))
    assert route.kind in ("intent", "slash") and REGISTRY[route.intent].family == capability.family


def test_the_shipped_layers_were_built_from_these_phrases(kernel):
    wanted = building.fingerprint(REGISTRY, kernel.english.load().encoder)
    assert Layers.read(building.SHIPPED, wanted), "run `make layers`"


def test_every_heading_among_the_phrases_names_an_intent_and_its_choices():
    for name, *choices in {tuple(phrase.label.split()) for phrase in building.built_in_phrases(REGISTRY)} - {
        (phrasebook.OUT_OF_SCOPE,)
    }:
        slots = {parameter.name: parameter.slot for parameter in REGISTRY[name].parameters}
        assert all(
            value in dict(slots[slot].options) or slots[slot].reader == "pane"
            for slot, value in (choice.split("=") for choice in choices)
        ), (name, choices)


def test_the_reference_page_is_up_to_date():
    page = Path(__file__).parents[2] / "docs/intents.md"
    assert page.read_text() == reference.page(REGISTRY), "run `make reference`"


def test_slash_names_complete_fuzzily():
    assert [slash.complete(typed, REGISTRY)[0].name for typed in ("orga", "dsku", "orgnaize")] == [
        "organize", "disk_usage", "organize",
    ]  # fmt: skip


WORDS = """delete move find the files in to except not older than 3 days 0 99999999999999 mb named "a b" ' " * ~ / .. , or
and last month feb 30 2024-13-45 port \0 \udcff 💰 ² $X biggest called containing by everything top between then those second
line lines % of + ( km 25:99 pm until replace with how do i no meant hex 0x 1e999 chmod ago calendar""".split()


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join) | st.text(max_size=40),
    st.sampled_from(
        ["", "?", "?", "/move ", "/calculate ", "/convert ", "/date ", "/replace ", "/calendar ", "/set_mode "]
    ),
)
def test_any_line_gets_a_route(kernel, around, line, prefix):
    route = kernel.route(prefix + line, around)
    assert json.dumps(route.data()) and not (route.problem and route.problem.category in ("internal", "system"))


def test_a_pasted_page_is_refused_without_being_classified(kernel, around):
    assert kernel.route("please delete the files " * 5000, around).problem.code == "too_long"
