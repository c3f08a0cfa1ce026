"""What runs policy.py, inside its confinement. It imports nothing of dwim, and prints its answer last."""

import contextlib
import json
import resource
import sys
import traceback
from typing import Any


class Context(dict[str, Any]):
    """Both `context.principal` and `context["principal"]` work."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the context has no {name}; it has {', '.join(self)}")
        return self[name]


def answer(given: dict[str, Any]) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": "policy"}
    try:
        exec(compile(given["source"].encode("latin-1"), "policy.py", "exec"), names)
        if "decide" not in names:
            return {"error": "It has no decide(context)"}
        said = names["decide"](Context(given["context"]))
        said = (said.get("decision", ""), said.get("reason", "")) if isinstance(said, dict) else said
        verdict, reason = said if isinstance(said, tuple | list) else (said, "")
        return {"verdict": None if verdict is None else str(verdict).lower(), "reason": str(reason)[:500]}
    except BaseException as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "policy.py"]
        place = f"Line {lines[-1]}: " if lines else ""
        return {"error": f"{place}{type(error).__name__}: {str(error)[:300]}"}


if __name__ == "__main__":
    request = json.load(sys.stdin)
    with contextlib.suppress(ValueError, OSError):  # the limit that holds where there is no sandbox
        resource.setrlimit(resource.RLIMIT_DATA, (request["bytes"], request["bytes"]))
    result = answer(request)
    sys.stderr.flush()
    print(f"\n{json.dumps(result)}", file=sys.__stdout__)
