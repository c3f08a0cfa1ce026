import json
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwim.intents import classify, slash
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
    ("remove all .txt files in and below the current directory", "trash", {"kinds": [".txt"], "where": ["work"]}),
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
        ("organize my downloads by date", "organize", {"folder": "Downloads", "by": "month"}),
        ("move notes.txt to Downloads/old", "move", {"files": {"paths": ["work/notes.txt"]}, "to": "Downloads/old"}),
        ("move notes.txt up one level", "move", {"files": {"paths": ["work/notes.txt"]}, "to": "."}),
        ("delete the pdfs i downloaded", "trash", {"files": {"kinds": ["pdf"], "where": ["Downloads"]}}),
        ("search for all rights reserved", "search", {"text": "all rights reserved", "files": {}}),
        ("run npm run dev in a pane below", "open_pane", {"command": "npm run dev", "side": "below"}),
        ("search for TODO in src", "search", {"text": "TODO", "files": {"where": ["work/src"]}}),
        ("show the last 5 lines of notes.txt", "show", {"file": "work/notes.txt", "lines": -5}),
        ("show me the readme", "show", {"file": "work/README.md"}),
        ("top 3 processes by memory", "processes", {"by": "memory", "top": 3}),
        ("/move notes.txt src", "move", {"files": {"paths": ["work/notes.txt"]}, "to": "work/src"}),
        ("/new-folder old", "new_folder", {"names": ["old"]}),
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
        "rename notes.txt to uppercase",
        "delete the files in src but not in lib", "delete folders containing TODO",
        "change the html files to mode 644", "rename the branch to main", "delete the database", "delete 5 pdfs", "move notes.txt to src and then delete it", "delete the first line of notes.txt",
        "delete everything except the important ones", "delete pdfs from 31 february", "what can i undo from yesterday",
    ],
)  # fmt: skip
def test_a_half_understood_line_is_never_a_change(kernel, around, line):
    route = kernel.route(line, around)
    assert route.kind in ("clarify", "agent") or not REGISTRY[route.intent].changes
    assert not any(option.arguments is not None and REGISTRY[option.intent].changes for option in route.options)


def test_the_agent_route_says_that_there_is_no_model_and_offers_the_nearest(kernel, around):
    route = kernel.route("compress notes.txt with a password", around)
    assert route.kind == "agent" and "language model" in route.problem.message
    assert route.options[0].intent == "archive"


def test_a_missing_slot_is_asked_for(kernel, around):
    route = kernel.route("move notes.txt", around)
    assert (route.kind, route.draft) == ("clarify", "move notes.txt to ")


@pytest.mark.parametrize("capability", list(REGISTRY), ids=lambda capability: capability.name)
def test_each_example_routes_to_its_own_capability(kernel, around, capability):
    route = kernel.route(example(capability), around)
    assert route.kind == "intent" and REGISTRY[route.intent].family == capability.family


def test_the_shipped_head_was_built_from_these_phrases(kernel):
    shipped = classify.read_head(classify.SHIPPED)
    assert shipped.fingerprint == classify.fingerprint(REGISTRY, kernel.english.load()[0]), "run `make head`"


def test_slash_names_complete_fuzzily():
    assert [slash.complete(typed, REGISTRY)[0].name for typed in ("orga", "dsku", "orgnaize")] == [
        "organize", "disk_usage", "organize",
    ]  # fmt: skip


WORDS = """delete move find the files in to except not older than 3 days 0 99999999999999 mb "
          "named "a b" ' " * ~ / .. , or
and last month feb 30 2024-13-45 port \0 \udcff 💰 ² $X biggest called containing by everything top between""".split()


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(WORDS), max_size=9).map(" ".join) | st.text(max_size=40),
    st.sampled_from(["", "?", "/move "]),
)
def test_any_line_gets_a_route(kernel, around, line, prefix):
    route = kernel.route(prefix + line, around)
    assert json.dumps(route.data()) and not (route.problem and route.problem.category in ("internal", "system"))


def test_a_pasted_page_is_refused_without_being_classified(kernel, around):
    assert kernel.route("please delete the files " * 5000, around).problem.code == "too_long"
