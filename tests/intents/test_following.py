"""Short lines that lean on the one before, and words that are settled by what is on the disk."""

import os

import pytest

from dwim.intents.exchange import answer_in
from support import put


@pytest.fixture
def shop(user, home):
    for age, name in enumerate("invoice-dec.pdf invoice-nov.pdf lease.pdf a.jpg b.jpg resume.docx".split(), 1):
        put(home / "Downloads" / name, name, days_old=10 * age)
    put(home / "Downloads/photos.zip", "zip"), put(home / "Documents/thesis/one.tex"), put(home / "Documents/w2.pdf")
    user.cwd = home / "code/shop"
    for name in ("names.txt", "docs/guide.md", "docs/more.md", "data/x.csv", "Own.pdf"):
        put(user.cwd / name, "x\n", days_old=100)
    put(user.cwd / "notes.txt", "one\ntwo\ndebug\n")
    return user


def planned(user, *lines):
    """What the last line's plan would take from its place."""
    for line in lines:
        turn = user.ask(line)
    assert turn.outcome.plan, turn.outcome.failure
    return sorted(os.path.basename(effect.needs) for effect in turn.outcome.plan.effects if effect.needs)


@pytest.mark.parametrize(
    ("lines", "understood"),
    [
        ("move notes.txt to docs; to Documents instead", "move · notes.txt · to ~/Documents"),
        ("move notes.txt to docs; no, data", "move · notes.txt · to data"),
        ("move notes.txt to docs; sorry, names.txt", "move · names.txt · to docs"),
        ("move notes.txt to docs; no, copy it instead", "copy · notes.txt · to docs"),
        ("move notes.txt to docs; and names.txt too", "move · notes.txt, names.txt · to docs"),
        ("rename notes.txt to ideas.txt; no, ideas.md", "rename · notes.txt · to ideas.md"),
        ("rename notes.txt; call it ideas.md", "rename · notes.txt · to ideas.md"),
        ("zip the docs folder; make it a tar.gz", "archive · docs · format tar.gz"),
        ("find the pdfs in downloads; and in Documents?", "find · pdf files in ~/Documents"),
        ("find the pdfs in downloads; what about jpgs", "find · jpeg files in ~/Downloads"),
        ("search for one; what about two", 'search · text "two"'),
        ("show line 2 of notes.txt; delete it", "delete lines · notes.txt · line 2"),
        ("show notes.txt; delete line 3", "delete lines · notes.txt · line 3"),
        ("what's in docs; delete it", "trash · docs"),
        ("back up my thesis", "back up · ~/Documents/thesis"),
    ],
)
def test_it_is_understood(shop, lines, understood):
    assert [shop.ask(line) for line in lines.split("; ")][-1].outcome.understood == understood


@pytest.mark.parametrize(
    ("lines", "taken"),
    [
        ("delete the pdfs in downloads; not the invoices", "lease.pdf"),
        ("delete the pdfs in downloads; except the newest one", "invoice-nov.pdf lease.pdf"),
        ("delete the pdfs in downloads older than 15 days; make it 25 days", "lease.pdf"),
        ("find the pdfs in downloads; delete all but the newest", "invoice-nov.pdf lease.pdf"),
        ("what's in downloads; delete anything older than 45 days", "b.jpg resume.docx"),
        ("what's in downloads; move the invoices to Documents", "invoice-dec.pdf invoice-nov.pdf"),
        ("what's in downloads; move the pdfs to Documents", "invoice-dec.pdf invoice-nov.pdf lease.pdf"),
    ],
)
def test_a_change_keeps_to_what_was_shown(shop, lines, taken):
    assert planned(shop, *lines.split("; ")) == taken.split()


def test_a_plan_that_was_applied_is_not_planned_again(shop):
    shop.done("copy notes.txt to docs")
    assert shop.ask("and names.txt too").outcome.plan is None


def test_after_a_search_it_asks_whether_the_lines_or_the_file_go(shop):
    shop.done("search for debug")
    assert [option.intent for option in shop.ask("remove them").options] == ["delete_lines", "trash"]


def test_a_short_question_is_about_the_list(shop):
    shop.done("what's in downloads")
    assert shop.text("how many pdfs").startswith("3 files")
    shop.done("find the jpgs in downloads")
    assert shop.text("how many").startswith("2 files")


def test_a_word_for_files_is_settled_by_the_folder(shop, home):
    shop.cwd = home / "Downloads"
    assert planned(shop, "delete the photos") == ["a.jpg", "b.jpg"]
    shop.runtime.end_dialogue()
    assert planned(shop, "move the resume and the jpgs to Documents") == ["a.jpg", "b.jpg", "resume.docx"]


def test_a_change_that_finds_nothing_says_where_such_files_are(shop):
    assert 'add "in ~/Downloads"' in shop.ask("delete the jpgs").outcome.failure.message


def test_files_are_numbered_in_the_order_that_is_said(shop, home):
    shop.cwd = home / "Downloads"
    shop.done("number the photos oldest first")
    assert sorted(path.name for path in shop.cwd.glob("*.jpg")) == ["01-b.jpg", "02-a.jpg"]


def test_a_folder_is_made_and_filled_in_one_plan_and_a_range_is_counted_out(shop):
    shop.done("make a folder called old and put notes.txt in it"), shop.done("create folders week1 to week3")
    assert (shop.cwd / "old/notes.txt").exists()
    assert sorted(path.name for path in shop.cwd.glob("week*")) == ["week1", "week2", "week3"]


def test_organizing_takes_only_the_files_that_are_said(shop, home):
    assert planned(shop, "organize the pdfs in downloads by year") == [
        "invoice-dec.pdf",
        "invoice-nov.pdf",
        "lease.pdf",
    ]


@pytest.mark.parametrize(
    ("lines", "understood"),
    [
        ("delete notes.txt; also back up names.txt", "back up · names.txt"),
        ("copy notes.txt to docs; and names.txt to data", "copy · names.txt · to data"),
        ("move the pdfs to docs; no, from Downloads", "move · pdf files in ~/Downloads · to docs"),
        ("move notes.txt to docs; not docs, data", "move · notes.txt · to data"),
        ("make a folder called drafts; no, in Documents", "new folder · drafts · ~/Documents"),
        ("add buy eggs to notes.txt; no, at the top", 'append · text "buy eggs" · to notes.txt · at the top'),
        ("delete the 3 biggest files in downloads; make it 5", "trash · the 5 largest files in ~/Downloads"),
    ],
)
def test_a_second_thought_changes_only_the_part_that_it_names(shop, lines, understood):
    assert [shop.ask(line) for line in lines.split("; ")][-1].outcome.understood == understood


@pytest.mark.parametrize("line", ["no wait", "actually never mind", "no, cancel that", "oops, typo", "not today"])
def test_words_that_call_a_plan_off_are_a_no_and_never_a_name(shop, line):
    assert answer_in(line, shop.ask("rename notes.txt to ideas.txt")) == 0
    assert shop.ask(line).outcome.intent != "rename"


def test_words_that_fit_two_slots_are_asked_about(shop):
    shop.ask("add buy eggs to notes.txt")
    assert len(shop.ask("no, names.txt").options) == 2


def test_the_copies_that_were_just_made_are_not_the_pdfs(shop):
    put(shop.cwd / "Other.pdf"), shop.done("copy the pdfs to Documents")
    assert {effect.needs.parent for effect in shop.ask("delete the pdfs").outcome.plan.effects} == {shop.cwd}


def test_a_sum_goes_on_from_its_answer(shop):
    assert [shop.text(line) for line in ("what's 15% of 80", "what about 20%?", "divide that by 4")] == [
        "12",
        "16",
        "4",
    ]


@pytest.mark.parametrize(
    "line",
    [
        "delete the old one, I'm using notes.txt", "docs has a huge file, delete it",
        "notes.txt replaces names.txt, delete it", "this script will move the pdfs to docs",
        "the tests should create a folder called tmp", "todo: rename notes.txt to ideas.txt",
        "delete the files from March and October", "copy notes.txt to staging", "make the repo private",
        "trash notes.txt provided it's been uploaded", "move the pdfs I've already read to docs",
    ],
)  # fmt: skip
def test_what_a_remark_leaves_unclear_is_not_planned(shop, line):
    assert shop.ask(line).outcome.plan is None


def test_a_file_that_is_needed_is_spared(shop, home):
    shop.cwd = home / "Downloads"
    assert planned(shop, "delete the pdfs, I need lease.pdf though") == ["invoice-dec.pdf", "invoice-nov.pdf"]


def test_writing_in_a_file_adds_to_it_and_a_copy_keeps_its_source(shop):
    shop.done("write done in names.txt"), shop.done("make a copy of docs called docs2 except more.md")
    assert (shop.cwd / "names.txt").read_text() == "x\ndone\n"
    assert os.listdir(shop.cwd / "docs2") == ["guide.md"]


def test_a_pattern_with_a_folder_takes_one_level_as_in_the_shell(shop):
    put(shop.cwd / "docs/deep/kept.md")
    assert planned(shop, "remove all docs/*.md files") == ["guide.md", "more.md"]


def test_a_file_is_named_by_the_words_of_its_name(shop, home):
    put(home / "Downloads/Boarding Pass.pdf")
    assert "lease.pdf" not in planned(shop, "delete the pdfs in downloads", "but keep the lease")
    assert len(planned(shop, "delete the pdfs in downloads", "wait, keep the boarding pass")) == 3
    shop.runtime.end_dialogue()
    shop.cwd = home / "Downloads"
    assert planned(shop, "rename the boarding pass to flight.pdf") == ["Boarding Pass.pdf"]


def test_an_age_in_words_and_an_edit_can_be_amended(shop):
    assert planned(shop, "delete the pdfs in downloads older than a week", "make it 25 days") == ["lease.pdf"]
    assert planned(shop, "replace x with y everywhere", "only in names.txt") == ["names.txt"]
    assert shop.ask("whole words only").route.arguments["whole_words"]
    assert answer_in("ok do it", shop.ask("trash names.txt")) == 1


def test_the_rows_that_were_chosen_stay_chosen(shop):
    put(shop.cwd / "sales.csv", "region,amount\nnorth,10\nsouth,5\nnorth,2\n")
    shop.done("show the rows of sales.csv where region is north")
    assert shop.done("sum the amount column of that").result.data["sum"] == 12
    assert [row["amount"] for row in shop.done("sort that by amount").result.rows] == ["2", "10"]


def test_redo_asks_if_other_changes_have_come_since(shop):
    shop.done("copy notes.txt to docs"), shop.done("undo"), shop.done("make a folder called later")
    assert "since this was undone" in " ".join(shop.ask("redo").outcome.plan.notes)


@pytest.mark.parametrize(
    ("job", "command"), [("extract a tar.gz", "tar -xf"), ("untar a file", "tar -xf"), ("make a symlink", "ln -s")]
)
def test_the_way_is_shown_with_a_sample_where_no_file_is_named(shop, job, command):
    assert shop.done(f"how do I {job}").result.command.startswith(command)


def test_a_phrase_is_forgotten_by_its_words_and_two_commands_in_one_are_pointed_out(shop):
    assert "&&" in shop.done("when I say ship it, run git status and git log").plan.notes[-1]
    assert shop.ask("forget ship it").outcome.plan.title == 'Forget "ship it"'


@pytest.mark.parametrize("text", ["plans for the current week", "check the folder and its contents"])
def test_the_users_own_text_is_never_reworded(shop, text):
    shop.done(f'add "{text}" to names.txt')
    assert (shop.cwd / "names.txt").read_text().splitlines()[-1] == text
