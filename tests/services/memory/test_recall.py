import json
import math
import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from dwim.services.memory import adapter, meaning
from dwim.services.memory.book import Book
from dwim.services.memory.entry import ANYTHING, Entry, Scope
from dwim.services.memory.gloss import GLOSSARY, gloss
from dwim.services.memory.recall import Searcher
from dwim.services.memory.words import all_terms
from support import git

REPOSITORY = Path(__file__).parents[3]
SHRINK = "ffmpeg -i trip.mov -crf 28 trip.mp4"
OTHERS = ["git status", "du -sh * | sort -h", "tar -xzf release.tgz", "docker compose up -d", "ss -ltnp", "make test"]


@pytest.fixture
def busy(mind):
    for command in (*OTHERS, SHRINK):
        mind.ran(command)
    return mind


@pytest.mark.parametrize(
    "question, wanted",
    [
        ("make the holiday video smaller", SHRINK),
        ("what was that command to unpack an archive?", "tar -xzf release.tgz"),
        ("which ports are listening", "ss -ltnp"),
        ("FFMPEG", SHRINK),
    ],
)
def test_a_command_is_found_by_what_it_did(busy, question, wanted):
    assert busy.recall(question)[0] == wanted


def test_a_note_is_found_by_its_meaning_at_once_and_a_name_by_its_letters(busy):
    busy.note("Priya looks after the payment gateway"), busy.note("ticket ZX-4471 is about the slow export")
    assert busy.recall("who owns billing")[0] == "Priya looks after the payment gateway"
    assert busy.recall("4471")[0].startswith("ticket ZX-4471")


def test_a_command_is_found_by_what_it_printed(busy):
    busy.ran("./migrate.sh", 1, "psycopg.OperationalError: sslmode is wrong")
    assert busy.recall("sslmode")[0] == "./migrate.sh"


def test_what_is_like_nothing_finds_nothing(busy):
    result = busy.result("recall", question="my grandmother's lasagne")
    assert not result.rows and "nothing like that" in result.note


@pytest.mark.parametrize(
    "when, month",
    [
        ("last spring", 4),
        ("in january", 1),
        ("yesterday", 6),
        ("last autumn", 10),
        ("on 2026-01-16", 1),
        ("last year", 10),
    ],
)
def test_a_date_is_a_filter(mind, when, month):
    for each in (1, 4, 6, 10):
        day = 22 if (each, when) == (6, "last spring") else 16
        mind.ran(f"ffmpeg -i {each}.mov out.mp4", when=datetime(2026 - (each == 10), each, day, 9))
    assert mind.recall(f"What was that ffmpeg command {when}?") == [f"ffmpeg -i {month}.mov out.mp4"]


def test_a_folder_and_failure_are_filters(mind):
    mind.enter("api").ran("make build", 2, "error: no"), mind.ran("make lint")
    mind.enter("site").ran("make deploy", 1, "error: no"), mind.ran("make serve", 130)
    assert mind.recall("what failed") == ["make deploy", "make build"]
    assert mind.recall("commands that failed in api") == ["make build"]
    assert mind.recall("what did i run in the api folder") == ["make lint", "make build"]
    assert mind.recall("make commands that worked in ~/api") == ["make lint"]
    assert mind.recall("what did i run here") == ["make serve", "make deploy"]
    assert mind.recall("my last 2 commands") == ["make serve", "make deploy"]


def test_a_filter_gives_way_when_its_words_were_the_subject(busy):
    busy.ran("systemctl list-units --failed"), busy.ran("make docs", 2, "error: no")
    busy.note("the release train leaves on Monday")
    assert busy.recall("list failed systemd units")[0] == "systemctl list-units --failed"
    assert busy.recall("release train on monday")[0] == "the release train leaves on Monday"


def test_this_project_comes_first_and_then_everywhere(mind):
    mind.enter("api").note("we deploy with make ship")
    mind.enter("site").note("deploy by running the deploy script")
    assert mind.recall("how to deploy") == ["deploy by running the deploy script", "we deploy with make ship"]
    assert mind.enter("api").recall("how to deploy")[0] == "we deploy with make ship"
    assert [name.partition("-")[0] for name in mind.library.names()] == ["api", "site"]


def test_a_worktree_shares_its_repositorys_memory_and_has_its_own_branch(mind):
    api = mind.enter("api").cwd
    git(api, "commit", "--allow-empty", "-m", "First"), git(api, "worktree", "add", "-b", "fix/login", "../other")
    mind.ran("make"), mind.ran("make other", cwd=mind.home / "other")
    assert [(e.branch, e.book) for e in mind.library.latest(2)] == [
        (b, mind.library.names()[0]) for b in ("fix/login", "main")
    ]


def test_copying_the_one_file_moves_the_memory(mind, tmp_path):
    mind.enter("api").note("the linter needs node 18"), mind.recall("lint")
    (path,) = mind.library.folder.iterdir()
    shutil.copy(path, tmp_path / "copy")
    shutil.rmtree(mind.library.folder), mind.library.folder.mkdir()
    shutil.copy(tmp_path / "copy", path)
    assert mind.enter("elsewhere/api").recall("which javascript runtime")[0] == "the linter needs node 18"
    assert mind.library.near(mind.cwd) == [path.stem]


def test_of_equals_the_later_and_the_pinned_come_first(mind):
    mind.ran("ssh web1", when=datetime(2025, 1, 1)), mind.ran("ssh web2")
    assert mind.recall("ssh") == ["ssh web2", "ssh web1"]
    assert mind.plan("pin", memory="general:1").applied
    assert mind.recall("ssh") == ["ssh web1", "ssh web2"]


def test_another_encoder_embeds_everything_anew_and_words_work_meanwhile(busy):
    busy.recall("anything")
    real = busy.memory.encoder()

    class Shorter:
        identity, knows = "another", staticmethod(real.knows)

        def embed(self, text):
            vector = real.embed(text)[:100]
            return vector / np.linalg.norm(vector)

    searcher = Searcher(busy.library, [], 0, Shorter())
    assert searcher.catch_up(0) == len(OTHERS) + 1
    assert searcher.search("ffmpeg")[0].entry.text == SHRINK
    assert searcher.catch_up(math.inf) == 0
    assert searcher.search("my holiday film")[0].entry.text == SHRINK


@pytest.mark.parametrize("scope", [ANYTHING, Scope(after=1000)])
def test_in_a_large_book_the_scan_of_bits_finds_what_floats_would(tmp_path, scope):
    book, chance = Book(tmp_path / "large.db"), np.random.default_rng(0)
    vectors = chance.normal(size=(9000, 384)).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    book.add(Entry("note", f"n{n}", n) for n in range(len(vectors)))
    meaning.start_over(book, "test", 384)
    meaning.store(book, "test", enumerate(vectors, 1))
    for wanted in chance.choice(range(1000, 9000), (10, 3), replace=False):
        query = vectors[[*wanted, 5]].sum(axis=0) / 2
        found = meaning.nearest(book, query, scope, 4)
        assert {*wanted + 1} <= found.keys() and (6 in found) == (scope == ANYTHING)


@pytest.mark.parametrize("question", ['"', "a* OR (", "NEAR(x y)", "text:x -y ^z", "\udcff", "💰", "x " * 5000, "?"])
def test_no_question_is_taken_for_query_syntax(busy, question):
    assert busy.call("recall", question=question).ok and busy.call("memory", search=question).ok


def test_an_agents_context_is_the_last_five_and_the_three_most_relevant(busy):
    for note in ("videos go to the nas", "encode clips with hevc", "films are large", "the office is closed on friday"):
        busy.note(note)
    agent = replace(busy.caller, principal="agent:coder")
    data = busy.runtime.gate.call("memory_context", {"task": "convert a video"}, agent).result.data
    assert [entry["text"] for entry in data["last"]] == [*OTHERS[2:], SHRINK]
    assert len(data["relevant"]) == 3 and "office" not in str(data["relevant"])


def test_the_search_as_it_is_typed_takes_an_unfinished_word(busy):
    assert [row["text"] for row in busy.result("memory", search="docker comp").rows] == ["docker compose up -d"]
    assert "hot 7 · warm 7" in busy.result("memory").note


def test_a_gloss_reads_through_wrappers_pipes_and_joined_options():
    said = gloss("sudo -u bob tar -xzf a.tgz | xargs rm")
    assert "unpack" in said and "compressed" in said and "delete" in said
    assert gloss("./my-own-script --flag") == ""


def test_the_glossary_has_each_program_once_and_a_meaning_on_each_line():
    lines = GLOSSARY.read_text().splitlines()
    names = [name for line in lines if line[0] != " " for name in line.partition(": ")[0].split()]
    assert len(names) == len(set(names)) and all(line.partition(": ")[2] for line in lines)


def test_a_question_that_no_intent_covers_is_answered_by_a_note_if_one_fits(user):
    user.done("remember that the office coffee machine is on the third floor, next to the lifts")
    assert user.done("where is the coffee machine?").result.rows[0]["text"].endswith("next to the lifts")
    assert user.do("who won the world cup?").failure.code == "no_language_model"


def test_the_adapter_fits_the_default_encoder_and_finds_what_that_alone_does_not(mind):
    encoder = mind.memory.encoder()
    rows = [*map(json.loads, (REPOSITORY / "benchmarks/phrases/recall-validation.jsonl").read_text().splitlines())]
    notes = [row for row in rows if row["group"] == "note"]

    def firsts(of_question, of_note):
        likeness = (
            np.array([of_question(r["question"]) for r in notes]) @ np.array([of_note(r["memory"]) for r in notes]).T
        )
        return (likeness.argmax(axis=1) == range(len(notes))).sum()

    adapted = firsts(lambda q: meaning.of_question(encoder, q), lambda n: meaning.of_memory(encoder, "note", n, ""))
    assert adapter.is_adapted(encoder) and adapted > firsts(encoder.embed, encoder.embed) + 2


def test_what_was_embedded_without_the_adapter_is_embedded_anew(busy):
    encoder = busy.memory.encoder()
    busy.library.gather(lambda book: [meaning.start_over(book, encoder.identity, 384)])
    assert busy.recall("make the holiday video smaller")[0] == SHRINK
    assert busy.library.gather(lambda book: [book.fact("encoder")]) == [adapter.identity(encoder)] != [encoder.identity]


def test_no_question_that_is_scored_was_trained_on():
    def key(text):
        return " ".join(all_terms(text))

    files = [*(REPOSITORY / "benchmarks/phrases").glob("recall-*.jsonl")]
    rows = [json.loads(line) for path in files for line in path.read_text().splitlines()]
    lines = [line for path in (REPOSITORY / "training/recall").iterdir() for line in path.read_text().splitlines()]
    trained = {key(part) for line in lines for part in line.split("\t")}
    assert (
        rows
        and trained
        and not [row for row in rows if {key(row["question"]), key(row.get("memory", "-"))} & trained - {""}]
    )


@pytest.mark.parametrize("slip", ["terrafrom", "teraform", "terraforrm"])
def test_a_slip_of_the_finger_still_finds_it(busy, slip):
    busy.ran("terraform plan"), busy.note("the staging admin is Lucia")
    result = busy.result("recall", question=slip)
    assert [row["text"] for row in result.rows][:1] == ["terraform plan"] and "Nothing is close" not in result.note


def test_a_word_that_was_typed_as_a_command_comes_after_the_note_that_has_it(busy):
    busy.note("the landlord is Mr Okafor"), busy.ran("Okafor", 127, "bash: Okafor: command not found")
    assert busy.recall("Okafor")[0] == "the landlord is Mr Okafor"


def test_a_note_answers_before_a_doubtful_guess_but_not_about_someone_else(user):
    user.done("remember that the office wifi is called Heron5G"), user.done("remember that Tom is allergic to peanuts")
    answer = user.done("what's the wifi name?")
    assert "Heron5G" in f"{answer.understood} {answer.result}"
    assert user.done("what is Tom allergic to?").result.rows and user.do("what is Sarah allergic to?").failure


def test_a_note_stands_beside_a_live_answer_and_in_place_of_a_failure(user):
    user.done("remember that staging is on port 2222")
    user.done("remember that the vault folder is on the NAS")
    live = user.done("what port is staging on?")
    assert live.intent == "ports" and live.understood.endswith("your note: staging is on port 2222")
    assert user.done("what is in the vault folder").result.rows[0]["text"].endswith("on the NAS")
    assert "note" not in user.done("what time is it").understood + user.done("which ports are open").understood


def test_of_two_notes_that_differ_in_a_number_the_later_comes_first(user):
    user.done("remember that staging is on port 2222"), user.done("remember that staging is on port 2223 now")
    assert "2223" in user.done("/recall staging is on port").result.rows[0]["text"]
