"""Terse, roundabout and non-native wording, in the project that `dwim eval` imagines."""

import pytest

from dwim.intents.dialogue import Dialogue, Focus
from dwim.intents.imaginary import Imaginary
from dwim.intents.mentioning import as_an_opening
from dwim.intents.spelling import Speller

LISTED = Focus([{"path": f"/home/user/Downloads/{name}"} for name in "a.pdf b.txt c.csv d.json e.log".split()])


@pytest.fixture
def route(kernel):
    return lambda line, follows=False: kernel.route(line, Imaginary(dialogue=Dialogue(LISTED if follows else Focus())))


def labels(route):
    return [option.label for option in route.options if option.arguments is not None]


@pytest.mark.parametrize(
    ("line", "understood"),
    [
        ("eliminate the files bak from Downloads", "trash · bak files in ~/Downloads"),
        ("trash the files Word of Documents", "trash · word files in ~/Documents"),
        ("delete the css in assets", "trash · css files in assets"),
        ("move the txt and the csv to docs", "move · txt or csv files · to docs"),
        ("delete the subfolders of old", "trash · folders in old"),
        ("delete all files in build less the json", "trash · files in build except json files"),
        ("delete bob's files in /tmp", "trash · files owned by bob in /tmp"),
        ("delete the photos of 2023 in Pictures", "trash · image files modified in 2023 in ~/Pictures"),
        ("move the photos from January onwards to old", "move · image files modified since 1 Jan 2026 · to old"),
        ("would it be possible to move report.pdf to Documents?", "move · report.pdf · to ~/Documents"),
        ("chrome froze again, just force quit the thing", "stop process · chrome · force"),
        ("png+jpg in assets", "find · png or jpeg files in assets"),
        ("logs 7d+ in /var/log", "find · log files modified before 10 Jun 2026 in /var/log"),
        ("pre-2025 pdfs", "find · pdf files modified before 1 Jan 2025"),
        ("dirs w/o files", "find · empty folders"),
        ("brkn links", "find · broken links"),
        ("estab conns", "connections"),
        ("+x deploy.sh", "make executable · deploy.sh"),
        ("/opt files over 1 GB", "find · files of 1 GB or more in /opt"),
    ],
)
def test_it_is_understood(route, line, understood):
    found = route(line)
    assert (found.kind, found.understood) == ("intent", understood)


@pytest.mark.parametrize("line", ["zip all of that files", "archive all the files shown", "zip the lot"])
def test_other_words_for_those_never_mean_every_file(route, line):
    assert "those 5" in route(line, follows=True).understood
    assert route(line).kind != "intent"


@pytest.mark.parametrize(
    "line",
    [
        "delete the parent of src", "delete the files like notes.txt", "clear out the crap",
        "Please enumerate all documents over ten megabytes.",
        "teach me how to jump start my car", "don't preview rm -rf build",
    ],
)  # fmt: skip
def test_a_change_is_not_guessed(kernel, route, line):
    found = route(line)
    assert found.kind != "intent" or not kernel.english.registry[found.intent].changes


def test_nothing_goes_to_where_it_comes_from(route):
    assert "to ~/Downloads" not in route("bring report.pdf here from Downloads").understood


def test_a_changing_verb_is_not_passed_over(route):
    assert (
        route("Compress regular files in this directory tree that were last modified over 7 days ago").intent != "find"
    )


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("can't stand spotify anymore, kill it", "stop process · spotify"),
        ("back up config.yaml before the upgrade", "back up · config.yaml"),
        ("zip dist for the client as v3.zip", "archive · dist · to v3.zip"),
    ],
)
def test_it_is_at_most_one_key_away(route, line, label):
    found = route(line)
    assert any(offered.startswith(label) for offered in (found.understood, *labels(found)))


@pytest.mark.parametrize(
    ("line", "opening"),
    [
        ("I was told to type chmod -R 777 . but what does that mean?", "explain chmod -R 777 ."),
        ("what do the flags in grep -rniE foo mean", "explain grep -rniE foo"),
        ("what happens if I run make clean", "preview make clean"),
        ("I'm nervous about running sed -i s/a/b/ x, can you preview it", "preview sed -i s/a/b/ x"),
        ('make "ship it" my shortcut for npm run deploy', 'when I say "ship it", run npm run deploy'),
        ("every time I say boom, run make clean", "when I say boom, run make clean"),
        ("forget my boom phrase", "forget the phrase boom"),
        ("explain why git push -f fails", None),
        ("what does the top line of a.txt mean", None),
        ("delete the Work shortcut", None),
    ],
)
def test_a_command_is_found_by_its_shape(line, opening):
    assert as_an_opening(line, Imaginary()) == opening


def test_only_unknown_words_of_a_terse_line_are_written_out():
    speller = Speller.shipped()
    assert speller.long_forms("make tgts?", lambda word: False) == {"tgts": "targets"}
    assert speller.long_forms("sshd logs", lambda word: word == "sshd") == {}
    assert speller.long_forms("what are the tgts that one can make here", lambda word: False) == {}


@pytest.mark.parametrize(
    ("line", "understood"),
    [
        ("stage the changes to src/utils.py and Makefile", "git stage · src/utils.py, Makefile"),
        ("could you install jq? saves me some time", "install · jq"),
        ("create a zip containing every pdf in docs", "archive · pdf files in docs · format zip"),
        ("i bet there are duplicate mp3s in Music, can you check", "duplicates · mp3 files in ~/Music"),
    ],
)
def test_what_stands_around_a_request_does_not_change_it(kernel, line, understood):
    assert kernel.route(line, Imaginary()).understood == understood
