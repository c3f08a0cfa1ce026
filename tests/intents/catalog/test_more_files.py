import os
from datetime import date

import pytest

from support import needs, picture, put


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("replace spaces with underscores in the file names", "IMG_10.JPG|IMG_9.JPG|my_notes.txt"),
        ("lowercase all the file names", "img 10.jpg|img 9.jpg|my notes.txt"),
        ("prefix the photos with trip-", "my notes.txt|trip-IMG 10.JPG|trip-IMG 9.JPG"),
        ("add the suffix _old to the txt files", "IMG 10.JPG|IMG 9.JPG|my notes_old.txt"),
        ("number the photos", "01-IMG 9.JPG|02-IMG 10.JPG|my notes.txt"),
        ("change the extension of the txt files to md", "IMG 10.JPG|IMG 9.JPG|my notes.md"),
        ("remove IMG from the file names", " 10.JPG| 9.JPG|my notes.txt"),
    ],
)
def test_many_files_are_renamed_and_undone(user, home, line, names):
    user.cwd = home / "d"
    for name in ("IMG 9.JPG", "IMG 10.JPG", "my notes.txt"):
        put(user.cwd / name, name)
    before = picture(home)
    user.done(line)
    assert sorted(os.listdir(user.cwd)) == names.split("|")
    user.done("undo")
    assert picture(home) == before


def test_a_bulk_rename_that_would_merge_two_names_does_nothing(user, home):
    put(home / "A.txt"), put(home / "a.txt")
    assert user.do("lowercase all the file names").failure.code == "exists"


@pytest.mark.parametrize(
    ("line", "mode"),
    [
        ("make a.sh read-only", 0o444), ("make a.sh private", 0o600), ("change the permissions of a.sh to 751", 0o751),
        ("make a.sh writable by the group", 0o664), ("make a.sh executable", 0o755),
        ("make a.sh executable for me only", 0o744),
    ],
)  # fmt: skip
def test_a_mode_is_set_as_said(user, home, line, mode):
    put(home / "a.sh").chmod(0o644)
    user.done(line)
    assert user.done("what are the permissions on a.sh").result.rows[0]["mode"] == f"{mode:o}"


def test_the_mode_of_every_folder_includes_those_within(user, home):
    put(home / "site/a/b/page").chmod(0o644)
    user.done("change the permissions of all the directories in site to 700")
    assert [(home / "site" / name).stat().st_mode & 0o777 for name in ("a", "a/b", "a/b/page")] == [0o700, 0o700, 0o644]


def test_a_change_of_owner_is_only_offered_and_names_stay_text(user, home):
    put(home / "$(x) y.pdf")
    assert user.ask("change the owner of the pdfs to alice").draft.endswith("chown alice -- '$(x) y.pdf'")


def test_links_and_permissions_choose_files(user, home):
    put(home / "open.txt").chmod(0o666), put(home / "shut.txt").chmod(0o600)
    (home / "good").symlink_to("open.txt"), (home / "dead").symlink_to("nowhere")
    assert user.paths("find broken symlinks") == ["dead"]
    assert user.paths("find world-writable files") == ["open.txt"]
    assert user.text("where does the link good point") == str(home / "open.txt")


def test_an_exception_about_a_folder_does_not_hide_what_is_below_it(user, home):
    put(home / "d/a/b/x"), (home / "d/a").chmod(0o755), (home / "d/a/b").chmod(0o700)
    assert user.paths("find folders in d/ that don't have permission 755") == ["d/a/b"]


def test_a_backup_is_dated_and_never_replaces_another(user, home):
    put(home / "notes.txt")
    user.done("back up notes.txt"), user.done("back up notes.txt")
    assert {f"notes.{date.today()}.txt", f"notes.{date.today()} (2).txt"} < {*os.listdir(home)}


def test_cleaning_takes_only_caches(user, home):
    kept = [put(home / name) for name in ("p/a.py", "p/node_modules/x/.DS_Store", "p/.venv/__pycache__/x.pyc")]
    put(home / "p/lib/__pycache__/a.pyc"), put(home / "p/.pytest_cache/v")
    user.cwd = home / "p"
    user.done("clean the caches")
    assert sorted(path for path in user.cwd.rglob("*") if path.is_file()) == sorted(kept)


def test_the_trash_is_listed_restored_from_and_emptied(user, home):
    put(home / "d/café 1.txt", "kept"), put(home / "b.txt")
    user.done("delete the txt files")
    assert {row["was"] for row in user.done("what's in the trash").result.rows} == {
        str(home / "d/café 1.txt"),
        str(home / "b.txt"),
    }
    user.done('restore "café 1.txt" from the trash')
    assert (home / "d/café 1.txt").read_text() == "kept"
    assert not user.done("empty the trash").plan.reversible
    assert not [path for path in (home / ".local/share/Trash").rglob("*") if path.is_file()]


@pytest.mark.parametrize("suffix", ["tar", "tar.bz2", "tar.zst", "7z"])
def test_each_kind_of_archive_round_trips(user, home, suffix):
    needs("bsdtar")
    put(home / "docs/a/é.txt", "text")
    user.done(f"compress docs into pack.{suffix}")
    assert [row["size"] for row in user.done(f"what's in pack.{suffix}").result.rows] == [4]
    user.done(f"extract pack.{suffix} into out")
    assert (home / "out/docs/a/é.txt").read_text() == "text"


def test_each_file_is_compressed_by_itself(user, home):
    put(home / "a.log", "a" * 999)
    user.done("compress a.log with xz")
    assert not (home / "a.log").exists() and (home / "a.log.xz").stat().st_size < 200
    user.done("extract a.log.xz")
    assert (home / "a.log").read_text() == "a" * 999


def test_of_duplicates_the_newest_can_stay(user, home):
    for name, days in (("d/a.txt", 9), ("d/bb.txt", 1), ("d/c.txt", 3)):
        put(home / name, "same", days)
    user.done("delete the duplicates in d/ but keep the newest")
    assert os.listdir(home / "d") == ["bb.txt"]
