"""Trains the layers from the phrases: the built-in ones ahead of time, and a plug-in's when it is first seen."""

import contextlib
import hashlib
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from dwim.intents import slots
from dwim.intents.imaginary import Imaginary
from dwim.intents.learning import classifier, tagger
from dwim.intents.learning.model import BUILT_IN, Encoded, Layers, Model, encode
from dwim.intents.learning.phrasebook import OUT_OF_SCOPE, OUT_OF_SCOPE_FILE, Phrase, read_phrases
from dwim.intents.lexicon import ASKING, FILLER, stem, unswapped
from dwim.intents.spelling import WORDS_FILE, Speller
from dwim.services.capability.declaration import Capability
from dwim.services.capability.registry import Registry, is_built_in
from dwim.services.models.encoder import Encoder

SHIPPED = Path(__file__).with_name("layers.npz")
_INTENTS = Path(__file__).resolve().parents[1]
_RECIPE = 5
"""Raise it when training or masking changes, so that layers in users' caches are built again."""
_CONTRASTS = 600
_SHIPPED_RUNS = 4
"""After one run, close cases turn on the order of the phrases, so that any new phrase flips a few dozen."""
_PLUGIN_RECIPE = replace(classifier.RECIPE, epochs=25, dense_rate=0.15, rarest=1, smallest=1)

Report = Callable[[float], None]


def load_model(registry: Registry, encoder: Encoder, cache: Path, report: Report = lambda share: None) -> Model:
    """With the shipped layers if they were built from these phrases and this encoder; else with some built here."""

    def load(name: str, built_in: bool, build: Callable[[], Layers]) -> Layers:
        wanted, path = fingerprint(registry, encoder, built_in), cache / f"{name}-{encoder.identity}.npz"
        if layers := Layers.read(SHIPPED, wanted) or Layers.read(path, wanted):
            return layers
        layers = build()
        with contextlib.suppress(OSError):
            layers.save(path)
        return layers

    own = load("layers", True, lambda: build_layers(registry, encoder, built_in_phrases(registry), report))
    has_plugins = any(capability.phrases for capability in _sources(registry, built_in=False)[1])
    added = load("plugins", False, lambda: _build_plugins(registry, encoder)) if has_plugins else None
    return Model(encoder, own, added)


def fingerprint(registry: Registry, encoder: Encoder, built_in: bool = True) -> str:
    files, capabilities = _sources(registry, built_in)
    declared = sorted(
        (capability.name, capability.phrases, () if built_in else capability.words)
        for capability in capabilities
        if not capability.opens  # its phrases are not learnt
    )
    digest = hashlib.sha256(repr((_RECIPE, encoder.identity, declared)).encode())
    for path in files:
        digest.update(path.read_bytes())
    return digest.hexdigest()


def built_in_phrases(registry: Registry) -> list[Phrase]:
    return list(dict.fromkeys(read_phrases(*_sources(registry, built_in=True))))


def build_layers(
    registry: Registry, encoder: Encoder, phrases: Sequence[Phrase], report: Report, runs: int = 1
) -> Layers:
    encoded = _encode_all(phrases, encoder, report)
    pairs = list(zip(phrases, encoded, strict=True))
    labelled = [(phrase.label, each.line, each.embedding) for phrase, each in pairs]
    intents = classifier.train(labelled, replace(classifier.RECIPE, runs=runs))
    tagged = [
        tagger.Tagged(capability, each.line, each.states, phrase.roles(each.line))
        for phrase, each in pairs
        if (capability := registry.get(phrase.intent)) and "sentence" not in capability.readers
    ]
    wording = tagger.count_wording(tagged)
    roles = tagger.train(tagged, wording, replace(tagger.RECIPE, runs=runs))
    return Layers(fingerprint(registry, encoder), intents, wording, roles)


def _build_plugins(registry: Registry, encoder: Encoder) -> Layers:
    """Only enough of the built-in phrases to tell the plug-ins' from them, so that it takes seconds."""
    files, capabilities = _sources(registry, built_in=False)
    own, others = [p for p in read_phrases(files, capabilities) if registry.get(p.intent)], built_in_phrases(registry)
    words = {word for phrase in own for word in phrase.text.lower().split()} - FILLER - ASKING
    # What was out of scope may be just what a plug-in adds.
    others = [p for p in others if p.intent != OUT_OF_SCOPE or words.isdisjoint(p.text.lower().split())]
    alike = sorted(others, key=lambda phrase: -len(words.intersection(phrase.text.lower().split())))[:_CONTRASTS]
    contrasts = dict.fromkeys(alike + others[:: max(1, len(others) // _CONTRASTS)])
    phrases = own + [replace(phrase, label=BUILT_IN) for phrase in contrasts]
    pairs = list(zip(phrases, _encode_all(phrases, encoder, lambda share: None), strict=True))
    intents = classifier.train([(p.label, each.line, each.embedding) for p, each in pairs], _PLUGIN_RECIPE, 0.7)
    wording = {
        c.name: dict.fromkeys(map(stem, (*c.words, *FILLER, *(() if c.careful else ASKING))), 16) for c in capabilities
    }
    for phrase, each in pairs[: len(own)]:
        row = tagger.Tagged(registry[phrase.intent], each.line, each.states, phrase.roles(each.line))
        wording[phrase.intent] |= dict.fromkeys(row.stems, 16)  # with so few phrases, one must be enough
    return Layers(fingerprint(registry, encoder, built_in=False), intents, wording)


def _sources(registry: Registry, built_in: bool) -> tuple[list[Path], list[Capability]]:
    files = [path for path in registry.phrase_files if path.resolve().is_relative_to(_INTENTS) == built_in]
    return files + [OUT_OF_SCOPE_FILE] * built_in, [c for c in registry if is_built_in(c) == built_in]


def _encode_all(phrases: Sequence[Phrase], encoder: Encoder, report: Report) -> list[Encoded]:
    around, speller, encoded = Imaginary(), Speller.shipped(), []
    for number, phrase in enumerate(phrases):
        line = slots.parse(phrase.text, around, lambda word: speller.correct(word, encoder.knows))
        encoded.append(encode(encoder, line))
        if number % 200 == 0:
            report(number / len(phrases))
    return encoded


def ship(registry: Registry, encoder: Encoder) -> None:
    """Rewrites the generated files that go into the wheel."""
    phrases, counts = built_in_phrases(registry), Counter[str]()
    for phrase in (phrase for phrase in phrases if registry.get(phrase.intent)):
        line = slots.parse(phrase.text, Imaginary())
        pairs = zip(line.tokens, phrase.roles(line), strict=True)
        counts.update(
            {token.word for token, role in pairs if not role and token.word.isascii() and token.word.isalpha()}
        )
    # A slip of the finger seldom comes six times, and is in no dictionary.
    words = sorted(word for word, count in counts.items() if count >= (2 if encoder.knows(word) else 6))
    # But a favourite one does: "emtpy" and "bigest" are rare beside the word that they jumble or cut short.
    whole = {
        word[:at] + word[at + 1 :]: word for word in sorted(words, key=counts.__getitem__) for at in range(len(word))
    }
    cut = {w for w in words if len(w) > 3 and w in whole and counts[whole[w]] >= 5 * counts[w] and w[-1] != "s"}
    words = [w for w in words if encoder.knows(w) or w not in cut or whole[w] == f"{w}s"]
    words = [
        w
        for w in words
        if encoder.knows(w) or all(counts[other] < 10 * counts[w] for other in unswapped(w) if len(w) > 3)
    ]
    WORDS_FILE.write_text("".join(f"{word} {counts[word]}\n" for word in words))
    build_layers(registry, encoder, phrases, lambda share: None, _SHIPPED_RUNS).save(SHIPPED)


if __name__ == "__main__":  # `make layers`
    from dwim.services.config.folders import Folders
    from dwim.services.models import download

    hub = Folders.of(os.environ).hub
    ship(Registry.installed(), Encoder(download.cached(hub) or download.download(hub, lambda share: None)))
