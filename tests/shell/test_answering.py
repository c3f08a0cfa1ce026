"""With a clock that the test sets, since a real one would make this a timed test."""

from unittest.mock import MagicMock, call

import pytest

from dwim.shell.keyboard import dispatch
from dwim.shell.keys import split


@pytest.mark.parametrize(("pause", "enters", "applied"), [(0.2, 1, False), (0.2, 2, True), (1.5, 1, True)])
def test_the_enter_that_follows_an_options_number_by_habit_applies_no_plan(monkeypatch, pause, enters, applied):
    clock, session = MagicMock(), MagicMock(keys_go_to_shell=False)
    monkeypatch.setattr(dispatch, "time", clock)
    monkeypatch.setattr(dispatch, "Prompting", lambda *_: MagicMock(mode=None, editor=MagicMock(text="")))
    keyboard, waiting = dispatch.Keyboard(session, MagicMock(help_from=None)), session.requests.waiting
    waiting.picked, waiting.turn.options, waiting.turn.outcome.request = None, ("one", "two"), None
    (two, enter), _ = split("2\r")
    clock.monotonic.return_value = 100
    keyboard.press(two)
    clock.monotonic.return_value, waiting.turn.options = 100 + pause, ()
    for _ in range(enters):
        keyboard.press(enter)
    assert session.requests.answer.call_args_list == [call(2), call(1)][: 1 + applied]
