import pytest

from dwim.intents.surroundings import Surroundings
from support import environment, put

SHELL = """
mkdir weekly_report ¦ /usr/bin/env ¦ ./build.sh ¦ X=1 make ¦ git commit -m "find the big files" ¦ echo what time is it
ls ¦ cd src ¦ cd nowhere ¦ git status ¦ make all ¦ make clean install ¦ find src ¦ find . -name x ¦ who am i ¦ which python
docker compose up ¦ kubectl get pods ¦ npm i ¦ ip a ¦ yes ¦ rm notes.txt ¦ rn -rf src ¦ gti status ¦ sl ¦ gst ¦ kill 1234
for f in *.txt; do echo $f; done ¦ (cd src && ls) ¦ grep the notes.txt ¦ time make ¦ sudo apt install ripgrep ¦ go build
cargo add serde ¦ terraform plan ¦ sort notes.txt ¦ tree ¦ man find ¦ touch a b c ¦ # a comment ¦ git add all ¦ cal 2 1900
python manage.py runserver ¦ history ¦ ls | wc -l ¦ export A=1 ¦ /tmp ¦ unzip backup.zip ¦ head notes.txt ¦ code . ¦ exit
nmcli device wifi list ¦ zorp list users ¦ zorp deploy ¦ dokcer logs ¦ zorp logs --tail 20 ¦ echo a->b ¦ ssh db uptime
""".replace("\n", "¦")
ENGLISH = """
find the big files ¦ make a folder called old ¦ who is on port 80 ¦ what's in here ¦ don't delete that ¦ find duplicates
kill firefox ¦ which process uses port 80 ¦ free memory ¦ top processes ¦ zip the logs ¦ sort by size ¦ go to downloads
rename notes.txt to todo.txt ¦ mv notes.txt to src ¦ cat the readme ¦ delete notes.txt ¦ undo ¦ last 5 commits ¦ 💰 ⚙
Find all files. ¦ 5 biggest files ¦ delte old logs ¦ find files > 10mb ¦ sleep for 10 seconds ¦ make notes.txt executable
pdfs from last month ¦ muéstrame los archivos ¦ git what changed today ¦ time since the last boot ¦ find report.pdf
gunicorn procs ¦ engines key in notes.txt ¦ csv->json notes.txt ¦ files >500M under src ¦ gzip em all ¦ +x on notes.txt ¦ node ver
""".replace("\n", "¦")


def lines(text):
    return [line.strip() for line in text.split("¦") if line.strip()]


@pytest.fixture
def around(home):
    put(home / "src/a.py"), put(home / "notes.txt")
    return Surroundings(home, environment(home))


@pytest.mark.parametrize("line", lines(SHELL))
def test_a_command_goes_to_the_shell_with_no_model(kernel, around, line):
    assert kernel.route_quickly(line, around).kind == "shell"


@pytest.mark.parametrize("line", lines(ENGLISH))
def test_english_does_not(kernel, around, line):
    assert kernel.route_quickly(line, around) is None


def test_the_users_choice_wins(kernel, around):
    forced = kernel.route("!find the big files", around)
    assert (forced.kind, forced.text) == ("shell", "find the big files")
    assert kernel.route("?ls", around).kind != "shell"
    assert [kernel.route(line, around).text for line in ("!!", "!$", "!! | less")] == ["!!", "!$", "!! | less"]


def test_an_alias_and_a_line_that_has_worked_are_commands(kernel, home):
    assert kernel.route_quickly("show logs", Surroundings(home, environment(home))) is None
    assert kernel.route_quickly("show logs", Surroundings(home, environment(home), commands={"show"})).kind == "shell"
    assert kernel.route_quickly("make the docs", Surroundings(home, {}, worked={"make the docs"})).kind == "shell"
