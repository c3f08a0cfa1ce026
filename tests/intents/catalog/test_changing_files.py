import io
import os
import tarfile
import zipfile

import pytest

from support import picture, put

START = {"a.pdf", "b.png", "run.sh", "docs/a.pdf", "docs/deep/c.pdf", "logs/new.log", "logs/old.log"}


def names(home):
    return {name for name in picture(home) if not (home / name).is_dir() or not os.listdir(home / name)}


@pytest.fixture(autouse=True)
def files(home):
    for name in START:
        put(home / name, name, days_old=40 if "old" in name else 0)


@pytest.mark.parametrize(
    ("line", "gone", "new"),
    [
        ("organize this folder", "a.pdf b.png run.sh", "Documents/a.pdf|Images/b.png|Code/run.sh"),
        ("move the pdfs to out", "a.pdf", "out/a.pdf"),
        (
            "move the pdfs in docs including subfolders to out",
            "docs/a.pdf docs/deep/c.pdf",
            "out/a.pdf|out/c.pdf|docs/deep",
        ),
        ("move a.pdf to docs", "a.pdf", "docs/a (2).pdf"),
        ("move logs into docs", "logs/new.log logs/old.log", "docs/logs/new.log|docs/logs/old.log"),
        ("copy a.pdf to z.pdf", "", "z.pdf"),
        ("duplicate b.png", "", "b (copy).png"),
        ("rename a.pdf to final", "a.pdf", "final.pdf"),
        ("trash logs older than 30 days", "logs/old.log", ""),
        ("delete everything in logs except the newest one", "logs/old.log", ""),
        ("delete all pdfs except c.pdf", "a.pdf docs/a.pdf", ""),
        ("delete the pdf a.pdf", "a.pdf", ""),
        ("delete b.png and the log files", "b.png logs/new.log logs/old.log", "logs"),
        ("delete old.log and new.log in logs older than a week", "logs/old.log", ""),
        ("delete everything except logs", "a.pdf b.png run.sh docs/a.pdf docs/deep/c.pdf", ""),
        ("delete everything but c.pdf and old.log", "a.pdf b.png run.sh docs/a.pdf logs/new.log", ""),
        ("delete docs except docs/deep/c.pdf", "docs/a.pdf", ""),
        ("copy docs except a.pdf to out", "", "out/deep/c.pdf"),
        ("delete all but the newest log", "logs/old.log", ""),
        ("delete all logs but the newest", "logs/old.log", ""),
        ("clear out the logs folder", "logs/new.log logs/old.log", "logs"),
        ("empty the logs folder", "logs/new.log logs/old.log", "logs"),
        ("delete the files in docs", "docs/a.pdf", ""),
        ("rename a.pdf to My Resume.pdf", "a.pdf", "My Resume.pdf"),
        ("rename a.pdf -> z.pdf", "a.pdf", "z.pdf"),
        ("rename the oldest log in logs to first.log", "logs/old.log", "logs/first.log"),
        ("move a.pdf to Old Reports", "a.pdf", "Old Reports/a.pdf"),
        ("move b.png to the Work Stuff folder in docs", "b.png", "docs/Work Stuff/b.png"),
        ("create a folder called To Do", "", "To Do"),
        ("rename all .log files in logs to .txt", "logs/new.log logs/old.log", "logs/new.txt|logs/old.txt"),
        ("delete c.pdf", "docs/deep/c.pdf", "docs/deep"),
        ("move docs/deep/c.pdf up one level", "docs/deep/c.pdf", "docs/c.pdf|docs/deep"),
        ("delete all folders named deep", "docs/deep/c.pdf", ""),
        ("remove the docs folder", "docs/a.pdf docs/deep/c.pdf", ""),
        ("make a folder called x/y", "", "x/y"),
        ("create an empty file called todo.txt in docs", "", "docs/todo.txt"),
        ("zip the docs folder", "", "docs.zip"),
        ("make a link to a.pdf in logs", "", "logs/a.pdf"),
        ("make run.sh executable", "", ""),
    ],
)
def test_each_change_does_what_it_says_and_undo_restores_exactly(user, home, line, gone, new):
    before = picture(home)
    user.ask(line)
    assert picture(home) == before
    assert user.done(line).applied
    assert picture(home) != before
    assert names(home) == START - set(gone.split()) | set(filter(None, new.split("|")))
    assert user.done("undo").applied
    assert picture(home) == before


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("rename a.pdf to b.png", "exists"),
        ("copy a.pdf to b.png", "exists"),
        ("move docs to docs/deep", "into_itself"),
        ("delete d.pdf", "not_found"),
        ("delete the pdf", "needs_answer"),
        ("delete the videos", "nothing_matched"),
        ("make a folder called docs", "exists"),
        ("extract a.pdf", "bad_archive"),
    ],
)
def test_what_cannot_be_done_changes_nothing(user, home, line, code):
    before = picture(home)
    assert user.do(line).failure.code == code
    assert picture(home) == before


def test_a_file_can_be_named_by_a_word_of_its_name_if_it_is_the_only_one(user, home):
    put(home / "docs/invoice-2024.pdf")
    assert user.ask("move the invoice pdf to logs").outcome.plan.effects[0].path.name == "invoice-2024.pdf"
    put(home / "docs/invoice-2025.pdf")
    assert user.do("delete the invoice pdf").failure.code == "needs_answer"


def test_my_documents_is_the_folder(user, home):
    put(home / "Documents/old.txt", days_old=500), put(home / "elsewhere.txt", days_old=500)
    plan = user.ask("delete my documents older than a year").outcome.plan
    assert [effect.path.name for effect in plan.effects] == ["old.txt"]


def test_one_of_each_set_of_duplicates_stays(user, home):
    put(home / "b (1).png", "b.png"), put(home / "docs/copy of b.png", "b.png")
    user.done("remove duplicate files")
    assert names(home) == START


def test_organize_leaves_links_hidden_files_and_unfinished_downloads(user, home):
    put(home / "d/film.mp4.part"), put(home / "d/film.mp4"), put(home / "d/.rc"), put(home / "d/x.PDF")
    put(home / "d/documents/x.PDF", "older"), (home / "d/l.pdf").symlink_to("../a.pdf")
    user.done("organize d/")
    assert sorted(os.listdir(home / "d")) == [".rc", "documents", "film.mp4", "film.mp4.part", "l.pdf"]
    assert sorted(os.listdir(home / "d/documents")) == ["x (2).PDF", "x.PDF"]


@pytest.mark.parametrize("suffix", ["zip", "tar.gz", "tar.xz"])
def test_an_archive_round_trips_with_modes_and_links(user, home, suffix):
    put(home / "docs/tool", "#!/bin/sh").chmod(0o755), (home / "docs/l").symlink_to("a.pdf")
    user.done(f"compress docs into pack.{suffix}")
    user.done(f"extract pack.{suffix} into out")
    copied, original = ({k: v[:2] for k, v in picture(home / top).items()} for top in ("out/docs", "docs"))
    assert copied == original
    assert not any((user.runtime.folders.state / "content").iterdir())


def test_an_archive_cannot_write_outside_its_folder(user, home):
    with zipfile.ZipFile(home / "docs/up.zip", "w") as archive:
        archive.writestr("../escaped", "x")
    with tarfile.open(home / "docs/link.tar", "w") as archive:
        link = tarfile.TarInfo("door")
        link.type, link.linkname = tarfile.SYMTYPE, str(home)
        archive.addfile(link)
        archive.addfile(tarfile.TarInfo("door/escaped"), io.BytesIO())
    before = picture(home)
    assert [user.do(f"extract docs/{name}").failure.code for name in ("up.zip", "link.tar")] == ["bad_archive"] * 2
    assert picture(home) == before


def test_a_lone_name_after_rename_is_the_old_one(user, home):
    put(home / "old.txt")
    assert user.ask("rename old.txt").outcome.failure.message == "What should it be called?"
    user.done("new.txt")
    assert (home / "new.txt").exists()


def test_one_change_shows_its_files(user, home):
    old = put(home / "old.log")
    user.done("trash old.log")
    assert user.done("show me change 1").result.rows == [{"path": str(old), "what": "removed"}]
    user.done("undo")
    assert user.done("what did change 1 do?").result.rows == [{"path": str(old), "what": "removed"}]
