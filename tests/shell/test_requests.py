"""Another principal's requests, and a broken policy, as a user meets them."""

import pytest

from support import DWIM, put, run_dwim, run_json


def test_a_request_takes_no_keys_until_it_is_opened_and_esc_leaves_it_waiting(tmux, home):
    file = put(home / "work/a")
    tmux.start().type("echo 1")
    run_dwim(home, "do", "--as", "tidy", "rm a", cwd=file.parent)
    tmux.sees("1 request waiting")
    tmux.enter("$((2 + 2))", "14")
    tmux.enter("/review", "agent:tidy asks")
    tmux.press("Escape")
    tmux.sees("1 request waiting")
    assert file.exists()
    tmux.enter("/review", "3 always")
    tmux.type("2to3")
    tmux.sees("2to3")
    tmux.press("C-u", "Enter")
    tmux.sees("Done")
    assert not file.exists() and "waiting" not in tmux.screen().splitlines()[-1]
    tmux.enter("undo", "Undone")
    assert file.exists()


@pytest.mark.parametrize(("answer", "said"), [("3", "Always, until"), ("no", "Declined")])
def test_line_mode_answers_too(tmux, home, answer, said):
    file = put(home / "work/a")
    run_dwim(home, "do", "--as", "tidy", "rm a", cwd=file.parent)
    tmux.start(DWIM, "line", ready="~ >").enter("/review", "Which?")
    tmux.enter(answer, said)
    assert file.exists() == (answer == "no") and run_json(home, "approvals")[1]["result"] == []


def test_a_policy_that_breaks_is_named_and_the_shell_works_on(tmux, home):
    tmux.start()
    policy = put(home / ".config/dwim/policy.yaml", "rules:\n  - decison: allow")
    tmux.sees("`decison`")
    tmux.enter("echo $((6 * 7))", "42")
    policy.write_text("rules:")
    tmux.sees("in force again")
