import zipfile

import pytest

from support import picture, put, run_json

PAGES = {
    "common/ffmpeg.md": "# ffmpeg\n\n> Video conversion tool.\n\n- Extract the sound from a video and save it as MP3:\n\n`ffmpeg -i {{path/to/video.mp4}} -vn {{path/to/sound.mp3}}`\n",
    "common/gpg.md": "# gpg\n\n> GNU Privacy Guard.\n\n- Encrypt a file with a passphrase:\n\n`gpg --symmetric {{path/to/file.txt}}`\n",
}
MAN = ".TH FROB 1\n.SH NAME\nfrob \\- adjust widgets\n.SH OPTIONS\n.TP\n.B \\-q\nSay nothing.\n.TP\n.B \\-z\nCompress the widgets.\n"


@pytest.fixture
def pages(home):
    with zipfile.ZipFile(home / "tldr.zip", "w") as archive:
        for name, page in PAGES.items():
            archive.writestr(name, page)
    assert run_json(home, "tldr", "--yes", "tldr.zip")[1]["applied"]


def test_what_no_intent_covers_is_offered_from_the_pages_with_the_users_values(user, home, pages):
    put(home / "my diary.txt")
    before, turn = picture(home), user.ask('encrypt "my diary.txt" with a passphrase')
    assert turn.outcome.route == "agent" and not turn.draft
    assert user.pick(turn, 1).draft == "gpg --symmetric 'my diary.txt'" and picture(home) == before
    assert "ffmpeg -i talk.mp4" in user.ask("how do i extract the sound from talk.mp4").outcome.failure.alternatives[0]


def test_small_talk_gets_no_command(user, pages):
    assert user.ask("where is a good place for lunch").outcome.result is None


def test_a_zip_of_something_else_is_refused(home):
    zipfile.ZipFile(home / "other.zip", "w").close()
    assert "not a zip of tldr pages" in run_json(home, "tldr", "--yes", "other.zip")[1]["failure"]["message"]


@pytest.mark.parametrize("line", ["explain frob -qz > canary", "what does `frob -qz > canary` do?"])
def test_a_command_is_explained_flag_by_flag_and_not_run(user, home, line):
    user.runtime.env["MANPATH"] = str(put(home / "man/man1/frob.1", MAN).parents[1])
    meanings = {row["text"]: row["meaning"] for row in user.done(line).result.rows}
    assert "nothing" in meanings["-q"] and "Compress" in meanings["-z"] and not (home / "canary").exists()


def test_explain_with_no_command_is_not_taken_for_one(user):
    assert user.ask("explain why the build fails").outcome.intent != "explain"
