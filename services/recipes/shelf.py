"""Where recipes are: a file, the config folder's `recipes/`, or the examples that come with dwim."""

from pathlib import Path

from dwim.services.capability import fence
from dwim.services.capability.context import Context
from dwim.services.config.folders import in_home
from dwim.services.config.yaml_file import read_bounded
from dwim.services.failure import Failed
from dwim.services.recipes.recipe import slug_of

FOLDER = "recipes"
EXAMPLES = Path(__file__).with_name("examples")


def shelved(context: Context) -> dict[str, Path]:
    """By the name of each file. The user's hide examples of the same name."""
    with fence.around(None):
        folders = (EXAMPLES, context.staff.folders.config / FOLDER)
        files = (path for folder in folders for path in sorted(folder.glob("[!.]*")) if path.is_file())
        return {path.stem.lower(): path for path in files if path.suffix.lower() in (".yaml", ".yml")}


def read(context: Context, named: str) -> tuple[bytes, str]:
    """Its text, and what to call its file. Any principal may run the user's own, though it may not read them."""
    path, shelf = in_home(named, context.env, context.cwd), shelved(context)
    if not (path.is_file() and (path.suffix or "/" in named)):
        stem = named.lower().removesuffix(".yaml").removesuffix(".yml")
        beside = (each for each in (Path(f"{path}.yaml"), Path(f"{path}.yml")) if each.is_file())
        path = shelf.get(stem) or shelf.get(slug_of(stem)) or next(beside, path)
    if not path.is_file():
        raise Failed("not_found", f"There is no file or recipe called {named}. There are: {', '.join(shelf)}.")
    with fence.around(None if path in shelf.values() else fence.current()):
        return read_bounded(path), context.show(path)
