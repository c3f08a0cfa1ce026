"""Small words that decide what is meant, in the project that `dwim eval` imagines."""

import os
from dataclasses import replace

import pytest

from dwim.intents.dialogue import Dialogue, Focus
from dwim.intents.imaginary import Imaginary
from dwim.services.files.matching import compile_selector
from dwim.services.files.selector import Selector


@pytest.fixture
def route(kernel):
    return lambda line: kernel.route(line, Imaginary())


@pytest.mark.parametrize(
    ("line", "understood"),
    [
        ("make notes.txt read-write for the owner and read-only for the group", "notes.txt · mode u=rw,g=r"),
        ("set todo.txt to read and write for me, read for the group and nothing for others", "mode u=rw,g=r,o="),
        ("make data.csv writable by the group and readable by everyone else", "mode g+w,o+r"),
        ("recursively change the owner of docs to root", "docs and all inside · owner root"),
        ("create a tar ball of the pdfs in docs", "pdf files in docs · format tar.gz"),
        ("tar the python files to code.tar", "to code.tar · format tar"),
        ("shrink app.log down into a gz file", "app.log · format gz"),
        ("remove the last three lines from notes.txt", "the last 3 lines"),
        ("I'd like the txt files that contain the word draft moved into old", 'containing "draft" · to old'),
        ("small job: move the fonts in Downloads to assets", "move · font files in ~/Downloads · to assets"),
        ("the csvs should all be 640, can you fix that", "csv files · mode 640"),
        ("move the files named invoice-something to docs", "files named invoice* · to docs"),
        ("tarball the docs dir with xz", "archive · docs · format tar.xz"),
        ("kill whatever is holding 5173", "stop process · port 5173"),
        ("look for sql dumps in docs", "sql files in docs"),
        ("how many lines of code", "code files · unit lines"),
        ("the build just finished, so what's in dist now?", "list · files in dist"),
        ("find Read Only files", "files with u-w"),
        ("find html files that are 50k at the most", "html files of 50 KB or less"),
        ("find files and folders modified today", "files and folders modified on 17 Jun 2026"),
        ("find the files that have the name net or comm in them", "files named *net* or *comm*"),
        ('search my_notes recursively for text files containing "x"', "txt files in my_notes at any depth"),
        ("list the subdirectories of /srv/data", "folders in /srv/data"),
        ("urldecode a%20b%2Fc", 'decode · text "a%20b%2Fc" · scheme url'),
        ("show src/main.py from line 15 down to line 30", "lines 15 to 30"),
    ],
)
def test_it_is_understood(route, line, understood):
    found = route(line)
    assert found.kind == "intent" and found.understood.endswith(understood)


@pytest.mark.parametrize(
    "line",
    [
        "find the files that can be read by noone", "show the SOA record of example.com",
        "calculate the sha1 sum and md5 sum of notes.txt", "please note that i will be abroad next week",
        "the api project needs the same .env, copy it over there", "find the files found by 'locate'",
    ],
)  # fmt: skip
def test_it_is_not_taken_for_something_simpler(route, line):
    assert route(line).kind != "intent"


@pytest.mark.parametrize("state", ["is drowning in", "has too many", "is a graveyard of"])
def test_them_is_never_the_folder_that_holds_them(route, state):
    found = route(f"my desktop {state} screenshots, get rid of them")
    choices = [(each.arguments or {}).get("files") for each in (found, *found.options)]
    assert all(files.names and not files.paths for files in filter(None, choices))


def test_lines_that_are_to_be_deleted_are_not_just_shown(route):
    found = route("the first five lines of notes.txt are stale, please delete them")
    likeliest = found if found.kind == "intent" else found.options[0]
    assert (likeliest.intent, likeliest.arguments["span"]) == ("delete_lines", (1, 5))


def test_a_folder_counts_by_its_own_age_only_where_nothing_is_changed(route, tmp_path):
    (tmp_path / "folder").mkdir()
    (entry,) = os.scandir(tmp_path)
    both = Selector(type="both", after=0)
    assert compile_selector(both)(entry) and not compile_selector(replace(both, type="any"))(entry)
    for line in (
        "trash the files and folders older than a week",
        "find files and folders older than a week and delete them",
    ):
        assert not route(line).arguments["files"].takes_folders


LISTED = Focus([{"path": f"/home/user/Downloads/{name}"} for name in "a.pdf b.txt c.csv d.json e.log".split()])


@pytest.mark.parametrize(
    ("line", "understood"),
    [
        ("copy notes.txt to docs but don't overwrite", "copy · notes.txt · to docs"),
        ("move report.pdf to docs, do not overwrite", "move · report.pdf · to docs"),
        ("delete the csvs, but I still need data.csv", "trash · csv files except anything named data.csv"),
        ("I only want the pdfs in docs, delete the rest", "trash · files in docs except pdf files"),
        ("keep the last 3 logs and delete the rest", "trash · log files except the 3 newest log files"),
        ("replace config.yaml with config.yaml.bak", "copy · config.yaml.bak · to config.yaml · overwrite"),
        ("copy report.pdf to docs as final.pdf", "copy · report.pdf · to docs/final.pdf"),
        ("delete the files with (1) in the name", "trash · files named *(1)*"),
        ("delete everything below line 20 in notes.txt", "delete lines · notes.txt · lines 21 to the end"),
        ("delete the lines before line 5 in notes.txt", "delete lines · notes.txt · lines 1 to 4"),
        ("files bigger than 1mb but smaller than 10mb", "find · files of 1 MB to 10 MB"),
        ("non-python files in src", "find · files in src except python files"),
        ("find files whose name doesn't contain copy", "find · files except anything named *copy*"),
    ],
)
def test_what_is_to_stay_stays(route, line, understood):
    found = route(line)
    assert (found.kind, found.understood) == ("intent", understood)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("delete the rest, keep the first two", "c.csv d.json e.log"),
        ("I only need the first one, delete the others", "b.txt c.csv d.json e.log"),
        ("delete those, the last one can stay", "a.pdf b.txt c.csv d.json"),
        ("delete the second to last", "d.json"),
        ("keep the pdfs and delete the rest", "a.pdf b.txt c.csv d.json e.log"),
        ("delete b.txt", "b.txt"),
        ("delete the biggest one", "a.pdf b.txt c.csv d.json e.log"),
        ("delete everything except the pdf", "a.pdf b.txt c.csv d.json e.log"),
    ],
)
def test_after_a_list_it_chooses_among_what_was_listed(kernel, line, names):
    files = kernel.route(line, Imaginary(dialogue=Dialogue(LISTED))).arguments["files"]
    assert [str(path) for path in files.paths] == [f"/home/user/Downloads/{name}" for name in names.split()]


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("delete app.log, server.log is still needed", "server.log"),
        ("trash old, docs has everything now", "docs"),
        ("zip the pdfs, I have to send them today", "modified"),
    ],
)
def test_a_file_or_a_day_in_a_remark_is_no_part_of_the_change(route, line, unwanted):
    found = route(line)
    assert found.kind == "clarify" and all(unwanted not in o.label.partition("ignoring")[0] for o in found.options)


@pytest.mark.parametrize(
    "line",
    [
        "clean up src/utils.py", "commit to main", "discard my last commit", "add _v2 to the name of report.pdf",
        "cancel the reboot", "kill job 2", "undo the last push", "update the npm packages", "let alice read notes.txt",
        "move report.pdf to docs and keep the original", "copy report.pdf to web1", "extract notes.txt from backup.zip",
        "remove blank lines from notes.txt and save it as clean.txt", "any blank lines in notes.txt",
        "I copied report.pdf to docs, delete the original", "replace a with b in notes.txt ignoring case",
        "third largest file in docs", "last 5 commits on main",
    ],
)  # fmt: skip
def test_what_only_looks_like_a_request_is_not_taken_for_it(route, line):
    assert route(line).kind != "intent"


@pytest.mark.parametrize(
    "line",
    [
        "delete everything I don't need from docs", "delete app.log, actually server.log", "empty the trash, cancel that",
        "delete the unmerged branches", "delete not app.log but server.log", "empty half the trash",
        "discard my changes or not?", "wait, delete the logs?", "Ann says to uninstall docker", "commit tomorrow",
        "that would discard my changes", "delete none of the pdfs", "we could empty the trash", "trash build or dist",
        "delete the scans from last year in Documents", "delete the photos, they're already in Pictures",
        "copy config.yaml to api and website", "delete logs past 90 days", "zip the photos for Saturday",
        "remove data.csv from the repo", "move notes.txt into backup.zip", "delete the logs in subfolders only",
    ],
)  # fmt: skip
def test_a_reservation_holds_a_change_back(route, line):
    assert route(line).kind != "intent"


def test_such_words_in_a_message_hold_nothing_back(route):
    assert route('commit with the message "none of the tests, maybe"').intent == "git_commit"


def test_a_second_step_looks_where_the_first_did(route):
    found = route("move the pdfs in Downloads to docs and delete the zips")
    assert route(found.then).understood == "trash · zip files in ~/Downloads"


@pytest.mark.parametrize(
    "line",
    ["remember that we never deploy on Fridays", "note: the bins go out every Tuesday", "make a note: rent is monthly"],
)
def test_a_note_that_names_a_time_is_no_daemon(route, line):
    assert route(line).intent == "remember"


def test_a_bare_extension_changes_only_that_and_no_line_is_added_to_json(user):
    (user.cwd / "site.yaml").write_text("a: 1\n"), (user.cwd / "package.json").write_text("{}\n")
    assert user.done("rename site.yaml to .yml").applied and (user.cwd / "site.yml").exists()
    assert "break its JSON" in user.do("add express to package.json").failure.message


@pytest.mark.parametrize(
    "line",
    [
        "back up .env so I can restore it later", "create a folder called later", "undo that, oops wrong file",
        "now I want to push", "delete notes.txt which I don't need anymore", "wait, can we undo that?",
        "add a new line to todo.txt: buy milk", "give read write permissions to notes.txt", "empty app.log, keep it",
        "delete all .DS_Store files from the repo", "search for TODO in the urls.py file",
    ],
)  # fmt: skip
def test_the_guards_let_a_plain_order_through(route, line):
    assert route(line).kind == "intent"


@pytest.mark.parametrize(
    "line",
    [
        "keep this week's logs and delete the rest", "keep logs/app.log and delete the rest",
        "delete everything else and skip the trash", "keep the main branch and delete the rest",
        "keep the originals and delete the rest",
    ],
)  # fmt: skip
def test_the_rest_of_nothing_in_particular_is_never_chosen(route, line):
    found = route(line)
    assert found.kind != "intent" and not any(option.arguments for option in found.options)
