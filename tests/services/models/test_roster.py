"""models.yaml, and the commands that edit it."""

import pytest

from dwim.services.failure import Failed
from dwim.services.models.roster import Model, load_roster
from real_models import free_port
from support import put, run_dwim, run_json

FILE = "# Mine.\nstance: local-first  # as a rule\nmodels:\n  a:\n    kind: ollama  # at home\n    model: 1.10\n  b: {kind: groq, model: x}\nchains:\n  code: [b, a]\n"


@pytest.fixture
def config(home):
    return home / ".config/dwim"


@pytest.mark.parametrize(
    "saved",
    [FILE.encode(), FILE.replace("\n", "\r\n").encode("utf-8-sig"), FILE.encode("utf-16"), FILE.replace("models:", "\n\nModels:").replace("stance: local-first", "Stance: Local-First").encode()],
    ids=["plain", "crlf and bom", "utf-16", "capitals"],
)  # fmt: skip
def test_edits_keep_what_a_person_wrote_however_it_was_saved(user, config, saved):
    path = put(config / "models.yaml", saved)
    for line in (
        "/models add c openrouter some/model --input-price 0.5 --output-price=2",
        "/models remove B",
        "use local models only",
    ):
        user.done(line)
    roster, text = load_roster(config), path.read_bytes().decode("utf-16" if saved[1:2] in b"\xfe\xff" else "utf-8")
    assert (list(roster.models), roster.chains, roster.stance) == (["a", "c"], {"code": ["a"]}, "local-only")
    assert (roster.models["a"].model, roster.models["c"].prices) == ("1.10", (0.5, 2))
    assert all(comment in text for comment in ("# Mine.", "# as a rule", "# at home")) and ("\r\n" in text) == (
        b"\r\n" in saved
    )


@pytest.mark.parametrize(
    "text, said",
    [
        ("models: {a: {model: m, api_key: sk-abcdefghijklmnopqrstuvwx}}", "Keys never go in this file"),
        ("models: {a: {model: m, key: sk-abcdefghijklmnopqrstuvwx}}", "give its name"),
        ("models: {a: {model: m, url: 'localhost:8080'}}", "write it like http://"),
        ("models: {a: {model: m, input_price: -1}}", "cannot be below 0"),
        ("models: {a: {model: m}}\nchains: {code: [b]}", "line 2: `chains`: `b` is not among the models (a)"),
        ("models:\n  a: {model: m}\n  a: {model: n}", "line 3: `a` stands twice"), ("stance: offline", "local-only"), ("version: 2", "line 1: `version`"),
    ],
)  # fmt: skip
def test_a_broken_file_names_its_line_and_never_quotes_a_key(config, text, said):
    put(config / "models.yaml", text)
    with pytest.raises(Failed) as raised:
        load_roster(config)
    assert said in str(raised.value) and "sk-abc" not in str(raised.value)


def test_a_broken_file_stops_only_the_lines_that_need_a_model(user, config):
    put(config / "models.yaml", "stance: offline")
    assert "models.yaml, line 1" in user.do("write a haiku about rain").failure.message and user.done("what time is it")


@pytest.mark.parametrize(
    "kind, url, address",
    [
        ("openai", "http://h:1", "http://h:1/v1"), ("openai", "http://h:1/v1/chat/completions/", "http://h:1/v1"), ("openai", "https://h/openai", "https://h/openai"),
        ("ollama", "http://h:1/v1", "http://h:1"), ("anthropic", "https://h/v1/messages", "https://h"),
    ],
)  # fmt: skip
def test_any_part_of_an_address_can_be_pasted(kind, url, address):
    assert Model("m", kind, url).address == address


@pytest.mark.parametrize(
    "model, is_local, is_free",
    [
        (Model("m", url="http://localhost:1"), True, True), (Model("m", url="http://[::1]:1"), True, True), (Model("m", url="http://192.168.1.9:1"), False, True),
        (Model("m", url="http://127.0.0.1.example.org"), False, False), (Model("m:cloud", "ollama"), False, True), (Model("m"), False, False),
    ],
)  # fmt: skip
def test_only_this_machine_is_local_and_an_unknown_price_is_never_nothing(model, is_local, is_free):
    assert (model.is_local, not model.cost(1, 1)) == (is_local, is_free)


def test_the_command_adds_a_model_with_no_question_and_undo_takes_it_away(home, scripted, config):
    server = scripted("Hi", pages={"/v1/models": {"data": [{"id": "m", "max_model_len": 3000}]}})
    assert (
        run_dwim(home, "models", "add", "mine", "--url", server.url, "--model", "m", "--dry-run").returncode == 0
        and not config.exists()
    )
    status, outcome = run_json(home, "models", "add", "mine", "--url", server.url, "--model", "m")
    assert (status, outcome["applied"], load_roster(config).models["mine"].context) == (0, True, 3000)
    assert [row["name"] for row in run_json(home, "models")[1]["result"]] == ["mine"]
    assert run_dwim(home, "undo").returncode == 0 and not load_roster(config).models
    assert "The kinds are" in run_dwim(home, "models", "add", "x", "--kind", "olama", "--model", "m").stderr


def test_the_list_says_of_a_server_that_is_down_that_it_is(user, config):
    put(config / "models.yaml", f"models: {{a: {{model: m, url: 'http://127.0.0.1:{free_port()}'}}}}")
    assert "nothing answers" in user.done("/models").result.rows[0]["state"]
