import os
import signal

import psutil
import pytest

from dwim.services.failure import Failed, cancelled
from dwim.services.files import child
from support import until


def children():
    return [process.pid for process in child._idle]


def listed(home):
    return [*child.stream(lambda: None, os.listdir, home)]


def test_a_child_serves_the_next_scan_until_it_is_idle_stopped_or_dead(home, monkeypatch):
    def stop():
        raise cancelled()

    (home / "a").touch()
    _, first = listed(home), children()
    assert listed(home) == ["a"] and children() == first
    with pytest.raises(Failed, match="Stopped"):
        [*child.stream(stop, os.listdir, home)]
    until(lambda: not psutil.pid_exists(first[0]))
    listed(home), os.kill(children()[0], signal.SIGKILL), child._idle[0].wait()
    monkeypatch.setattr(child, "IDLE_SECONDS", 0.1)
    assert listed(home) == ["a"]
    until(lambda: not children())
