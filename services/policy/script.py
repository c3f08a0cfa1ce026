"""policy.py: the user's own `decide(context)`, run in a process of its own. Any failure of it denies."""

import contextlib
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from dwim.services.capability.context import Context
from dwim.services.failure import Failed
from dwim.services.policy.acts import Act
from dwim.services.policy.judging import SEE_ALLOWANCE, Decision
from dwim.services.policy.rules import STRICTNESS
from dwim.services.sandbox import confined
from dwim.services.scrutiny.findings import shown

FILE = "policy.py"
SECONDS, MEMORY_MB = 2, 512


def ask_script(path: Path, context: Context, facts: dict[str, Any], acts: Sequence[Act]) -> Decision | None:
    """None if it has no opinion."""
    paths = [act for act in acts if act.use]
    facts = facts | {
        "principal": context.principal,
        "session": context.session,
        "cwd": str(context.cwd),
        "commands": [[*map(shown, act.command or ())] for act in acts if act.kind == "command"],
        "reads": sorted({act.subject for act in paths if act.use != "write"}),
        "writes": sorted({act.subject for act in paths if act.use == "write"}),
        "hosts": sorted({act.subject for act in acts if act.kind == "host"}),
    }
    limited = replace(context, settings=replace(context.settings, sandbox_seconds=SECONDS, sandbox_memory_mb=MEMORY_MB))
    try:
        host = Path(__file__).with_name("script_host.py").read_text()
        source = path.read_bytes().decode("latin-1")
        given = json.dumps({"source": source, "context": facts, "bytes": MEMORY_MB << 20}, default=str)
        ran = confined.run_alone(limited, [os.path.realpath(sys.executable), "-I", "-S", "-c", host], given.encode())
    except (OSError, Failed) as error:
        context.pulse()
        return _denial(f"It could not be run. {error}")
    if ran.stopped:
        return _denial(f"It did not answer within {SECONDS} seconds and {MEMORY_MB} MB.")
    with contextlib.suppress(ValueError, KeyError, TypeError):
        answer = json.loads(ran.output.rstrip().rpartition("\n")[2])
        if "error" in answer:
            return _denial(f"{answer['error']}.")
        if answer["verdict"] is None:
            return None
        if answer["verdict"] in STRICTNESS:
            return Decision(
                answer["verdict"],
                FILE,
                answer["reason"] or f"{FILE} says so.",
                (SEE_ALLOWANCE,) * (answer["verdict"] == "deny"),
            )
    return _denial("decide() must return allow, ask or deny, with a reason if you like; or None.")


def _denial(cause: str) -> Decision:
    return Decision("deny", FILE, f"{FILE} failed, which denies. {cause}", (f"ask the user to mend {FILE}",))
