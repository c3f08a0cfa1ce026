"""Takes a question up a chain of models, until one answers well enough."""

import contextlib
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from dwim.services.capability import fence
from dwim.services.capability.context import Caller
from dwim.services.config.folders import Folders
from dwim.services.config.keys import Keys
from dwim.services.failure import Failed
from dwim.services.models.chat import Fault, Question
from dwim.services.models.errand import Answer, Errand, Tab
from dwim.services.models.pool import Pool
from dwim.services.models.providers import Link, provider_of
from dwim.services.models.resting import Rests
from dwim.services.models.roster import TO_THE_FIRST_TOKEN, Model, Roster, Work, load_roster
from dwim.services.system import gpus

if TYPE_CHECKING:
    from dwim.services.gate.oversight import Oversight

LOW = 0.2
"""With less than this share of a budget left, the cheapest model goes first."""


@dataclass(frozen=True)
class Order:
    work: Work
    question: Question
    only: str = ""
    """A model's name, in place of the chain."""
    tab: Tab = field(default_factory=Tab)
    on_text: Callable[[str], None] = lambda text: None
    """Gets all the text so far. It starts again from nothing with each attempt."""
    doubt: Callable[[Answer], str] = lambda answer: ""
    """Why the next model should be asked, if there is one."""
    on_passing: Callable[[str], None] = lambda why: None


class NeedsLeave(Failed):
    def __init__(self, name: str, host: str) -> None:
        message = f"{name} is at {host}, and nothing has been sent there yet. To allow it: dwim models allow {name}"
        super().__init__("needs_approval", message, "denied", True, (f"/models allow {name}",))
        self.name = name


class Router:
    def __init__(self, folders: Folders, env: Mapping[str, str], oversight: "Oversight") -> None:
        self.rests = Rests(folders.state)
        self._folders, self._env, self._oversight = folders, env, oversight

    def roster(self) -> Roster:
        with fence.around(None):
            return load_roster(self._folders.config)

    def pool(self, caller: Caller) -> Pool:
        return Pool(self._folders.state, self.roster(), lambda model: self.link(caller, model))

    def link(self, caller: Caller, model: Model) -> Link:
        env = {**self._env, **caller.env}  # another principal's own has no keys
        key = Keys(env).get(model.key_name) if model.key_name else ""
        if key is None:
            raise Fault("no_key", f"it needs ${model.key_name}. Export it, or run: dwim keys set {model.key_name}")
        return Link(model, env, caller.pulse, key.strip())

    def ask(self, caller: Caller, order: Order) -> Answer:
        with fence.around(None):
            roster = self.roster()
            names = self._in_order(caller, roster, order)
            troubles: dict[str, Failed] = {}
            doubted, unasked = None, None
            for place, name in enumerate(names):
                model, later = roster.models[name], [roster.models[each] for each in names[place + 1 :]]
                # Slowness alone is no reason to ask the user for leave, or to wait for a model that has just failed.
                has_next = any((each.is_local or each.allowed) and not self.rests.why(each) for each in later)
                try:
                    answer = self._ask(caller, roster, order, name, has_next or order.work == "classify")
                    self.rests.worked(model)
                    if not (doubt := order.doubt(answer)):
                        return answer
                    doubted, troubles[name] = answer, Fault("invalid_output", doubt)
                except NeedsLeave as error:
                    unasked = unasked or error
                    if roster.stance.startswith("cloud") and order.work != "classify":
                        raise
                    continue
                except Failed as error:
                    if not (isinstance(error, Fault) or error.failure.code in ("budget_exhausted", "denied")):
                        raise
                    troubles[name] = error
                    if isinstance(error, Fault):
                        self.rests.failed(model, error)
                if later:
                    order.on_passing(f"{name}: {troubles[name]}")
        if doubted:
            return doubted
        raise unasked or _none_answered(troubles)

    def _ask(self, caller: Caller, roster: Roster, order: Order, name: str, is_timed: bool) -> Answer:
        model = roster.models[name]
        if not model.is_local:
            self._require_leave(caller, roster, name, model.host)
        link = self.link(caller, model)
        traits = provider_of(model).traits(link)
        if traits.remote_host:
            self._require_leave(caller, roster, name, Model(name, url=traits.remote_host).host)
            model = replace(model, local=False)
        seconds, to_first_token = roster.target(order.work) if is_timed else None, order.work in TO_THE_FIRST_TOKEN
        errand = Errand(name, link, caller, self._oversight, order.tab, order.on_text, seconds, to_first_token)
        with self.pool(caller).holding(model):
            return errand.ask(order.question, traits)

    def _require_leave(self, caller: Caller, roster: Roster, name: str, host: str) -> None:
        if not roster.admits(is_local=False):
            raise Failed("denied", f"it relays to {host}, and the stance is local-only", "denied", rule="stance")
        self._oversight.require_host(caller, host)
        if not roster.models[name].allowed:
            raise NeedsLeave(name, host)

    def _in_order(self, caller: Caller, roster: Roster, order: Order) -> list[str]:
        if order.only and not roster.named(order.only):
            raise Failed("not_found", f"There is no model called {order.only}. /models lists them.")
        if order.only:
            roster = replace(roster, chains={order.work: [order.only]})
        if not (names := roster.chain(order.work)):
            cause = f"The stance {roster.stance} leaves no model" if roster.models else "No language model is set up"
            raise Failed("no_language_model", f"{cause} for this. /models shows how to add one.", "unavailable")
        if len(names) == 1:
            return names
        local = [name for name in names if roster.models[name].is_local]
        if len(local) > 1 and any((card.celsius or 0) >= roster.hot_celsius for card in gpus.cards()):
            smallest = iter(sorted(local, key=lambda name: self._size(caller, roster.models[name])))
            names = [next(smallest) if name in local else name for name in names]
        if any(sum(roster.models[name].prices) for name in names) and self._runs_low(caller):
            names.sort(key=lambda name: sum(roster.models[name].prices))
        return sorted(names, key=lambda name: bool(self.rests.why(roster.models[name])))

    def _size(self, caller: Caller, model: Model) -> float:
        with contextlib.suppress(Fault):
            return self.pool(caller).size_of(model) or math.inf
        return math.inf

    def _runs_low(self, caller: Caller) -> bool:
        measures = self._oversight.ledger.measures(self._oversight.policy.current().policy, caller)
        return any(each.is_money and each.used > each.most * (1 - LOW) for each in measures)


def _none_answered(troubles: Mapping[str, Failed]) -> Failed:
    failures = [trouble.failure for trouble in troubles.values()]
    said = " ".join(f"{name}: {str(trouble).rstrip('.')}." for name, trouble in troubles.items())
    if refusal := next((failure for failure in failures if failure.category == "denied"), None):
        return Failed(refusal.code, f"No model could be asked. {said}", "denied", rule=refusal.rule)
    message = f"No model could answer. {said} /models shows them."
    return Failed(failures[-1].code if len(failures) == 1 else "no_model_answered", message, "unavailable", True)
