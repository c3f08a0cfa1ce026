"""Trims a question to a model's window, the least useful part first. Whatever is cut says so."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace

from dwim.services.models.chat import Fault, Message, Question

BYTES_A_TOKEN = 3
"""Fewer than prose takes, since code and logs take more tokens."""
_A_MESSAGE, _ALWAYS_OFFERED = 8, 3
_STUB, _SHORTEST, _SHORT = 300, 600, 2400


def excerpt(text: str, most: int) -> str:
    """Its start and its end, in about `most` characters."""
    if len(text) <= most:
        return text
    head, tail = text[: most // 3], text[-(most - most // 3) :]
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    lines = text.count("\n") + (not text.endswith("\n"))
    gap = f"[This is an excerpt: {len(text) - len(head) - len(tail):,} characters are left out of {lines:,} lines.]"
    return f"{head}\n{gap}\n{tail}"


def tokens_in(question: Question) -> int:
    texts = [question.system, question.background, *(json.dumps(asdict(tool)) for tool in question.tools)]
    texts += [
        message.text + "".join(call.name + call.written * (message.role != "tool") for call in message.calls)
        for message in question.messages
    ]
    return sum(len(text.encode(errors="replace")) // BYTES_A_TOKEN + _A_MESSAGE for text in texts)


def fitted(question: Question, window: int) -> tuple[Question, bool]:
    """With its background in its first message and room for the answer; and whether anything was cut."""
    answer = min(question.most_tokens, window // 4)
    for attempt in _ever_shorter(question):
        if tokens_in(attempt) + answer <= window:
            first, *rest = attempt.messages
            first = replace(first, text="\n\n".join(filter(None, (attempt.background, first.text))))
            return replace(attempt, background="", messages=[first, *rest], most_tokens=answer), attempt != question
    raise Fault("too_long", f"the request does not fit its window of {window:,} tokens")


def _ever_shorter(question: Question) -> Iterator[Question]:
    yield question
    messages = list(question.messages)
    latest = max((place for place, message in enumerate(messages) if message.role == "assistant"), default=1)
    for place in range(1, latest):
        if len(messages[place].text) > 2 * _STUB:
            messages[place] = replace(messages[place], text=excerpt(messages[place].text, _STUB))
            yield (question := replace(question, messages=[*messages]))
    while len(question.tools) > 2 * _ALWAYS_OFFERED:
        yield (question := replace(question, tools=question.tools[:-1]))
    whole = question
    for most in _lengths(max(len(question.background), *(len(message.text) for message in messages)), _SHORT):
        yield _cut(whole, most)
    for steps in _without_early_steps(messages):
        yield _cut(whole := replace(whole, messages=steps), _SHORT)
    for most in _lengths(_SHORT, _SHORTEST):
        yield (question := _cut(whole, most))
    yield (question := replace(question, tools=question.tools[:_ALWAYS_OFFERED]))
    yield replace(question, background="")


def _lengths(longest: int, shortest: int) -> Iterator[int]:
    while longest > shortest:
        yield (longest := max(shortest, longest * 3 // 4))


def _cut(question: Question, most: int) -> Question:
    messages = [replace(message, text=excerpt(message.text, most)) for message in question.messages]
    mark = "\n[The rest of this background is left out.]" * (len(question.background) > most)
    return replace(question, background=question.background[:most] + mark, messages=messages)


def _without_early_steps(messages: list[Message]) -> Iterator[list[Message]]:
    """A step is the assistant's message with the results of its calls."""
    starts = [place for place, message in enumerate(messages) if message.role == "assistant"]
    first = replace(messages[0], text=f"{messages[0].text}\n[Your first steps are left out.]")
    return ([first, *messages[start:]] for start in starts[1:])
