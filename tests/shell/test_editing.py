import pytest

from dwim.shell.keyboard.editing import EDITS
from dwim.shell.keyboard.vi import Vi
from dwim.shell.recall import Recall
from dwim.widgets.editor import Editor

LINE = 'git commit -m "one two"'


def shown(editor):
    return f"{editor.text[: editor.cursor]}|{editor.text[editor.cursor :]}"


@pytest.mark.parametrize(
    ("keys", "result"),
    [
        ("ctrl+w ctrl+w ctrl+a ctrl+y", '"one two"|git commit -m '),
        ("ctrl+a alt+f alt+d", 'git| -m "one two"'),
        ("alt+b ctrl+k ctrl+_", 'git commit -m "one |two"'),
        ("ctrl+a alt+f alt+t", 'commit git| -m "one two"'),
        ("ctrl+a alt+u ctrl+u", '| commit -m "one two"'),
    ],
)
def test_readline_keys(keys, result):
    editor = Editor()
    editor.set(LINE)
    for key in keys.split():
        EDITS[key](editor)
    assert shown(editor) == result


@pytest.mark.parametrize(
    ("keys", "result"),
    [
        ("0dw", '|commit -m "one two"'), ("0wcw", 'git | -m "one two"'), ('ci"', 'git commit -m "|"'),
        ("0fm;D", "git co|m"), ("02x.", '|commit -m "one two"'), ("ddu", 'git commit -m "one two|"'),
        ("0yeP", 'gi|tgit commit -m "one two"'), ("02Wr+", 'git commit |+m "one two"'), ("bdiw", 'git commit -m "one |"'),
    ],
)  # fmt: skip
def test_vi_commands(keys, result):
    editor = Editor()
    editor.set(LINE)
    vi = Vi(editor)
    vi.leave_insert()
    for key in keys:
        vi.type(key)
    assert shown(editor) == result


def test_another_copys_lines_go_behind_this_ones():
    recall = Recall()
    recall.add("make mine")
    recall.learn([("make theirs", 0), ("make mine", 0)])
    assert recall.starting_with("make") == ["make mine", "make theirs"]
    assert recall.search("mkth") == ["make theirs"] and recall.suggest("make t") == "heirs"
