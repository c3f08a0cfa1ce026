"""Judges calls and plans, and writes each decision down. Capabilities ask it what may be done; it applies nothing."""

import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from dwim.services.capability import fence
from dwim.services.capability.context import HOUSEKEEPER, USER, VIEWPORTS, Caller, Context
from dwim.services.capability.declaration import Capability
from dwim.services.commands.habits import Habits
from dwim.services.config.folders import Folders
from dwim.services.config.settings import Settings
from dwim.services.effects.effect import BackUp, Execute, Plan, Remember, Revise
from dwim.services.effects.store import Store
from dwim.services.events.log import EventLog
from dwim.services.failure import Failed
from dwim.services.gate.approvals import Approvals
from dwim.services.gate.confinement import PolicyFence, confined_environment, hidden_from
from dwim.services.gate.requests import Requests
from dwim.services.policy import acts, ledger
from dwim.services.policy.acts import Act
from dwim.services.policy.judging import ALLOWED, Decision, Judge, denial, strictest
from dwim.services.policy.places import Atlas, Places
from dwim.services.policy.source import PolicyFile
from dwim.services.scrutiny.survey import survey

_PLAIN_BASH = Habits("bash")


@dataclass(frozen=True)
class Case:
    """One call, on its way through the gate."""

    name: str
    arguments: Mapping[str, Any]
    caller: Caller
    inner: Caller
    """The caller as the capability sees it."""
    judge: Judge
    acts: Sequence[Act]
    cost: float = 0
    approved: Sequence[Act] = ()
    is_served: bool = False
    """Whether it goes to an MCP server, for which an empty argument may differ from none."""

    @property
    def command(self) -> str:
        return str(self.arguments.get("command", "")) if any(act.kind == "command" for act in self.acts) else ""

    @property
    def arguments_text(self) -> str:
        given = {name: value for name, value in self.arguments.items() if value or self.is_served}
        return json.dumps(given, default=_plain)


class Oversight:
    def __init__(
        self,
        policy: PolicyFile,
        log: EventLog,
        folders: Folders,
        settings: Settings,
        lend: Callable[[Caller, Settings], Context],
    ) -> None:
        self.policy, self.log, self.ledger = policy, log, ledger.Ledger(folders.state)
        self.approvals = Approvals(folders.state)
        self.store = Store(folders.state / "content")
        self.requests = Requests(self.approvals, policy, log, self.store)
        self._settings, self._lend, self._atlas = settings, lend, Atlas(folders, settings)
        self._script, self._memory = folders.config / "policy.py", folders.memory
        self._worktrees: set[tuple[Path, str]] = set()
        self._confined = lru_cache(16)(lambda env, principal: confined_environment(dict(env), principal, settings))

    def case(self, capability: Capability, arguments: Mapping[str, Any], caller: Caller) -> Case:
        inner, judge = self._setting(caller)
        is_free = caller.principal == USER and not judge.book.rules_for(USER)
        judged = [Act("call", capability.name)] if is_free else acts.of_call(capability, arguments, inner)
        return Case(
            capability.name, arguments, caller, inner, judge, judged, capability.cost, (), bool(capability.server)
        )

    def bare_case(self, name: str, caller: Caller, command: str = "") -> Case:
        """For a plan whose call is over."""
        inner, judge = self._setting(caller)
        parts = acts.of_command(survey(command, inner.cwd, inner.env), name) if command else ()
        return Case(name, {"command": command}, caller, inner, judge, [Act("call", name), *parts])

    def _setting(self, caller: Caller) -> tuple[Caller, Judge]:
        """The caller as its capability will see it, and its judge."""
        book, principal = self.policy.current(), caller.principal
        seconds = ledger.seconds_for(book.policy, principal)
        deadline = caller.deadline if seconds is None else time.monotonic() + seconds
        if principal in (USER, HOUSEKEEPER):
            places = Places(str(caller.home))
            return replace(caller, deadline=deadline), Judge(book, places, principal, str(caller.cwd))
        env = self._confined(tuple(caller.env.items()), principal)
        inner = replace(caller, env=env, habits=_PLAIN_BASH, private=False, deadline=deadline)
        return inner, Judge(book, self.places(caller), principal, str(caller.cwd), worktree=self.worktree_of(caller))

    def places(self, caller: Caller) -> Places:
        return self._atlas.places(caller.env)

    @contextmanager
    def lending(self, worktree: Path, principal: str) -> Iterator[None]:
        """While this process works on a task, its worker may change the files in its worktree."""
        self._worktrees.add((worktree, principal))
        try:
            yield
        finally:
            self._worktrees.discard((worktree, principal))

    def worktree_of(self, caller: Caller) -> str:
        lent = (folder for folder, principal in [*self._worktrees] if principal == caller.principal)
        return next((str(each) for each in lent if Path(os.path.realpath(caller.cwd)).is_relative_to(each)), "")

    def of_call(self, case: Case) -> Decision:
        decision = self._decide(case, case.acts, None)
        if case.judge.worktree and decision.is_default and decision.asked and case.name == "run_command":
            # Any program may be tried there. Its plan shows whether it kept to the worktree.
            return replace(decision, can_wait=all(act.kind != "host" for act in decision.asked))
        return decision

    def of_plan(self, case: Case, plan: Plan) -> Decision:
        principal = case.caller.principal
        if principal == HOUSEKEEPER and all(effect.stored and effect.reversible for effect in plan.effects):
            return Decision("allow", "housekeeping")
        if principal == USER and plan.reverses and not plan.reverses.surprising:
            return Decision("allow", "own-undo")
        is_a_note = plan.effects and all(isinstance(effect, Remember | Revise) for effect in plan.effects)
        if principal == USER and is_a_note and not plan.reverses:  # it is just what they typed, and can be undone
            return Decision("allow", "own-note")
        is_routine = plan.effects and all(isinstance(effect, BackUp) and effect.is_routine for effect in plan.effects)
        if principal == USER and is_routine and not case.judge.book.rules_for(USER):  # it only adds a commit
            return Decision("allow", "own-backup")
        if principal == USER and (plan.reverses or not case.judge.book.rules_for(USER)):
            return Decision("ask", "changes")
        if principal != USER and _ends_own_sandboxes(case.inner, plan):
            return Decision("allow", "own-sandbox")
        judged = case.acts if _needs_no_preview(case, plan) else acts.of_plan(plan, case.name, case.acts)
        decision = self._decide(case, list(dict.fromkeys(judged)), plan)
        is_plain_undo = plan.reverses and plan.reverses.action == "undo" and not plan.reverses.surprising
        if is_plain_undo and principal.startswith(VIEWPORTS) and decision.verdict == "ask" and decision.is_default:
            return Decision("allow", "own-undo")
        was_approved = case.approved and all(isinstance(effect, Execute) for effect in plan.effects)
        return Decision("allow", "approved") if was_approved and decision.verdict == "ask" else decision

    def note(
        self, case: Case, kind: str, decision: Decision, text: str, only_reads: bool = False, **facts: object
    ) -> None:
        """Writes a decision down, and raises if it is a denial. What cannot be logged, only the user may do."""
        caller, is_allowed = case.caller, decision.verdict == "allow"
        if text and not is_allowed and decision.reason:
            text = f"{text[:2000]}\n{decision.reason}"
        facts |= {"capability": case.name or None, "verdict": decision.verdict, "rule": decision.rule}
        is_written = self.log.record(caller, kind, text, only_reads and is_allowed, **facts)
        if decision.verdict == "deny":
            raise denial(decision)
        if not is_written and caller.principal not in (USER, HOUSEKEEPER):
            message = (
                f"Nothing is done for {caller.principal} while the log cannot be written. "
                f"{self.log.trouble and self.log.trouble.message}"
            )
            raise Failed("denied", message, "denied", True, ("ask the user to mend it",), "audit")

    def charge_model(self, caller: Caller, name: str, cost: float) -> str:
        """A free call is not counted: a task's own limit of steps bounds those."""
        return self.charge(replace(self.bare_case(name, caller), cost=cost)) if cost else f"{datetime.now():%F}"

    def require_host(self, caller: Caller, host: str) -> None:
        """For a host that the user has chosen in a file of their own, which only a denial overrules."""
        case = self.bare_case("agent", caller)
        if (decision := case.judge.ruling(Act("host", case.name, host))).verdict == "deny":
            self.note(case, "call", decision, host)

    def charge(self, case: Case) -> str:
        try:
            return self.ledger.charge(case.judge.book.policy, case.caller, case.cost)
        except Failed as error:
            if error.failure.rule:
                text = f"{(case.command or case.arguments_text)[:2000]}\n{error}"
                self.log.record(
                    case.caller, "limit", text, capability=case.name, verdict="deny", rule=error.failure.rule
                )
            raise

    @contextmanager
    def lent(self, case: Case) -> Iterator[Context]:
        """The context for a call, and for another principal's, the fence around it."""
        if case.caller.principal == USER:
            yield self._lend(case.inner, self._settings)
            return
        from dwim.services.sandbox.box import Boxes

        hidden = [*self._settings.hidden_paths, *hidden_from(case.judge, case.inner, case.acts, case.approved)]
        named = [act.subject for act in case.acts if act.kind == "host"] + [
            act.subject for act in case.approved if act.use
        ]
        proxies = (
            acts.host_of(value)
            for name, value in case.inner.env.items()
            if name.lower().endswith(("p_proxy", "ps_proxy", "all_proxy")) and value and named
        )
        workspace = (str(self.store.folder), str(Boxes(case.inner).root), str(self._memory))
        with fence.around(PolicyFence(case.judge, case.name, frozenset((*named, *proxies)), workspace)):
            yield self._lend(case.inner, replace(self._settings, hidden_paths=hidden))

    def _decide(self, case: Case, judged: Sequence[Act], plan: Plan | None) -> Decision:
        judge = replace(case.judge, approved=True) if case.approved and case.command else case.judge
        decision = judge.decide(judged) if judged else ALLOWED
        if case.caller.principal == USER or decision.verdict == "deny":
            return decision
        if decision.verdict == "allow" and (bold := _beyond_its_autonomy(case, judged, plan)):
            decision = Decision("ask", "autonomy", "Its autonomy is `suggest`.", asked=bold)
        if decision.verdict == "ask" and (
            granted := self.approvals.granted(case.caller.principal, case.caller.session)
        ):
            decision = replace(judge, granted=granted).decide(judged)
        if not os.path.lexists(self._script):
            return decision
        from dwim.services.policy.script import ask_script

        facts = {"stage": "plan" if plan else "call", "capability": case.name, "command": case.command}
        facts |= {"arguments": json.loads(case.arguments_text), "cost": case.cost, "decision": decision.verdict}  # type: ignore[dict-item]
        with fence.around(None):
            context = self._lend(
                case.inner, replace(self._settings, hidden_paths=[*self._settings.hidden_paths, *judge.places.own])
            )
            said = ask_script(self._script, context, facts, judged)
        if said and said.verdict == "ask":
            said = replace(
                said,
                asked=decision.asked or tuple(judged[:1]),
                can_wait=decision.can_wait or (decision.verdict == "allow" and judged[0].previewed),
            )
        return decision if said is None else said if decision.is_default else strictest([said, decision])


def _needs_no_preview(case: Case, plan: Plan) -> bool:
    """With no sandbox, a command in a task's worktree is judged by the files that it names, if it names them all."""
    if not (case.judge.worktree and any(isinstance(effect, Execute) for effect in plan.effects)):
        return False
    findings, uses = survey(case.command, case.inner.cwd, case.inner.env), {act.use for act in case.acts}
    is_plain = all(part.is_spelt_out or not part.change for part in findings.parts) and not findings.reads_unnamed
    return is_plain and "write" in uses and "tree" not in uses


def _beyond_its_autonomy(case: Case, judged: Sequence[Act], plan: Plan | None) -> tuple[Act, ...]:
    """What can be previewed is asked about as a plan, and anything else before it runs."""
    if case.caller.autonomy != "suggest" or case.approved:
        return ()
    is_bold = plan or any((act.change and not act.previewed) or (case.command and act.kind == "host") for act in judged)
    return tuple(judged) if is_bold else ()


def _ends_own_sandboxes(caller: Caller, plan: Plan) -> bool:
    if not all(
        effect.kind == "trash" and effect.stored and effect.needs and effect.needs.parent.name == "named"
        for effect in plan.effects
    ):
        return False
    from dwim.services.sandbox.box import Boxes

    with fence.around(None):
        return {effect.needs for effect in plan.effects} <= {box.folder for box in Boxes(caller).all()}


def _plain(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return {f.name: getattr(value, f.name) for f in fields(value) if getattr(value, f.name) != f.default}
    return os.fspath(value) if isinstance(value, Path) else str(value)
