import subprocess

from dwim.services.terminal import shell_history
from support import environment, needs, put

TYPED = ["echo 日本語 — ш", "for x in a b\ndo echo $x\ndone", r"printf 'a\n'"]


def test_what_zsh_wrote_is_imported_as_typed(home):
    needs("zsh")
    script = (
        'HISTFILE=~/.zsh_history SAVEHIST=9; setopt extended_history; for line; do print -rs -- "$line"; done; fc -W'
    )
    subprocess.run(["zsh", "-fic", script, "zsh", *TYPED], env=environment(home), check=True, start_new_session=True)
    assert b"\x83" in (home / ".zsh_history").read_bytes()
    assert shell_history.read_all(environment(home)) == TYPED


def test_what_bash_wrote_is_imported_as_typed(home):
    script = 'HISTTIMEFORMAT=%s; for line; do history -s "$line"; done; history -w ~/.bash_history'
    subprocess.run(["bash", "-c", script, "bash", *TYPED, " private"], env=environment(home), check=True)
    assert shell_history.read_all(environment(home)) == TYPED


def test_fishs_file_is_not_yaml(home):
    entries = "- cmd: echo a: [b\n  when: 1\n  paths:\n    - x\n- cmd: one\\ntwo \\\\n\n  when: 2\n"
    put(home / ".local/share/fish/fish_history", entries)
    assert shell_history.read_all(environment(home)) == ["echo a: [b", "one\ntwo \\n"]
