"""Lines that are meant for memory, and some that only look so."""

import pytest

from dwim.intents.imaginary import Imaginary
from dwim.intents.recollection import read_recollection


@pytest.mark.parametrize(
    "text, intent",
    [
        ("What was that ffmpeg command last spring?", "recall"), ("what was I doing on Tuesday?", "work_log"),
        ("have I seen this error before?", "seen_error"), ("Where was I?", "where_was_i"), ("What do you know about me?", "about_me"),
        ("resume my last session", "resume"), ("forget the note about staging", "forget"), ("forget the phrase ship it", "forget_phrase"),
        ("I no longer use emacs", "correct_profile"), ("how much memory is free", "ram"), ("/memory", "memory"), ("go private", "private"),
        ("what failed yesterday in the api folder", "recall"), ("import my history", "import_memory"), ("show my notes", "recall"),
    ],
)  # fmt: skip
def test_it_goes_to_its_intent(kernel, text, intent):
    route = kernel.route(text, Imaginary())
    assert (route.intent, route.problem) == (intent, None)


@pytest.mark.parametrize(
    "note",
    [
        "tar -xzf unpacks | and > redirects",
        "the build needs node 18, it fails on 20",
        "I owe Sam a review, please",
        "don't delete the logs and then push",
    ],
)
def test_a_note_is_taken_whole_whatever_it_holds(kernel, note):
    assert kernel.route(f"remember that {note}", Imaginary()).arguments == {"note": note}


@pytest.mark.parametrize(
    "text",
    [
        "remember when we ran that migration?",
        "remember how we fixed the proxy",
        "I never use gimp, uninstall it",
        "ugh, on call again",
    ],
)
def test_it_is_neither_a_note_nor_a_forgetting(kernel, text):
    assert kernel.route(text, Imaginary()).intent not in ("remember", "forget", "private")


@pytest.mark.parametrize(
    "text, subject, understood",
    [
        ("What was that ffmpeg command last spring?", "ffmpeg", "from 1 Mar 2025 to 21 Jun 2025"),
        ("which commands failed today in the api folder", "", "failed · on 17 Jun 2026 · in api"),
        ("what did i tell you about the staging server", "the staging server", ""),
        ("how did i mount the nas last time", "mount the nas", ""),
        ("search my history for rsync in ~/code", "rsync", "in ~/code"),
        ("the latency between here and the nas", "the latency between here and the nas", ""),
    ],
)
def test_a_question_is_a_subject_and_its_filters(text, subject, understood):
    around = Imaginary()
    asked = read_recollection(text, around if "spring" not in text else Imaginary(now=around.now.replace(month=4)), ())
    assert (asked.subject, asked.understood) == (subject, understood)
