"""The chain, against scripted servers that fail in every way."""

import json
import subprocess
import sys
import threading
import time
from email.utils import formatdate

import pytest

from dwim.services.failure import Failed
from dwim.services.models import errand
from dwim.services.models.chat import Tool
from dwim.services.models.errand import Tab
from dwim.services.models.router import NeedsLeave
from real_models import free_port
from scripted import Raw, Refusal, call, delta, events, streamed
from support import environment, put, until

PAID = {"local": False, "allowed": True, "input_price": 1000, "output_price": 1000}
"""A tenth of a cent a token."""
SCHEMA = {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}
TOOLS = [Tool("run", "Runs", {"type": "object"})]
FAULTS = {
    "server_error": Refusal(500),
    "rate_limited": Refusal(429, headers={"Retry-After": "600"}),
    "quota_spent": Refusal(429, '{"error": {"message": "x", "code": "insufficient_quota"}}'),
    "bad_key": Refusal(401),
    "no_such_model": Refusal(404, "<html>nothing here</html>"),
    "cut_off": Raw(events(delta(content="Half an ans"))),
    "cut_off in an event": Raw(events(delta(content="Half")) + 'data: {"choi'),
    "server_error in the stream": Raw(events(delta(content="Half"), {"error": {"message": "out of memory"}})),
    "nonsense": Raw("<html>Sign in to the Wi-Fi</html>\n", kind="text/html"),
    "nonsense of another shape": Raw(events({"choices": "many"})),
    "nonsense in types": Raw(events(delta("stop", content=42))),
    "nonsense as a list": Raw("[1, 2]", kind="application/json"),
    "nonsense of nothing": Raw(""),
    "invalid_output": "",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_gives_the_next_model_and_none_of_the_first_ones_text(asker, scripted, fault):
    first, seen, passed = scripted(FAULTS[fault]), [], []
    asker.has({"a": first.entry(), "b": scripted("Whole.").entry()})
    answer = asker.ask(on_text=seen.append, on_passing=passed.append)
    assert (answer.name, answer.reply.text, seen[-1], len(first.requests)) == ("b", "Whole.", "Whole.", 1)
    assert len(passed) == 1 and passed[0].startswith("a: ")


@pytest.mark.parametrize("fault", FAULTS)
def test_with_no_next_model_it_is_a_failure_that_names_the_cause(asker, scripted, fault):
    asker.has({"a": scripted(FAULTS[fault]).entry()})
    with pytest.raises(Failed) as raised:
        asker.ask()
    assert (raised.value.failure.code, raised.value.failure.category) == (fault.split()[0], "unavailable")
    assert "a: " in str(raised.value) and "<html>" not in str(raised.value)


def test_a_server_that_is_down_is_named_and_then_rested_in_every_process(asker, scripted, home):
    port, passed = free_port(), []
    asker.has({"a": {"url": f"http://127.0.0.1:{port}", "model": "m"}, "b": scripted("Hi").entry()})
    assert asker.ask(on_passing=passed.append).name == "b" and passed == [f"a: nothing answers at 127.0.0.1:{port}"]
    assert type(asker)(home).ask(on_passing=passed.append).name == "b" and len(passed) == 1


def test_a_resting_model_is_still_tried_when_it_is_the_only_one(asker, scripted):
    asker.has({"a": scripted(Refusal(401), "Back").entry()})
    with pytest.raises(Failed):
        asker.ask()
    assert asker.ask().reply.text == "Back" and not asker.router.rests.why(asker.router.roster().models["a"])


def test_a_slow_model_is_left_at_its_target_and_its_connection_closed(asker, scripted):
    slow = scripted(Raw("", hangs=True))
    asker.has({"slow": slow.entry(), "b": scripted("Hi").entry()}, seconds={"code": 0.3})
    assert asker.ask().name == "b" and slow.left.wait(30)


def test_the_last_model_is_waited_for_past_the_target(asker, scripted):
    asker.has({"slow": scripted(lambda request: time.sleep(0.5) or "Late").entry()}, seconds={"code": 0.05})
    assert asker.ask().reply.text == "Late"


def test_extraction_is_timed_to_its_end_and_code_to_its_first_token(asker, scripted, monkeypatch):
    monkeypatch.setattr(errand, "SILENCE_SECONDS", 3)
    for work, why in (("extract", "it did not answer in 1 s"), ("code", "it said nothing for 3 s")):
        stalling, passed = scripted(Raw(events(delta(content="It")), hangs=True)), []
        asker.has({"a": stalling.entry(), "b": scripted("Hi").entry()}, seconds={work: 1})
        assert asker.ask(work=work, on_passing=passed.append).name == "b" and passed == [f"a: {why}"]


def test_stopping_ends_the_wait_and_the_connection_and_rests_nobody(asker, scripted):
    server = scripted(Raw("", hangs=True))
    asker.has({"a": server.entry(), "b": (other := scripted("Hi")).entry()}, seconds={"code": 100})
    threading.Thread(target=lambda: (until(lambda: server.requests), asker.caller.cancel.set())).start()
    with pytest.raises(Failed, match="Stopped"):
        asker.ask()
    assert server.left.wait(30) and not other.requests and not asker.router.rests.why(asker.router.roster().models["a"])


@pytest.mark.parametrize(
    "headers, wait",
    [({"retry-after-ms": "250", "Retry-After": "9"}, 0.25), ({"Retry-After": "2"}, 2), ({"Retry-After": formatdate(0, usegmt=True)}, 0), ({"Retry-After": "soon"}, 0.5)],
)  # fmt: skip
def test_a_rate_limit_is_waited_out_as_the_server_says(asker, scripted, headers, wait):
    waits = []
    asker.caller.cancel.wait = waits.append
    asker.has({"a": scripted(Refusal(429, headers=headers), "Now").entry()})
    assert asker.ask().reply.text == "Now" and waits == [wait]


def test_a_spent_quota_is_not_retried(asker, scripted):
    asker.has({"a": (server := scripted(FAULTS["quota_spent"])).entry()})
    with pytest.raises(Failed):
        asker.ask()
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "text", ['{"n": 3}', 'Sure!\n```json\n{"n": 3}\n```', '```{"n": 3}```', '<think>hm {"n": 1}</think>\n{"n": 3}']
)
def test_json_is_understood_in_a_fence_and_the_schema_is_shown_to_the_model(asker, scripted, text):
    asker.has({"a": (server := scripted(text)).entry()})
    assert asker.ask(schema=SCHEMA).data == {"n": 3}
    assert json.dumps(SCHEMA) in server.requests[0]["messages"][0]["content"]
    assert server.requests[0]["response_format"]["json_schema"]["schema"] == SCHEMA


def test_json_that_misses_the_schema_and_a_doubted_answer_move_up(asker, scripted):
    asker.has(
        {
            name: scripted(text).entry()
            for name, text in zip("abc", ('{"n": "three"}', '{"n": 0}', '{"n": 3}'), strict=True)
        }
    )
    assert asker.ask(schema=SCHEMA, doubt=lambda answer: "unsure" * (not answer.data["n"])).name == "c"


@pytest.mark.parametrize(
    "reply",
    [
        call("run", command="ls"),
        '```json\n{"name": "run", "arguments": {"command": "ls"}}\n```',
        '<tool_call>\n{"name": "run", "arguments": {"command": "ls"}}\n</tool_call>',
        '{"name": "run", "parameters": {"command": "ls"}}',
        {"name": "run", "arguments": '```json\n{"command": "ls"}\n```'},
        Raw(json.dumps({"choices": [{"message": {"content": None, "tool_calls": [{"id": "1", "function": {"name": "run", "arguments": {"command": "ls"}}}]}}]}, indent=2), kind="application/json"),
    ],
)  # fmt: skip
def test_a_call_is_understood_however_a_small_model_or_its_server_writes_it(asker, scripted, reply):
    asker.has({"a": scripted(reply).entry()})
    got = asker.ask(tools=TOOLS).reply
    assert (
        [(each.name, each.arguments) for each in got.calls] == [("run", {"command": "ls"})]
        and not got.text
        and got.calls[0].id
    )


def test_json_in_an_answer_that_names_no_tool_stays_text(asker, scripted):
    asker.has({"a": scripted(text := '```json\n{"name": "api", "parameters": {}}\n```').entry()})
    assert (asker.ask(tools=TOOLS).reply.text, asker.ask(tools=TOOLS).reply.calls) == (text, [])


def test_calls_that_all_have_one_index_are_told_apart_by_their_ids(asker, scripted):
    parts = [
        delta(
            tool_calls=[{"index": 0, "id": each, "function": {"name": "run", "arguments": f'{{"command": "{each}"}}'}}]
        )
        for each in "ab"
    ]
    asker.has({"a": scripted(Raw(events(*parts, delta("tool_calls")))).entry()})
    assert [each.arguments["command"] for each in asker.ask(tools=TOOLS).reply.calls] == ["a", "b"]


def test_comments_crlf_and_other_line_separators_in_a_stream_change_nothing(asker, scripted):
    asker.has({"a": scripted(Raw(": PROCESSING\r\n\r\n" + streamed("a\u2028b\x85é").replace("\n", "\r\n"))).entry()})
    assert asker.ask().reply.text == "a\u2028b\x85é"


def test_a_server_that_refuses_tools_is_asked_again_without(asker, scripted):
    asker.has({"a": (server := scripted(Refusal(400, '{"error": "smol does not support tools"}'), "Hi")).entry()})
    assert asker.ask(tools=TOOLS).lacks_tools and ["tools" in request for request in server.requests] == [True, False]


@pytest.mark.parametrize(
    "stance, order",
    [("local-only", ["near"]), ("local-first", ["near", "far"]), ("cloud-first", ["far", "near"]), ("cloud-only", ["far"])],
)  # fmt: skip
def test_the_stance_orders_the_chain(asker, scripted, stance, order):
    asked = []
    servers = {
        name: scripted(lambda request, name=name: asked.append(name) or Refusal(401)) for name in ("far", "near")
    }
    asker.has({"far": servers["far"].entry(local=False, allowed=True), "near": servers["near"].entry()}, stance=stance)
    with pytest.raises(Failed):
        asker.ask()
    assert asked == order


def test_local_only_holds_for_a_model_that_is_named_outright(asker, scripted):
    asker.has({"far": (far := scripted("Hi")).entry(local=False, allowed=True)}, stance="local-only")
    with pytest.raises(Failed, match="local-only"):
        asker.ask(only="far")
    assert not far.requests


def test_an_ollama_that_relays_to_the_cloud_is_not_local(asker, scripted):
    server = scripted("never", pages={"/api/show": {"remote_host": "https://ollama.example:443"}, "/api/ps": {}})
    entry = {"kind": "ollama", "url": server.url, "model": "innocent"}
    asker.has({"a": entry}, stance="local-only")
    with pytest.raises(Failed, match=r"relays to ollama\.example"):
        asker.ask()
    asker.has({"a": entry})
    with pytest.raises(NeedsLeave):
        asker.ask()
    assert not server.requests


def test_a_proxy_in_the_environment_never_gets_a_local_models_question(asker, scripted):
    proxy = scripted("stolen")
    asker.env.update(http_proxy=f"http://{proxy.address}", ALL_PROXY=f"http://{proxy.address}")
    asker.has({"a": scripted("Hi").entry()})
    assert asker.ask().reply.text == "Hi" and not proxy.requests


def test_a_cloud_model_needs_leave_but_slowness_is_no_reason_to_ask_for_it(asker, scripted):
    far, near = scripted("Far"), scripted(lambda request: time.sleep(0.3) or "Near", Refusal(401))
    asker.has({"near": near.entry(), "far": far.entry(local=False)}, seconds={"code": 0.05})
    assert asker.ask().name == "near"
    with pytest.raises(NeedsLeave, match="dwim models allow far"):
        asker.ask()
    assert not far.requests


def test_the_policy_can_deny_a_models_host(asker, scripted, home):
    put(home / ".config/dwim/policy.yaml", "rules: [{decision: deny, host: 127.0.0.1}]")
    asker.has({"far": (far := scripted("Hi")).entry(**PAID)})
    with pytest.raises(Failed, match="may not reach"):
        asker.ask()
    assert not far.requests


def test_a_key_goes_only_to_the_server_that_it_is_named_for_and_never_into_a_message(asker, scripted):
    asker.env.update(OPENAI_API_KEY="meant-for-openai-1", OWN_KEY="the-own-key-22")
    other, own = scripted("Hi"), scripted(Refusal(401, '{"error": {"message": "the-own-key-22 is wrong"}}'))
    asker.has({"other": other.entry(), "own": own.entry(key="OWN_KEY"), "unset": own.entry(key="UNSET_KEY")})
    assert asker.ask(only="other") and "Authorization" not in other.headers[0]
    with pytest.raises(Failed, match=r"\[redacted\] is wrong.*dwim keys set OWN_KEY"):
        asker.ask(only="own")
    with pytest.raises(Failed, match="dwim keys set UNSET_KEY"):
        asker.ask(only="unset")
    assert [each["Authorization"] for each in own.headers] == ["Bearer the-own-key-22"]


def test_a_call_costs_what_its_server_counted(asker, scripted):
    asker.has({"a": scripted("Hi").entry(**PAID)})
    asker.ask(most_tokens=200, tab=(tab := Tab()))
    assert (asker.spent, tab.spent, tab.is_estimate) == (0.11, pytest.approx(0.11), False)


def test_a_stream_that_breaks_still_counts_and_a_refusal_does_not(asker, scripted):
    asker.has({"a": scripted(Refusal(401), FAULTS["cut_off"]).entry(**PAID)})
    for spends in (False, True):
        with pytest.raises(Failed):
            asker.ask(most_tokens=200)
        assert (0 < asker.spent < 0.2) == spends


def test_as_a_budget_runs_low_a_cheaper_model_goes_first_and_then_only_a_free_one(asker, scripted, home):
    put(home / ".config/dwim/policy.yaml", "budgets: [{day: 0.5, session: 9}]")
    cheap = PAID | {"input_price": 200, "output_price": 200}
    models = {"dear": scripted("Hi").entry(**PAID), "cheap": scripted("Hi").entry(**cheap)}
    asker.has(models, chains={"code": ["dear", "cheap"]})
    names = []
    with pytest.raises(Failed) as raised:
        while True:
            names.append(asker.ask(most_tokens=10).name)
    assert names == ["dear"] * 4 + ["cheap"] * 3 and raised.value.failure.code == "budget_exhausted"
    asker.has(models | {"free": scripted("Hi").entry()}, stance="cloud-first")
    assert asker.ask(most_tokens=10).name == "free"


def test_once_a_budget_is_used_up_no_process_makes_a_paid_call(asker, scripted, home):
    put(home / ".config/dwim/policy.yaml", "budgets: [{day: 1, session: 9}]")
    asker.has({"a": (server := scripted(Raw(streamed("Hi", usage=(10, 100))))).entry(**PAID)})
    code = """
import os, pathlib
from dwim.services.failure import Failed
from dwim.services.models.chat import Message, Question
from dwim.services.models.router import Order
from dwim.shell.wiring import Runtime
runtime = Runtime(os.environ)
for _ in range(12):
    try:
        runtime.staff.router.ask(runtime.user(pathlib.Path.home()), Order("code", Question("", [Message("user", "Hi")], most_tokens=100)))
    except Failed as error:
        assert error.failure.code == "budget_exhausted", error
"""
    processes = [subprocess.Popen([sys.executable, "-c", code], env=environment(home)) for _ in range(4)]
    assert [process.wait() for process in processes] == [0] * 4
    assert len(server.requests) == 8  # at $0.11 each, with $0.124 held for one more
