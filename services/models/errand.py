"""One question to one model: fitted to its window, paid for, timed, and checked."""

import contextlib
import json
import math
import secrets
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.models import fitting
from dwim.services.models.chat import Fault, Question, Reply, Traits, json_in, take_written_calls
from dwim.services.models.providers import Link, provider_of
from dwim.services.models.roster import Model

if TYPE_CHECKING:
    from dwim.services.gate.oversight import Oversight

PATIENCE_SECONDS = 300
"""For the first token of the last model in a chain, which may have to be loaded first."""
SILENCE_SECONDS = 90
MOST_RETRIES, LONGEST_WAIT = 2, 20
_MOST_REFITS, _REFIT = 4, 0.6
_UNBILLED = "unreachable bad_key quota_spent rate_limited too_long no_tools no_such_model server_error".split()


@dataclass(frozen=True)
class Answer:
    name: str
    model: Model
    reply: Reply
    data: Any = None
    """For a question with a schema."""
    was_trimmed: bool = False
    lacks_tools: bool = False


@dataclass
class Tab:
    """What a task has spent so far, on answers and on attempts that failed."""

    most: float = math.inf
    spent: float = 0
    is_estimate: bool = False


@dataclass
class Errand:
    name: str
    link: Link
    caller: Caller
    oversight: "Oversight"
    tab: Tab
    on_text: Callable[[str], None]
    seconds: float | None
    """Until the next model is tried. With none, there is no next one."""
    to_first_token: bool

    def ask(self, question: Question, traits: Traits) -> Answer:
        has_tools, window, retries, refits = traits.calls_tools and self.link.model.tools, traits.window, 0, 0
        question = replace(question, most_tokens=min(question.most_tokens, self.link.model.max_tokens))
        while True:
            sent, was_trimmed = fitting.fitted(_as_shown(question, has_tools), window)
            try:
                reply = self._send(sent, traits)
                data = _checked(sent, reply)
                return Answer(self.name, self.link.model, reply, data, was_trimmed, bool(question.tools) > has_tools)
            except Fault as fault:
                wait = 0.5 * 2**retries if fault.wait is None else fault.wait
                if fault.failure.code == "too_long" and refits < _MOST_REFITS:
                    window, refits = round(min(window, fitting.tokens_in(sent) + sent.most_tokens) * _REFIT), refits + 1
                elif fault.failure.code == "no_tools" and has_tools:
                    has_tools = False
                elif fault.failure.retryable and not self.seconds and retries < MOST_RETRIES and wait <= LONGEST_WAIT:
                    self.caller.cancel.wait(wait)
                    self.caller.pulse()
                    retries += 1
                else:
                    raise

    def _send(self, question: Question, traits: Traits) -> Reply:
        reply, began = Reply(self.on_text), time.monotonic()
        heard, size = began, 0

        def pulse() -> None:
            nonlocal heard, size
            self.link.pulse()
            now = time.monotonic()
            heard, size = (heard if reply.size == size else now), reply.size
            if self.seconds and now - began > self.seconds and not (size and self.to_first_token):
                raise Fault("timed_out", f"it did not answer in {self.seconds:g} s")
            if now - heard > (most := SILENCE_SECONDS if size else PATIENCE_SECONDS):
                raise Fault("timed_out", f"it said nothing for {most} s")

        self.on_text("")
        with self._metered(question, reply):
            provider_of(self.link.model).ask(replace(self.link, pulse=pulse), question, traits, reply)
            if not reply.ending:
                raise Fault("cut_off", "its answer broke off", retryable=True)
        return reply

    @contextlib.contextmanager
    def _metered(self, question: Question, reply: Reply) -> Iterator[None]:
        """The most that it can cost is charged first, so that no two processes overspend, and a kill still counts."""
        model, estimate, code = self.link.model, fitting.tokens_in(question), None
        held = model.cost(estimate, question.most_tokens)
        if held and self.tab.spent + held > self.tab.most:
            message = f"The task could pass its limit of ${self.tab.most:,.2f} (`spend` in the agent's file)."
            raise Failed("budget_exhausted", message, "denied", rule="spend")
        day = self.oversight.charge_model(self.caller, self.name, held)
        try:
            yield
        except Failed as error:
            code = error.failure.code
            raise
        finally:
            tokens = (
                estimate if reply.tokens_in is None else reply.tokens_in,
                reply.size // fitting.BYTES_A_TOKEN if reply.tokens_out is None else reply.tokens_out,
            )
            cost = max(0, model.cost(*tokens) if reply.billed is None else reply.billed)
            cost *= bool(reply.size or code not in _UNBILLED)
            self.tab.spent += cost
            self.tab.is_estimate |= bool(cost) and reply.billed is None and (model.price_is_assumed or bool(code))
            self.oversight.ledger.correct(self.caller, day, held, cost)
            facts = {"tokens_in": tokens[0], "tokens_out": tokens[1], "cost": round(cost, 6), "failure": code}
            self.oversight.log.record(self.caller, "model", None, False, model=self.name, **facts)


def _as_shown(question: Question, has_tools: bool) -> Question:
    """A schema only constrains, so the model is told it too. One with no tools must not be told of any."""
    system = question.system
    if question.schema:
        system += f"\nAnswer with JSON alone, of this schema: {json.dumps(question.schema)}"
    if question.tools and not has_tools:
        system += "\nYou have no tools this time. Answer from what you are given."
    return replace(question, system=system, tools=question.tools if has_tools else ())


def _checked(question: Question, reply: Reply) -> Any:
    take_written_calls(reply, question.tools)
    for call in reply.calls:
        call.id = call.id or secrets.token_hex(6)
    if not (reply.text or reply.calls):
        raise Fault("invalid_output", "its answer was empty")
    if not question.schema:
        return None
    import jsonschema

    try:
        jsonschema.validate(data := json_in(reply.text), question.schema)
    except jsonschema.ValidationError as error:
        raise Fault("invalid_output", "its answer was not the JSON that was asked for") from error
    return data
