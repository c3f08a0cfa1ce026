"""Setting dwim up, and keeping it well."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from dwim import Column, Context, Failed, Plan, Table, Text, __version__, capability
from dwim.intents.catalog.rewriting import rewrite
from dwim.services.capability.results import Verdicts
from dwim.services.config.folders import host_name, in_home
from dwim.services.config.settings import FILE
from dwim.services.failure import Failure
from dwim.services.system import units

_DWIM = r"(?:dwim|yourself|my dwim(?: install(?:ation)?| set-?up)?)"
_MARKS = {"ok": "✓", "warn": "!", "fail": "✗"}
_PAIRS = (Column("about", "whole", ""), Column("value", "prose", ""))
_VERDICTS = (Column("mark", "whole", ""), Column("name", "whole", ""), Column("shown", "prose", ""))


@capability(
    "check dwim's health",
    personal=True,
    off_record=True,
    opens=rf"(?:run (?:the )?)?doctor|(?:check|diagnose) {_DWIM}(?:'?s health)?|what(?:'s| is) wrong with dwim\??"
    r"|is dwim (?:ok(?:ay)?|healthy|broken|working|set up (?:right|properly|correctly))\??",
)
def doctor(context: Context, at_the_start: bool = False) -> Verdicts:
    """Check dwim's own files, stores, shell, model, sandbox and servers, and say how to mend what is wrong."""
    from dwim.services.doctor.checkup import AT_THE_START, CHECKS, checkup

    findings = checkup(context, AT_THE_START if at_the_start else (*CHECKS,))
    rows = [
        {"name": name, "ok": each.state != "fail", "status": each.state, "message": each.found, "cost": each.cost}
        | {"remedy": each.remedy, "fixable": each.is_mendable, "mark": _MARKS[each.state]}
        | {"shown": " ".join(filter(None, (each.found, each.cost, each.remedy))).replace(f" {context.home}/", " ~/")}
        for name, each in findings.items()
    ]
    # The faults go where they are seen: the shell folds a table's end away, and a terminal scrolls its start off.
    rows.sort(key=lambda row: [*_MARKS].index(str(row["status"])), reverse=context.conversing)
    faults = [row for row in rows if row["status"] != "ok"]
    sound = ", ".join(name for name, each in findings.items() if each.state == "ok")
    if context.conversing and faults and sound:  # or a small screen has no room for the faults
        rows = [*faults, rows[-1] | {"name": "the rest", "message": sound, "shown": sound}]
    mendable = [name for name, each in findings.items() if each.is_mendable]
    how = "/doctor --fix" if context.conversing else "dwim doctor --fix"
    failed = [name for name, each in findings.items() if each.state == "fail"]
    failure = Failure("check_failed", "system", f"These need mending: {', '.join(failed)}.") if failed else None
    return Verdicts(_VERDICTS, rows, f"{how} shows a plan for: {', '.join(mendable)}" * bool(mendable), failure=failure)


@capability(
    "/doctor --fix",
    changes=True,
    personal=True,
    off_record=True,
    opens=rf"doctor[_ ](?:--)?fix|(?:fix|mend|repair) {_DWIM}",
)
def doctor_fix(context: Context) -> Plan | Text:
    """Mend those of the doctor's findings that a change of files can mend."""
    from dwim.services.doctor.checkup import MENDABLE, checkup

    findings = {name: each for name, each in checkup(context, MENDABLE).items() if each.is_mendable}
    if not findings:
        return Text("There is nothing that a plan could mend.", [])
    title = f"Mend: {', '.join(findings)}"
    contents = {path: content for each in findings.values() for path, content in each.contents.items()}
    effects = [effect for each in findings.values() for effect in each.effects if effect.needs not in contents]
    written = rewrite(context, title, contents) if contents else Plan(title, [])
    return replace(written, effects=[*written.effects, *effects])


@capability(
    "validate my dwim config",
    personal=True,
    off_record=True,
    opens=r"validate_config(?: (?P<file>.+))?|(?:validate|check) (?:my |the )?dwim(?:'?s)? "
    r"(?:config(?:uration)?|settings)(?: files?)?|validate (?:my|the) (?:policy|daemons|recipes|agents)",
)
def validate_config(
    context: Context, file: Path | None = None, files: tuple[Path, ...] = (), kind: str = ""
) -> Verdicts:
    """Check dwim's config, policy, daemons, recipes and the like: all that are installed, or some files."""
    from dwim.services.doctor import kinds

    def row(path: Path, kind: str) -> dict[str, Any]:
        try:
            if not path.is_file():
                raise Failed("not_found", f"There is no file {path}.")
            fault = kinds.fault_of(context, kind := kind or kinds.kind_of(path), path)
        except Failed as error:
            fault = str(error)
        shown = (fault or str(path)).replace(str(path), context.show(path))
        return {
            "path": str(path),
            "name": kind,
            "ok": not fault,
            "message": fault,
            "shown": shown,
            "mark": _MARKS["fail" if fault else "ok"],
        }

    if kind and kind not in kinds.KINDS:
        raise Failed("bad_argument", f"The kinds are: {', '.join(kinds.KINDS)}.")
    config = context.staff.folders.config
    named = [in_home(str(each), context.env, context.cwd) for each in (*files, *filter(None, [file]))]
    rows = [row(path, kind) for path in named] or [
        row(path, its) for its, path in kinds.files_in(config) if kind in ("", its)
    ]
    notes = [f"dwim reads {name}, and not {path.name}" for path, name in kinds.strays_in(config).items() if not named]
    wrong = [each["message"] for each in rows if not each["ok"]]
    failure = Failure("bad_config", "input", f"{units.counted(len(wrong), 'file')} of {len(rows)} must be mended.")
    note = " · ".join(notes) or f"There are no files in {context.show(config)}, and none is needed" * (not rows)
    return Verdicts(_VERDICTS, rows, note, failure=failure if wrong else None)


@capability(
    "show dwim's status",
    personal=True,
    off_record=True,
    opens=r"(?:(?:show|what(?:'s| is))(?: me)? )?(?:dwim'?s?|your) status\??|status of dwim|how is dwim doing\??",
)
def status(context: Context) -> Table:
    """Sum up this dwim: its version, models, daemons, what waits, and what it keeps."""
    from dwim.services.daemons import starting
    from dwim.services.sandbox.box import Boxes

    def counted(count: int, what: str) -> str:
        return units.counted(count, what) if count else "none"

    folders, book = context.staff.folders, context.oversight.policy.current()
    running, waiting = starting.running(folders.state), context.oversight.requests.waiting()
    latest, kept = context.journal.changes(1), sum(context.memory.library.gather(lambda each: [each.count("memories")]))
    facts = {
        "dwim": f"{__version__} on {host_name()}",
        **_set_up(context),
        "policy": book.problem or (counted(len(book.policy.rules), "rule") if book.policy.rules else "the defaults"),
        "models": ", ".join(context.staff.router.roster().models) or "none",
        "daemons": f"{running.daemons} on" if running else "none running",
        "waiting": counted(len(waiting), "request") + ": dwim approve" * bool(waiting),
        "notices": counted(len(context.staff.notices.unseen()), "new one"),
        "sandboxes": str(len(Boxes(context).all()) or "none"),
        "memory": f"{kept:,} kept" + ", and off" * (not context.settings.memory),
        "last change": f"{latest[0].title}, {units.age(latest[0].time, context.now)}" if latest else "none",
    }
    return Table(_PAIRS, [{"about": about, "value": value} for about, value in facts.items()])


def _set_up(context: Context) -> dict[str, str]:
    from dwim.services.models import download
    from dwim.services.sandbox.backend import backends
    from dwim.services.terminal.dialect import choose_dialect

    usable = (each.name for each in backends(context.settings.sandbox) if not each.obstacle(context))
    is_fetched = download.cached(context.staff.folders.hub)
    return {
        "shell": choose_dialect(context.settings.shell, context.env).program,
        "english": context.settings.encoder
        or ("ready" if is_fetched else "a 23 MB model is fetched at the first start"),
        "sandbox": ", ".join(usable) or "none, so no previews: install bubblewrap 0.11 or podman",
    }


@capability(
    "set up dwim", changes=True, personal=True, off_record=True, opens=r"set (?:dwim up|up dwim)|initiali[sz]e dwim"
)
def init(context: Context) -> Plan | Table:
    """Find the shell, history, model servers, sandboxes and GPU, and write a commented config.yaml."""
    from dwim.intents.catalog.models import models_add
    from dwim.services.doctor.schemas import commented_config
    from dwim.services.memory.importing import sources
    from dwim.services.models import discovery
    from dwim.services.system import gpus

    histories, servers = ", ".join(map(context.show, sources(context.env))), discovery.running(context)
    found = _set_up(context) | {
        "history": f"{histories}, which the first start takes into memory" if histories else "none",
        "model servers": ", ".join(f"{name} in {model.kind}" for name, model in servers.items()) or "none running",
        "gpu": ", ".join(card.name for card in gpus.described(context)) or "none",
    }
    path, plans = context.staff.folders.config / FILE, list[Plan]()
    if not path.exists():
        plan = rewrite(context, "", {path: commented_config(found).encode()})
        plans.append(replace(plan, diff="".join(f" {name:<14}{text}\n" for name, text in found.items())))
    if (
        servers
        and not context.staff.router.roster().models
        and isinstance(adding := models_add.function(context, next(iter(servers))), Plan)
    ):
        plans.append(adding)
    if not plans:
        rows = [{"about": about, "value": value} for about, value in found.items()]
        return Table(_PAIRS, rows, f"{context.show(path)} is there already, and is left as it is")
    effects = [*dict.fromkeys(effect for plan in plans for effect in plan.effects)]
    return Plan(
        "Set dwim up",
        effects,
        [note for plan in plans for note in plan.notes],
        diff="".join(plan.diff for plan in plans),
    )


@capability("update dwim", changes=True, personal=True, opens=rf"(?:update|upgrade) {_DWIM}")
def update(context: Context) -> Plan | Text:
    """Upgrade dwim from where it was installed from. It backs up first, and rolls back if the new one fails."""
    from dwim.services.updates.planning import update_plan

    return update_plan(context) or Text("dwim is up to date.")
