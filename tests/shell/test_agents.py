"""The agent in the real shell, in tmux, with a scripted model."""

import pytest

from scripted import Raw, call, delta, events, run
from support import DWIM, put, until


@pytest.mark.parametrize("mode", ["full", "line"])
def test_a_task_is_reviewed_applied_and_undone(home, tmux, model, mode):
    junk = put(home / "junk")
    model(run("rm junk"), "It is **gone**, `Vec<String>` too.")
    tmux.start() if mode == "full" else tmux.start(DWIM, "line", ready="~ >")
    tmux.enter("/agent clear up", "clear up: 1 deleted")
    assert tmux.screen().count("It is gone, Vec<String> too.") == 1 and "fake · " in tmux.screen() and junk.exists()
    mode == "full" or tmux.sees("Which? [1]"), tmux.press("Enter")
    tmux.sees("Done")
    assert not junk.exists() and tmux.screen().count("It is gone") == 1
    tmux.enter("undo"), until(junk.exists)


def test_an_answer_streams_and_esc_stops_it(tmux, model):
    server = model(Raw(events(delta(content="# Rain\n\nIt fal")), hangs=True))
    tmux.start().type("write a haiku about rain")
    tmux.sees("→ agent"), tmux.press("Enter"), tmux.sees("It fal"), tmux.press("Escape"), tmux.sees("Stopped")
    assert server.left.wait(30)
    tmux.enter("echo $((6 * 7))", "42")


@pytest.mark.parametrize("how", ["Ctrl+Z", "&"])
def test_in_the_background_it_takes_no_key_and_its_requests_wait_in_the_queue(home, tmux, model, how):
    put(home / ".env", "A=plum")
    server = model(
        lambda request: until((home / "go").exists) and call("read", path=".env"), run("touch made"), "Made it."
    )
    tmux.start().enter("/agent make it" + " &" * (how == "&"))
    if how != "&":
        tmux.sees("Ctrl+Z background"), tmux.press("C-z")
    tmux.sees("1 at work"), tmux.enter("touch go", "1 request waiting"), tmux.enter("/review", "looks like a secret")
    tmux.press("Enter"), tmux.sees("Request 2 still waits"), tmux.press("Enter")
    assert server.results[0] == "A=plum" and not (home / "made").exists() and "at work" not in tmux.screen()
    tmux.enter("/review", "make it: 1 created"), tmux.press("Enter"), until((home / "made").exists)


def test_a_task_that_was_left_for_later_can_be_stopped(home, tmux, model):
    put(home / ".env", "A=plum")
    server = model(call("read", path=".env"), "Never.")
    tmux.start().enter("/agent look", "looks like a secret")
    (
        tmux.press("Escape"),
        tmux.sees("1 at work"),
        tmux.enter("exit", "still at work"),
        tmux.enter("stop the agent", "Stopped 1 agent"),
        tmux.loses("1 at work"),
    )
    tmux.enter("/approvals", "Nothing waits")
    assert len(server.requests) == 1


def test_why_it_failed_is_asked_of_the_last_block_and_shown_when_it_comes_again(tmux, model):
    server = model("It lacks a module.\n\n```sh\necho mended-$((6 * 7))\n```")
    tmux.start().enter(" echo hush-hush"), tmux.enter("python3 -c 'import quokka'", "exit 1")
    (
        tmux.enter("why did that fail?", "Tab puts the command"),
        tmux.press("Tab"),
        tmux.sees("❯ echo mended"),
        tmux.press("C-u"),
    )
    assert "No module named 'quokka'" in server.heard and "hush" not in server.heard
    tmux.enter("python3 -c 'import quokka'", "the agent proposed")


def test_a_running_server_is_offered_and_the_line_then_goes_to_it(tmux, scripted):
    server = scripted(
        "Otters hold hands.",
        pages={"/props": {"build_info": "b1"}, "/v1/models": {"data": [{"id": "/models/Small.gguf"}]}},
    )
    tmux.start(DWIM_MODEL_SERVERS=server.address).enter("tell me about otters", "add small, which llama.cpp has")
    tmux.press(next(line.split()[0] for line in tmux.screen().splitlines() if "add small" in line))
    tmux.sees("Add the model small"), tmux.enter("yes", "Otters hold hands.")
