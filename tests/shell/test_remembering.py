"""Memory in the real shell, in tmux."""

import os
from pathlib import Path

import psutil

from dwim.services.memory.book import Book
from dwim.services.memory.entry import Entry
from support import DWIM, put, run_dwim, run_json, until

KEY = "ghp_" + "x9Y8" * 9


def remembered(home):
    return run_json(home, "memory", "query", "select * from history order by time")[1]["result"]


def book(home):
    return Book(home / ".local/share/dwim/memory/general.db")


def stores_with(tmux, text):
    """Every file in the home's dwim folders, and each nameless one that dwim has open."""
    pane = psutil.Process(int(tmux("display", "-p", "#{pane_pid}")))
    opened = [path for each in pane.children() for path in Path(f"/proc/{each.pid}/fd").iterdir()]
    spools = [path for path in opened if path.is_file() and "/.cache/dwim" in os.readlink(path)]
    named = [path for path in tmux.home.rglob("*") if path.is_file() and "/dwim/" in str(path)]
    assert spools and len(named) > 5
    return [str(path) for path in (*spools, *named) if text.encode() in path.read_bytes()]


def test_a_like_error_shows_what_worked_last_time(tmux, home, shell):
    put(home / "run.sh", "cat conf.ini")
    tmux.start(SHELL=shell).enter("sh run.sh", "✗ exit 1")
    tmux.enter("touch conf.ini"), tmux.enter("sh run.sh")
    until(lambda: any(row["kind"] == "lesson" for row in remembered(home)))
    (home / "conf.ini").unlink()
    tmux.enter("sh run.sh", "this fixed it:   Tab touch conf.ini")
    tmux.press("Tab", "Enter")
    until((home / "conf.ini").exists)


def test_a_secret_and_a_forgotten_note_are_in_no_database_log_or_spool(tmux, home):
    put(home / "flood", f"line {KEY} quokkazebra\n" * 30_000)
    tmux.start().enter(f"export GITHUB_TOKEN={KEY}")
    tmux.enter("cat flood; echo $GITHUB_TOKEN; echo flood-$?", "flood-0")
    tmux.enter("remember that the code word is quokkazebra", "✓ Done")
    tmux.enter("what did i tell you about the code word", "note  the code word")
    assert stores_with(tmux, "quokkazebra")
    tmux.enter("forget the note about the code word", "Enter apply")
    tmux.press("Enter"), tmux.sees("✓ Forgotten")
    assert "the code word is" not in tmux.screen()
    tmux.press("C-r"), tmux.type("quokka"), tmux.sees("no match"), tmux.press("Escape")
    assert not stores_with(tmux, "quokkazebra") and not stores_with(tmux, KEY)
    assert run_dwim(home, "audit", "verify").returncode == 0


def test_private_keeps_nothing_until_it_is_off(tmux, home):
    tmux.start().enter("/private", "/private is on")
    tmux.enter("mkdir hush && cd hush", "~/hush"), tmux.enter("cd")
    tmux.enter("echo hush-$?", "hush-0"), tmux.enter("/private", "Remembering again")
    tmux.enter("/private echo hush-again-$?", "hush-again-0"), tmux.enter("echo kept-$?", "kept-0")
    tmux.enter("exit", "dwim ended")
    assert [row["text"] for row in remembered(home)] == ["echo kept-$?"]
    assert not [path for path in home.rglob("*") if path.is_file() and b"hush" in path.read_bytes()]


def test_what_is_typed_into_a_program_is_not_kept_in_its_echo(tmux, home):
    tmux.start().enter("echo ready-$?; read answer", "ready-0")
    tmux.enter("my mother's maiden name"), tmux.sees("F1 help"), tmux.enter("exit", "dwim ended")
    assert [row["output"] for row in remembered(home)] == [""]


def test_the_pane_searches_pins_edits_and_forgets(tmux, home):
    for note in ("alpha is the old server", "beta is the new server", "lunch is at noon"):
        run_dwim(home, "memory", "remember", note)
    tmux.start().enter("/memory", "warm 3")
    (
        tmux.type("serv"),
        tmux.loses("lunch"),
        tmux.press("Down"),
        tmux.sees("general:1"),
        tmux.press("C-t"),
        tmux.sees("★"),
    )
    tmux.press("C-e"), tmux.sees("❯ /edit_memory general:1 alpha is the old server")
    tmux.enter(" in the attic", "✓ Done"), tmux.enter("/memory", "memory ❯")
    tmux.type("beta"), tmux.sees("general:2"), tmux.press("C-x"), tmux.sees("Enter apply")
    tmux.press("Enter"), tmux.sees("✓ Forgotten")
    assert [(row["text"], row["pinned"]) for row in remembered(home)] == [
        ("alpha is the old server in the attic", 1),
        ("lunch is at noon", 0),
    ]


def test_ctrl_r_and_recall_reach_what_no_history_file_has(tmux, home):
    book(home).add([Entry("command", "echo from-long-ago-$?", 1000)])
    tmux.start().press("C-r")
    tmux.type("long-ag"), tmux.sees("› echo from-long-ago"), tmux.press("Escape"), tmux.sees("F1 help")
    tmux.enter("/recall long ago", "Tab puts")
    tmux.press("Tab", "Enter"), tmux.sees("from-long-ago-0")


def test_the_shells_history_is_imported_and_embedded_in_the_background(tmux, home):
    put(home / ".bash_history", "".join(f"make target{number}\n" for number in range(40)))
    tmux.start()
    until(lambda: book(home).count("embeddings") == 40, seconds=90)


def test_leaving_writes_a_handoff_and_the_session_can_be_resumed(tmux, home):
    (home / "work").mkdir()
    tmux.start().enter("echo built-$?; touch once", "built-0")
    (
        tmux.enter("sh -c 'echo error: nope; exit 3'", "✗ exit 3"),
        tmux.enter("cd work", "~/work"),
        tmux.enter("exit", "dwim ended"),
    )
    assert "error: nope" in (home / ".local/share/dwim/memory/handoff.md").read_text()
    assert "Still failing" in run_json(home, "memory", "context", "--as", "coder", "go on")[1]["result"]["handoff"]
    (home / "once").unlink(), tmux("kill-session"), put(home / "a")
    run_dwim(home, "do", "--as", "tidy", "rm a")
    tmux.start(DWIM, "resume", size=(80, 40))
    for text in ("built-0", "✗ exit 3", "~/work", "Since you left just now: ", "1 request waits"):
        tmux.sees(text)
    assert not (home / "once").exists()


def test_the_shell_starts_and_runs_commands_with_a_damaged_memory(tmux, home):
    put(book(home).path, "junk" * 5000)
    tmux.start().enter("echo fine-$?", "fine-0")
    tmux.sees("set aside")
    until(lambda: [row["text"] for row in remembered(home)] == ["echo fine-$?"])
