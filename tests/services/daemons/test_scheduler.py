import os
import time

import psutil
import pytest

from dwim.services.config.folders import Folders
from dwim.services.daemons import starting
from dwim.services.daemons.scheduler import FILES_EVERY, Scheduler
from dwim.services.daemons.standing import Standings
from dwim.services.events.notices import Notices
from support import environment, put, run_json, until


@pytest.fixture
def scheduler(home):
    made = Scheduler(environment(home))
    yield made
    made.close()


def state(home):
    return Folders.of(environment(home)).state


def started(scheduler):
    """The cycles of the next few ticks, each run to its end."""
    names = []
    for _ in range(FILES_EVERY + 1):
        scheduler.tick()
        for name, child in scheduler.children.items():
            child.process.wait()
            names.append(name)
    return names


def test_after_a_suspend_the_missed_runs_happen_once_and_a_wrong_file_stops_no_other(home, daemon, scheduler):
    daemon("schedule: 5m\nobserve: /disks"), daemon("schedule: [", "wrong")
    Standings(state(home)).set("watch", began=time.time(), result="fine")
    assert started(scheduler) == []
    Standings(state(home)).set("watch", began=time.time() - 9 * 3600)  # as the wall clock has it on waking
    assert started(scheduler) == ["watch"] and started(scheduler) == []
    assert "/ " in run_json(home, "daemon", "log")[1]["result"][0]["observed"][0]
    assert ["wrong.yaml" in each.text for each in Notices(state(home)).latest()] == [True]
    until(lambda: starting.running(state(home)))  # that `dwim` woke one, which must be there to be stopped


def test_a_cycle_that_is_killed_counts_as_a_failure_and_is_not_started_twice(home, daemon, scheduler):
    daemon("schedule: 5m\nobserve: /disks")
    scheduler.tick()
    child = scheduler.children["watch"]
    scheduler.tick()
    assert scheduler.children["watch"] is child
    child.process.kill(), child.process.wait()
    assert started(scheduler) == [] and "will not try again for 10" in Notices(state(home)).latest()[0].text


def test_a_change_of_files_starts_it_and_a_pause_holds_it(home, daemon, scheduler):
    (home / "inbox").mkdir(), daemon("schedule: {watch: ~/inbox}\nreason: {when: changed, say: 'New: {output}'}")
    standings = Standings(state(home))
    standings.set("watch", is_paused=True)
    assert started(scheduler) == []
    until(lambda: put(home / "inbox/deep/a.pdf", "x") and not time.sleep(0.7) and standings.of("watch").poked)
    assert started(scheduler) == []
    standings.set("watch", is_paused=False)
    assert started(scheduler)[0] == "watch" and "a.pdf" in Notices(state(home)).latest()[0].text


def test_a_watch_can_be_kept_to_new_files_or_to_deleted_ones(home, daemon, scheduler):
    inbox, standings = put(home / "inbox/edited").parent, Standings(state(home))
    for fate in ("added", "changed", "deleted"):
        (
            daemon(f"schedule:\n  watch: ~/inbox\n  on: [{fate}]\nreason: changed", fate),
            standings.set(fate, is_paused=True),
        )
    gone = put(inbox / "gone")
    scheduler.tick()
    until(lambda: put(inbox / "edited", "x") and not time.sleep(0.7) and standings.of("changed").poked)
    put(inbox / "passing").unlink(), gone.unlink(), put(inbox / "new", "x")
    until(lambda: standings.of("added").poked and standings.of("deleted").poked)
    named = [standings.of(fate).message.split("\n")[1:] for fate in ("added", "changed", "deleted")]
    assert named == [[str(inbox / name)] for name in ("new", "edited", "gone")]


def test_one_typed_line_makes_a_daemon_that_outlives_the_shell_and_a_new_shell_approves_and_undoes(home, tmux):
    cache = put(home / "code/__pycache__/a.pyc", "x" * 5000)
    limit = 80 if psutil.disk_usage(str(home)).percent > 81 else 0  # the disk is the real one
    tmux.start()
    tmux.enter(f"Check disk usage every 5 minutes, and if it's above {limit}%, suggest a clean-up", "Enter apply")
    assert f"when: share > {limit}%" in tmux.screen() and not (home / ".config/dwim/daemons").exists()
    tmux.press("Enter")
    tmux.sees("Make the daemon disk-usage"), until(lambda: starting.running(state(home)), tmux.screen)
    tmux.enter("exit", "dwim ended")
    tmux("kill-server")
    process, standings = psutil.Process(starting.running(state(home)).pid), Standings(state(home))
    first = until(lambda: standings.of("disk-usage").result and standings.of("disk-usage").began)
    standings.set("disk-usage", began=first - 300)
    until(lambda: standings.of("disk-usage").began > first and standings.of("disk-usage").result)
    assert os.getsid(process.pid) != os.getsid(0) and cache.exists()

    tmux.start(ready="1 request waiting")
    tmux.enter("/daemons", "disk-usage")
    tmux.sees("review or log")
    tmux.press("Enter")
    tmux.sees("__pycache__")
    tmux.enter("1")
    until(lambda: not cache.exists(), tmux.screen)
    tmux.enter("undo")
    until(cache.exists, tmux.screen)
    tmux.enter("what did my agents do while I was asleep?", "you undid it")
    assert "with your approval" in tmux.screen()

    tmux.enter("remove the disk-usage daemon", "Enter apply")
    tmux.press("Enter")
    until(lambda: not starting.running(state(home)))
