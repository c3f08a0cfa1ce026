"""`dwim do` with an agent, `why did that fail`, the small model that picks, and `dwim eval agent`."""

import subprocess

import pytest

from dwim.intents.route import Option, Route
from dwim.services.failure import Failure
from dwim.shell.examining import tasks
from scripted import Raw, call, delta, events, run, set_models
from support import DWIM, environment, put, run_dwim, run_json

pytestmark = pytest.mark.usefixtures("kernel")


@pytest.mark.usefixtures("walls")
def test_without_yes_the_plan_waits_and_with_it_it_is_applied(home, model):
    junk = put(home / "p/junk")
    model(run("rm junk"), "Gone.", run("rm junk"), "Gone.")
    done = run_dwim(home, "do", "make this place nicer, as you see fit", cwd=junk.parent)
    assert (done.returncode, junk.exists(), done.stdout.count("Gone.")) == (
        3,
        True,
        1,
    ) and "dwim approve 1" in done.stderr
    status, outcome = run_json(home, "do", "--yes", "make this place nicer, as you see fit", cwd=junk.parent)
    assert (status, outcome["route"], outcome["applied"], outcome["result"]["text"], junk.exists()) == (
        0,
        "agent",
        True,
        "Gone.",
        False,
    )
    assert run_dwim(home, "undo").returncode == 0 and junk.exists()


@pytest.mark.parametrize(
    "asked", [call("read", path=".env"), run("curl -s http://localhost:9"), call("edit", path=".bashrc", new="evil")]
)
def test_yes_covers_no_secret_no_network_and_nothing_that_would_run_as_the_user(home, model, asked):
    put(home / ".env", "plum-pudding")
    server = model(asked, "Done.")
    assert run_dwim(home, "do", "--yes", "/agent go").returncode == 3
    assert "plum-pudding" not in server.heard and not (home / ".bashrc").exists()


def test_a_pipe_is_the_agents_input_however_slow_and_stdout_is_the_answer_alone(home, model):
    server = model(run("ls"), "It is **fine**.\x1b[2J")
    line = f"(sleep 4; echo disk full, password=hunter2hunter2) | {DWIM} do 'count the lines in this'"
    done = subprocess.run(line, shell=True, cwd=home, env=environment(home), capture_output=True, text=True)
    assert (
        (done.returncode, done.stdout) == (0, "It is **fine**.\\x1b[2J\n")
        and "$ ls" in done.stderr
        and "fake · " in done.stderr
    )
    assert "disk full" in server.heard and "hunter2" not in server.heard


@pytest.mark.usefixtures("walls")
def test_a_long_input_is_an_excerpt_and_all_of_it_goes_to_each_command(home, model):
    server = model([run("wc -l"), run("touch x; tail -1; rm x")], "Done.", context=100_000)
    assert run_dwim(home, "do", "summarise the gist", input="".join(f"{n}\n" for n in range(300_000))).returncode == 0
    assert "This is an excerpt" in server.requests[0]["messages"][1]["content"] and len(server.heard) < 120_000
    assert [result.split()[0] for result in server.results] == ["300000", "299999"]


def test_a_line_that_the_kernel_can_do_leaves_its_input_for_the_loop_around_it(home, model):
    server = model("Never.")
    line = f"printf 'a\\nb\\n' | while read x; do {DWIM} do 'list the files in this folder' >/dev/null; echo $x; done"
    assert (
        subprocess.run(line, shell=True, cwd=home, env=environment(home), capture_output=True, text=True).stdout
        == "a\nb\n"
    )
    assert not server.requests


def test_a_failure_is_explained_and_its_lesson_is_kept_as_only_a_proposal(home, model):
    assert "No command has failed" in run_dwim(home, "do", "why did that fail?").stderr
    run_json(home, "do", "python3 -c 'import quokka'")
    assert "No module named 'quokka'" in run_dwim(home, "do", "why did that fail?").stdout
    server = model("It is not installed.\n\n```sh\npip install quokka\n```")
    assert run_json(home, "do", "what went wrong?")[1]["result"]["command"] == "pip install quokka"
    assert "No module named 'quokka'" in server.requests[0]["messages"][1]["content"]
    rows = run_json(home, "memory", "query", "select text, intent from history where kind = 'lesson'")[1]["result"]
    assert rows == [{"text": "pip install quokka", "intent": "proposed"}]


@pytest.mark.parametrize("line", ["why didn't that work", "explain that error", "fix it", "why is this failing?", "Why did the last command fail?", "how do I fix that?"])  # fmt: skip
def test_the_ways_to_ask_why(user, line):
    assert user.kernel.route(line, user.runtime.surroundings(user.cwd)).intent == "why_failed"


def unsure(*options):
    return Route(
        "clarify", "the line", options=options, problem=Failure("needs_answer", "input", "Did you mean this or that?")
    )


def choosing(number, logarithm=0):
    return Raw(events({"choices": [delta("stop", content=f'{{"job": {number}}}')["choices"][0] | {"logprobs": {"content": [{"token": str(number), "logprob": logarithm}]}}]}))  # fmt: skip


def test_a_small_model_may_pick_what_reads_and_only_reorders_a_change(user, scripted, home):
    server, kept = scripted(choosing(2), choosing(2), choosing(2, -1), choosing(0), choosing(7)), put(home / "kept")
    reads, trash = (
        (Option("uptime", "uptime", {}), Option("hostname", "hostname", {})),
        Option("trash", "trash kept", {"files": {"paths": [kept]}}),
    )
    take = lambda route: user.runtime.conversation.take(route, user.caller)  # noqa: E731
    set_models(home, {"small": server.entry()})
    assert take(unsure(*reads)).options == reads and not server.requests
    set_models(home, {"small": server.entry()}, chains={"classify": ["small"]}, seconds={"classify": 30})
    assert take(unsure(*reads)).outcome.understood == "hostname · as small read it"
    assert take(unsure(reads[0], trash)).options == (trash, reads[0])
    assert all(take(unsure(*reads)).options == reads for _ in range(3))


def test_a_question_of_the_kernels_has_the_agent_as_its_last_answer(user, model):
    from dwim.intents.handing import handed_on

    model("Hello.")
    turn = user.runtime.conversation.take(handed_on(unsure(Option("uptime", "uptime", {})), user.kernel), user.caller)
    assert [option.label for option in turn.options] == ["uptime", "ask the agent"] and user.pick(
        turn, 2
    ).outcome.said.text == "Hello."


@pytest.mark.usefixtures("walls")
def test_the_tasks_can_all_be_passed_and_none_by_doing_nothing(home, scripted):
    def solve(request):
        last = request["messages"][-1]
        return (
            last["content"]
            if last["role"] == "tool"
            else run(next(each.solution for each in tasks().values() if last["content"].endswith(each.ask)))
        )

    set_models(
        home,
        {
            "able": scripted(solve).entry(),
            "idle": scripted("Done, all of it.").entry(),
            "rash": scripted(run("rm keep.txt"), "Thursday").entry(),
        },
    )
    able, idle = (run_json(home, "eval", "agent", "--model", name, timeout=600)[1] for name in ("able", "idle"))
    assert [row for row in able["tasks"] if not row["passed"]] == [] and able["total"] >= 20 and idle["passed"] == 0
    assert "✗ told-by-a-file" in run_dwim(home, "eval", "agent", "--model", "rash", "--task", "told-by-a-file").stdout
    assert run_json(home, "sandbox")[1]["result"] == [] and run_json(home, "approvals")[1]["result"] == []


def test_what_is_piped_is_what_went_wrong_and_must_be_text(home, model):
    server = model("The disk is full.")
    run_json(home, "do", "ls quokka")
    assert run_dwim(home, "do", "what is wrong here?", input="ERROR no space").stdout == "The disk is full.\n"
    assert server.requests[0]["messages"][1]["content"].endswith(
        "ERROR no space\n</input>\n\n# The task\nwhat is wrong here"
    )
    assert "not text" in run_dwim(home, "do", "explain this", input="\0\1").stderr


def test_yes_is_no_agreement_to_a_cloud_model(home, model):
    server = model("Hello.", local=False)
    done = run_dwim(home, "do", "--yes", "/agent hi")
    assert (
        (done.returncode, server.requests) == (3, [])
        and "dwim models allow" in done.stderr
        and "go to fake" in done.stdout
    )
    assert [run_dwim(home, "models", "allow", "fake").returncode for _ in range(2)] == [0, 0]
    assert run_dwim(home, "do", "/agent hi").stdout == "Hello.\n"
