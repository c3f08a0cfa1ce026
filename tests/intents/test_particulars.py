"""Small words that decide what is meant, in the project that `dwim eval` imagines."""

import os
from dataclasses import replace

import pytest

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
    assert found.kind == "clarify" and found.options[0].arguments["span"] == (1, 5)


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
