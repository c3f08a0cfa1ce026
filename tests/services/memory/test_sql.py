from dataclasses import replace

import pytest

from dwim.services.memory import sql


@pytest.fixture
def ask(mind):
    mind.ran("ls"), mind.enter("api").ran("make", 2, "error: no"), mind.ran("make")
    agent = replace(mind.caller, principal="agent:coder")
    return lambda text: mind.runtime.gate.call("query_memory", {"sql": text}, agent)


def test_one_select_sees_every_project(ask):
    rows = ask("SELECT text, count(*) AS runs, sum(status != 0) AS failed FROM history GROUP BY text;").result.rows
    assert rows == [{"text": "ls", "runs": 1, "failed": 0}, {"text": "make", "runs": 2, "failed": 1}]
    assert len(ask("select * from memories join uses on memory = id").result.rows) == 3
    assert ask("select 1 as a, 2 as a, x'ff' as b, 1e999 as c").data()["result"] == [
        {"a": 1, "a:2": 2, "b": "ff", "c": "inf"}
    ]


def test_it_works_before_anything_is_remembered(mind):
    assert mind.result("query_memory", sql="select count(*) as n from history").rows == [{"n": 0}]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM book0.uses", "UPDATE book0.memories SET text = 'x'", "DROP TABLE book0.uses", "DROP VIEW history",
        "CREATE TABLE t (a)", "PRAGMA book0.user_version = 9", "ATTACH '{home}/new.db' AS new", "VACUUM INTO '{home}/new.db'",
        "SELECT 1; DELETE FROM book0.uses", "SELECT load_extension('x')", "BEGIN EXCLUSIVE",
        "WITH t AS (SELECT 1) INSERT INTO book0.about VALUES ('a', 'b')",
    ],
)  # fmt: skip
def test_nothing_else_is_allowed(ask, mind, statement):
    before = {path: path.read_bytes() for path in mind.library.folder.iterdir()}
    assert ask(statement.format(home=mind.home)).failure.code in ("read_only", "bad_query")
    assert {path: path.read_bytes() for path in mind.library.folder.iterdir()} == before
    assert not (mind.home / "new.db").exists()


def test_time_rows_and_size_are_limited(ask, monkeypatch):
    monkeypatch.setattr(sql, "SECONDS", 1)
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"
    assert ask(endless.format("count(*)")).failure.code == "limit_reached"
    result = ask(endless.format("i")).result
    assert len(result.rows) == sql.MOST_ROWS and "only the first" in result.note
    assert "too big" in ask("SELECT zeroblob(1e9)").failure.message


@pytest.mark.parametrize(
    "text", ["select nope from history", "selct", "-- nothing", "select 1; select 2", "select ?", "a\0b"]
)
def test_a_bad_query_says_what_is_wrong(ask, text):
    assert ask(text).failure.code == "bad_query"
