"""Remarks beside a request, folders further down, and references, in the project that `dwim eval` imagines."""

import pytest

from dwim.intents.dialogue import Dialogue, Focus
from dwim.intents.imaginary import Imaginary

LISTED = Focus([{"path": f"/home/user/Downloads/{name}"} for name in "a.pdf b.txt c.csv d.json e.log".split()])


@pytest.fixture
def route(kernel):
    return lambda line: kernel.route(line, Imaginary(dialogue=Dialogue(LISTED)))


@pytest.mark.parametrize(
    ("line", "understood"),
    [
        ("copy all pdf of Taxes to the Desktop", "copy · pdf files in ~/Documents/Taxes · to ~/Desktop"),
        ("copy .env to api", "copy · .env · to ~/code/api"),
        ("make a dated copy of every pdf in docs", "back up · pdf files in docs"),
        ("move each gif to docs", "move · gif files · to docs"),
        ("ugh vim left swp files all over src, delete em", "trash · swp files in src"),
        ("archive the logs into old.tar.gz", "archive · logs · to old.tar.gz · format tar.gz"),
        ("into docs, copy the pdfs from Downloads", "copy · pdf files in ~/Downloads · to docs"),
        ("copy onto Desktop the png files", "copy · png files · to ~/Desktop"),
        ("apart from the gifs, move the images to old", "move · image files except gif files · to old"),
        ("send the gifs off to old", "move · gif files · to old"),
        ("copy photo.jpg to mine Desktop folder", "copy · photo.jpg · to ~/Desktop"),
        ("What a useless name. Rename notes.txt to n.txt", "rename · notes.txt · to n.txt"),
        ("display all non empty directories", "find · folders except empty ones"),
        ('search the .c files for the string "main("', 'search · text "main(" · .c files'),
        ('find all "tif" images', "find · tif files"),
        ("search /usr, /opt, /tmp for *.jar files", "find · .jar files in /usr, /opt, /tmp"),
        ("is postgres running", "processes · postgres"),
        ("how long has reindex.py been running?", "processes · reindex.py"),
        ("how long has this machine been running?", "uptime"),
        ("copy first and last of them to /tmp", "copy · ~/Downloads/a.pdf, ~/Downloads/e.log · to /tmp"),
        ("Could photo.jpg please be moved to assets?", "move · photo.jpg · to assets"),
        ("delete jenkins owned files in /tmp", "trash · files owned by jenkins in /tmp"),
        ("something's squatting on port 5173, kill it", "stop process · port 5173"),
        ("draw the website hierarchy", "tree · ~/code/website"),
        ("which files did i work on most recently", "recent · newest files"),
        ("largest files in my home pls", "biggest · largest files in ~"),
        ("unpack ~/Downloads/node.tar.xz under /opt", "extract · ~/Downloads/node.tar.xz · to /opt"),
        ("move zip files over 100 MB to backups", "move · zip files of 100 MB or more · to ~/backups"),
        ("remove all the dmg and exe from Downloads", "trash · dmg or exe files in ~/Downloads"),
        ("blow away dist and build", "trash · dist, build"),
        ("take the logs in old and move them to /tmp", "move · log files in old · to /tmp"),
        ("from these files, copy the last to Desktop", "copy · ~/Downloads/e.log · to ~/Desktop"),
        ("pack that lot into all.zip", "archive · those 5 · to all.zip"),
        ("is the fourth one valid json", "validate · ~/Downloads/d.json"),
        ("it says data.csv is in use, who's got it open?", "open files · data.csv"),
        ("what time is it in Tokyo? don't wanna wake anyone", 'now · place "Tokyo"'),
        ("send pwd over to the other pane", "send to pane · pwd · pane other"),
    ],
)
def test_it_is_understood(route, line, understood):
    found = route(line)
    assert (found.kind, found.understood) == ("intent", understood)


@pytest.mark.parametrize(
    "line",
    [
        "I don't want my changes discarded", "i don't want notes.txt deleted", "i don't want the logs gone",
        "i don't want report.pdf moved to docs", "ugh mondays", "yearly salary", "my card was stolen, report it",
    ],
)  # fmt: skip
def test_no_change_is_made_or_offered(kernel, route, line):
    found = route(line)
    offered = [found.intent, *(option.intent for option in found.options if option.arguments is not None)]
    assert not any(kernel.english.registry[name].changes for name in filter(None, offered))


@pytest.mark.parametrize(
    "line",
    [
        "archive all the emails from last year", "did bob say to old, move the pdfs", "if it fails, move to old",
        "bob never said move to old", "Don't do this. Delete notes.txt", "Once the build is done. Delete notes.txt",
    ],
)  # fmt: skip
def test_it_is_never_taken_for_an_order(kernel, route, line):
    found = route(line)
    assert found.kind != "intent" or not kernel.english.registry[found.intent].changes


@pytest.mark.parametrize("line", ["copy package.json for the api folder", "in dist copy all images from assets"])
def test_a_destination_is_not_taken_for_a_source(route, line):
    found = route(line)
    assert found.kind != "intent" or "to" in found.arguments


@pytest.mark.parametrize(
    ("line", "needed", "unwanted"),
    [
        ("Sam left last month, so move the files in /opt that belong to sam into ~/backups", "sam", "modified"),
        ("the flac files are still in Downloads, move them to Music", "Downloads", "\0"),
        ("Leaving out package.json, copy the json files to build", "except", "\0"),
        ("From both Desktop and Downloads, move the epub files to docs", "epub files in ~/Desktop", "\0"),
        ("pack logs and old together as a tar.gz", "old", "\0"),
        ("files under 1kb in ~/backups with nightly in the name", "nightly", "daemon"),
        ("Something fires every night at three, what cron jobs are set up?", "scheduled", "daemon"),
        ("is there anything in Pictures that isn't actually an image?", "except", "\0"),
        ("move the pdfs of March month to docs", "Mar", "\0"),
        ("telegram is not respond, close him by force", "telegram", "him"),
    ],
)
def test_a_change_is_asked_about_or_has_all_that_was_said_and_no_more(route, line, needed, unwanted):
    found = route(line)
    assert found.kind != "intent" or (needed in found.understood and unwanted not in found.understood)


@pytest.mark.parametrize("verb", ["axe", "nuke", "delete"])
def test_an_unknown_kind_of_file_never_becomes_every_file(route, verb):
    found = route(f"{verb} xqz files over 500m")
    assert found.kind != "intent" or "xqz" in found.understood


def test_a_remark_after_a_question_mark_is_no_part_of_a_name(route):
    found = route("Could you move the mkv files from Downloads to Videos? Movie night.")
    assert (found.understood or found.options[0].label).startswith("move · mkv files in ~/Downloads · to ~/Videos")


def test_a_time_in_a_remark_is_not_dropped(route):
    found = route("stuff in Documents i haven't opened in over a year, can you find it?")
    assert "Jun 2025" in (found.understood or found.options[0].label)
