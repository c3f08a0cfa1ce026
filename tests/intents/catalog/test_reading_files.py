import os
import threading
from dataclasses import replace

import psutil
import pytest

from dwim.services.failure import Failed
from dwim.services.files import child
from support import put, run_json, until, without_root_powers


@pytest.fixture(autouse=True)
def files(home):
    put(home / "a/big.mp4", os.urandom(300_000), days_old=400)
    put(home / "a/b/twin.txt", "alpha\nTODO: one\n", days_old=3)
    put(home / "twin.txt", "alpha\nTODO: one\n", days_old=2)
    put(home / "near.txt", "alpha\ntodo: two\n", days_old=1)
    put(home / ".hidden/x.txt", "TODO", days_old=9)
    (home / "a/loop").symlink_to("..")
    (home / "self").symlink_to("self")


def test_find_follows_no_link_and_skips_what_is_hidden(user):
    assert user.paths("find the text files") == ["a/b/twin.txt", "near.txt", "twin.txt"]
    assert user.paths("find text files including hidden")[0] == ".hidden/x.txt"
    assert user.paths("find text files except those in a") == ["near.txt", "twin.txt"]
    assert user.paths("find files older than a year") == ["a/big.mp4"]
    assert user.paths("where is big.mp4") == ["a/big.mp4"]


def test_find_looks_in_the_whole_home_when_nothing_is_here_and_says_so(user, home):
    user.cwd = home / "a/b"
    result = user.done("find the videos").result
    assert result.rows[0]["path"] == str(home / "a/big.mp4") and "all of your home" in result.note


def test_rankings(user):
    assert user.paths("what's the biggest file") == ["a/big.mp4"]
    assert user.paths("the 2 newest text files") == ["near.txt", "twin.txt"]
    assert user.paths("what's eating disk space")[0] == "a"


def test_duplicates_are_equal_in_content_and_not_hard_links(user, home):
    os.link(home / "a/big.mp4", home / "same.mp4")
    put(home / "late1", b"x" * 50_000 + b"1"), put(home / "late2", b"x" * 50_000 + b"2")
    assert user.paths("find duplicate files") == ["twin.txt", "a/b/twin.txt"]


def test_search_gives_lines_and_minds_case_only_with_a_capital(user, home):
    os.mkfifo(home / "pipe")
    rows = user.done("search for TODO").result.rows
    assert [(row["line"], row["text"]) for row in rows] == [(2, "TODO: one")] * 2
    assert len(user.paths("search for todo")) == 3


def test_count_show_list_tree_and_details(user, home):
    assert user.done("how many text files are there").result.data["count"] == 3
    assert user.done("show the last 1 lines of near.txt").result.text == "todo: two"
    assert user.paths("what's in a/") == ["a/b", "a/big.mp4", "a/loop"]
    assert user.done("show the tree of a/b").data()["result"] == {"name": "a/b", "children": [{"name": "twin.txt"}]}
    assert user.done("how big is a/big.mp4").result.data["size"] == 300_000
    assert user.do("/show a/big.mp4").failure.code == "binary_file"
    assert user.do("/show self").failure.code == "link_loop"
    assert "Did you mean near.txt?" in user.do("show me naer.txt").failure.message


def test_an_unreadable_folder_is_named_and_the_rest_is_found(home, kernel):
    (home / "a/b").chmod(0)
    _, found = run_json(home, "do", "find the text files", preexec_fn=without_root_powers)
    _, refused = run_json(home, "do", "what's in a/b", preexec_fn=without_root_powers)
    (home / "a/b").chmod(0o700)
    assert len(found["result"]) == 2 and "could not read a/b" in found["notes"][0]
    assert refused["failure"]["code"] == "permission_denied"


def test_a_deleted_working_directory_is_said_plainly(user, home):
    user.cwd = home / "gone"
    assert user.do("what's in here").failure.code == "cwd_gone"
    assert user.done("find the videos in ~").result.rows


def test_a_scan_that_hangs_is_killed_when_the_user_stops_it(user, home):
    os.mkfifo(home / "pipe")
    caller = replace(user.caller, cancel=threading.Event())
    threading.Timer(0.3, caller.cancel.set).start()
    with pytest.raises(Failed, match="Stopped"):
        list(child.stream(caller.pulse, open, str(home / "pipe")))

    def scanning():
        return [p for p in psutil.Process().children() if p.status() != "zombie" and child.__name__ in p.cmdline()]

    until(lambda: not scanning())


def test_a_plural_that_no_line_has_is_no_all_clear(user, home):
    put(home / "app.log", "INFO fine\nERROR one\nERROR two\n")
    found = user.done("search for errors in app.log").result
    assert len(found.rows) == 2 and 'With "error"' in found.note
    assert '"error": 2 times' in user.text("how many times does errors appear in app.log")
