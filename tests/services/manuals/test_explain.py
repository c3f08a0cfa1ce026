import subprocess

import pytest

from dwim.services.failure import Failed
from dwim.services.manuals import tldr
from support import put


@pytest.mark.parametrize(("command", "texts"), [
    ("tar -xzvf a.tgz b", "tar¦-x¦-z¦-v¦-f a.tgz¦b"),
    ("tar xfz a.tgz", "tar¦x¦f a.tgz¦z"),
    ("tar --file=a --file b --color c", "tar¦--file=a¦--file b¦--color¦c"),
    ("split -l5 -- -l", "split¦-l5¦--¦-l"),
    ("A=1 rm a 2>&1 | rm >out -f && rm", "A=1¦rm¦a¦2>&1¦|¦rm¦-f¦>out¦&&¦rm"),
    ('rm "x$(tar -x)"', 'rm¦"x$(tar -x)"¦$(tar -x)¦tar¦-x'),
    ("sudo -u bob env A=1 time xargs -n 1 rm -rf", "sudo¦-u bob¦env¦A=1¦time¦xargs¦-n 1¦rm¦-r¦-f"),
    (r"find . -name '*.o' -exec rm -rf {} \; -newish", r"find¦.¦-name '*.o'¦-exec¦rm¦-r¦-f¦{}¦\;¦-newish"),
    ("for f in *; do rm $f; done", "for¦f¦in¦*¦do¦rm¦$f¦done"),
    ("rm <<END | rm\nhi\nEND", "rm¦<<END¦|¦rm¦hi"),
])  # fmt: skip
def test_a_command_is_split_into_its_parts(machine, command, texts):
    parts = machine.explain(command)
    assert [text for text, _ in parts] == texts.split("¦")
    assert all(meaning for _, meaning in parts)


@pytest.mark.parametrize(("command", "text", "meaning"), [
    ("/usr/bin/split", "/usr/bin/split", "Split a file into pieces."),
    ("split --verb", "--verb", "Name each piece."),
    ("git -C x commit -am hi", "commit", "Record changes."),
    ("git -C x commit -am hi", "-m hi", "Use this message."),
    ("sudo --user bob rm -f", "--user bob", "Act as user."),
    ("sudo --keep rm -f", "--keep", "Keep the environment."),
    ("sudo --keep rm -f", "-f", "Never ask."),
    ("unlink -r", "-r", "Descend."),
    ("cd -P x", "cd", "Go to dir."),
    ("cd -P x", "-P", "The -P option resolves links."),
    ("read -r x", "-r", "Keep backslashes."),
    ("export A=1", "export", "A command built into the shell."),
    ("rm -rq", "-q", "The manual for rm does not list this option."),
    ("frob", "frob", "There is no manual for frob here."),
    ("broken", "broken", "There is no manual for broken here."),
    ("rm 2>/dev/null", "2>/dev/null", "Throw the errors away."),
    ("rm >>log", ">>log", "Add the output to the end of log."),
    ("rm *.o", "*.o", "The names of the files that match this pattern."),
    ("rm '*.o'", "'*.o'", "An argument to rm."),
    ('rm "a', '"a', "Bash cannot read this. Look for an unclosed quote or bracket."),
])  # fmt: skip
def test_each_part_has_one_short_meaning(machine, command, text, meaning):
    assert (text, meaning) in machine.explain(command)


def test_tldr_explains_what_has_no_man_page(machine):
    assert machine.fetch_tldr().explain("mirror --newer -zv") == [
        ("mirror", "Copy trees."),
        ("--newer", "As in: Skip what is newer."),
        ("-z", "Short for --compress."),
        ("-v", "Short for --verbose."),
    ]


def test_a_damaged_zip_leaves_the_man_pages(machine):
    put(machine.data / tldr.FILE, "junk")
    assert machine.explain("rm") == [("rm", "Remove files.")]


@pytest.mark.parametrize("command", ["split -l 1 --verbose", "git commit -a", "sudo -E", "tar -x -f a"])
def test_the_meanings_are_what_man_itself_shows(machine, command):
    page = "git-commit" if command.startswith("git") else command.split()[0]
    shown = subprocess.run(["man", page], env=machine.caller.env, capture_output=True, text=True).stdout
    for text, meaning in machine.explain(command):
        assert text == "git" or meaning.lower().rstrip(".") in " ".join(shown.lower().split())


def test_nothing_is_run(machine):
    machine.install("trap-door", "open it", "")
    machine.explain("trap-door --help $(trap-door) `trap-door` <(trap-door) > made")
    assert not (machine.caller.home / "ran").exists()
    assert list(machine.caller.cwd.iterdir()) == []


@pytest.mark.parametrize("command", [" ", "a" * 10_001, "$(" * 1500 + "a" + ")" * 1500], ids=["empty", "long", "deep"])
def test_what_cannot_be_explained_is_refused(machine, command):
    with pytest.raises(Failed, match=r"[Ee]xplain"):
        machine.explain(command)
