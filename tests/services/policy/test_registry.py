"""Every capability, called through the gate: none has an effect that the log shows no decision for."""

import functools
import http.server
import re
import subprocess
import threading
import zipfile
from dataclasses import replace

import pytest
from scenes import GIT

from dwim.intents.dialogue import Dialogue, Focus
from dwim.intents.questions import example
from dwim.services.capability.context import Glimpse
from dwim.services.capability.registry import Registry
from scripted import run
from support import git, needs, picture, put


def alike(names, arguments):
    return {name: dict(arguments) for name in names}


FILES = {"files": {"paths": ["a.txt"]}}
CHANGING = {
    **alike("make_executable trash truncate copy back_up archive compress git_stage git_discard".split(), FILES),
    **alike("git_delete_merged git_uncommit git_stash trash_duplicates clean_caches organize empty_trash".split(), {}),
    **alike("undo redo git_unstash sandbox_apply sandbox_destroy review empty_undo_store free_space".split(), {}),
    **alike(("git_switch", "git_delete_branch"), {"branch": "spare"}), "git_new_branch": {"branch": "new"},
    **alike(("append", "write"), {"text": "x", "to": "a.txt"}), **alike(("new_folder", "new_file"), {"names": ["new"]}),
    **alike(("move", "rename", "concatenate"), FILES | {"to": "new.txt"}), **alike(("try", "run_command"), {"command": "rm a.txt"}),
    "set_mode": FILES | {"mode": "600"}, "git_unstage": {"files": {"paths": ["staged"]}}, "git_commit": {"message": "Next"},
    "git_commit_files": {"names": "staged", "message": "Next"},
    "restore": {"name": "binned"}, "replace": FILES | {"old": "one", "new": "1"}, "delete_lines": {"file": "a.txt", "text": "one"},
    "save": {"answer": "x", "to": "new.txt"}, "line_endings": FILES, "link": {"file": "a.txt", "at": "new"},
    "extract": {"files": {"paths": ["pack.zip"]}}, "rename_all": FILES | {"how": "replace", "old": "a", "new": "z"},
    "stop_process": {}, "download": {}, "fetch_tldr": {"source": "pack.zip"}, "teach": {"phrase": "ship it", "line": "ls"},
    "add_rule": {"command": "ls"}, "forget_phrase": {"phrase": "ship it"}, "open_pane": {}, "close_pane": {}, "open_ssh": {"hosts": ["localhost"]},
    "send_to_pane": {"command": "ls", "pane": "1"}, "remember": {"note": "x"}, "forget": {"what": "x"}, "pin": {"memory": "general:1"},
    "edit_memory": {"memory": "general:1", "note": "x"}, **alike(("import_memory", "export_memory"), {}), "correct_profile": {"subject": "x"},
    **alike(("models_add", "models_remove", "models_allow", "mcp_detach"), {"name": "x"}), "models_stance": {}, "mcp_attach": {"what": "x y"},
    "edit_file": {"file": "a.txt", "new": "x"}, "agent": {"task": "x"}, "why_failed": {},
    **alike(("backup", "restore_backup"), {"folder": "kept"}), "recipe_run": {"recipe": "r.yaml", "in_place": True}, "recipe_simulate": {"recipe": "r.yaml"},
    "recipe_remove": {"recipe": "r"}, **alike(("init", "update", "doctor_fix", "report"), {}), "config_set": {"key": "theme", "value": "dark"},
    **alike("recipe_resume recipe_abandon recipe_save clean_up sweep daemon_install daemon_remove_all".split(), {}), "run_outside": {"command": "ls"}, "daemon_create": {"order": "x"},
    **alike(("daemon_run", "daemon_enable", "daemon_remove"), {"name": "disk"}), "daemon_autonomy": {"name": "disk", "autonomy": "act"},
    **alike("task_resume task_resolve task_merge task_discard task_pull_request".split(), {}), "task_start": {"task": "x"}, "task_send_back": {"comment": "t more"},
}  # fmt: skip
NO_PLAN = {
    "daemon_run": "denied",
    "sweep": "nothing_matched",
    "recipe_resume": "nothing_matched",
    "recipe_simulate": None,
    "task_start": None,
    "task_resume": "denied",
    "task_send_back": "denied",
}
"""What comes of those that have nothing to offer an agent here."""
EVERY = list(Registry.installed())


@pytest.fixture
def scene(world):
    project = world.project
    world.user.env.update(GIT)
    put(project / "a.txt", "one\r\n"), put(project / "twin.txt", "one\r\n"), put(project / "__pycache__/x.pyc", "x")
    git(project, "init", "-b", "main"), git(project, "add", "a.txt"), git(project, "commit", "-m", "First")
    git(project, "commit", "--allow-empty", "-m", "Second"), git(project, "branch", "spare")
    (
        put(project / "a.txt", "one\r\ntwo\r\n"),
        put(project / "b.txt", "one\r\n"),
        put(project / "staged", "s"),
        git(project, "add", "staged"),
    )
    with zipfile.ZipFile(project / "pack.zip", "w") as archive:
        archive.writestr("inner", "x")
    return world


@pytest.fixture
def prepared(scene, request, model):
    """What some capabilities need to have something to do. It returns further arguments."""

    def prepare(name):
        if name in ("restore", "empty_trash", "undo", "redo"):
            assert scene.answer(scene.trash(put(scene.project / "binned"))).applied
        if name in ("agent", "why_failed"):
            model(run("rm a.txt"), "Done.")
            scene.agent = replace(scene.agent, blocks=lambda: [Glimpse("make", 2, "it broke")])
        if name == "report":
            scene.agent = replace(scene.agent, blocks=lambda: [Glimpse("make", 0, "it built")])
        if name.startswith("task_"):
            model(run("touch made"), "Done.")
        if name.startswith("task_") and name != "task_start":
            assert scene.own("task_start", task="t", mode="keep").ok
        if name.startswith("recipe_"):
            put(scene.project / "r.yaml", "name: r\nsteps: [rm a.txt]")
        if name == "redo":
            assert scene.own("undo").applied
        if name == "git_unstash":
            git(scene.project, "stash")
        if name.startswith("sandbox_"):
            assert (
                scene.call("sandbox_create", name="box").ok
                and scene.call("sandbox_run", name="box", command="rm a.txt").ok
            )
        if name == "stop_process":
            process = subprocess.Popen(["sleep", "1000"])
            request.addfinalizer(lambda: (process.kill(), process.wait()))
            return {"pid": process.pid}
        if name == "download":
            handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=scene.project)
            server = http.server.HTTPServer(("127.0.0.1", 0), handler)
            threading.Thread(target=server.serve_forever).start()
            request.addfinalizer(lambda: (server.shutdown(), server.server_close()))
            scene.rules("decision: allow, host: 127.0.0.1")
            return {"url": f"http://127.0.0.1:{server.server_port}/a.txt", "to": "fetched"}
        return {"change": 1} if name in ("undo", "redo") else {}

    return prepare


def users_own(home, capability):
    """A task has its own branch and worktree, and a merge is worked out among git's objects."""
    own = re.compile(r"/\.git/(?:objects|worktrees|(?:logs/)?refs/heads/dwim)")
    is_a_task = capability.name in ("task_start", "task_merge")
    return {name: each for name, each in picture(home).items() if not (is_a_task and own.search(name))}


def require_decisions(events):
    """Each effect follows a decision about that very plan: leave, or a question that the user then answered."""
    for at, event in enumerate(events):
        if event["kind"] in ("apply", "undo", "redo"):
            decided = max(
                n for n, each in enumerate(events[:at]) if each["kind"] == "plan" and each["plan"] == event["plan"]
            )
            answers = [(each["principal"], each["answer"]) for each in events[decided:at] if each["kind"] == "approval"]
            assert events[decided]["verdict"] == "allow" or (events[decided]["verdict"], answers) == (
                "ask",
                [("user", "approved")],
            )


@pytest.mark.parametrize("capability", [each for each in EVERY if each.changes], ids=lambda each: each.name)
def test_a_change_waits_for_a_decision_that_is_in_the_log(scene, prepared, capability):
    if capability.name in (
        "agent",
        "why_failed",
        "recipe_run",
        "sandbox_apply",
        "sandbox_destroy",
        "try",
        "run_command",
    ):
        needs("bwrap")
    arguments = CHANGING[capability.name] | prepared(capability.name)
    before, start = users_own(scene.home, capability), len(scene.events())
    outcome = scene.call(capability.name, **arguments)
    decisions = [event for event in scene.events()[start:] if "verdict" in event]
    judged = {event["capability"] for event in decisions}
    assert capability.name in judged and (len(judged) == 1 or capability.delegates)
    assert users_own(scene.home, capability) == before
    if capability.personal:
        assert (outcome.failure.rule, decisions[-1]["verdict"]) == ("user-only", "deny")
    elif capability.name in NO_PLAN:
        assert not outcome.applied and (outcome.failure and outcome.failure.code) == NO_PLAN[capability.name]
    elif capability.name == "sandbox_destroy":
        assert outcome.applied and decisions[-1]["rule"] == "own-sandbox"
    else:
        assert outcome.request and decisions[-1]["verdict"] == "ask", outcome.failure
        answered = scene.answer(outcome)
        assert answered.applied, answered.failure
        assert any(event.get("change") == answered.change for event in scene.events()[start:])
    require_decisions(scene.events())


def test_whatever_is_declared_to_read_is_judged_and_changes_nothing(scene, kernel):
    surroundings = scene.runtime.surroundings(scene.project)
    surroundings = type(surroundings)(**{**vars(surroundings), "dialogue": Dialogue(Focus(text="an answer"))})
    for name in "README.md notes.txt names.txt config.yaml settings.json data.csv sales.csv app.log server.log src/main.py".split():
        put(scene.project / name, "a,b\n1,2\n")
    own = {
        "dns": {"host": "localhost"},
        "reachable": {"host": "localhost", "port": 9},
        "headers": {"url": "http://localhost:9"},
    }
    scene.rules("decision: deny, host: '*'")
    before = picture(scene.home)
    for capability in (each for each in EVERY if not each.changes):
        arguments = own.get(capability.name) or kernel.route(example(capability), surroundings).arguments
        start, outcome = len(scene.events()), scene.call(capability.name, **arguments)
        first = scene.events()[start]
        assert (first["kind"], first["capability"]) == ("call", capability.name), outcome.failure
        assert not outcome.applied and (outcome.ok or outcome.failure.category != "internal"), (
            capability.name,
            outcome.failure,
        )
        assert picture(scene.home) == before, capability.name
