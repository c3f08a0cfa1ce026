"""Language models: which there are, and where a task may be sent."""

import typing
from collections.abc import Callable
from dataclasses import MISSING, fields, replace
from typing import TYPE_CHECKING, Any

from dwim import Column, Context, Failed, Plan, Table, Text, capability
from dwim.intents.catalog.rewriting import set_file

if TYPE_CHECKING:
    from dwim.services.models.roster import Model

_WAYS = (
    "/models add NAME ollama MODEL",
    "/models add NAME http://HOST:PORT/v1 MODEL",
    "/models add NAME anthropic|openai|openrouter MODEL",
)


def _flag(name: str) -> str:
    return rf"(?:(?=.* --{name.replace('_', '-')}[ =](?P<{name}>\S+)))?"


@capability(
    "which language models are set up",
    personal=True,
    opens=r"(?:(?:list|show|set up|setup)(?: me)?(?: my| the| an?)? )(?:llm|language model|ai model)s?|models"
    r"|(?:list|show)(?: me)? my models|(?:what|which) (?:llm|language model|ai model)s? .{0,24}",
)
def models(context: Context) -> Table:
    """List the language models, and those that are running on this machine and could be added."""
    from dwim.services.models import discovery
    from dwim.services.models.roster import TARGETS

    router = context.staff.router
    roster, rows = router.roster(), list[dict[str, Any]]()
    for name, model in roster.models.items():
        work = [work for work in TARGETS if name in roster.chain(work)]
        where = "local" if model.is_local else model.host
        row = {"name": name, "kind": model.kind, "model": model.model, "url": model.address, "work": work}
        rows.append(row | {"where": where, "local": model.is_local, "state": _state(context, model, bool(work))})
    known = {(model.address, model.model.removesuffix(":latest")) for model in roster.models.values()}
    found = {
        name: model
        for name, model in discovery.running(context).items()
        if (model.address, model.model.removesuffix(":latest")) not in known and not roster.named(name)
    }
    rows += [
        {"name": name, "kind": model.kind, "model": model.model, "url": model.address, "where": "local"}
        | {"state": f"found in {model.kind}, and not added"}
        for name, model in found.items()
    ]
    columns = (Column("name", "whole"), Column("model"), Column("where"), Column("state", "prose"))
    advice = f"The stance is {roster.stance}" if roster.models else "\n".join(("None is set up. To add one:", *_WAYS))
    return Table(columns, rows, advice, next((f"/models add {name}" for name in found), ""))


def _state(context: Context, model: "Model", is_used: bool) -> str:
    from dwim.services.models.discovery import looked_up

    router = context.staff.router
    try:
        trouble = looked_up(router.link(context, model))[1]
    except Failed as error:
        return str(error)
    parts = (
        f"resting: {why}" if (why := router.rests.why(model)) else trouble.rstrip("."),
        "set up" if is_used else "not used",
        (_prices(model) + " (assumed)" * model.price_is_assumed) * bool(sum(model.prices)),
        "asks before its first use" * (not (model.is_local or model.allowed)),
    )
    return " · ".join(filter(None, parts))


@capability(
    "/models add qwen ollama qwen3:8b",
    changes=True,
    personal=True,
    opens=r"models_add"
    + "".join(map(_flag, ("url", "model", "kind", "key", "window", "input_price", "output_price")))
    + r" (?P<name>[^-\s]\S*)(?P<words>(?: +[^-\s]\S*){0,3})(?: +--(?:url|model|kind|key|window|\w+-price)[ =]\S+)* *",
)
def models_add(
    context: Context,
    name: str,
    words: str = "",
    model: str = "",
    url: str = "",
    kind: str = "",
    key: str = "",
    window: int | None = None,
    input_price: float | None = None,
    output_price: float | None = None,
) -> Plan | Text:
    """Add a language model: by its kind or its server's address, and its id; or one that was found, by its name."""
    from dwim.services.config.editing import key_in, section
    from dwim.services.models import discovery
    from dwim.services.models.roster import PRESETS, Model

    for word in words.split():
        if "://" in word:
            url = word
        elif word.lower() in PRESETS and not kind:
            kind = word
        else:
            model = word
    if not (url or kind or model) and (found := discovery.running(context).get(name.lower())):
        url, kind, model = found.url, found.kind, found.model
    if not model or not (url or kind):
        raise Failed("bad_argument", f"Say where {name} is and which model it is: {', or '.join(_WAYS[:2])}")
    if (known := next((each for each in PRESETS if each == (kind.lower() or "openai")), None)) is None:
        raise Failed("bad_argument", f'"{kind}" is no kind of model. The kinds are: {", ".join(PRESETS)}.')
    try:
        address = url if "://" in url or not url else f"http://{url}"
        new = Model(model, known, address, key, window, input_price=input_price, output_price=output_price)
    except ValueError as error:
        raise Failed("bad_argument", f"The {str(error).replace(': ', ' is wrong: ', 1)}.") from None
    try:
        new, trouble = discovery.looked_up(context.staff.router.link(context, new))
    except Failed as error:
        trouble = f"Before it can be used, {error}"
    entry = {f.name: value for f in fields(new) if (value := getattr(new, f.name)) != f.default or f.default is MISSING}
    notes = [trouble, f"It is at {new.host}, so its first use asks." * (not new.is_local)]
    if new.price_is_assumed:
        notes.append(f"Budgets count it at {_prices(new)}, until you give --input-price and --output-price.")

    def add(root: Any) -> None:
        listed = section(root, "models")
        listed[key_in(listed, name)] = entry

    return _editing(context, f"Add the model {name}", add, *filter(None, notes))


@capability("/models remove qwen", changes=True, personal=True, opens=r"models_remove (?P<name>\S+)")
def models_remove(context: Context, name: str) -> Plan | Text:
    """Take a language model off the list."""
    from dwim.services.config.editing import key_in, section

    def remove(root: Any) -> None:
        del (listed := section(root, "models"))[key_in(listed, name)]
        chains = root.get(key_in(root, "chains")) or {}
        for work, chain in [*chains.items()]:
            chains[work] = [
                each for each in ([chain] if isinstance(chain, str) else chain or ()) if _differ(each, name)
            ]

    return _editing(context, f"Remove the model {_named(context, name)}", remove)


@capability("/models allow claude", changes=True, personal=True, opens=r"models_allow (?P<name>\S+)")
def models_allow(context: Context, name: str) -> Plan | Text:
    """Agree to tasks being sent to a model that is not on this machine."""
    from dwim.services.config.editing import key_in, section

    def allow(root: Any) -> None:
        entry = (listed := section(root, "models"))[key_in(listed, name)]
        entry[key_in(entry, "allowed")] = True

    model = context.staff.router.roster().models[name := _named(context, name)]
    host = "Ollama's cloud" if model.kind == "ollama" and model.host in ("127.0.0.1", "localhost") else model.host
    note = "It gets the task, your latest commands with their output, and what the agent reads. Secrets are redacted."
    plan = _editing(context, f"From now on, let tasks go to {name} at {host}", allow, note)
    return replace(plan, diff="") if isinstance(plan, Plan) else plan


@capability(
    "use local models only",
    changes=True,
    personal=True,
    opens=r"(?:models_stance |(?:set )?(?:the )?stance (?:to )?|(?:use|go|switch to) )"
    r"(?P<stance>(?:local|cloud)(?: models)?[ -](?:only|first))|models_stance (?P<other>.+)",
)
def models_stance(context: Context, stance: str = "", other: str = "") -> Plan | Text:
    """Choose local-only, local-first, cloud-first or cloud-only."""
    from dwim.services.config.editing import key_in
    from dwim.services.models.roster import Stance

    stance, stances = (stance or other).lower().replace(" models", "").replace(" ", "-"), typing.get_args(Stance)
    if stance not in stances:
        raise Failed("bad_argument", f"The stances are: {', '.join(stances)}.")
    return _editing(context, f"Take the stance {stance}", lambda root: root.update({key_in(root, "stance"): stance}))


def _prices(model: "Model") -> str:
    return f"${model.prices[0]:g} in and ${model.prices[1]:g} out a million tokens"


def _differ(one: object, other: str) -> bool:
    return str(one).lower() != other.lower()


def _named(context: Context, name: str) -> str:
    if not (own := context.staff.router.roster().named(name)):
        raise Failed("not_found", f"There is no model called {name}. /models lists them.")
    return own


def _editing(context: Context, title: str, change: Callable[[Any], None], *notes: str) -> Plan | Text:
    from dwim.services.config.editing import edited
    from dwim.services.config.yaml_file import parse_yaml
    from dwim.services.models.roster import FILE, Roster

    context.staff.router.roster()  # one that is broken says where
    path = context.staff.folders.config / FILE
    content = edited(path.read_bytes() if path.exists() else b"", change)
    parse_yaml(content, path, Roster)
    return set_file(context, title, path, content, notes)
