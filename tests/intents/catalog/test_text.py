import hashlib
import json
import os

import pytest

from support import picture, put

SALES = 'Region,Unit Price,note\nnorth,10,a\nsouth,2.5,"b, c"\nnorth,100,d\n'
SPELLINGS = {
    "plain": SALES,
    "excel": "\ufeff" + SALES.replace("\n", "\r\n") + ",,\r\n\r\n",
    "european": "sep=;\nRegion;Unit Price;note\nnorth;10;a\nsouth;2,5;b, c\nnorth;100;d\n",
    "titled": "Sales report,,\n# exported today\n\n" + SALES,
    "tabs": SALES.replace(",", "\t").replace("b\t c", "b, c"),
    "padded": '\nRegion, Unit Price, note\nnorth, $10, a\n\nsouth, 2.50, "b, c"\nnorth, 100, d',
}


@pytest.fixture(autouse=True)
def files(home):
    put(home / "list.txt", "pear\napple 10\npear\n\napple 9\n")
    put(home / "long.log", "".join(f"line {n} {'ERROR error' * (n % 10 == 0)}\n" for n in range(1, 31)))
    put(home / "conf.yaml", "server:\n  port: 80\n  hosts: [a, b]\nsince: 2024-01-02\n")


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("show the first 2 lines of list.txt", "pear\napple 10"),
        ("what's the last line of list.txt", "apple 9"),
        ("show lines 2 to 3 of list.txt", "apple 10\npear"),
        ("show list.txt sorted", "\napple 9\napple 10\npear\npear"),
        ("show the unique lines of list.txt", "pear\napple 10\n\napple 9"),
        ("print list.txt from the last line to the first", "apple 9\n\npear\napple 10\npear"),
        ("how many times does error appear in long.log", "6 times, on 3 lines in 1 file"),
        ("what is server.port in conf.yaml", "80"),
        ("encode 'a b&c' for a url", "a%20b%26c"),
        ("encode hello in base64", "aGVsbG8="),
        ("decode aGVsbG8 from base64", "hello"),
    ],
)
def test_text_is_shown_as_asked(user, line, text):
    assert user.text(line) == text


def test_lines_words_and_characters_are_counted(user, home):
    put(home / "é.txt", "\ufeffé a\r\nb")
    counts = [
        user.done(f"how many {unit} are in é.txt").result.rows[0][unit] for unit in ("lines", "words", "characters")
    ]
    assert counts == [2, 3, 6]


def test_a_search_can_be_anchored_or_inverted(user):
    assert [row["line"] for row in user.done("show the lines of list.txt that start with apple").result.rows] == [2, 5]
    assert [row["line"] for row in user.done("show the lines in list.txt that don't contain apple").result.rows] == [
        1,
        3,
        4,
    ]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_csv_reads_the_same_however_it_was_saved(user, home, spelling):
    put(home / "sales.csv", SPELLINGS[spelling])
    assert user.done("sum the price column of sales.csv").result.data["sum"] == 112.5
    assert [row["note"] for row in user.done("sort sales.csv by price, highest first").result.rows] == [
        "d",
        "a",
        "b, c",
    ]
    assert user.done("show the region column of sales.csv").result.rows == [
        {"Region": name} for name in ("north", "south", "north")
    ]
    assert user.done("most common values in the region column of sales.csv").result.rows[0]["count"] == 2


def test_an_unknown_column_is_answered_with_the_known_ones(user, home):
    put(home / "sales.csv", SALES)
    assert "Region, Unit Price, note" in user.do("sum the weight column of sales.csv").failure.message


def test_data_converts_and_a_formula_stays_text(user, home):
    assert json.loads(user.text("show conf.yaml as json"))["since"] == "2024-01-02"
    put(home / "rows.json", '[{"a": "=1+1", "b": -2}]')
    assert user.text("convert rows.json to csv") == "a,b\n'=1+1,-2"


def test_invalid_data_is_named_with_its_line(user, home):
    put(home / "bad.json", '{\n"a": 1,\n}')
    put(
        home / "bomb.yaml",
        "a: &a [1,1,1,1,1,1,1,1,1]\n"
        + "".join(f"{y}: &{y} [{f'*{x},' * 9}]\n" for x, y in zip("abcdefghi", "bcdefghij", strict=True)),
    )
    assert user.done("is bad.json valid json").result.rows[0]["line"] == 3
    assert "over 5,000,000 values" in user.done("is bomb.yaml valid").result.rows[0]["verdict"]


@pytest.mark.parametrize(
    ("line", "after"),
    [
        ("replace pear with fig in list.txt", "fig\napple 10\nfig\n\napple 9\n"),
        ("remove the blank lines from list.txt", "pear\napple 10\npear\napple 9\n"),
        ("remove the duplicate lines from list.txt", "pear\napple 10\n\napple 9\n"),
        ("delete the lines containing apple from list.txt", "pear\npear\n\n"),
        ("delete line 2 of list.txt", "pear\npear\n\napple 9\n"),
        ("add buy milk to list.txt", "pear\napple 10\npear\n\napple 9\nbuy milk\n"),
        ("add figs to the top of list.txt", "figs\npear\napple 10\npear\n\napple 9\n"),
        ("delete the last line of list.txt", "pear\napple 10\npear\n\n"),
        ("replace spaces with tabs in list.txt", "pear\napple\t10\npear\n\napple\t9\n"),
        ("empty list.txt but keep the file", ""),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_an_edit_is_previewed_keeps_the_rest_and_is_undone(user, home, line, after, ending):
    path = put(home / "list.txt", "pear\napple 10\npear\n\napple 9\n".replace("\n", ending))
    path.chmod(0o664)
    before = picture(home)
    assert user.ask(line).outcome.plan.diff and picture(home) == before
    user.done(line)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (after.replace("\n", ending).encode(), 0o664)
    user.done("undo")
    assert picture(home) == before


def test_replacing_keeps_a_bom_odd_bytes_and_links_and_passes_binaries(user, home):
    (
        put(home / "src/a.txt", b"\xef\xbb\xbfold \xff"),
        put(home / "src/b.bin", b"old\0"),
        (home / "link.txt").symlink_to("src/a.txt"),
    )
    user.done('replace "old" with "mid" in src')
    user.done('replace "mid" with "new" in link.txt')
    assert [(home / name).read_bytes() for name in ("src/a.txt", "src/b.bin")] == [b"\xef\xbb\xbfnew \xff", b"old\0"]
    assert (home / "link.txt").is_symlink()


def test_leaving_a_file_out_of_a_replacement_leaves_it_whole(user, home):
    put(home / "src/a.txt", "old"), put(home / "src/b.txt", "old")
    turn = user.runtime.conversation.leave_out(user.ask('replace "old" with "new" in src'), [1], user.caller)
    assert user.pick(turn, 1).outcome.applied
    assert [(home / "src" / name).read_text() for name in ("a.txt", "b.txt")] == ["old", "new"]


def test_a_plan_warns_of_a_program_that_writes_to_the_file(user, home):
    with (home / "long.log").open("a"):
        assert "go on writing" in user.ask("empty long.log but keep the file").outcome.plan.notes[-1]


def test_files_are_joined_in_the_order_named_and_an_answer_is_saved(user, home):
    put(home / "a.txt", "a"), put(home / "b.txt", "b\n")
    user.done("join b.txt and a.txt into both.txt")
    user.done("show both.txt sorted")
    user.done("save that to sorted.txt")
    assert [(home / name).read_text() for name in ("both.txt", "sorted.txt")] == ["b\na\n", "a\nb\n"]


def test_line_endings_convert_both_ways(user, home):
    user.done("convert list.txt to windows line endings")
    assert (home / "list.txt").read_bytes().count(b"\r\n") == 5
    user.done("convert list.txt to unix line endings")
    assert b"\r" not in (home / "list.txt").read_bytes()


def test_checksums_and_comparisons(user, home):
    assert (
        user.done("md5 of list.txt").result.rows[0]["checksum"]
        == hashlib.md5((home / "list.txt").read_bytes()).hexdigest()
    )
    (
        put(home / "one/x", (home / "long.log").read_text().replace("line 25", "changed")),
        put(home / "two/x"),
        put(home / "two/y"),
    )
    assert "@@ -22,7 +22,7 @@" in user.text("compare long.log and one/x")
    rows = user.done("compare the folders one/ and two/").result.rows
    assert [(row["state"], os.path.basename(row["path"])) for row in rows] == [("differs", "x"), ("only here", "y")]


def test_a_password_has_the_length_asked_for(user):
    first, second = (user.text("generate a 32 character password") for _ in range(2))
    assert len(first) == 32 and first != second


@pytest.mark.parametrize("line", ["merge a.txt into b.txt", "append a.txt to b.txt"])
def test_a_file_that_is_added_to_keeps_what_it_held(user, home, line):
    put(home / "a.txt", "a\n"), put(home / "b.txt", "b\n")
    user.done(line)
    assert (home / "b.txt").read_text() == "b\na\n"


def test_a_word_is_replaced_whole_and_a_setting_is_not_renamed_to_its_value(user, home):
    put(home / "a.txt", "foo food")
    user.done("replace the word foo with baz in a.txt")
    assert (home / "a.txt").read_text() == "baz food"
    assert user.ask("change port to 9090 in conf.yaml").outcome.plan.title == "Set port to 9090 in conf.yaml"
    assert user.do("delete the price column from a.txt").failure


def test_thousands_follow_the_decimal_mark_and_a_total_is_not_added_twice(user, home):
    put(home / "s.csv", "region;price\na;2,5\nb;1.200\nc;1 000\nTotal;2.202,5\n")
    assert user.done("sum the price column of s.csv").result.data["sum"] == 2202.5
