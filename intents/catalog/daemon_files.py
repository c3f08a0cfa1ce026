"""Making, enabling and removing daemons. Each is a plan that shows the file."""

import contextlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from dwim import Context, Failed, Link, Plan, Text, Trash, capability
from dwim.intents.catalog.daemons import WORDS, Name, named, on_a_daemon
from dwim.intents.catalog.rewriting import rewrite, set_file
from dwim.services.capability.slots import Slot
from dwim.services.effects.forecast import Forecast

if TYPE_CHECKING:
    from dwim.intents.catalog.standing_orders import Read
    from dwim.intents.surroundings import Surroundings
    from dwim.services.daemons.daemon import Daemon

_MAY = {
    "report": "It only reports.",
    "suggest": 'It asks before each change. Answer "always" to one, and it may do the like by itself.',
    "act": "It acts where the policy allows, and asks for the rest.",
}


def _is_an_order(text: str, read: "Read", around: "Surroundings") -> bool:
    from dwim.intents.catalog.standing_orders import read_order

    try:
        read_order(text, read, around)
    except Failed as error:
        return error.failure.code == "bad_argument"
    return True


@capability(
    "check disk usage every 5 minutes, and if it's above 80%, suggest a clean-up",
    changes=True,
    personal=True,
    opens=r"(?!(?:what|which(?!.*, every\b)|who|why|where|how|is|are|does|did|was|should|don'?t|do not|never|stop)\b)"
    r"(?!(?:\w+,? ){0,3}(?:remember|memori[sz]e|note|in mind)(?::| that\b| to self| down)|remember (?!to ))"
    r"(?!(?!every|each).*, (?:what|which|how|who|where)(?:'?s)? [^,]*$)"
    r"(?!.*\b(?:(?:named|called) \w+ly\b|\w+ly in (?:the|its|their) name))"
    r"(?=.*\b(?:every|each|everyday|once|twice|\w{3,5}ly|\w+(?:day|end)s|times an? \w+|at \d+ and|changes|when(?:ever)?"
    r"|if|watch|monitor|daemon)\b)(?P<order>.+)",
)
def daemon_create(context: Context, order: Annotated[str, Slot("sentence", accepts=_is_an_order)]) -> Plan:
    """Make a daemon from a sentence that says when it runs, what it watches and what it may do."""
    import yaml

    from dwim.intents.catalog.standing_orders import read_order
    from dwim.intents.surroundings import Surroundings
    from dwim.services.daemons.daemon import NAME, load_daemons, load_shipped, path_for

    def read(line: str) -> tuple[Any, Mapping[str, Any]]:
        name, arguments = context.staff.read_line(line, context)
        return context.registry[name], arguments

    config = context.staff.folders.config
    drafted, filed = read_order(order, read, Surroundings(context.cwd, context.env)), load_daemons(config)
    data: dict[str, Any] = {"version": 1, "description": " ".join(order.split())} | drafted.data
    # A list of one step is written as that step, so that all of the file fits a small screen.
    data |= {key: data[key][0] for key in ("observe", "actions") if [*map(type, data.get(key, ()))] == [str]}
    content = yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=1000).encode()
    if twin := next((name for name, each in filed.items() if each.daemon and each.path.read_bytes() == content), None):
        raise Failed("exists", f"The daemon {twin} already does that. /daemons shows it.", "conflict")
    stem = drafted.name if NAME.fullmatch(drafted.name) else "daemon"
    names = (stem + f"-{number}" * (number > 1) for number in range(1, len(filed) + 10))
    name = next(name for name in names if name not in (*filed, *load_shipped()))
    return _switched_on(context, f"Make the daemon {name}", path_for(config, name), content)


@capability(
    "enable the disk daemon",
    changes=True,
    personal=True,
    opens=on_a_daemon("enable", "resume|unpause|start|activate|(?:turn|switch) on"),
)
def daemon_enable(context: Context, name: Name) -> Plan | Text:
    """Switch on a daemon: one that comes with dwim, or one that is off or paused."""
    from dwim.services.config.editing import edited, key_in
    from dwim.services.daemons.daemon import SHIPPED, path_for
    from dwim.services.daemons.standing import Standings

    name, filed, daemon = named(context, name)
    standings, content = Standings(context.staff.folders.state), filed.path.read_bytes()
    was_paused = standings.of(name).is_paused
    if was_paused and not context.dry_run:
        standings.set(name, is_paused=False, resumed=context.now.timestamp())
    if filed.path.parent == SHIPPED:
        return _switched_on(context, f"Enable the daemon {name}", path_for(context.staff.folders.config, name), content)
    if not daemon.enabled:
        content = edited(content, lambda root: root.update({key_in(root, "enabled"): True}))
        return _switched_on(context, f"Enable the daemon {name}", filed.path, content)
    return Text(f"{name} runs again, {daemon.schedule.in_words()}." if was_paused else f"{name} is already on.")


@capability(
    "let the disk daemon act",
    changes=True,
    personal=True,
    opens=rf"(?:daemon_autonomy (?=\S+ \S+$)|(?:let|have|make) (?:the |my )?(?=.+ daemon ))(?P<name>{WORDS})"
    r"(?: daemon)?(?: only| just)? (?P<autonomy>(?-i:report|suggest|act))(?: by itself| on its own)?",
)
def daemon_autonomy(context: Context, name: str, autonomy: Literal["report", "suggest", "act"]) -> Plan | Text:
    """Set how far a daemon may go by itself: report, suggest, or act within the policy."""
    from dwim.services.daemons.daemon import with_autonomy
    from dwim.services.daemons.reach import reach_of

    name, filed, daemon = named(context, name, own=True)
    content = with_autonomy(filed.path, autonomy)
    notes = [_MAY[autonomy], *(reach_of(context, name, daemon) if autonomy == "act" else ())]
    return set_file(context, f"Let the daemon {name} {autonomy}", filed.path, content, notes)


@capability(
    "remove the disk daemon", changes=True, personal=True, opens=on_a_daemon("remove", "delete|trash|drop|get rid of")
)
def daemon_remove(context: Context, name: str) -> Plan:
    """Take a daemon's file away."""
    from dwim.services.daemons.daemon import load_daemons

    filed = load_daemons(context.staff.folders.config).get(name.lower())  # also one that is broken
    name, filed = (name.lower(), filed) if filed else named(context, name, own=True)[:2]
    rules = context.oversight.policy.current().policy.rules
    kept = [rule for rule in rules if f"daemon:{name}" in rule.principal and rule.decision == "allow"]
    lines = ", ".join(str(rule.line) for rule in kept)
    note = f"policy.yaml keeps what it allows this daemon (line {lines}), also for a new one of its name."
    return Plan(f"Remove the daemon {name}", [Trash(filed.path)], [note] * bool(kept))


@capability(
    "start my daemons at login",
    changes=True,
    personal=True,
    opens=r"daemon_install|(?:start|run) (?:my |the )?daemons (?:at|on) (?:login|boot|start-?up)",
)
def daemon_install(context: Context) -> Plan | Text:
    """Have systemd or launchd start the daemons' background process."""
    import sys

    from dwim.services.daemons.service import definition
    from dwim.services.daemons.starting import service_file

    file, is_launchd = service_file(context), sys.platform == "darwin"
    notes = [
        "It starts at each login from now on.",
        *["To have it start at boot, and outlive your logout: loginctl enable-linger"] * (not is_launchd),
    ]
    plan = set_file(context, f"Install {file.name}", file, definition(context), notes)
    wanted = file.parent / "default.target.wants" / file.name
    if isinstance(plan, Text) or is_launchd or wanted.is_symlink():
        return plan
    forecast = Forecast()
    for effect in plan.effects:
        forecast.play(effect)
    return replace(plan, effects=[*plan.effects, *forecast.missing_folders(wanted.parent), Link(wanted, str(file))])


def _switched_on(context: Context, title: str, path: Path, content: bytes) -> Plan:
    from dwim.services.config.yaml_file import parse_yaml
    from dwim.services.daemons.daemon import Daemon
    from dwim.services.daemons.reach import reach_of
    from dwim.services.daemons.service import after_a_logout

    daemon = parse_yaml(content, path.name, Daemon)
    notes = [f"It runs {daemon.schedule.in_words()}, also while dwim is closed. {_MAY[daemon.autonomy]}"]
    notes += reach_of(context, path.stem.lower(), daemon)
    contents = {path: content} | _leave_to_observe(context, path.stem.lower(), daemon)
    return rewrite(context, title, contents, [*notes, *filter(None, [after_a_logout(context)])])


def _leave_to_observe(context: Context, name: str, daemon: "Daemon") -> dict[Path, bytes]:
    """policy.yaml with what it needs to look at a host or to run a command, so that one answer covers both."""
    from dwim.services.config.folders import in_home
    from dwim.services.daemons.errands import call_for
    from dwim.services.policy import widening
    from dwim.services.policy.rules import Rule

    oversight, rules = context.oversight, list[Rule]()
    caller = replace(context, principal=f"daemon:{name}", cwd=in_home(daemon.folder, context.env))
    for step in daemon.observe:
        called, arguments = call_for(context, step, caller)
        capability = context.registry[called]
        case = oversight.case(capability, capability.validate(arguments), caller)
        if (decision := oversight.of_call(case)).verdict == "ask" and decision.is_default and not decision.can_wait:
            hosts = [act.subject for act in decision.asked if act.kind == "host"]
            anywhere = [Rule("allow", principal=[caller.principal], capability=[called], host=hosts)] * (hosts == ["*"])
            rules += widening.narrow_rules(case.judge, decision) or anywhere
    with contextlib.suppress(Failed):  # it then asks when it first runs
        if rules:
            return {
                oversight.policy.path: widening.with_rules(oversight.policy, rules, f"What the daemon {name} observes")
            }
    return {}
