"""Writes rules: the narrowest that would have allowed a request, and the text of policy.yaml with them added."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

from dwim.services.capability.context import short_path
from dwim.services.failure import Failed
from dwim.services.policy.acts import Act
from dwim.services.policy.judging import Decision, Judge
from dwim.services.policy.patterns import escaped, is_within, words_of
from dwim.services.policy.rules import Rule
from dwim.services.policy.source import PolicyFile
from dwim.services.scrutiny.conduct import changes_plainly
from dwim.services.scrutiny.findings import Words, is_known

_MOST_VALUES = 5
_ROUTINE = ("git add", "git commit", "git checkout -b", "git switch -c")
"""Whatever follows these, no work is lost."""
_RUNNING_ANYTHING = ("run_command", "try", "sandbox_apply")
_NEW_FILE = "# What agents, daemons and remote clients may do without asking.\nversion: 1\n"


def narrow_rules(judge: Judge, decision: Decision) -> list[Rule]:
    """None, where a rule or a wall would still ask, or where no rule could be narrow."""
    if not decision.is_default:
        return []
    base, home = Rule("allow", principal=[judge.principal]), judge.places.home
    rules: list[Rule] = []
    places: dict[tuple[str, str], list[str]] = {}
    only_edits = all(act.is_edit for act in decision.asked)
    for act in decision.asked:
        words = act.command if act.kind != "path" else None
        in_project = bool(act.use) and is_within(act.subject, judge.project) and not is_within(home, judge.project)
        is_plain = act.kind == "effect" and bool(words and changes_plainly(words))
        if act.is_edit and (only_edits or not words):
            places.setdefault(("access", "edit"), []).append(judge.project if in_project else _place_of(act, home))
        elif words and is_plain and words[0] != "git":  # its effects are judged, so its other words can vary
            places.setdefault(("command", words[0]), []).append(_place_of(act, home))
        elif words is None and act.use and act.kind == "effect" and act.capability not in _RUNNING_ANYTHING:
            places.setdefault(("capability", act.capability), []).append(_place_of(act, home))
        elif act.kind == "call" and act.change:
            rules.append(replace(base, capability=[act.capability]))
        elif words is None and act.kind == "host" and act.subject != "*":
            rules.append(replace(base, capability=[act.capability], host=[act.subject]))
        elif words and all(map(is_known, (start := _routine_start(words) if is_plain else ()) or words)):
            own = replace(
                base, command=[shlex.join(start or words)], exact=not start, within=[spelt(judge.project, home)]
            )
            rules.append(replace(own, host=[act.subject] * (act.kind == "host" and act.subject != "*")))
        else:
            return []
    for (key, name), paths in places.items():
        if not (tops := _tops(paths, home)):
            return []
        scope: dict[str, Any] = {key: name if key == "access" else [name], "path": [spelt(top, home) for top in tops]}
        rules.append(replace(base, **scope))
    rules = [rule for at, rule in enumerate(rules) if rule not in rules[:at]]
    settles = len(rules) <= _MOST_VALUES and replace(judge, granted=rules).decide(decision.asked).verdict == "allow"
    return rules if settles else []


def _routine_start(words: Words) -> Words:
    return next((start for start in map(words_of, _ROUTINE) if words[: len(start)] == start), ())


def _place_of(act: Act, home: str) -> str:
    """Its folder, unless that is the home or above."""
    folder = os.path.dirname(act.subject)
    return act.subject if is_within(home, folder) or os.path.isdir(f"{act.subject}/.git") else folder


def _tops(paths: Sequence[str], home: str) -> list[str]:
    tops: list[str] = []
    for path in sorted({*paths}, key=lambda path: path.split("/")):
        tops += [path] * (not (tops and is_within(path, tops[-1])))
    tops = tops if len(tops) <= _MOST_VALUES else [os.path.commonpath(tops)]
    return [] if any(is_within(home, top) for top in tops) else tops


def spelt(path: str, home: str) -> str:
    return escaped(short_path(path, "\0", home))


def rule_data(rule: Rule) -> dict[str, Any]:
    values = {field.name: getattr(rule, field.name) for field in fields(rule) if field.name != "line"}
    return {name: value for name, value in values.items() if value}


def in_words(rule: Rule) -> str:
    """What it is about, without whom it is for or what it decides."""
    either = " or ".join
    what = either(rule.capability)
    if rule.command:
        what = f"run {either(rule.command)}{' with any arguments' * (not rule.exact and not rule.path)}"
    verbs = {"read": "read", "edit": "edit files in", "write": "change or delete anything in"}
    verb = verbs.get(rule.access or "", "on anything in" if what else "read, change or delete anything in")
    paths = f"{'to ' * bool(what and rule.access)}{verb} {either(rule.path) or '/'}" * bool(rule.path or rule.access)
    hosts = f"{'reaching' if what else 'reach'} {either(rule.host)}" * bool(rule.host)
    return " ".join(filter(None, (what, paths, hosts, f"in {either(rule.within)}" * bool(rule.within)))) or "anything"


def with_rules(file: PolicyFile, rules: Sequence[Rule], comment: str) -> bytes:
    """The file's own comments, order and line endings stay."""
    import yaml

    from dwim.services.config.yaml_file import encoding_of

    source = file.path.read_bytes() if file.path.exists() else _NEW_FILE.encode()
    before = file.parse(source, file.path).policy
    if not (rules := [rule for rule in rules if rule not in before.rules]):
        raise Failed("nothing_matched", "policy.yaml already says so.")
    encoding = encoding_of(source).removesuffix("-sig")
    text = source.decode(encoding)
    lines, ending = text.splitlines(keepends=True), "\r\n" if "\r\n" in text else "\n"
    lines[-1:] = [line if line.endswith("\n") else line + ending for line in lines[-1:]]
    root = yaml.compose("".join(lines), yaml.SafeLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else []
    at, indent, heading = len(lines), 2, ["rules:"]
    for place, (key, value) in enumerate(pairs):
        if key.value.lower() == "rules":
            at, heading = pairs[place + 1][0].start_mark.line if pairs[place + 1 :] else len(lines), []
            while not lines[at - 1].strip() or lines[at - 1].startswith("#"):
                at -= 1
            indent = value.start_mark.column if before.rules else 2
            lines[key.start_mark.line] = lines[key.start_mark.line].replace(" []", "", not before.rules)
    data = [
        {k: v[0] if isinstance(v, list) and len(v) == 1 else v for k, v in rule_data(rule).items()} for rule in rules
    ]
    added = [f"# {' '.join(comment.split())}", *yaml.safe_dump(data, sort_keys=False, width=1000).splitlines()]
    lines[at:at] = [line + ending for line in (*heading, *(" " * indent + line for line in added))]
    result = "".join(lines).encode(encoding)
    try:
        is_right = file.parse(result, file.path).policy.rules == [*before.rules, *rules]
    except Failed:
        is_right = False
    if not is_right:
        raise Failed(
            "bad_config", f"dwim cannot add to `rules` in {file.path}. Write them as a list, each starting with a dash."
        )
    return result
