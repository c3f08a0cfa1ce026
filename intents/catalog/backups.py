"""Back up dwim's own settings and memory to a git repository, and restore them."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from dwim import Context, Failed, Plan, Text, Write, capability
from dwim.intents.catalog.rewriting import rewrite
from dwim.services.capability.slots import flag
from dwim.services.config.folders import in_home
from dwim.services.effects.effect import Effect

_PART = r"(?:config(?:uration)?|settings|memory|memories|policy|daemons|recipes|phrases|data|set-?up)"
_PARTS = rf"{_PART}(?:(?:,|,? and) {_PART})*"
_DWIM = (
    rf"(?:yourself|(?:all (?:of )?)?(?:(?:(?:my|the) )?dwim(?:'?s)? {_PARTS}|your {_PARTS}"
    rf"|my (?:memor(?:y|ies)|settings|daemons)(?:(?:,|,? and) (?:my )?{_PART})*)|dwim)"
)
_USUAL = "~/dwim-backup"
_FOLDER = r"""(?:the (?:folder|repo(?:sitory)?) )?(?P<quote>["'])?(?P<folder>(?(quote)[^"']+|[^\s,]+))(?(quote)["'])"""


@capability(
    "back up dwim to ~/dwim-backup",
    changes=True,
    off_record=True,
    opens=rf"(?:back ?up {_DWIM}|back {_DWIM} up|backup(?= to )"  # "backup notes" is a copy of the user's own files
    rf"|(?:save|export) (?=(?:my |the )?dwim\b.* to ){_DWIM}"
    rf"|(?:make|take|create|do) a (?:backup of {_DWIM}|dwim backup))"
    rf"(?: (?:to|in|into|at) {_FOLDER})?(?P<push>,? (?:and|then|and then) push(?: it)?| --push)?",
)
def backup(context: Context, folder: str = "", push: Annotated[bool, flag("push")] = False) -> Plan:
    """Commit dwim's settings, daemons, recipes, phrases and memory to a git repository, without keys."""
    from dwim.services.backup import saving

    return saving.plan(context, _place(context, folder), push)


@capability(
    "restore dwim from ~/dwim-backup",
    changes=True,
    personal=True,
    off_record=True,
    opens=rf"(?:restore_backup|(?:restore|recover|bring back) (?:{_DWIM}|(?:my|the) dwim backup)"
    rf"|(?:import|load) (?=(?:my |the )?dwim\b.* from ){_DWIM})"
    rf"(?: from (?:my|the|a) (?:last |latest )?backup"
    rf"| (?:from |in |at |(?<=restore_backup ))(?:(?:my|the) backup (?:in|at) )?{_FOLDER})?",
)
def restore_backup(context: Context, folder: str = "") -> Plan | Text:
    """Bring back dwim's settings, daemons, recipes, phrases and memory from a backup."""
    from dwim.services.backup.restoring import restoration

    if not (path := _place(context, folder)).exists() and not folder.strip():
        message = f"Where is the backup? There is none in {_USUAL}. Name its folder, as in: restore dwim from /mnt/safe"
        raise Failed("bad_argument", message)
    found, title = restoration(context, path), f"Restore dwim from {context.show(path)}"
    if not (found.files or found.effects):
        return Text("There is nothing to restore from that backup.", note=" ".join(found.notes))

    def private(effect: Effect) -> Effect:
        is_new = isinstance(effect, Write) and effect.mode is None
        return replace(effect, mode=0o700 if effect.makes in found.programs else 0o600) if is_new else effect  # type: ignore[call-arg]

    files = rewrite(context, title, found.files) if found.files else Plan(title, [])
    return Plan(title, [*map(private, files.effects), *found.effects], [*found.notes, *files.notes], diff=found.diff)


def _place(context: Context, folder: str) -> Path:
    if "\0" in folder:
        raise Failed("bad_argument", f"That cannot be a folder's name. Write it like {_USUAL}.")
    return in_home(folder if folder.strip() else _USUAL, context.env, context.cwd).resolve()
