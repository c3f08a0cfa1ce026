import contextlib
import plistlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dwim.services.daemons import service
from dwim.services.daemons.daemon import load_daemons, load_shipped
from dwim.services.daemons.errands import call_for
from dwim.services.daemons.rules import Condition
from support import put

GOOD = "schedule: every 5 minutes\nobserve: /disks\nreason:\n  - when: share > 80%\nactions: /clean_up\nautonomy: suggest\n"


def loaded(home):
    return load_daemons(home / ".config/dwim")


@pytest.mark.parametrize(
    ("wrong", "right", "named"),
    [
        ("schedule: now and then", "schedule: every 5 minutes", ("line 1", "every")),
        ("schedule: 61 3 * * *", "schedule: every 5 minutes", ("line 1", "cron")),
        ("schedule: 0 0 30 2 *", "schedule: every 5 minutes", ("line 1", "cron")),
        ("schedule: 1s", "schedule: every 5 minutes", ("line 1", "5 seconds")),
        ("obsreve:", "observe:", ("line 2", "obsreve", "observe")),
        ("share >> 80", "share > 80%", ("line 4", "when")),
        ("share > 0.8", "share > 80%", ("line 4", "80%")),
        ("autonomy: yolo", "autonomy: suggest", ("line 6", "autonomy", "report")),
        ("autonomy: [", "autonomy: suggest", ("line",)),
        ("", "schedule: every 5 minutes\n", ("schedule",)),
    ],
)
def test_a_wrong_file_names_its_line_and_key_and_the_others_load(home, daemon, wrong, right, named):
    daemon(GOOD.replace(right, wrong), "bad"), daemon(GOOD, "good")
    found = loaded(home)
    assert found["good"].daemon and not found["bad"].daemon
    assert all(each in found["bad"].problem for each in ("bad.yaml", *named)), found["bad"].problem


@pytest.mark.parametrize(
    "saved",
    [
        GOOD.replace("\n", "\r\n").encode(),
        GOOD.encode("utf-8-sig"),
        GOOD.encode("utf-16"),
        GOOD.replace("\n", "  \n\n").encode(),
        GOOD.replace("schedule", "Schedule").replace("suggest", "Suggest").encode(),
    ],
)
def test_a_file_as_an_editor_saves_it_is_the_same_daemon(home, daemon, saved):
    daemon(GOOD, "clean"), daemon(saved, "saved")
    assert loaded(home)["saved"].daemon == loaded(home)["clean"].daemon


def test_five_come_with_dwim_off_and_each_step_of_theirs_is_understood(user):
    rows = user.done("/daemons").result.rows
    assert {row["name"]: row["state"] for row in rows} == dict.fromkeys(
        ("backup", "disk", "health", "tidy", "update"), "off"
    )
    with user.runtime.gate.oversight.lent(user.runtime.gate.oversight.bare_case("", user.caller)) as context:
        for filed in load_shipped().values():
            for steps, changes in ((filed.daemon.observe, False), (filed.daemon.actions, True)):
                for step in steps:
                    name, arguments = call_for(context, step, context)
                    context.registry[name].validate(arguments)
                    assert context.registry[name].changes == changes


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        ("share > 80%", True), ("share >= 85.5", True), ("share below 80", False), ("free < 2 GB", True), ("free < 500mb", False),
        ('name == "/HOME" and not failed', True), ("failed or share > 99", False), ("failed and share > 1 or name is /home", True),
        ("output contains unavailable", True), ("output >= 400", True), ("name > 3", False), ("missing == 1", False),
    ],
)  # fmt: skip
def test_a_rule_compares_numbers_sizes_and_text(rule, holds):
    facts = {"share": 85.5, "free": 1 << 30, "name": "/home", "failed": False, "output": "503 Service Unavailable"}
    assert Condition.parse(rule).holds(facts) == holds


@given(
    st.lists(
        st.sampled_from(
            ["a", "b", "not", "and", "or", ">", "==", "contains", "1", "2 GB", ",", '"', "-", "1e999", "\n"]
        )
    )
)
def test_any_rule_is_refused_or_gives_an_answer(words):
    condition = None
    with contextlib.suppress(ValueError):
        condition = Condition.parse(" ".join(words))
    assert condition is None or condition.holds({"a": 1.5, "b": None}) in (True, False)


def test_installing_writes_a_unit_that_starts_at_login_and_undo_takes_it_away(user, home):
    user.done("start my daemons at login")
    unit = home / ".config/systemd/user/default.target.wants/dwim.service"
    assert '"daemon" "serve"' in unit.read_text()
    user.done("undo")
    assert not unit.is_symlink()


def test_a_unit_and_an_agent_keep_an_odd_path_as_text(user):
    caller = replace(user.caller, env={"HOME": "/h", "PATH": '/a "b"\nExecStartPre=x 100%', "API_KEY": "secret"})
    unit = service.definition(caller, "linux").decode()
    assert 'Environment="PATH=/a \\"b\\"\\nExecStartPre=x 100%%"\n' in unit and "secret" not in unit
    assert plistlib.loads(service.definition(caller, "darwin"))["EnvironmentVariables"] == {"PATH": caller.env["PATH"]}


def test_it_says_what_outliving_a_logout_needs(user, tmp_path):
    (tmp_path / "run/systemd/system").mkdir(parents=True)
    assert service.after_a_logout(user.caller, tmp_path) == ""
    put(tmp_path / "etc/systemd/logind.conf.d/x.conf", "[Login]\nKillUserProcesses=yes\n")
    assert "dwim daemon install" in service.after_a_logout(user.caller, tmp_path)
    user.done("/daemon_install")
    assert "enable-linger" in service.after_a_logout(user.caller, tmp_path)
