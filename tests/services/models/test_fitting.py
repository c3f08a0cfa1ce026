from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from dwim.services.models.chat import Fault, Message, Question, Tool, ToolCall
from dwim.services.models.fitting import excerpt, fitted, tokens_in

SIZES = st.integers(0, 20_000)


def question(background, results, tools=10):
    messages = [Message("user", "THE TASK")]
    for number, size in enumerate(results):
        calls = [ToolCall(str(number), "run", "{}")]
        messages += [
            Message("assistant", "", calls),
            Message("tool", f"result {number}\n" + "é line\n" * (size // 7), calls),
        ]
    return Question("rules", messages, "b" * background, [Tool(f"t{n}", "d" * 200, {}) for n in range(tools)])


@given(SIZES, st.lists(SIZES, max_size=12), st.integers(256, 40_000))
def test_what_is_sent_fits_keeps_the_task_and_the_last_step_and_says_what_it_lacks(background, results, window):
    whole = question(background, results)
    try:
        sent, was_trimmed = fitted(whole, window)
    except Fault:
        assert window < 1200
        return
    assert tokens_in(sent) + sent.most_tokens <= window + 1 and "THE TASK" in sent.messages[0].text
    assert [message.role for message in sent.messages] == ["user", *["assistant", "tool"] * (len(sent.messages) // 2)]
    assert not results or sent.messages[-1].text.startswith(f"result {len(results) - 1}")
    originals = {message.calls[0].id: message.text for message in whole.messages if message.role == "tool"}
    assert all(
        "excerpt" in each.text or each.text == originals[each.calls[0].id]
        for each in sent.messages
        if each.role == "tool"
    )
    assert len(sent.messages) == len(whole.messages) or "left out" in sent.messages[0].text
    assert was_trimmed == (tokens_in(whole) + sent.most_tokens > window)


def test_old_results_go_before_the_background_and_the_latest():
    sent, _ = fitted(question(3000, [9000, 9000, 6000]), 8000)
    assert (
        "b" * 3000 in sent.messages[0].text
        and "excerpt" in sent.messages[2].text
        and "excerpt" not in sent.messages[-1].text
    )


def test_an_excerpt_has_both_ends_in_whole_lines():
    lines = excerpt("".join(f"{n}\n" for n in range(1, 100_001)), 1000).splitlines()
    assert (lines[0], lines[-1]) == ("1", "100000") and sum("of 100,000 lines" in line for line in lines) == 1
    assert all(int(b) == int(a) + 1 for a, b in pairwise(lines) if a.isdigit() and b.isdigit())
