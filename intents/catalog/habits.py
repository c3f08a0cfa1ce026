"""What dwim knows of your habits, and how to correct it."""

from collections import Counter
from dataclasses import replace

from dwim import Column, Context, Plan, Table, capability
from dwim.intents.catalog.noting import noting

_SHOWN = 6


@capability("what do you know about me", off_record=True, words="habits profile preferences")
def about_me(context: Context) -> Table:
    """Show your habits as dwim has counted them: tools, projects, hours, usual next commands and words."""
    from dwim.services.memory.profile import A_HABIT, COUNTED, profile_of

    profile = profile_of(context.memory.library)
    pairs = Counter({f"{a[:30]} → {b[:30]}": n for a, after in profile.following.items() for b, n in after.items()})
    facts = {
        "tools": _commonest(profile.tools),
        "projects": _commonest(profile.projects),
        "hours": _usual_hours(profile.hours),
        "next": [pair for pair, count in pairs.most_common(3) if count >= A_HABIT],
        "words": [word for word, count in profile.vocabulary.most_common(_SHOWN) if count > 1],
        "you said": profile.preferences,
        "left out": sorted(profile.left_out),
    }
    rows = [
        {"about": about, "values": list(values), "text": " · ".join(values)}
        for about, values in facts.items()
        if values
    ]
    note = f'Counted from your last {COUNTED:,} lines. To correct it: "I no longer use X", "I prefer …", "forget …"'
    columns = (Column("about", "whole", ""), Column("text", "prose", ""))
    return Table(columns, rows, note if rows else "Nothing yet. I count what you run, and guess nothing")


def _commonest(counts: Counter[str]) -> list[str]:
    return [f"{name} {count:,}" for name, count in counts.most_common(_SHOWN)]


def _usual_hours(hours: Counter[int]) -> list[str]:
    """The shortest stretch that holds four fifths of the work."""
    stretches = ((start, length) for length in range(1, 25) for start in range(24))
    for start, length in stretches if hours else ():
        if 5 * sum(hours[(start + each) % 24] for each in range(length)) >= 4 * hours.total():
            return [f"mostly {start:02}:00–{(start + length) % 24:02}:00"]
    return []


@capability(
    "i no longer use emacs",
    changes=True,
    personal=True,
    off_record=True,
    opens=r"(?:correct_profile|i (?:no longer|don'?t|do not) (?:use|work on)|i(?:'ve| have)? stopped using"
    r"|stop suggesting|leave(?=.* out of my profile)) "
    r"(?P<subject>[\w.+/-]+?)(?: any ?more| now| out of my profile)?\.?",
)
def correct_profile(context: Context, subject: str) -> Plan:
    """Leave a tool, a project or a word out of your profile, and out of suggestions."""
    return replace(noting(context, "correction", subject), title="Leave out of your profile")
