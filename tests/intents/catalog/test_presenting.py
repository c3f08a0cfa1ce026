import pytest

from support import put, run_json


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("make that a report", "find-report.html"),
        ("Turn this into an HTML report, please", "find-report.html"),
        ("can you create a report from those with a chart", "find-report.html"),
        ("make that a report called weekly", "weekly.html"),
        ("export the results as html to 'my logs.html'", "my logs.html"),
        ("/report out/a.html", "out/a.html"),
        ("/report", "find-report.html"),
    ],
)
def test_a_report_is_asked_for_in_many_ways(user, home, line, name):
    put(home / "a.log", "x"), put(home / "b.log", "xx")
    user.done("find the log files")
    user.done(line)
    assert all(text in (home / name).read_text() for text in ("a.log", "<svg", "<title>find the log files"))


def test_a_second_report_is_a_second_file_and_holds_no_secret(user, home):
    put(home / "notes.txt", "token = ghp_" + "a1B2" * 9)
    assert user.do("make that a report").failure.code == "nothing_matched"
    user.done("show notes.txt"), user.done("make that a report"), user.done("make that a report")
    assert "token" in (text := (home / "show-report-2.html").read_text()) and "a1B2" not in text


def test_a_script_makes_one_in_a_line(home, kernel):
    put(home / "a.log", "x")
    assert run_json(home, "do", "--yes", "what's eating my disk, then make that a report")[1]["applied"]
    assert "a.log" in (home / "disk-usage-report.html").read_text()


def test_a_report_is_made_of_a_request_and_charts_a_table_s_numbers(user, home):
    (
        put(home / "sales.csv", "id,region,units\n1,north,5\n2,south,20\n"),
        (home / "Documents").mkdir(),
        (home / "sub").mkdir(),
    )
    assert user.ask("make a report of the biggest files").then == "make that a report"
    user.done("show sales.csv as a table, then make that a report")
    user.cwd = home / "sub"
    user.done("make that a report in Documents")
    text = (home / "Documents/table-report.html").read_text()
    assert all(each in text for each in ("by units", 'width="0.2500"', "<h1>show sales.csv as a table</h1>"))
