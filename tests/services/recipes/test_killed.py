"""The real program, from its command line, and killed."""

import json
import shutil
import subprocess
import uuid

import psutil
import pytest

from support import DWIM, environment, put, run_dwim, until

TWO = "name: two\nsteps:\n  - run: echo hi > a.txt\n  - run: cat a.txt\n"


@pytest.fixture
def without_sandbox(home):
    put(home / ".config/dwim/config.yaml", "sandbox: podman\n")
    (tools := home / "tools").mkdir()
    for name in ("bash", "git", "cat", "sleep"):
        (tools / name).symlink_to(shutil.which(name))
    return environment(home, PATH=str(tools))


def run(home, folder, *options, env=None):
    done = run_dwim(home, "recipe", *options, "--json", cwd=folder, env=env)
    return done.returncode, json.loads(done.stdout)


class Stalling:
    """A recipe whose steps each add their number to a file, and then stall if the test says so."""

    def __init__(self, home, folder, count, more=""):
        self.home, self.folder = home, folder
        self.seconds = f"60.{uuid.uuid4().int % 10**9}"
        steps = (f"  - {{run: 'echo {n} >> log; sleep $(cat ~/stall{n})'{more}}}\n" for n in range(1, count + 1))
        put(home / "r.yaml", f"name: five\nsteps:\n{''.join(steps)}")
        for number in range(1, count + 1):
            put(home / f"stall{number}", "0")

    def kill_in(self, step):
        put(self.home / f"stall{step}", self.seconds)
        command = [DWIM, "recipe", "run", str(self.home / "r.yaml"), "--yes"]
        with subprocess.Popen(command, cwd=self.folder, env=environment(self.home), stdin=subprocess.DEVNULL) as dwim:

            def is_stalled():
                assert dwim.poll() is None
                inner = {each.pid for each in psutil.Process(dwim.pid).children(recursive=True)}
                running = psutil.process_iter(["cmdline"])
                return any(each.pid in inner and each.info["cmdline"] == ["sleep", self.seconds] for each in running)

            try:
                until(is_stalled)
            finally:
                dwim.kill()
        put(self.home / f"stall{step}", "0")


@pytest.mark.parametrize("place", ["folder", "repository"])
@pytest.mark.parametrize("has_sandbox", [True, False])
@pytest.mark.usefixtures("walls")
def test_two_steps_wait_for_a_yes_and_then_just_work(request, home, place, has_sandbox):
    folder = request.getfixturevalue(place)
    env = None if has_sandbox else request.getfixturevalue("without_sandbox")
    file = str(put(home / "f.yaml", TWO))
    status, outcome = run(home, folder, "run", file, env=env)
    assert (status, outcome["failure"]["code"], outcome["applied"]) == (3, "needs_approval", False)
    assert ("no sandbox" in outcome["request"]["reason"]) != has_sandbox
    assert not (folder / "a.txt").exists()
    done = run_dwim(home, "recipe", "run", file, "--yes", cwd=folder, env=env)
    assert (done.returncode, done.stdout.splitlines()[0], (folder / "a.txt").read_text()) == (0, "hi", "hi\n")


def test_five_steps_killed_in_each_in_turn_repeat_none_that_had_finished(home, repository):
    recipe = Stalling(home, repository, 5)
    for step in range(1, 6):
        recipe.kill_in(step)
        assert not (repository / "log").exists()
    for lost in (home / "r.yaml", home / ".local"):  # it goes on from the branch alone
        subprocess.run(["rm", "-rf", lost], check=True)
    status, outcome = run(home, repository, "resume", "--yes")
    assert (status, [step["earlier"] for step in outcome["result"]["steps"]]) == (0, [True] * 4 + [False])
    assert (repository / "log").read_text().split() == [*"12345"]


@pytest.mark.parametrize(("answer", "log"), [("--repeat", "123"), ("--skip", "13")])
@pytest.mark.usefixtures("walls")
def test_an_interrupted_step_that_was_not_confined_is_asked_about_even_with_yes(home, folder, answer, log):
    Stalling(home, folder, 3).kill_in(2)
    status, outcome = run(home, folder, "run", "~/r.yaml", "--yes")
    assert (status, (folder / "log").read_text()) == (3, "1\n")
    assert "Step 2 was interrupted" in outcome["failure"]["message"]
    assert run(home, folder, "run", "~/r.yaml", "--yes", answer)[0] == 0
    assert (folder / "log").read_text().split() == [*log]


def test_in_a_worktree_a_step_that_could_reach_a_host_is_asked_about(home, repository):
    Stalling(home, repository, 1, ", hosts: '127.0.0.1:9'").kill_in(1)
    assert run(home, repository, "run", "~/r.yaml", "--yes")[0] == 3


@pytest.mark.usefixtures("walls")
def test_a_step_that_is_marked_safe_to_repeat_runs_again_unasked(home, folder):
    Stalling(home, folder, 2, ", safe_to_repeat: true").kill_in(2)
    assert run(home, folder, "run", "~/r.yaml", "--yes")[0] == 0
    assert (folder / "log").read_text() == "1\n2\n"
