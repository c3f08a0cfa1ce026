"""A plan as lines: one for each effect, with a sign that says what happens without any colour."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from dwim.services.capability.view import View, printable
from dwim.services.effects import effect as effects
from dwim.services.effects.effect import Effect, Plan
from dwim.services.system import units
from dwim.widgets.text import ACCENT, BAD, BOLD, DIM, GOOD, REVERSE, WARNING, Line, clip, pad, paragraph

_LEFT_OUT = Style(dim=True, strike=True)
_MOST_IN_A_NEW_FOLDER = 12


def listed(plan: Plan) -> list[int]:
    """The effects worth a line. A folder that is only made for, or emptied by, the others goes without saying."""
    paths = (path for effect in plan.effects for path in (effect.needs, effect.makes) if path)
    bundles = _bundles(plan)
    parents = {path.parent for path in paths} - bundles.keys()
    insides = tuple(f"{folder}/" for folder in bundles)
    rewritten, made = _rewritten(plan), {effect.makes for effect in plan.effects}
    modes = Counter(effect.path for effect in plan.effects if isinstance(effect, effects.SetMode))
    has_git = _has_git(plan)

    def is_implied(effect: Effect) -> bool:
        if isinstance(effect, effects.Call | effects.Execute):  # the title has all of it
            return True
        if effect.stored and has_git:  # a task's worktree, which goes with its branch
            return True
        if insides and str(getattr(effect, "path", "")).startswith(insides):
            return True
        if isinstance(effect, effects.Create | effects.Remove):
            return effect.path in parents
        if isinstance(effect, effects.SetTime):
            return effect.path in made or effect.path in parents
        if isinstance(effect, effects.SetMode):
            return modes[effect.path] > 1 and effect.mode & 0o700 == 0o700  # opened only for the others
        return isinstance(effect, effects.Trash) and effect.path in rewritten

    return [index for index, effect in enumerate(plan.effects) if not is_implied(effect)]


def _has_git(plan: Plan) -> bool:
    return any(isinstance(effect, effects.Git) for effect in plan.effects)


def _bundles(plan: Plan) -> dict[Path, int]:
    """Folders that get one line, with their number of files: a `.git`, and a command's big new ones."""
    new = {effect.path for effect in plan.effects if isinstance(effect, effects.Create) and effect.stored}
    files = Counter(e.makes.parent for e in plan.effects if new and e.makes and not isinstance(e, effects.Create))
    tops = Counter[Path]()
    for folder, count in files.items():
        if top := next((each for each in reversed((folder, *folder.parents)) if each in new), None):
            tops[top] += count
    guarded = {effect.path: 0 for effect in plan.effects if isinstance(effect, effects.Guard)}
    return guarded | {top: count for top, count in tops.items() if count > _MOST_IN_A_NEW_FOLDER}


def _rewritten(plan: Plan) -> set[Path]:
    """Files whose old version makes way for another. That is one line, not two."""
    trashed = {
        e.path for e in plan.effects if isinstance(e, effects.Trash) and not (e.before and e.before.type == "folder")
    }
    return trashed & {e.path for e in plan.effects if isinstance(e, effects.Write | effects.Restore | effects.Link)}


def title_lines(plan: Plan, view: View) -> list[Line]:
    if plan.trial and not plan.title.endswith("left out"):
        return paragraph(plan.trial.summary, view.width, BOLD)
    has_git = _has_git(plan)
    size = 0 if _rewritten(plan) else sum(_size(e) or 0 for e in plan.effects if not (e.stored and has_git))
    return paragraph(plan.title + (f", {units.size(size)}" if size else ""), view.width, BOLD)


def effect_rows(plan: Plan, view: View, indices: Sequence[int]) -> list[tuple[str, Style, str, str]]:
    """Each is a sign, its style, what changes, and a detail."""
    base = _common_folder(plan, view)
    rows = [_row(plan.effects[index], view, base) for index in indices]
    rewritten, bundles = _rewritten(plan), _bundles(plan)
    for place, made in enumerate(plan.effects[index].makes for index in indices):
        if made in rewritten:
            rows[place] = ("~", ACCENT, *rows[place][2:])
        elif made in bundles:
            rows[place] = (*rows[place][:3], units.counted(bundles[made], "file"))
    return rows


def effect_lines(
    plan: Plan, view: View, most: int | None, picked: int | None = None, left_out: Collection[int] = ()
) -> tuple[list[Line], int]:
    """The lines, and how many were folded away to keep to `most`."""
    indices = every = listed(plan)
    if most is not None and len(every) > most + 1:
        first = 0 if picked is None else max(0, min(every.index(picked) - most // 2, len(every) - most))
        indices = every[first : first + most]
    rows = effect_rows(plan, view, indices)
    details = max((cell_len(row[3]) for row in rows), default=0)
    widest = max((cell_len(row[2]) for row in rows), default=0)
    if view.width - details - 4 < min(widest, 40):
        details = 0
    width = min(widest, view.width - 2 - (details and details + 2))
    lines = []
    for index, (sign, style, what, detail) in zip(indices, rows, strict=True):
        out = index in left_out
        sign, style = ("○", DIM) if out else (sign, style)
        text = _clip_middle(what, width)
        line = [Segment(f"{sign} ", style), Segment(text, _LEFT_OUT if out else None)]
        if details and detail:
            line += [Segment(" " * (width - cell_len(text) + 2)), Segment(detail, DIM)]
        lines.append(list(Segment.apply_style(line, REVERSE)) if index == picked else line)
    return lines, len(every) - len(indices)


def summary_lines(plan: Plan, view: View) -> list[Line]:
    """What the lines do not show at a glance: new folders, and where things go."""
    shown = set(listed(plan))
    if any(effect.stored for effect in plan.effects[:1]):
        return []
    made = [e.path for i, e in enumerate(plan.effects) if isinstance(e, effects.Create) and i not in shown]
    arrivals = Counter(effect.makes.parent for effect in plan.effects if effect.makes)
    base, new = _common_folder(plan, view), set(made)
    tops = [f"{_name(path, view, base)}/ ({arrivals[path]:,})" for path in made if path.parent not in new]
    more = f" and {len(tops) - 12:,} more" if len(tops) > 12 else ""
    return paragraph(f"New: {', '.join(tops[:12])}{more}", view.width, DIM) if tops else []


def note_lines(plan: Plan, view: View, applied: bool) -> list[Line]:
    notes = [*plan.notes, *(() if plan.reversible or applied else ("This cannot be undone.",))]
    notes = notes if len(notes) <= 6 else [*notes[:5], f"And {len(notes) - 5:,} more like these."]
    return [line for note in notes for line in paragraph(f"! {note}", view.width, WARNING)]


def _size(effect: Effect) -> int | None:
    if isinstance(effect, effects.Write):
        return effect.size
    return effect.before.size if effect.before and not isinstance(effect, effects.Setting) else None


def _common_folder(plan: Plan, view: View) -> Path | None:
    """The folder that the title names, if every effect is inside it, so that the lines need not repeat it."""
    first = next((effect for effect in plan.effects if isinstance(effect, effects.Move)), None)
    folder = first and min(first.path.parent, first.to.parent, key=lambda path: len(path.parts))
    if not folder or view.path(folder) not in plan.title:
        return None
    prefix = f"{folder}/"
    inside = all(str(path).startswith(prefix) for e in plan.effects for path in (e.needs, e.makes) if path)
    return folder if inside and any(isinstance(e, effects.Create | effects.Remove) for e in plan.effects) else None


def _name(path: Path, view: View, base: Path | None) -> str:
    return printable(str(path.relative_to(base))) if base else view.path(path)


def _row(effect: Effect, view: View, base: Path | None) -> tuple[str, Style, str, str]:
    stamp, size = effect.before, _size(effect)
    slash = "/" * bool(stamp and stamp.type == "folder")
    detail = "" if size is None else pad(units.size(size), 6, right=True)
    if stamp and slash:
        detail += f"  {units.counted(stamp.files, 'file')}"
    elif stamp and isinstance(effect, effects.Trash):
        detail += f"  {units.age(stamp.modified, view.now)}"
    name = _name(effect.path, view, base) + slash if hasattr(effect, "path") else ""
    match effect:
        case effects.Move(path, to) | effects.Copy(path, to):
            beside = base == to.parent
            target = (
                _name(to.parent, view, base) + "/" if to.name == path.name and not beside else _name(to, view, base)
            )
            return (
                ("→", ACCENT, f"{name} → {target}", detail)
                if effect.kind == "move"
                else ("+", GOOD, f"{name} → {target}", detail)
            )
        case effects.Trash(path) | effects.Restore(path) if path.parent.match("sandboxes/named"):
            return *(("+", GOOD) if effect.makes else ("−", BAD)), printable(path.name), units.size(size or 0)
        case effects.Trash():
            return "−", BAD, name, detail
        case effects.Erase(slot, about):
            return "×", BAD, printable(about or slot.name + slash), detail
        case effects.Remove():
            return "−", BAD, f"{name}/", "empty"
        case effects.Create():
            return "+", GOOD, f"{name}/", ""
        case effects.Link(_, target, hard):
            return (
                "+",
                GOOD,
                f"{name} → {view.path(Path(target)) if hard else printable(target)}",
                "hard link" if hard else "link",
            )
        case effects.SetTime(_, nanoseconds):
            return "~", ACCENT, name, f"dated {datetime.fromtimestamp(nanoseconds / 1e9):%Y-%m-%d %H:%M}"
        case effects.SetOwner(_, owner, was):
            return "~", ACCENT, name, " → ".join(":".join(map(str, pair)) for pair in (was, owner) if pair)
        case effects.Guard():
            return "~", ACCENT, f"{name}/", "git's own records"
        case effects.SetMode(_, mode, was):
            return "~", ACCENT, name, f"{was or 0:o} → {mode:o}"
        case effects.Git(_, about):
            return "~", ACCENT, printable(about), ""
        case effects.Run(command):
            return "$", ACCENT, printable(command) or "a shell", ""
        case effects.Send(text):
            return "$", ACCENT, printable(text), ""
        case effects.ClosePane(command):
            return "×", BAD, printable(command), ""
        case effects.Remember(_, entry):
            return "+", GOOD, _one_line(entry["text"], view), ""
        case effects.Retract(_, entry):
            return "−", BAD, _one_line(entry["text"], view), ""
        case effects.Revise(_, _, now):
            return "~", ACCENT, _one_line(now[0], view), ""
        case effects.Forget():
            room = replace(view, width=view.width - 26 * bool(effect.book))
            return "×", BAD, *((_one_line(effect.text, room), effect.about) if effect.text else (effect.about, ""))
        case effects.Import(source, count):
            return "+", GOOD, view.path(source), f"{count:,}"
        case effects.Merge(book, count=count):
            return *_adding(effect.undoes), f"memory: {printable(book.stem)}", f"{count:,}"
        case effects.Learn(_, entry):
            return (
                *_adding(effect.undoes),
                _one_line(f"{entry['text']} → {entry['meant'] or entry['intent']}", view),
                "",
            )
        case effects.BackUp(_, remote):
            return "+", GOOD, f"a commit in {name}" + f", pushed to {printable(remote)}" * bool(remote), ""
        case effects.Propose(_, remote, _, branch):
            return "+", GOOD, printable(f"{remote}/{branch}"), ""
        case effects.Signal(pid, label, _, signal):
            return "×", BAD, f"{pid} {printable(label)}", signal
    return "+", GOOD, name, detail


def _adding(undoes: bool) -> tuple[str, Style]:
    return ("−", BAD) if undoes else ("+", GOOD)


def _one_line(text: str, view: View) -> str:
    """Its start, where a path keeps its end."""
    return clip(printable(" ".join(text[:1000].split())), view.width - 2)


def _clip_middle(text: str, width: int) -> str:
    source, arrow, target = text.rpartition(" → ")
    if not arrow or cell_len(text) <= width:
        return clip(text, width, keep_end=True)
    target = clip(target, max(width // 2 - 2, width - cell_len(source) - 3), keep_end=True)
    return clip(source, width - cell_len(target) - 3, keep_end=True) + arrow + target
