"""Settings, records and small edits, as people ask for them."""

import pytest

from support import put

ORDERS = "id,city,amount,status\n1,Paris,240,paid\n2,Oslo,9,open\n3,Paris,30,open\n"


@pytest.mark.parametrize(
    ("name", "before", "line", "after"),
    [
        ("c.yaml", "timeout: 10 # s\n", "set timeout to 30 in c.yaml", "timeout: 30 # s\n"),
        ("c.yaml", "retries: 3\r\n", "change retries from 3 to 5 in c.yaml", "retries: 5\r\n"),
        (".env", "DEBUG=true\n", "set DEBUG to false in .env", "DEBUG=false\n"),
        ("p.json", '{\n "version": "1.0",\n "a": 1\n}', "set version to 2.1 in p.json", '{\n "version": "2.1",\n "a": 1\n}'),
        ("a.log", "1\n2\n3\n4\n", "keep only the last 2 lines of a.log", "3\n4\n"),
        ("a.log", "1\n2\n3\n4\n", "keep only the first 3 lines of a.log", "1\n2\n3\n"),
        ("a.txt", "1\n2\n3\n4\n", "delete from line 3 in a.txt", "1\n2\n"),
        ("a.py", "total = subtotal\n", "rename total to due in a.py", "due = subtotal\n"),
        ("src/app.py", "x = 1\n", "add import sys to the top of app.py", "import sys\nx = 1\n"),
        (".gitignore", "a\n", "add .DS_Store and .idea to .gitignore", "a\n.DS_Store\n.idea\n"),
        (".gitignore", "a\n.env\n", "remove .env from .gitignore", "a\n"),
        ("s.json", '{"port": 1, "a": 2}', "set port to 4000 in s.json", '{"port": 4000, "a": 2}'),
        ("s.yaml", "debug: true\r\n", "turn off debug in s.yaml", "debug: false\r\n"),
        ("db.py", 'HOST="a"\nuse(HOST)\n', "change HOST to db.local in db.py", 'HOST="db.local"\nuse(HOST)\n'),
        ("db.py", "PORT = 80\n", "change PORT to 9000 in db.py", "PORT = 9000\n"),
        ("db.py", "PORT = 80\n", "change PORT to DB_PORT in db.py", "DB_PORT = 80\n"),
        ("a.md", "version 1.0.0\n", "bump version to 1.1.0 in a.md", "version 1.1.0\n"),
        (".env", "PORT=3000\n", "change the port from 3000 to 4000 in .env", "PORT=4000\n"),
        ("u.csv", "id,city\n1,Rome\n2,Oslo\n", "keep only lines containing Oslo in u.csv", "id,city\n2,Oslo\n"),
        ("u.csv", "id,age\n1,31\n", "remove the header from u.csv", "1,31\n"),
    ],
)  # fmt: skip
def test_an_edit_does_what_was_said(user, home, name, before, line, after):
    path = put(home / name, before)
    user.done(line)
    assert path.read_bytes().decode() == after


def test_a_plan_warns_of_what_it_breaks_and_of_what_it_passes_over(user, home):
    put(home / "u.json", '{\n "name": 8000,\n "age": 1\n}\n'), put(home / ".env", "PORT=8000\n")
    assert "no longer parses" in user.ask("delete the lines containing age in u.json").outcome.plan.notes[0]
    assert "also in .env" in user.ask("replace 8000 with 8080 everywhere").outcome.plan.notes[0]


@pytest.mark.parametrize(
    ("condition", "ids"),
    [("status is open", "23"), ("amount is over 29", "13"), ("amount < 10", "2"), ("city is not Paris", "2")],
)
def test_rows_are_chosen_by_a_column(user, home, condition, ids):
    put(home / "orders.csv", ORDERS)
    assert [row["id"] for row in user.done(f"show the rows where {condition} in orders.csv").result.rows] == [*ids]


def test_a_list_of_records_has_columns_and_a_dotenv_has_keys(user, home):
    put(home / "users.json", '{"users": [{"age": 30}, {"age": 40}]}'), put(home / ".env", 'export PORT="80" # web\r\n')
    assert user.done("average age in users.json").result.data["mean"] == 35
    assert user.text("what is PORT in .env") == "80"


def test_what_is_saved_is_the_data_and_not_its_layout(user, home):
    put(home / "orders.csv", 'id,note\n2,=cmd()\n1,"a, b"\n'), put(home / "a.log", "INFO a\nERROR b\n")
    user.done("show orders.csv sorted by id"), user.done("save that to sorted.csv")
    assert (home / "sorted.csv").read_text() == 'id,note\n1,"a, b"\n2,\'=cmd()\n'
    user.done("show the lines with INFO in a.log"), user.done("save that to info.txt")
    assert (home / "info.txt").read_text() == "INFO a\n"


def test_files_that_would_no_longer_open_are_not_joined(user, home):
    put(home / "a.pdf", "a"), put(home / "b.pdf", "b")
    assert "pdfunite" in user.do("join a.pdf and b.pdf into all.pdf").failure.message


def test_a_day_is_named_by_its_place_in_the_month(user):
    assert "11 March 2031" in user.text("what date is the second tuesday of march 2031")
