"""Rewrites the generated files, from the repository's root: `make reference`."""

import json
from pathlib import Path

from dwim.intents import reference
from dwim.services.capability.registry import Registry
from dwim.services.doctor.kinds import KINDS
from dwim.services.doctor.schemas import schema_of
from dwim.shell.cli import make_parser
from dwim.shell.help import failures, llms


def generated(root: Path) -> dict[Path, str]:
    registry = Registry.installed()
    schemas = {name: schema_of(kind.shape) for name, kind in KINDS.items() if kind.shape}
    return {
        root / "docs/intents.md": reference.page(registry),
        root / "docs/failures.md": failures.page(),
        root / "llms.txt": llms.page(make_parser(), registry, root / "README.md"),
        **{root / f"docs/schemas/{name}.json": json.dumps(schema) + "\n" for name, schema in schemas.items()},
    }


if __name__ == "__main__":
    for path, text in generated(Path()).items():
        path.write_text(text, "utf-8")
