from dataclasses import replace
from datetime import datetime

import apsw
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwim.services.effects.effect import Forget, Remember, dump_effects
from dwim.services.memory.erasing import Sieve
from support import put, run_dwim, run_json

NOTE = 'Zoë\'s safe opens with "quokkazebra" on Friday'


@pytest.fixture
def full(mind):
    for number in range(60):
        mind.ran(f"make target{number}", 0, "done " * 100)
    mind.note(NOTE), mind.note("lunch is at noon")
    mind.recall("the safe"), mind.recall("quokkazebra")
    return mind


@pytest.mark.parametrize(
    "what",
    [
        NOTE,
        "quokkazebra",
        "QUOKKAZEBRA",
        "the note about the safe",
        "that Zoë's safe opens on Friday",
        "general:61",
        "kkazebra",
        "please scrub any mention of quokkazebra from your memory",
    ],
)
def test_a_forgotten_note_is_in_no_file_and_the_log_is_still_whole(full, what):
    full.ran("cat diary", 0, f"today: {NOTE}")
    assert full.files_with("quokkazebra")
    shown = full.plan("forget", what=what)
    assert [effect.text for effect in shown.plan.effects if effect.book] == [NOTE] and NOTE in full.texts()
    assert "shell's own history" in shown.plan.notes[0] and "backups" in shown.plan.notes[0]
    assert full.runtime.gate.approve(shown, full.caller).applied
    assert not full.files_with("quokkazebr") and NOTE not in full.recall("the safe")
    assert len(full.texts()) == 62 and full.recall("when do we eat")[0] == "lunch is at noon"
    assert full.call("audit_verify").ok


def test_it_goes_from_every_store_that_a_line_passes_through(home, kernel):
    put(home / "quokkazebra.txt")
    for line in ("remember that quokkazebra.txt is embarrassing", "trash quokkazebra.txt", "echo quokkazebra"):
        assert run_dwim(home, "do", "--yes", line).returncode == 0
    run_dwim(home, "do", "--as", "coder", "remember that quokkazebra is the word")
    assert run_json(home, "do", "forget quokkazebra")[0] == 3
    assert run_json(home, "do", "--yes", "forget quokkazebra")[0] == 0
    own = [path for path in (home / ".local").rglob("*") if path.is_file() and "dwim" in path.parts]
    # The journal knows where the file went, so that it can be brought back.
    assert [path.name for path in own if b"quokkazebra" in path.read_bytes()] == ["journal.db"]
    assert run_dwim(home, "audit", "verify").returncode == 0
    assert run_dwim(home, "undo", "2").returncode == 0 and (home / "quokkazebra.txt").exists()


def test_what_only_means_the_same_is_named_and_never_erased(full):
    failure = full.call("forget", what="how Zoë's safe is unlocked").failure
    assert failure.alternatives == ("forget general:61",) and NOTE in full.texts()


def test_forget_it_erases_nothing_and_asks_what(full):
    assert "Say what to forget" in full.call("forget", what="forget it").failure.message


def test_a_period_takes_only_the_uses_inside_it(mind):
    mind.ran("make", when=datetime(2026, 6, 10)), mind.ran("make"), mind.ran("ls private-things")
    mind.result("forget", what="everything i did today")
    assert [(e.text, datetime.fromtimestamp(e.time).day) for e in mind.library.latest(9)] == [("make", 10)]


@pytest.mark.parametrize(
    "what",
    ["that", "the last command", "what i just typed", "pretend i never ran that", "oops, take that out of my history"],
)
def test_that_is_the_latest(mind, what):
    mind.ran("make"), mind.ran("echo oops")
    mind.result("forget", what=what)
    assert mind.texts() == {"make"}


def test_everything_is_everything(full):
    full.enter("api").ran("make api")
    full.result("forget", what="everything")
    assert not full.texts() and not full.files_with("target1") and not full.files_with("lunch")
    assert full.call("audit_verify").ok


def test_one_can_be_left_out_of_the_plan(mind):
    mind.note("alpha goes"), mind.note("alpha stays")
    shown = mind.plan("forget", what="alpha")
    smaller = mind.runtime.gate.amend(shown, [0], mind.caller)
    assert mind.runtime.gate.approve(smaller, mind.caller).applied and mind.texts() == {"alpha stays"}


def test_a_forgotten_command_does_not_come_back_from_the_shells_history(mind):
    put(mind.home / ".bash_history", "ssh embarrassing\nls\n")
    mind.result("import_memory"), mind.result("forget", what="embarrassing"), mind.result("import_memory")
    assert mind.texts() == {"ls"} and mind.files_with("embarrassing") == [".bash_history"]


def test_a_short_command_does_not_take_the_longer_ones_that_hold_it(mind):
    mind.ran("ls"), mind.ran("ls -la"), mind.ran("echo", 0, "try ls")
    mind.result("forget", what="ls")
    assert mind.texts() == {"ls -la", "echo"} and mind.library.latest(1)[0].output == "try ls"


@given(st.text(min_size=1).filter(lambda text: any(each.isalnum() for each in text)))
@settings(max_examples=300)
def test_a_note_is_known_again_inside_any_plan_that_was_written_down(tmp_path_factory, note):
    sieve, stored = (
        Sieve([forget := Forget(sort="note", text=note)]),
        Remember(tmp_path_factory.getbasetemp(), {"text": note}),
    )
    assert sieve(dump_effects([stored])) and sieve(f"remember that {note}".encode(errors="surrogatepass"))
    assert dump_effects([forget]) == dump_effects([replace(forget, text="")])


def test_what_one_shell_forgets_leaves_anothers_hot_tier(mind):
    mind.ran("make"), mind.ran("ssh embarrassing")
    assert run_dwim(mind.home, "memory", "forget", "--yes", "embarrassing").returncode == 0
    assert [entry.text for entry in mind.memory.hot] == ["make"]


def test_a_period_goes_from_the_log_even_where_its_text_is_remembered_from_before(mind):
    mind.ran("echo again", when=datetime(2020, 1, 1))
    run_dwim(mind.home, "do", "echo again")
    assert run_dwim(mind.home, "memory", "forget", "--yes", "the last hour").returncode == 0
    assert mind.files_with("echo again") == ["general.db"] and len(mind.library.latest(9)) == 1


def test_with_a_book_locked_nothing_is_said_to_be_forgotten(mind):
    mind.ran("ls"), mind.enter("api").note("the blue cluster")
    holder = apsw.Connection(str(mind.library.path_of(mind.library.name_for(mind.cwd))))
    holder.execute("BEGIN EXCLUSIVE")
    assert mind.call("forget", what="blue cluster").failure.code == "database_busy"


def test_a_word_goes_from_the_names_of_folders_and_branches(mind):
    (folder := mind.home / "zebracorp").mkdir()
    mind.ran("ls -la", cwd=folder), mind.runtime.visits.add(folder)
    mind.result("forget", what="zebracorp")
    assert mind.texts() == {"ls -la"} and not mind.files_with("zebracorp")


def test_everything_does_not_come_back_from_the_shells_history_either(mind):
    put(mind.home / ".bash_history", "#1700000000\nmake deploy\necho one\n")
    mind.result("import_memory"), mind.result("forget", what="everything"), mind.result("import_memory")
    assert not mind.texts()
