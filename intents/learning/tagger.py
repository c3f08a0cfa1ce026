"""What each word is for, once a line is read as one capability: wording, a value, a target or a condition.

It sees the word in context, through the encoder, and how often that capability's phrases have it as mere wording. So
it can tell a new way to say "delete" from a new adjective that would narrow the request.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dwim.intents.learning.linear import Examples, Floats, Linear, Recipe, softmax
from dwim.intents.lexicon import FUNCTION_WORDS, stem
from dwim.intents.slots.claims import Role, Tags, roles_taken
from dwim.intents.slots.line import QUOTED, Line
from dwim.services.capability.declaration import Capability

RECIPE = Recipe(epochs=8, batch=256, sparse_rate=0.16, dense_rate=0.05, dropout=0.15, smallest=2, rarest=3)
EVERY_INTENT = ""
_AFTER = [f"after {role.name}" for role in Role]
_SHAPES = re.compile(
    r"(?P<number>\d+$)|(?P<caps>[A-Z_]{2,}s?$)|(?P<title>[A-Z][a-z]+$)|(?P<path>.*/)|(?P<dotted>.*\.)"
    r"|(?P<code>.*[_(=:@$]|.+[A-Z])|(?P<digits>.*\d)|(?P<dashed>.*-)|(?P<word>[^\W\d]+$)|(?P<other>)"
)

Wording = Mapping[str, Mapping[str, int]]
"""For each intent, and for all together: in how many phrases each stem is mere wording."""


@dataclass(frozen=True)
class Tagged:
    capability: Capability
    line: Line
    states: Floats
    roles: Sequence[Role]

    @property
    def stems(self) -> set[str]:
        """Of its wording. What a parser took does not count: there a word such as "size" was no mere wording."""
        pairs = enumerate(zip(self.line.tokens, self.roles, strict=True))
        free = (
            (token, role)
            for index, (token, role) in pairs
            if not (mention := self.line.mention_at(index)) or mention.soft
        )
        return {stem(token.word) for token, role in free if role is Role.WORDING}


def count_wording(rows: Sequence[Tagged]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        for name in (row.capability.name, EVERY_INTENT):
            counts[name].update(sorted(row.stems))
    return counts


def train(rows: Sequence[Tagged], wording: Wording, recipe: Recipe = RECIPE) -> Linear:
    examples = Examples()
    for number, row in enumerate(rows):
        # A phrase must not vouch for its own words. And some go without their intent's name, as a plug-in's must.
        each = _features(row.capability, row.line, wording, row.stems, named=number % 6 > 0)
        befores = [Role.WORDING, *row.roles]
        for features, state, role, before in zip(each, row.states, row.roles, befores, strict=False):
            examples.add([*features, _AFTER[before]], state, role)
    return examples.fit([role.name for role in Role], recipe)


def tag(layer: Linear, wording: Wording, capability: Capability, line: Line, states: Floats) -> Tags:
    if not line.tokens:
        return []
    weights = layer.weigh_each([*_features(capability, line, wording), *([after] for after in _AFTER)])
    scores = layer.project(states) + weights[: len(states)]
    given_the_last = softmax(scores[:, None, :] + weights[len(states) :])
    tags, last = [], np.eye(len(Role))[Role.WORDING]
    for step in given_the_last:
        last = last @ step
        tags.append(last.tolist())
    return tags


def _features(
    capability: Capability, line: Line, wording: Wording, own: set[str] | None = None, named: bool = True
) -> Iterator[list[str]]:
    mine, anywhere = wording.get(capability.name, {}), wording[EVERY_INTENT]
    words, known, common = ["^", "^"], ["^"], []
    for token in line.tokens:
        root = stem(token.word)
        itself = bool(own and root in own)
        words.append("'" if token.word == QUOTED else "9" if token.word.isdigit() else token.word)
        known.append(str(min(4, (mine.get(root, 0) - itself).bit_length())))
        common.append(min(4, (anywhere.get(root, 0) - itself).bit_length() + 1 >> 1))
    words, known = [*words, "$", "$"], [*known, "$"]
    parts = ["^", *(_part(line, index) for index in range(len(line.tokens))), "$"]
    takes = "".join(role.name[0] for role in roles_taken(capability)) + "f" * ("files" in capability.readers)
    sort, name = f"{takes}{capability.careful:d}", capability.name
    cues: list[str] = []
    own_cues: list[str] = []
    for index, token in enumerate(line.tokens):
        earlier, before, word, after, later = words[index : index + 5]
        seen, part, around = known[index + 1], parts[index + 1], f"{parts[index]} {parts[index + 2]}"
        shape = "quoted" if token.word == QUOTED else _shape(token.text, index)
        novelty = f"{seen}{common[index]}"
        features = [
            f"w {word}", f"b {before}", f"a {after}", f"e {earlier}", f"l {later}", f"bw {before} {word}",
            f"wa {word} {after}", f"eb {earlier} {before}", f"x {word[-2:]} {seen}", f"n {novelty} {sort}",
            f"k {' '.join(known[index : index + 3])} {takes}", f"kb {seen} {before}", f"ka {seen} {after}",
            f"s {shape} {seen} {takes}", f"p {part} {sort}", f"pa {seen} {around}", f"pp {part} {around}",
            f"i {min(index, 4)} {min(len(line.tokens) - index, 3)} {seen}", f"tb {takes} {before}",
            f"tw {sort} {word}",
        ]  # fmt: skip
        features += cues
        if named:
            features += [
                f"{name} w {word}", f"{name} b {before}", f"{name} a {after}", f"{name} k {seen} {shape}",
                f"{name} p {part}", f"{name} eb {earlier} {before}", f"{name} pa {around} {seen > '1'}",
                *own_cues,
            ]  # fmt: skip
        yield features
        if word not in words[2 : index + 2]:
            cues += [f"c {word}"] * (word in FUNCTION_WORDS or word == ",")
            own_cues.append(f"{name} c {word}")


def _shape(text: str, index: int) -> str:
    match = _SHAPES.match(text)
    assert match and match.lastgroup
    return "word" if match.lastgroup == "title" and not index else match.lastgroup


def _part(line: Line, index: int) -> str:
    mention = line.mention_at(index)
    return f"{mention.kind}{mention.marker}{'$' * (index == mention.end - 1)}" if mention else "-"
