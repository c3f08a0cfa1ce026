import subprocess
from pathlib import Path

import pytest

from dwim import Selector
from dwim.intents.catalog import project, source
from support import Direct, git, put

SCRIPTS = '{"scripts": {"test": "vitest", "dev": "vite", "start": "node ."}}'


@pytest.fixture
def dwim(home):
    direct = Direct(home, project, source)
    direct.cwd = home / "project"
    direct.cwd.mkdir()
    return direct


def fill(folder, files):
    for name, text in files.items():
        put(folder / name, text)


@pytest.mark.parametrize(
    ("files", "intent", "command"),
    [
        ({"Makefile": "test: all\n\ttrue\n", "Cargo.toml": ""}, "run_tests", "make test"),
        ({"Makefile": "test := 1\ndocs:\n", "Cargo.toml": ""}, "run_tests", "cargo test"),
        ({"Makefile": "app: app.c\n"}, "run_build", "make"),
        ({"justfile": "set shell := ['sh']\nfmt *args='':\n  true\n"}, "run_format", "just fmt"),
        ({"package.json": SCRIPTS}, "run_project", "npm run dev"),
        ({"package.json": SCRIPTS, "pnpm-lock.yaml": ""}, "run_tests", "pnpm run test"),
        ({"package.json": SCRIPTS, "bun.lock": ""}, "run_tests", "bun run test"),
        ({"package.json": '{"packageManager": "yarn@4.1.0", "scripts": {"lint": "x"}}'}, "run_lint", "yarn run lint"),
        ({"go.mod": "", "cmd/api/main.go": ""}, "run_project", "go run ./cmd/api"),
        ({"pyproject.toml": "[tool.ruff]", "uv.lock": ""}, "run_lint", "uv run ruff check ."),
        ({"pyproject.toml": "[tool.poetry]\nname = 'x'"}, "run_build", "poetry build"),
        ({"pyproject.toml": "", ".venv/bin/python": ""}, "run_tests", ".venv/bin/python -m pytest"),
        ({"tox.ini": "[testenv]"}, "run_tests", "tox"),
        ({"manage.py": ""}, "run_project", "python3 manage.py runserver"),
        ({"pom.xml": "", "mvnw": ""}, "run_build", "./mvnw package"),
        ({"build.gradle.kts": ""}, "run_tests", "gradle test"),
        ({"CMakeLists.txt": ""}, "run_build", "cmake -S . -B build && cmake --build build"),
        ({"composer.json": '{"scripts": {"test": "phpunit"}}'}, "run_tests", "composer run-script test"),
        ({"Gemfile": "gem 'rspec'"}, "run_tests", "bundle exec rspec"),
        ({"mix.exs": ""}, "run_format", "mix format"),
    ],
)
def test_the_projects_own_command_is_offered(dwim, files, intent, command):
    fill(dwim.cwd, files)
    assert dwim.result(intent).command == command


def test_the_command_works_from_a_subfolder_and_leaves_the_shell_there(dwim):
    fill(dwim.cwd, {"Makefile": "test:\n\t@echo passed\n", "src/deep/x": ""})
    dwim.cwd /= "src/deep"
    line = dwim.result("run_tests").command + "; pwd"
    said = subprocess.check_output(["sh", "-c", line], cwd=dwim.cwd, env=dwim.env, text=True)
    assert said.split() == ["passed", str(dwim.cwd)]


def test_no_command_is_guessed_or_taken_from_the_home_folder(dwim, home):
    put(home / "Makefile", "test:\n")
    put(dwim.cwd / "package.json", '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}')
    assert "cannot tell how to test" in dwim.call("run_tests").failure.message
    put(dwim.cwd / "package.json", "{")
    assert "package.json cannot be read" in dwim.call("run_tests").failure.message


def test_tasks_are_listed_with_what_they_are_for(dwim):
    makefile = ".PHONY: a\nX := 1\n# Ship it\ndeploy: a.o\n\techo a: b\nclean tidy: ## Sweep up\n%.o: %.c\nout/a.o:\n"
    fill(dwim.cwd, {"Makefile": makefile, "package.json": '{"scripts": {"a b": "vite"}}'})
    listed = {row["command"]: row["about"] for row in dwim.result("project_tasks").rows}
    assert listed == {
        "make deploy": "Ship it",
        "make clean": "Sweep up",
        "make tidy": "Sweep up",
        "npm run 'a b'": "vite",
    }


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "pyproject.toml",
            "[project]\ndependencies = ['a[x]>=1; os_name==\"nt\"']\n[dependency-groups]\ndev = ['b', {include-group = 'c'}]",
            [("a[x]", ">=1", ""), ("b", "", "dev")],
        ),
        ("requirements-dev.txt", "# no\n-r x.txt\na==2 # why\ngit+https://example.com/x\n", [("a", "==2", "dev")]),
        (
            "package.json",
            '{"dependencies": {"a": "^1"}, "devDependencies": {"b": "2"}}',
            [("a", "^1", ""), ("b", "2", "dev")],
        ),
        (
            "Cargo.toml",
            "[dependencies]\na = '1'\nb = {version = '2'}\nc.workspace = true",
            [("a", "1", ""), ("b", "2", ""), ("c", "workspace", "")],
        ),
        (
            "go.mod",
            "go 1.22\nrequire x.io/a v1.0.0\nrequire (\n\tx.io/b v2.0.0\n\tx.io/c v3.0.0 // indirect\n)",
            [("x.io/a", "v1.0.0", ""), ("x.io/b", "v2.0.0", "")],
        ),
        (
            "pom.xml",
            "<project xmlns='urn:x'><dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId><scope>test</scope></dependency></dependencies></project>",
            [("g:a", "", "test")],
        ),
        ("build.gradle", "dependencies {\n  implementation 'g:a:1'\n}", [("g:a", "1", "implementation")]),
        ("Gemfile", "gem 'rails', '~> 7'\n# gem 'no'", [("rails", "~> 7", "")]),
        ("mix.exs", '[{:plug, "~> 1.0"}, {:ok, "no"}]', [("plug", "~> 1.0", "")]),
    ],
)
def test_declared_dependencies_are_listed(dwim, name, text, expected):
    put(dwim.cwd / name, text)
    assert [(row["name"], row["version"], row["group"]) for row in dwim.result("dependencies").rows] == expected


def test_todos_skip_what_is_ignored_or_vendored_unless_it_is_named(dwim):
    code = 'TODO_LIST = "TODO"\nx = 1  # TODO: later\n'
    fill(dwim.cwd, {"a.py": code, ".gitignore": "out/\n", "out/b.js": "// FIXME now", "node_modules/c.js": "// TODO"})
    git(dwim.cwd, "init")
    assert dwim.result("todos").rows == [{"path": str(dwim.cwd / "a.py"), "line": 2, "text": "TODO: later"}]
    for named, text in (("out", "FIXME now"), ("out/b.js", "FIXME now"), ("node_modules", "TODO")):
        assert [row["text"] for row in dwim.result("todos", files=Selector(paths=(dwim.cwd / named,))).rows] == [text]


@pytest.mark.parametrize(
    ("name", "uses", "definitions"),
    [
        ("a.py", "Load()\ndef Loader(): ...\nLoad == 1\n    Load=1,", "async def Load():\nclass Load:\nLoad: int = 1"),
        (
            "a.ts",
            "Load(x);\nLoad(function () {\nimport {Load} from 'x'",
            "export default async function Load() {\nexport const Load = () => 1\n  async Load(a: T): Promise<T> {\ninterface Load {",
        ),
        ("a.go", "\tLoad()\n\tx := Load", "func (s *S) Load() {\ntype Load struct {\n\tLoad = 3"),
        ("a.rs", "let x = Load();\nimpl Load {", "pub(crate) async fn Load() {\nstruct Load;\npub const Load: u8 = 1;"),
        (
            "A.java",
            "  return Load(x);\n  int y = Load(x);\n  Load(x);\n  new Load();\n  a.Load(x);",
            "public final class Load {\n  private List<T> Load(int x) {\n  static final int Load = 1;",
        ),
        (
            "a.c",
            "int Load(void);\n  Load(1);\n  if (Load(1)) {\n  return Load(1,",
            "static char *Load(int x)\n#define Load 1\nstruct Load {\n} Load;",
        ),
        ("a.rb", "Load.new\nx = Load", "  def self.Load(x)\nclass A::Load < B\nLoad = 1"),
        ("script", "#!/bin/bash\nLoad x\necho $Load", "Load() {\nfunction Load {\nexport Load=1"),
    ],
)
def test_definitions_are_told_from_uses(dwim, name, uses, definitions):
    put(dwim.cwd / name, f"{uses}\n{definitions}\n")
    found = [row["text"] for row in dwim.result("definition", name="Load").rows]
    assert found == [line.strip() for line in definitions.splitlines()]


def test_a_definition_is_sought_in_the_whole_repository_and_then_in_any_case(dwim):
    fill(dwim.cwd, {"lib/a.py": "\nclass UserService: ...", "vendor/b.py": "class UserService: ...", "docs/x": ""})
    git(dwim.cwd, "init")
    top, dwim.cwd = dwim.cwd, dwim.cwd / "docs"
    assert [(row["path"], row["line"]) for row in dwim.result("definition", name="a.userservice()").rows] == [
        (str(top / "lib/a.py"), 2)
    ]


@pytest.mark.parametrize(
    ("editor", "command"),
    [
        ("/usr/bin/nvim", "/usr/bin/nvim +7 './+a b'"),
        ("code --wait", "code --wait --goto './+a b':7"),
        ("hx", "hx './+a b':7"),
        ("kate", "kate --line 7 './+a b'"),
        ("unheard-of", "unheard-of './+a b'"),
    ],
)
def test_each_editor_is_sent_to_the_line_in_its_own_way(dwim, editor, command):
    dwim.env.update(VISUAL=editor, EDITOR="ed")
    assert dwim.result("open", file=put(dwim.cwd / "+a b"), line=7).command == command


def test_opening_falls_back_on_an_installed_editor_and_creates_nothing(dwim, home):
    dwim.env["PATH"] = str(home / "bin")
    assert "set EDITOR" in dwim.call("open", file=put(dwim.cwd / "a.txt")).failure.message
    put(home / "bin/vi").chmod(0o755)
    assert dwim.result("open", file=Path("a.txt")).command == "vi a.txt"
    assert dwim.call("open", file=Path("new.txt")).failure.code == "not_found"


def test_what_is_not_text_needs_a_display(dwim, home):
    report = put(dwim.cwd / "report.pdf", "%PDF")
    assert dwim.call("open", file=report).failure.code == "no_display"
    put(home / "bin/xdg-open").chmod(0o755)
    dwim.env.update(DISPLAY=":0", PATH=str(home / "bin"))
    assert [dwim.result("open", file=path).command for path in (report, dwim.cwd)] == [
        "xdg-open report.pdf",
        "xdg-open .",
    ]
