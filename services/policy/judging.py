"""Decides: the strictest of the rules that match an act, or else the default; and then the strictest of all acts."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from dwim.services.capability.context import USER, short_path
from dwim.services.failure import Failed
from dwim.services.policy import patterns
from dwim.services.policy.acts import Act
from dwim.services.policy.patterns import PathPattern, is_within
from dwim.services.policy.places import Places, first_below, is_secret_by_name
from dwim.services.policy.rules import STRICTNESS, Policy, Rule, Verdict
from dwim.services.sandbox.secrets import is_secret_variable
from dwim.services.scrutiny.findings import is_known, shown

_MOST_KEPT = 4096
SEE_ALLOWANCE = "allowance: see what you may do"
_PROPOSE = "propose_policy: ask the user for a rule that allows it"


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    rule: str
    reason: str = ""
    alternatives: tuple[str, ...] = ()
    is_default: bool = False
    """Whether no rule spoke, so that one which allows would settle it."""
    asked: tuple[Act, ...] = ()
    can_wait: bool = False
    """Whether its question is better asked about the plan that the call will return."""


ALLOWED = Decision("allow", "reading", "It only reads.", is_default=True)


@dataclass(frozen=True)
class Rulebook:
    """A policy with its patterns compiled."""

    policy: Policy
    home: str
    problem: str = ""
    """What is wrong with the file, if this is not what it says."""
    is_lost: bool = False
    """Whether the file is broken and there is no good one to fall back on."""
    _paths: dict[str, PathPattern] = field(default_factory=dict, compare=False)
    _by_principal: dict[str, list[Rule]] = field(default_factory=dict, compare=False)
    _near: dict[object, list[Rule]] = field(default_factory=dict, compare=False)

    def path(self, pattern: str) -> PathPattern:
        if pattern not in self._paths:
            self._paths[pattern] = PathPattern(pattern, self.home)
        return self._paths[pattern]

    def rules_for(self, principal: str) -> list[Rule]:
        if principal not in self._by_principal:
            self._by_principal[principal] = [
                r for r in self.policy.rules if patterns.names_principal(r.principal, principal)
            ]
        return self._by_principal[principal]

    def rules_near(self, principal: str, act: Act) -> list[Rule]:
        """The few that are about its kind of act and its program, so that a decision does not grow with the file."""
        program = act.command[0] if act.command else ""
        if (near := self._near.get(key := (principal, program, act.kind == "host", bool(act.use)))) is None:
            if len(self._near) > _MOST_KEPT:
                self._near.clear()
            near = self._near[key] = [
                rule
                for rule in self.rules_for(principal)
                if (act.kind == "host" if rule.host else act.use or not (rule.path or rule.access))
                and (not rule.command or any(patterns.could_be_program(each, program) for each in rule.command))
            ]
        return near

    def names_path(self, path: str) -> bool:
        """Whether any rule does, in one match."""
        return self._any_path.match(path) is not None

    @cached_property
    def _any_path(self) -> re.Pattern[str]:
        return patterns.any_of(self.path(each) for rule in self.policy.rules for each in rule.path)

    def is_secret(self, path: str) -> bool:
        return is_secret_by_name(path) and not any(self.path(each).covers(path) for each in self.policy.not_secret)


@dataclass(frozen=True)
class Judge:
    book: Rulebook
    places: Places
    principal: str
    cwd: str
    granted: Sequence[Rule] = ()
    """What the user has allowed for this session."""
    approved: bool = False
    """Whether the user has approved the command whose effects these are."""
    worktree: str = ""
    """Of the task that the principal works on here. What it changes in there, the user sees before the merge."""

    def decide(self, acts: Iterable[Act]) -> Decision:
        rulings = [(self.ruling(act), act) for act in acts]
        decision = strictest(ruling for ruling, _ in rulings)
        asking = [(ruling, act) for ruling, act in rulings if ruling.verdict == "ask"]
        if decision.verdict != "ask":
            return decision
        return replace(
            decision,
            asked=tuple(act for _, act in asking),
            is_default=all(ruling.is_default for ruling, _ in asking),
            can_wait=all(act.previewed and (ruling.is_default or act.use != "any") for ruling, act in asking),
        )

    def ruling(self, act: Act) -> Decision:
        near: Sequence[Rule] = self.book.rules_near(self.principal, act)
        is_named = not act.use or self.book.names_path(act.subject) or self.book.names_path(act.typed)
        near = (
            *(rule for rule in near if is_named or (act.whole and act.kind == "effect") or not rule.path),
            *self.granted,
        )
        found = [self._by_rule(rule, act) for rule in near if self.matches(rule, act)]
        if self.principal != USER and (wall := self._wall(act)):
            found.append(wall)
        return strictest(found) if found else self._default(act)

    def matches(self, rule: Rule, act: Act) -> bool:
        widely = rule.decision != "allow"
        if rule.capability and not patterns.names_capability(rule.capability, act.capability):
            return False
        if rule.within and not (any if widely else all)(
            any(self.book.path(each).covers(os.path.realpath(folder)) for each in rule.within)
            if is_known(folder)
            else widely
            for folder in act.folders or [self.cwd]
        ):
            return False
        if rule.command:
            only_reads = not act.change and act.use not in ("write", "any")
            test = partial(patterns.could_be_command, only_reads=only_reads) if widely else patterns.starts_command
            if not (act.command and any(test(each, act.command, rule.exact) for each in rule.command)):
                return False
        if rule.host or act.kind == "host":  # only a rule that names hosts allows one
            named = act.kind == "host" and any(patterns.names_host(each, act.subject, widely) for each in rule.host)
            return named or (widely and not (rule.host or rule.path or rule.access))
        if act.kind == "effect" and self.approved and rule.decision == "ask" and not rule.path:
            return False  # that question has been answered
        if rule.access or rule.path:
            return self._matches_path(rule, act, widely)
        return widely or not (rule.command and act.kind == "effect") or self._is_in_project(act)

    def _matches_path(self, rule: Rule, act: Act, widely: bool) -> bool:
        access = {"write": ("write",), "any": ("write", "read") if widely else ()}.get(act.use or "", ("read",))
        wanted = "write" if rule.access == "edit" and (widely or act.is_edit) else rule.access
        if act.use is None or (wanted and wanted not in access):
            return False
        if wanted == "write" and act.use == "any" and rule.decision == "deny":
            return False  # `cp` may only be reading it; its effects will tell
        return not rule.path or any(
            pattern.covers(act.subject)
            or (
                widely
                and (
                    pattern.covers(act.typed)
                    or (act.kind == "effect" and act.whole and pattern.reaches_into(act.subject))
                )
            )
            for pattern in map(self.book.path, rule.path)
        )

    @cached_property
    def _real_cwd(self) -> str:
        return os.path.realpath(self.cwd)

    @cached_property
    def project(self) -> str:
        """The repository that the caller is in, or else its folder."""
        folder = self._real_cwd
        while folder not in ("/", self.places.home) and not os.path.lexists(f"{folder}/.git"):
            folder = os.path.dirname(folder)
        return self._real_cwd if folder in ("/", self.places.home) else folder

    def _is_in_project(self, act: Act) -> bool:
        return is_within(act.subject, self.project)

    def _wall(self, act: Act) -> Decision | None:
        if act.kind == "personal":
            what = f"{act.capability}, with {act.subject}," if act.subject else act.capability
            return Decision("deny", "user-only", f"{what} is for the user alone.", (SEE_ALLOWANCE,))
        if act.kind == "variable" and act.subject.isupper() and is_secret_variable(act.subject):
            return Decision("deny", "secrets", f"${act.subject} is a secret.", ("do without it, or ask the user",))
        if act.use is None:
            return None
        paths, places, name = {act.subject, act.typed}, self.places, self._show(act.subject)
        takes_all = act.whole and act.kind == "effect"
        if any(map(places.is_own, paths)) or (takes_all and _holds(act.subject, places.own)):
            how = "is among" if any(map(places.is_own, paths)) else "holds"
            return Decision(
                "deny",
                "own-files",
                f"{name} {how} dwim's own files: its policy, keys, log and terminal.",
                (_PROPOSE, SEE_ALLOWANCE),
            )
        if any(map(places.is_key, paths)) or (takes_all and first_below(act.subject, places.keys)):
            return Decision("deny", "secrets", f"{name} holds secrets.", ("do without it, or ask the user",))
        if act.contained:
            return None
        if act.use in ("content", "tree", "any") and any(map(self.book.is_secret, paths)):
            return Decision("ask", "secrets", f"{name} looks like a secret.")
        if act.use == "tree" and (held := first_below(act.subject, places.keys)):
            return Decision("ask", "secrets", f"It reads all of {name}, which holds {self._show(held)}.")
        may_write = act.use == "write" or (act.use == "any" and not act.previewed)
        if may_write and (any(map(places.is_starting, paths)) or (act.whole and _holds(act.subject, places.starting))):
            return Decision("ask", "runs-as-you", f"What is written to {name} can run as you.")
        return None

    def _default(self, act: Act) -> Decision:
        is_change = act.use == "write" or (act.kind == "effect" and act.use is None)
        if act.use == "write" and self.worktree and is_within(os.path.dirname(act.subject), self.worktree):
            return Decision("allow", "own-worktree", "It is in its task's worktree.", is_default=True)
        if act.kind == "effect" and is_change and self.approved and self._is_in_project(act):
            return Decision("allow", "approved", "You approved the command.")
        if act.kind == "effect" and is_change:
            return Decision("ask", "changes", f"It would {self.describe(act)}.", is_default=True)
        if self.principal == USER:
            return ALLOWED
        if self.book.is_lost:
            return Decision("ask", "broken-policy", "policy.yaml is broken, and there is no good one to fall back on.")
        if act.kind == "host":
            return Decision("ask", "network", f"It would {self.describe(act)}.", is_default=True)
        if act.contained or act.is_spelt_out or not (act.change or is_change):
            return ALLOWED
        reason = f"It would {self.describe(act)}" if is_change else act.change
        return Decision(
            "ask", "changes", f"{'It' + reason[2:] if reason[:3] in ('it ', 'its') else reason}.", is_default=True
        )

    def _by_rule(self, rule: Rule, act: Act) -> Decision:
        verb = {"allow": "may", "ask": "must ask to", "deny": "may not"}[rule.decision]
        who = "You" if self.principal == USER else self.principal
        reason = f"{who} {verb} {self.describe(act)}." + f" {rule.reason.strip().rstrip('.')}." * bool(rule.reason)
        return Decision(
            rule.decision, rule.label, reason, tuple(self._alternatives(act)) if rule.decision == "deny" else ()
        )

    def _alternatives(self, act: Act) -> Iterator[str]:
        for rule in (
            rule for rule in (*self.book.rules_for(self.principal), *self.granted) if rule.decision == "allow"
        ):
            if act.kind == "host":
                yield from (f"reach {host}" for host in rule.host)
            elif act.use:
                yield from (f"{rule.access or 'use'} {path}" for path in rule.path)
            elif act.command:
                yield from (f"run {each}" for each in rule.command if patterns.words_of(each)[0] == act.command[0])
        yield SEE_ALLOWANCE if self.principal != USER else "edit policy.yaml"

    def describe(self, act: Act) -> str:
        if act.kind == "host":
            return "reach any host" if act.subject == "*" else f"reach {act.subject}"
        if act.kind == "effect" and act.command and act.command[0] == "git" and self._is_in_project(act):
            return f"change the repository with {shown(' '.join(act.command[:2]))}"
        if act.use:
            return f"{ {'write': 'change', 'any': 'use'}.get(act.use, 'read') } {self._show(act.subject)}"
        if act.command:
            return f"run {shown(shlex.join(act.command))[:200]}"
        return act.subject if act.kind == "effect" else f"call {act.capability}"

    def _show(self, path: str) -> str:
        return short_path(path, self._real_cwd, self.places.home)


def strictest(decisions: Iterable[Decision]) -> Decision:
    """Of equals, the first that is no default."""
    return max(decisions, key=lambda each: (STRICTNESS[each.verdict], not each.is_default), default=ALLOWED)


def _holds(folder: str, places: Iterable[str]) -> bool:
    return any(is_within(place, folder) for place in places)


def denial(decision: Decision) -> Failed:
    message = f"{decision.reason} (Rule: {decision.rule}.)"
    return Failed("denied", message, "denied", False, decision.alternatives, decision.rule)
