"""Panes, the workspace, and a real sshd on loopback."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile

import psutil
import pytest

from support import ASK_PASSWORD, DWIM, HUB, Tmux, eventually_holds, needs, put, until


def test_panes_are_opened_read_typed_into_and_closed_in_english(tmux, home):
    put(home / "Makefile", "all:\ntest:\n\t@echo 12 tests passed\n")
    tmux.start(size=(160, 40)).enter("run the tests in a pane on the right", "$ make test")
    assert len(tmux("list-panes").splitlines()) == 1
    tmux.enter("", "✓ Done")
    until(lambda: "12 tests passed" in tmux("capture-pane", "-p", "-t", "{right}"))
    tmux.enter("what's in the other pane", "12 tests passed")
    tmux.enter("send echo 'a  b' >sent to the right pane", "Enter apply")
    tmux.press("Enter")
    eventually_holds(home / "sent", "a  b\n", tmux)
    tmux.enter("list the panes", "  dwim  ")
    tmux.enter("close the other pane", "Close pane 1")
    tmux.press("Enter")
    until(lambda: len(tmux("list-panes").splitlines()) == 1)


def test_the_window_name_and_new_splits_follow_the_inner_shell(tmux, home):
    (home / "deep").mkdir()
    tmux("new", "-d", "-c", str(home), DWIM, ";", "set", "-g", "default-command", DWIM)
    tmux.enter("cd deep; true", "~/deep")
    tmux.enter("ping-like() { while echo .; do sleep 0.2; done; }")
    tmux.enter("ping-like")
    until(lambda: tmux("display", "-p", "#{window_name}").strip() == "ping-like", lambda: tmux("list-windows"))
    tmux("split-window", "-c", "#{pane_current_path}")
    tmux.enter("touch typed-before-it-started")
    eventually_holds(home / "deep/typed-before-it-started", "", tmux)


def test_the_bell_rings_for_what_ends_out_of_sight_and_when_asked(tmux):
    tmux.start().enter("sleep 100 &")
    tmux.enter("tell me when this finishes", "The bell will ring when sleep ends")
    tmux.enter("kill $!", "sleep has ended")
    tmux.enter("sleep 10.2")
    tmux(
        "new-window", "cat", ";", "select-window", "-t", "0", ";", "select-window", "-t", "1", ";", "kill-session", "-C"
    )
    assert tmux("display", "-p", "-t", ":0", "#{window_bell_flag}").strip() == "0"
    until(lambda: tmux("display", "-p", "-t", ":0", "#{window_bell_flag}").strip() == "1")


def test_a_pane_runs_alone_and_updates(tmux, user):
    tmux.start(DWIM, "pane", "history", ready="No changes yet")
    user.done("make a folder called later")
    tmux.sees("Make the folder later")
    tmux.type("q")
    tmux.sees("dwim ended 0")


@pytest.fixture
def ssh(home, tmp_path):
    """The options that reach an sshd of the test's own, whose sessions get the throw-away home and their own tmux."""
    needs("sshd"), needs("ssh")
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    sockets = tempfile.mkdtemp()
    variables = f"HOME={home} TMUX_TMPDIR={sockets} HF_HUB_CACHE={HUB} LANG=C.UTF-8 SHELL=/bin/bash"
    settings = f"""ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nAuthorizedKeysFile {tmp_path}/user.pub
        StrictModes no\nPidFile none\nPasswordAuthentication no\nUsePAM yes\nSetEnv {variables}\n"""
    config = put(
        home / ".ssh/config",
        f"""Host web1 web2\nHostName 127.0.0.1\nPort {port}\nUser {getpass.getuser()}
        IdentityFile {tmp_path}/user\nStrictHostKeyChecking no\nUserKnownHostsFile /dev/null\nLogLevel ERROR\n""",
    )
    # ssh finds its configuration by the account's home and not by $HOME, so a wrapper points it here.
    put(home / "bin/ssh", f'#!/bin/sh\nexec {shutil.which("ssh")} -F {config} "$@"\n').chmod(0o755)
    program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if os.geteuid():
        settings = settings.replace("UsePAM yes", "UsePAM no")
    with subprocess.Popen([program, "-D", "-f", put(tmp_path / "sshd_config", settings)]) as server:
        until(
            lambda: (
                subprocess.run([home / "bin/ssh", "web1", "echo $HOME"], capture_output=True).stdout
                == b"%s\n" % bytes(home)
            )
        )
        yield Tmux(home, f"{sockets}/tmux-{os.getuid()}/default")
        subprocess.run(["tmux", "-S", f"{sockets}/tmux-{os.getuid()}/default", "kill-server"], capture_output=True)
        server.terminate()
    shutil.rmtree(sockets)


def test_over_ssh_a_dropped_connection_loses_nothing(tmux, home, ssh):
    needs("vim")
    attach = (str(home / "bin/ssh"), "-t", "web1", f"cd {home}; {DWIM} attach")
    tmux.start(*attach).sees(f"{os.uname().nodename.split('.')[0][-8:]}:~")
    tmux.enter("export KEPT=yes; vim -u NONE -N remote.txt", "[New")
    tmux.type("ibefore ")
    tmux.sees("before")
    pane = psutil.Process(int(tmux("display", "-p", "#{pane_pid}")))
    pane.children()[0].kill()
    tmux.sees("dwim ended")
    tmux("kill-session")
    until(lambda: not tmux("ls"))

    tmux.start(*attach, ready="before").type("after\x1b")
    tmux.press("C-z")
    tmux.sees("suspended")
    tmux.enter("fg", "before after")
    tmux.enter(":wq", "F1 help")
    eventually_holds(home / "remote.txt", "before after\n", tmux)
    tmux.enter(ASK_PASSWORD, "Password:")
    tmux.enter("secret", "6 letters")
    tmux.enter("echo kept$KEPT", "keptyes")
    tmux.type("\x07c")
    until(lambda: ssh("show-buffer") == "keptyes")
    tmux("set", "-s", "set-clipboard", "on")  # the outer tmux stands for the user's terminal, and takes OSC 52
    tmux.type("\x07c")
    until(lambda: tmux("show-buffer") == "keptyes")
    tmux.press("C-b", "d")
    tmux.sees("dwim ended 0")


def test_one_command_runs_on_several_hosts_a_pane_each(tmux, home, ssh):
    put(home / ".bash_profile", f"PATH={home}/bin:$PATH")
    tmux.start(size=(160, 50)).enter("run echo $SSH_TTY >>~/reached on web1 and web2", "Open 2 panes")
    tmux.press("Enter")
    until(lambda: (home / "reached").exists() and len((home / "reached").read_text().split()) == 2, tmux.screen)
    assert len(tmux("list-panes").splitlines()) == 3
