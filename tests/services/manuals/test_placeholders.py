import subprocess
from pathlib import Path

import pytest

from dwim.services.capability.context import Caller
from dwim.services.manuals.placeholders import fill
from dwim.services.manuals.question import Value, parse
from support import environment, needs, put


def filled(template, request, description="", cwd=Path("/nonexistent")):
    caller = Caller(principal="user", session="test", cwd=cwd, env={"HOME": "/nonexistent"})
    return fill(template, parse(caller, request).values, description).command


@pytest.mark.parametrize(("template", "request_", "command"), [
    ("x {{a.csv}} {{b.json}}", "use b.json and people.csv", "x people.csv b.json"),
    ("cmp {{path/to/file1}} {{path/to/file2}}", "compare a.txt with b.txt.", "cmp a.txt b.txt"),
    ("tar cf {{target.tar}} {{file1 file2 ...}}", "pack a.c and b.c into c.tar", "tar cf c.tar a.c b.c"),
    ("ffmpeg -i {{in}}.avi {{path/to/out}}.mp4", "turn a.mkv into webm", "ffmpeg -i a.mkv a.webm"),
    ("du {{path/to/directory}}", "measure the photos folder", "du photos"),
    ("cat {{path/to/file}}", 'show "~/my notes.txt"', "cat ~/'my notes.txt'"),
    ("cat {{path/to/file}}", "show -rf.txt", "cat ./-rf.txt"),
    ("git rebase -i {{HEAD~5}}", "rebase 3 commits", "git rebase -i HEAD~3"),
    ("truncate -s {{10G}}", "make it 100 MB", "truncate -s 100M"),
    ("ssh {{username}}@{{host}} -p {{port}}", "log in to bob@example.com on port 2200", "ssh bob@example.com -p 2200"),
    ("scp {{path/to/file}} {{host}}:{{path/to/dir}}", "copy a.pdf to bob@box:/srv", "scp a.pdf bob@box:/srv"),
    ("curl {{url}}", "get https://example.com/?a=1&b=2", "curl 'https://example.com/?a=1&b=2'"),
    ("useradd {{username}}", "add a user called alice", "useradd alice"),
    ("passwd -l {{username}}", "lock a user account", "passwd -l username"),
    ('git commit -m "{{message}}"', 'commit with "costs $5"', "git commit -m 'costs $5'"),
    ("sed 's/{{apple}}/{{mango}}/'", 'replace "a b" with "c"', "sed 's/a b/c/'"),
    ("kill {{process_id}}", "stop in 10 minutes", "kill process_id"),
])  # fmt: skip
def test_values_go_where_they_belong(template, request_, command):
    assert filled(template, request_) == command


@pytest.mark.parametrize(("template", "command"), [
    ("x {{path/to/file1 path/to/file2 ...}}", "x path/to/file1"),
    ("x {{a.tar[.gz|.xz]}} {{on|off}}", "x a.tar on"),
    ("x {{<name>}} {{a>b}} {{?optional}}", "x name 'a>b'"),
    ("echo ${{{variable}}}", "echo ${variable}"),
    ("x '\\{\\{.Name\\}\\}'", "x '{{.Name}}'"),
])  # fmt: skip
def test_a_placeholder_with_no_value_is_a_plain_word(template, command):
    assert filled(template, "do it") == command


def test_a_number_that_the_example_only_happens_to_use_is_replaced():
    assert filled("split -l 10", "split by 500 lines", "Split by 10 lines") == "split -l 500"


def test_a_file_to_read_is_never_put_where_it_would_be_overwritten():
    assert "song" not in filled("ffmpeg -i {{a.txt.gz}} {{sound.mp3}}", "play song.mp3")
    assert "a.txt" not in filled("x > {{path/to/file}}", "sort a.txt")


def test_a_name_is_made_up_for_the_result_only_while_it_is_free(tmp_path):
    assert filled("x {{a.md}} -o {{b.pdf}}", "notes.md to pdf", cwd=tmp_path) == "x notes.md -o notes.pdf"
    put(tmp_path / "notes.pdf")
    assert filled("x {{a.md}} -o {{b.pdf}}", "notes.md to pdf", cwd=tmp_path) == "x notes.md -o b.pdf"


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
@pytest.mark.parametrize("slot", ["{{text}}", '"{{text}}"', "'{{text}}'"])
def test_any_value_reaches_the_program_as_text(tmp_path, shell, slot):
    needs(shell)
    texts = ["$(echo no)", "`echo no`", "it's; echo no", 'a"b', "a\\", "\\'", "*", "=ls", "~", "{a,b}", "!!", "{{x}}"]
    script = "\n".join(fill(f"printf '%s\\n' {slot}", (Value("text", text),)).command for text in texts)
    env = environment(tmp_path)
    assert subprocess.run([shell, "-c", script], env=env, capture_output=True, text=True).stdout.splitlines() == texts


def test_only_harmless_values_enter_a_quoted_script():
    assert fill("sh -c 'cat {{file}}'", (Value("file", "a;b.txt"),)).command == "sh -c 'cat file'"
    assert fill("sh -c 'cat {{file}}'", (Value("file", "b.txt"),)).command == "sh -c 'cat b.txt'"
