"""What each toolchain's commands are, for a project that defines no task of its own."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from dwim.services.system.manifests import document, table, text_of

Commands = dict[str, str]

_PYTHON = (
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "tox.ini",
    "pytest.ini",
    "requirements.txt",
    "Pipfile",
    "manage.py",
)
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile": "pipenv"}
_CMAKE = "cmake -S . -B build && cmake --build build"
_FIXED: dict[str, Commands] = {
    "Cargo.toml": {
        "test": "cargo test", "build": "cargo build", "lint": "cargo clippy", "format": "cargo fmt", "run": "cargo run",
    },
    "mix.exs": {"test": "mix test", "build": "mix compile", "format": "mix format", "run": "mix run --no-halt"},
    "deno.json": {"test": "deno test", "lint": "deno lint", "format": "deno fmt"},
    "Package.swift": {"test": "swift test", "build": "swift build", "run": "swift run"},
    "build.zig": {"test": "zig build test", "build": "zig build", "format": "zig fmt .", "run": "zig build run"},
    "CMakeLists.txt": {"test": f"{_CMAKE} && ctest --test-dir build", "build": _CMAKE},
}  # fmt: skip


def conventions(folder: Path) -> Iterator[tuple[Path, Commands]]:
    """For each toolchain that the folder uses: the file that shows it, and its command for each job."""
    yield from ((folder / name, commands) for name, commands in _FIXED.items() if (folder / name).is_file())
    for names, commands_of in (
        (("go.mod",), _go),
        (_PYTHON, _python),
        (("pom.xml",), _maven),
        (("build.gradle", "build.gradle.kts"), _gradle),
        (("Gemfile",), _ruby),
        (("composer.json",), _php),
        (("compose.yaml", "compose.yml", "docker-compose.yml"), lambda source: {"run": "docker compose up"}),
    ):
        if source := next((folder / name for name in names if (folder / name).is_file()), None):
            yield source, {job: command for job, command in commands_of(source).items() if command}


def _first(evidence: str, **commands: str) -> str:
    """The command of the first tool that the project's files mention."""
    return next((command for tool, command in commands.items() if tool in evidence), "")


def _go(source: Path) -> Commands:
    folder = source.parent
    mains = ["."] if (folder / "main.go").exists() else [f"./cmd/{p.parent.name}" for p in folder.glob("cmd/*/main.go")]
    return {
        "test": "go test ./...",
        "build": "go build ./...",
        "lint": "golangci-lint run" if any(folder.glob(".golangci.*")) else "go vet ./...",
        "format": "go fmt ./...",
        "run": f"go run {shlex.quote(mains[0])}" if len(mains) == 1 else "",
    }


def _python(source: Path) -> Commands:
    folder = source.parent
    project = document(folder / "pyproject.toml")
    files = [*(folder / name for name in (*_PYTHON, ".pre-commit-config.yaml")), *folder.glob("requirements*.txt")]
    evidence = " ".join([*map(text_of, files), *(path.name for path in folder.iterdir() if path.is_file())])
    manager = next((name for lock, name in _PYTHON_LOCKS.items() if (folder / lock).exists()), "")
    manager = manager or ("poetry" if table(project, "tool", "poetry") else "")
    venv = next((f"{name}/bin/" for name in (".venv", "venv") if (folder / name / "bin/python").exists()), "")
    prefix = f"{manager} run " if manager else venv
    python, django = f"{prefix}python" if prefix else "python3", (folder / "manage.py").is_file()
    test = f"{python} -m pytest"
    if "[testenv" in text_of(folder / "tox.ini") and not prefix:
        test = "tox"
    elif django and "pytest" not in evidence:
        test = f"{python} manage.py test"
    starts = [f"{python} manage.py runserver"] if django else []
    starts += [prefix + shlex.quote(name) for name in table(project, "project", "scripts") if name[:1].isalnum()]
    starts += [f"{python} {name}" for name in ("main.py", "app.py") if (folder / name).is_file()]
    lint = _first(evidence, ruff="ruff check .", flake8="flake8", pylint="pylint --recursive=y .", mypy="mypy .")
    formatter = _first(evidence, black="black .", ruff="ruff format .")
    build = f"{manager} build" if manager in ("uv", "poetry", "pdm") else f"{python} -m build"
    return {
        "test": test,
        "build": build if source.name in ("pyproject.toml", "setup.py") else "",
        "lint": lint and prefix + lint,
        "format": formatter and prefix + formatter,
        "run": starts[0] if starts else "",
    }


def _maven(source: Path) -> Commands:
    mvn, pom = "./mvnw" if source.with_name("mvnw").exists() else "mvn", text_of(source)
    return {
        "test": f"{mvn} test",
        "build": f"{mvn} package",
        "lint": _first(pom, checkstyle=f"{mvn} checkstyle:check", spotless=f"{mvn} spotless:check"),
        "format": _first(pom, spotless=f"{mvn} spotless:apply"),
        "run": f"{mvn} spring-boot:run" if "spring-boot" in pom else "",
    }


def _gradle(source: Path) -> Commands:
    gradle, script = "./gradlew" if source.with_name("gradlew").exists() else "gradle", text_of(source)
    return {
        "test": f"{gradle} test",
        "build": f"{gradle} build",
        "lint": f"{gradle} check",
        "format": _first(script, spotless=f"{gradle} spotlessApply"),
        "run": _first(script, springframework=f"{gradle} bootRun", application=f"{gradle} run"),
    }


def _ruby(source: Path) -> Commands:
    gems, rails = text_of(source), (source.parent / "bin/rails").exists()
    return {
        "test": _first(gems, rspec="bundle exec rspec") or ("bin/rails test" if rails else "bundle exec rake test"),
        "build": "bundle exec rake build" if any(source.parent.glob("*.gemspec")) else "",
        "lint": _first(gems, rubocop="bundle exec rubocop"),
        "format": _first(gems, rubocop="bundle exec rubocop --autocorrect"),
        "run": "bin/rails server" if rails else "",
    }


def _php(source: Path) -> Commands:
    packages = text_of(source)
    return {
        "test": _first(packages, pestphp="vendor/bin/pest", phpunit="vendor/bin/phpunit"),
        "lint": _first(packages, phpstan="vendor/bin/phpstan analyse", php_codesniffer="vendor/bin/phpcs"),
        "format": "vendor/bin/php-cs-fixer fix" if "php-cs-fixer" in packages else "",
        "run": "php artisan serve" if source.with_name("artisan").exists() else "",
    }
