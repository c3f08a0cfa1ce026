"""The ways in which people wrap a request, in the project that `dwim eval` imagines."""

import pytest

from dwim.intents.dialogue import Dialogue, Focus
from dwim.intents.imaginary import Imaginary
from dwim.intents.openings import opening_forms
from dwim.intents.plainer import keeps_its_values, plainer
from dwim.services.capability.registry import Registry

REGISTRY = Registry.installed()
LISTED = Focus([{"path": f"/home/user/Downloads/{name}"} for name in "a.pdf b.txt c.csv d.json e.log".split()])


@pytest.fixture
def route(kernel):
    return lambda line, focus=LISTED: kernel.route(line, Imaginary(dialogue=Dialogue(focus)))


def labels(route):
    return [option.label for option in route.options if option.arguments is not None]


@pytest.mark.parametrize(
    ("line", "plain"),
    [
        ("The logs are to be zipped.", "zip The logs."),
        ("i want the pdfs moved to docs", "move the pdfs to docs"),
        ("I request the removal of a.txt", "remove a.txt"),
        ("any isos tucked away in old, by any chance", "any isos in old"),
        ('search for "really, honestly" obviously', 'search for "really, honestly"'),
        ("csv->json", "csv to json"),
    ],
)
def test_a_line_is_put_more_plainly(line, plain):
    assert plainer(line) == plain


@pytest.mark.parametrize(
    "line",
    [
        "a.txt should be deleted?", "have the logs been deleted", "bob said a.txt should be deleted",
        "maybe a.txt should be deleted", "i want the files changed today", "nothing should be deleted",
    ],
)  # fmt: skip
def test_what_is_no_order_is_not_put_in_the_active(line):
    assert plainer(line) == line


def test_a_word_beside_free_text_may_be_part_of_it():
    assert not keeps_its_values(["works"], "commit as really works", "commit as works")
    assert keeps_its_values(["it works"], "simply commit as it works", "commit as it works")


@pytest.mark.parametrize(
    ("line", "understood"),
    [
        ("The file app.log shall be compressed by means of xz.", "compress · app.log · format xz"),
        ("I would be grateful if you removed notes.txt", "trash · notes.txt"),
        ("do me a solid and make a folder called receipts", "new folder · receipts"),
        ("how about moving notes.txt to docs", "move · notes.txt · to docs"),
        ("pngs in assets chunkier than 2MB", "find · png files of 2 MB or more in assets"),
        ("src files newer than Makefile", "find · files newer than Makefile in src"),
        ("find the root-owned files in /tmp", "find · files owned by root in /tmp"),
        ("delete the notebooks in old", "trash · ipynb files in old"),
        ("trash emtpy dirs in assets", "trash · empty folders in assets"),
        ("nuke build n dist", "trash · build, dist"),
        ("copy the csvs, with the exception of data.csv, to old", "copy · csv files except anything named data.csv · to old"),
        ("i lost the file named cv.pdf, where is it", "find · files named cv.pdf"),
        ("i'm done with the spike/x branch, delete it", "git delete branch · spike/x"),
        ("trash 2 and 4", "trash · ~/Downloads/b.txt, ~/Downloads/d.json"),
        ("compare 1 vs 2", "compare · ~/Downloads/a.pdf, ~/Downloads/b.txt"),
        ("gzip data.csv before i send it on", "compress · data.csv · format gz"),
        ("uncompress the file backup.zip", "extract · backup.zip"),
        ("replace a1 with b2 in the *.php and *.html files", 'replace · old "a1" · new b2 · .php or .html files'),
        ("my TA says notes.txt has to go in docs, move it there", "move · notes.txt · to docs"),
        ("del last", "trash · ~/Downloads/e.log"),
        ("960/16", "calculate · 960/16"),
        ("blame main.py 30-60", "git blame · main.py · lines 30 to 60"),
        ("redis container logs", "container logs · redis"),
        ("ssh into pi@garden.local", "open ssh · hosts pi@garden.local"),
    ],
)  # fmt: skip
def test_it_is_understood(route, line, understood):
    found = route(line)
    assert (found.kind, found.understood) == ("intent", understood)


@pytest.mark.parametrize(
    ("line", "intent", "arguments"),
    [
        ("could you walk me through what ls -la does", "explain", {"command": "ls -la"}),
        ("dry run ./deploy.sh, show what it touches", "try", {"command": "./deploy.sh"}),
        ("show me what make clean would do to my files", "try", {"command": "make clean"}),
        ("Please execute ls -l inside the sandbox named lab.", "sandbox_run", {"command": "ls -l", "name": "lab"}),
        ('you can forget my "go" phrase, bad idea', "forget_phrase", {"phrase": "go"}),
        ('When I say "up", it should mean cd ..', "teach", {"phrase": "up", "line": "cd .."}),
    ],
)
def test_an_opening_is_found_among_courtesies(route, line, intent, arguments):
    found = route(line)
    assert (found.intent, found.arguments) == (intent, arguments)


@pytest.mark.parametrize("line", ['try git commit -m "a, it works"', "try ls .", "try rm -r a, but not the logs"])
def test_a_command_is_not_cut_short(line):
    assert opening_forms(line) == [line]


def test_a_request_that_only_reads_names_what_it_passes_over(route):
    assert route("do i have an x64 machine").understood in ("kernel", 'kernel · ignoring "x64"')


@pytest.mark.parametrize(
    ("line", "label"),
    [
        ("empty the trash, no regrets here", 'empty trash · ignoring "no regrets here"'),
        ("reverse the most recent move", "undo · sort move"),
    ],
)
def test_a_doubtful_change_is_one_key_away(route, line, label):
    found = route(line)
    assert found.kind == "clarify" and label in labels(found)


@pytest.mark.parametrize(
    "line",
    [
        "have the logs been deleted", "delete notes.txt, just kidding", "delete notes.txt, no wait don't",
        "notes.txt should not be deleted", "notes.txt must be deleted if the build passes", "delete 2 and 9",
        "the logs should be deleted tomorrow", "you may not delete notes.txt", "delete the really big files",
        "delete the logs, nothing from today", "restart nginx, but not now",
        "Yesterday I have moved data.csv to docs", "data.csv has been copied to docs", "thanks for moving data.csv to docs",
        "ok to empty the trash?", "I'll move the pdfs to docs", "bob wants to extract backup.zip", "delete notes.txt at 5pm",
        "move the pdfs to docs on friday", "if it's broken, delete notes.txt", "kill firefox if necessary",
        "I meant to copy notes.txt to old but forgot", "Should the build fail, rename notes.txt to b.txt",
        "delete the logs from before i left", "organize the blorp folder by type",
    ],
)  # fmt: skip
def test_restraint_outlasts_rewording(route, line):
    found = route(line)
    assert found.kind != "intent" or not REGISTRY[found.intent].careful or "blorp" in found.understood


@pytest.mark.parametrize("line", ["names.txt has many repeats, remove them", "photo.jpg is a bad name, make it a.jpg"])
def test_a_pronoun_does_not_turn_one_change_into_another(route, line):
    assert route(line).intent not in ("trash", "new_file")
