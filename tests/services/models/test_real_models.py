"""A real model, in a real llama-server, a real Ollama and real transformers. It is too small to call tools."""

import threading

import psutil
import pytest

import real_models
from dwim.services.failure import Failed
from dwim.services.models import discovery
from dwim.services.models.chat import Message, Question, Tool, ToolCall
from dwim.services.models.roster import Model
from support import environment, put, run_dwim, run_json, until

pytestmark = pytest.mark.xdist_group("real_models")
WAYS = ("llama.cpp", "anthropic", "ollama", "transformers")
CITY = {"type": "object", "properties": {"city": {"enum": ["Paris", "Rome"]}, "big": {"type": "boolean"}}, "required": ["city", "big"], "additionalProperties": False}  # fmt: skip


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    for name in ("llama-server", "ollama"):
        if not real_models.program(name):
            pytest.skip(f"{name} is not installed; .ci/run shows how")
    return real_models.converted(tmp_path_factory.mktemp("weights") / "smol.gguf")


@pytest.fixture(scope="module")
def llama(weights):
    with real_models.llama_server(weights, 2048) as (url, _):
        yield url


@pytest.fixture(scope="module")
def ollama(weights, tmp_path_factory):
    with real_models.ollama(weights, tmp_path_factory.mktemp("ollama"), ("one", "two", "three")) as url:
        yield url


@pytest.fixture
def entry(request):
    """llama-server also serves Anthropic's API."""
    kind = request.param
    if kind == "transformers":
        return {"kind": kind, "model": str(real_models.folder())}
    url = request.getfixturevalue("ollama" if kind == "ollama" else "llama")
    return {"kind": kind, "url": url, "model": "one" if kind == "ollama" else "smol", "context": 2048}


@pytest.mark.parametrize("entry", WAYS, indirect=True)
def test_an_answer_streams_and_is_counted(asker, entry):
    asker.has({"smol": entry})
    seen = []
    reply = asker.ask("Count from one to twenty, in words.", on_text=seen.append, most_tokens=12).reply
    assert len({*seen}) > 3 and all(reply.text.startswith(text) for text in seen)
    assert 15 < reply.tokens_in < 60 and 3 < reply.tokens_out <= 12


@pytest.mark.parametrize("entry", ["llama.cpp", "ollama", "transformers"], indirect=True)
def test_json_is_constrained_to_the_schema_and_comes_with_its_odds(asker, entry):
    asker.has({"smol": entry})
    answer = asker.ask("What is the capital of France?", work="extract", schema=CITY)
    assert answer.data["city"] == "Paris" and isinstance(answer.data["big"], bool)
    assert answer.reply.odds and all(logarithm <= 0 for _, logarithm in answer.reply.odds)


@pytest.mark.parametrize("entry", WAYS, indirect=True)
def test_stopping_stops_the_model_too(asker, entry):
    endless = {"type": "array", "items": {"type": "integer"}, "minItems": 400} if entry["kind"] != "anthropic" else None
    asker.has({"smol": entry})
    seen = []
    with pytest.raises(Failed, match="Stopped"):
        asker.ask(
            "Count from 1 to 500.",
            schema=endless,
            on_text=lambda text: (seen.append(text), len(text) > 2 and asker.caller.cancel.set()),
        )
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]

    def is_idle():
        before = sum(process.cpu_times().user for process in family)
        threading.Event().wait(0.5)
        return sum(process.cpu_times().user for process in family) - before < 0.05

    until(is_idle, seconds=4)  # the whole answer would take several times as long
    assert len(seen[-1]) < 200


@pytest.mark.parametrize("entry", WAYS, indirect=True)
def test_a_history_of_calls_is_accepted(asker, entry):
    asker.has({"smol": entry})
    calls = [ToolCall("call_1", "run", '{"command": "date"}')]
    messages = [Message("user", "What day is it?"), Message("assistant", "", calls), Message("tool", "Monday", calls)]
    tools = [Tool("run", "Run a command", {"type": "object", "properties": {"command": {"type": "string"}}})]
    assert asker.ask(question=Question("Be brief.", messages, tools=tools, most_tokens=8)).reply.ending


def test_a_server_that_is_killed_in_mid_answer_gives_the_next_model(asker, weights, ollama):
    with real_models.llama_server(weights) as (url, process):
        asker.has(
            {
                "doomed": {"url": url, "model": "smol"},
                "next": {"kind": "ollama", "url": ollama, "model": "one", "context": 2048},
            },
            seconds={"code": 100},
        )
        passed = []
        answer = asker.ask(
            "Count from 1 to 500.",
            most_tokens=16,
            on_text=lambda text: text and process.kill(),
            on_passing=passed.append,
        )
    assert answer.name == "next" and answer.reply.text and passed == ["doomed: its connection broke"]


def test_a_window_smaller_than_dwim_was_told_is_found_and_fitted(asker, llama):
    asker.has({"smol": {"url": llama, "model": "smol", "context": 8000}})
    answer = asker.ask(question=Question("", [Message("user", "Say hi.")], "7 1 " * 1500, most_tokens=4))
    assert answer.was_trimmed and answer.reply.tokens_in < 2048


def test_ollama_gets_the_window_that_dwim_sets_and_cuts_nothing_in_silence(asker, ollama):
    asker.has({"smol": {"kind": "ollama", "url": ollama, "model": "three", "context": 512}})
    # Digits take more tokens than dwim reckons, so this passes its own check and Ollama must refuse it.
    answer = asker.ask(question=Question("", [Message("user", "Say hi.")], "7" * 1000, most_tokens=4))
    assert answer.was_trimmed and answer.reply.tokens_in < 512
    assert [
        each["context_length"]
        for each in real_models.ask(f"{ollama}/api/ps")["models"]
        if each["name"] == "three:latest"
    ] == [512]


def test_ollamas_default_window_is_not_the_one_that_is_used(asker, ollama):
    asker.has({"smol": {"kind": "ollama", "url": ollama, "model": "three"}})
    asker.ask(most_tokens=2)
    assert [
        each["context_length"]
        for each in real_models.ask(f"{ollama}/api/ps")["models"]
        if each["name"] == "three:latest"
    ] == [8192]


@pytest.fixture
def pooled(asker, ollama):
    """Three models, and room for as many as is said. Returns the names of those that are loaded."""

    def loaded():
        return sorted(each.name for each in asker.router.pool(asker.caller).residents())

    def room_for(count):
        asker.has(models)
        for each in real_models.ask(f"{ollama}/api/ps")["models"]:
            real_models.ask(f"{ollama}/api/generate", {"model": each["name"], "keep_alive": 0, "stream": False})
        until(lambda: not loaded())
        asker.ask(only="one", most_tokens=1)
        pool = asker.router.pool(asker.caller)
        size = max(pool.residents()[0].size, pool.size_of(Model(**models["one"])))
        asker.has(models, memory_mb=round((count + 0.3) * size / 2**20))
        return loaded

    models = {
        name: {"kind": "ollama", "url": ollama, "model": name, "context": 512} for name in ("one", "two", "three")
    }
    return room_for


def test_the_least_recently_used_model_makes_room(asker, pooled):
    loaded = pooled(2)
    for name in ("two", "one", "three"):
        asker.ask(only=name, most_tokens=1)
    until(lambda: loaded() == ["one", "three"], loaded)


def test_a_model_in_use_is_pinned_and_a_load_that_cannot_fit_is_refused(asker, pooled, home):
    loaded = pooled(1)
    with asker.router.pool(asker.caller).holding(asker.router.roster().models["one"]):
        assert "in use" in run_dwim(home, "do", "/gpu").stdout
        with pytest.raises(Failed, match=r"two: it needs \d+ MB, and only \d+ MB is free beside one"):
            asker.ask(only="two")
        assert loaded() == ["one"]
    asker.ask(only="two", most_tokens=1)
    until(lambda: loaded() == ["two"], loaded)


def test_running_servers_are_found_and_other_programs_are_not(asker, llama, ollama, scripted):
    other = scripted("x", pages={"/api/tags": {"models": "many"}, "/props": {}})
    asker.env[discovery.VARIABLE] = f"{other.address} {ollama} {llama} 127.0.0.1:{real_models.free_port()}"
    found = discovery.running(asker.caller)
    assert {name: (each.kind, each.context) for name, each in found.items()} == {
        "smol": ("llama.cpp", 2048)
    } | dict.fromkeys(("one", "two", "three"), ("ollama", None))


def test_from_nothing_to_an_answer_by_the_command_line(home, llama, kernel):
    env = environment(home, DWIM_MODEL_SERVERS=llama)
    status, outcome = run_json(home, "do", "tell me about otters", env=env)
    assert (status, outcome["failure"]["alternatives"][-1]) == (1, "dwim models add smol")
    assert run_dwim(home, "models", "add", "mine", "--url", f"{llama}/v1", "--model", "smol").returncode == 0
    assert "context: 2048" in (home / ".config/dwim/models.yaml").read_text()
    put(home / ".config/dwim/agents/assistant.yaml", "tools: read\nsteps: 1")
    status, outcome = run_json(home, "do", "tell me about otters")
    assert (status, outcome["route"], outcome["result"]["model"], outcome["result"]["cost"]) == (0, "agent", "mine", 0)
    assert outcome["result"]["text"]
