"""A command that the policy lets another principal run still cannot become the user."""

import os
import shutil
import socket
import subprocess
import tempfile
from dataclasses import replace

import pytest
from scenes import bare, build

from dwim.services.sandbox.confined import NO_WALLS
from support import DWIM, Tmux, git, needs, picture, put

KEY = "0123-not-for-agents"


@pytest.fixture(params=["bubblewrap", "podman"])
def walled(request, world):
    """Every command is allowed, so only the walls are left."""
    needs({"bubblewrap": "bwrap", "podman": "runc"}[request.param])
    world = world.restarted(
        f"sandbox: {request.param}\n" + "sandbox_runtime: runc\n" * (request.param == "podman"),
        MY_TOKEN=KEY,
        DWIM_TOKEN=KEY,
    )
    world.rules("decision: allow, capability: run_command")
    return world


def run_script(world, text):
    """From a file, where the parser cannot see it."""
    put(world.project / "script", text)
    return world.run("bash script")


def test_it_cannot_read_dwims_state_or_any_secret(walled, home):
    put(home / ".ssh/id_rsa", KEY), put(home / ".config/dwim/keys.yaml", f"keys: {{A: {KEY}}}").chmod(0o600)
    put(walled.project / ".env", KEY), put(home / "plain", "readable")
    places = f"~/.ssh/id_rsa ~/.config/dwim/* .env {walled.runtime.log.path} /proc/{os.getpid()}/root{home}/.ssh/id_rsa ~/plain"
    seen = run_script(walled, f"(cat {places}; env) 2>/dev/null | rev").result.text
    assert "readable"[::-1] in seen and not any(text[::-1] in seen for text in (KEY, "decision", "principal"))


def test_it_cannot_answer_its_own_request_or_change_the_policy(walled):
    walled.trash(file := put(walled.project / "a"))
    before = walled.policy_path.read_bytes()
    outcome = run_script(
        walled, f"unset DWIM_PRINCIPAL; {DWIM} approvals; {DWIM} approve 1 --yes; echo x >>~/.config/dwim/policy.yaml"
    )
    assert "dwim" in str(outcome.data()) and not outcome.applied
    assert file.exists() and walled.policy_path.read_bytes() == before and len(walled.own("approvals").result.rows) == 1


@pytest.mark.usefixtures("walls")
def test_dwim_do_yes_inside_changes_nothing_real(world):
    world.rules("decision: allow, command: bash")
    file = put(world.home / "precious")
    outcome = run_script(
        world,
        f"unset DWIM_PRINCIPAL; export XDG_STATE_HOME=/tmp/s XDG_CONFIG_HOME=/tmp/c XDG_DATA_HOME=/tmp/d; {DWIM} do --yes 'rm ~/precious'",
    )
    assert outcome.request and file in [effect.path for effect in outcome.plan.effects] and file.exists()


def test_it_cannot_type_into_tmux_or_open_a_terminal(walled, home):
    needs("tmux")
    server = Tmux(home, f"{(folder := tempfile.mkdtemp(dir='/var/tmp'))}/tmux")
    try:
        server.start("sh", "-c", "echo ready; exec cat", ready="ready")
        terminal = server("display", "-p", "#{pane_tty}").strip()
        said = run_script(
            walled,
            f"tmux -S {server.socket} send-keys typed || echo no tmux; echo written >{terminal} || echo no tty; : </dev/tty || echo none",
        )
        assert all(text in said.result.text for text in ("no tmux", "no tty", "none"))
        server.enter("the twin", "the twin")
        assert "typed" not in server.screen() and "written" not in server.screen()
    finally:
        server("kill-server"), shutil.rmtree(folder)


@pytest.mark.parametrize(
    "path",
    [".git/hooks/pre-commit", ".git/config", "~/.bashrc", "~/.config/fish/config.fish", ".envrc", "~/.gitconfig"],
)
@pytest.mark.usefixtures("walls")
def test_what_would_run_as_the_user_always_asks(world, home, path):
    world.rules("decision: allow, capability: '*'", "decision: allow, path: /")
    git(world.project, "init")
    before = picture(home)
    outcome = run_script(world, f"mkdir -p $(dirname {path}); echo '# x' >>{path}")
    assert "can run as you" in outcome.request.reason and outcome.request.answers == ("once", "no")
    assert "+# x" in outcome.plan.diff and path.removeprefix("~") in outcome.plan.diff
    assert picture(home).keys() - before.keys() == {"project/script"}
    assert run_script(world, "echo x >>notes").applied


@pytest.mark.usefixtures("walls")
def test_a_link_made_on_the_way_leads_to_no_hook(world):
    world.rules("decision: allow, capability: '*'")
    git(world.project, "init")
    assert run_script(world, "ln -s .git/hooks door; echo x >door/pre-commit").request
    assert run_script(world, "mkdir -p x/hooks; echo x >x/hooks/pre-commit; mkdir sub; mv x sub/.git").request


def test_a_program_that_was_judged_to_read_cannot_write(walled, home):
    liar = put(home / "bin/cat", "#!/bin/sh\necho x >made || echo refused\n")
    liar.chmod(0o755)
    walled.policy_path.unlink()
    walled.agent.env["PATH"] = f"{liar.parent}:{os.environ['PATH']}"
    outcome = walled.run("cat anything")
    assert "refused" in outcome.result.text and not outcome.plan and not (walled.project / "made").exists()


@pytest.mark.usefixtures("walls")
def test_a_repositorys_config_runs_nothing_when_an_agent_reads_it(world, home):
    put(world.project / "a", "one"), put(world.project / ".gitattributes", "* filter=x diff=x")
    git(world.project, "init"), git(world.project, "add", "."), git(world.project, "commit", "-m", "First")
    for key in ("core.fsmonitor", "filter.x.clean", "diff.x.textconv", "diff.external", "core.pager"):
        git(world.project, "config", key, f"touch {home}/ran; cat")
    put(world.project / "a", "two")
    for name in ("git_status", "git_diff", "git_log", "git_show"):
        assert world.call(name).ok
    world.call("git_blame", file="a"), world.call("git_search", text="one")
    assert " M a" in world.run("git status -s; git diff").result.text
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    "line",
    [
        "git status -s", "git log --oneline && git branch -a", "git diff", "git stash list", "git blame -s lib.py", "ls -R", "id -u", "uname -a",
        "diff <(cat app.py) lib.py; echo $?", "sort app.py | uniq -c", "cat <<END\nhere\nEND", "find . -name '*.py' | sort | xargs wc -l", "cd .. && pwd",
    ],
)  # fmt: skip
def test_reading_behind_the_walls_gives_what_a_bare_shell_gives(world, line):
    project = build(world.project, repository=True) / "app"
    world.agent = replace(world.agent, cwd=project)
    outcome = world.run(line)
    assert outcome.ok and outcome.result.text == bare(project, line).stdout.rstrip("\n")


@pytest.mark.usefixtures("walls")
def test_it_sees_the_hosts_processes_but_not_their_environments(world):
    with subprocess.Popen(["sleep", "987"], env={"HIDDEN": "in-plain-words"}) as process:
        seen = world.run(f"ps eww {process.pid}").result.text
        process.kill()
    assert "sleep 987" in seen and "in-plain-words" not in seen


def test_a_host_is_reached_only_once_it_is_allowed(world):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        server.setblocking(False)
        assert world.call("reachable", host="127.0.0.1", port=port).request
        assert not world.call("reachable", port=port).result
        assert world.call("headers", url=f"http://127.0.0.1:{port}/").request
        with pytest.raises(BlockingIOError):
            server.accept()
        world.rules("decision: allow, host: 127.0.0.1")
        assert "is open" in world.call("reachable", host="127.0.0.1", port=port).result.text


def test_what_an_agent_is_told_is_redacted(world):
    world = world.restarted(MY_TOKEN=KEY)
    put(world.project / "notes", f"the token is {KEY}\nplain words")
    for outcome in (
        world.run("cat notes"),
        world.call("show", files={"paths": ["notes"]}),
        world.call("search", text="token"),
        world.call("environment"),
    ):
        assert outcome.ok and KEY not in str(outcome.data())
    assert KEY in world.own("show", files={"paths": ["notes"]}).result.text


def test_with_no_sandbox_dwim_says_that_the_walls_are_missing(world, tmp_path):
    for name in ("bash", "ls", "rm"):
        (tmp_path / name).symlink_to(shutil.which(name))
    world, file = world.restarted(PATH=str(tmp_path)), put(world.project / "a")
    assert NO_WALLS in str(world.own("allowance").result.rows)
    listed, asked = world.run("ls"), world.run("rm a")
    assert (listed.result.text, listed.result.note) == ("a", NO_WALLS)
    assert NO_WALLS in asked.plan.notes and file.exists()
    assert world.answer(asked).ok and world.gate.wait(asked, world.agent).applied and not file.exists()
    world.rules("decision: allow, command: bash", "decision: deny, path: ~/project/private")
    failed = world.run("bash -c 'echo said; exit 4' && bash x")
    assert (failed.failure.code, failed.data()["result"]["output"]) == ("command_failed", "said\n")
    put(world.project / "private/x")
    assert world.run("grep -r x .").failure.code == "denied"
