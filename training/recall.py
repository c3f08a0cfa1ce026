"""Trains memory's adapter, and writes `services/memory/adapter.npz`: `make adapter`, about ten minutes.

Each line in `recall/` is a memory and two questions that it answers, all model-written. Neighbouring lines are alike,
so they are kept together in a batch, where each is the others' wrong answer.
"""

import os
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dwim.services.config.folders import Folders
from dwim.services.memory.adapter import SHIPPED, Sort
from dwim.services.memory.gloss import gloss
from dwim.services.memory.meaning import embedded_text
from dwim.services.memory.words import terms_of
from dwim.services.models import download
from dwim.services.models.encoder import Encoder

PAIRS = {Sort.COMMAND: "commands.tsv", Sort.NOTE: "notes.tsv"}
WIDTH, FEATURES = 384, 1024
# Set on the validation questions, and on pairs that were held out.
EPOCHS, BATCH, NEIGHBOURS, RATE, DECAY, TEMPERATURE = 9, 256, 8, 3e-3, 0.2, 0.04
TOKEN_DROPOUT, FEATURE_DROPOUT = 0.1, 0.25
LITERAL_SHARE = 0.3
"""So many memories are also asked for in a few of their own words, as people often do."""


class Example(NamedTuple):
    sort: Sort
    memory: Tensor
    questions: list[Tensor]


class Adapter(nn.Module):
    """What `adapter.embed` computes, for a batch. It starts out as the encoder's own mean."""

    def __init__(self) -> None:
        super().__init__()
        self.token = nn.Parameter(torch.empty(WIDTH, FEATURES).uniform_(-0.05, 0.05))
        self.context = nn.Parameter(torch.zeros(WIDTH, FEATURES))
        self.sort = nn.Parameter(torch.zeros(len(Sort), FEATURES))
        self.attention = nn.Parameter(torch.zeros(FEATURES))
        self.mean = nn.Parameter(torch.zeros(FEATURES, WIDTH))
        self.peak = nn.Parameter(torch.zeros(FEATURES, WIDTH))
        self.shift = nn.Parameter(torch.zeros(len(Sort), WIDTH))

    def forward(self, texts: list[Tensor], sorts: list[Sort]) -> Tensor:
        states, lengths = torch.cat(texts).float(), torch.tensor([len(text) for text in texts])
        owners, kinds = torch.repeat_interleave(lengths), torch.tensor(sorts)

        def total(rows: Tensor) -> Tensor:
            return torch.zeros(len(texts), rows.shape[1]).index_add(0, owners, rows)

        plain, kept = total(states) / lengths[:, None], torch.rand(len(states)) > TOKEN_DROPOUT
        states, owners = states[kept], owners[kept]
        features = functional.relu(states @ self.token + (plain @ self.context + self.sort[kinds])[owners])
        attention = 2 * torch.sigmoid(features @ self.attention)[:, None]
        weight = total(attention) + 1e-6
        peaks = torch.zeros(len(texts), FEATURES).scatter_reduce(
            0, owners[:, None].expand_as(features), features, "amax"
        )
        adapted = total(attention * states) / weight + self.shift[kinds]
        adapted += functional.dropout(total(attention * features) / weight, FEATURE_DROPOUT) @ self.mean
        return functional.normalize(adapted + functional.dropout(peaks, FEATURE_DROPOUT) @ self.peak)


def read_examples(encoder: Encoder, chance: random.Random) -> list[Example]:
    def states(text: str) -> Tensor:
        return torch.from_numpy(encoder.states(text)).half()

    examples = []
    for sort, name in PAIRS.items():
        for line in (Path(__file__).with_name("recall") / name).read_text().splitlines():
            memory, *questions = line.split("\t")
            if chance.random() < LITERAL_SHARE and len(own := [word for word in terms_of(memory) if word[1:]]) > 2:
                questions.append(" ".join(sorted(chance.sample(own, 3), key=own.index)))
            text = embedded_text(memory, gloss(memory) if sort is Sort.COMMAND else "")
            examples.append(Example(sort, states(text), [*map(states, questions)]))
    return examples


def train(examples: list[Example], chance: random.Random) -> Adapter:
    runs = [examples[start : start + NEIGHBOURS] for start in range(0, len(examples), NEIGHBOURS)]
    adapter, starts = Adapter(), range(0, len(runs), BATCH // NEIGHBOURS)
    optimizer = torch.optim.AdamW(adapter.parameters(), RATE, weight_decay=DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, RATE, EPOCHS * len(starts), pct_start=0.1)
    for _ in range(EPOCHS):
        chance.shuffle(runs)
        for start in starts:
            batch = [example for run in runs[start : start + starts.step] for example in run]
            answers = [place for place, example in enumerate(batch) for _ in example.questions]
            memories = adapter([example.memory for example in batch], [example.sort for example in batch])
            questions = adapter(
                [each for example in batch for each in example.questions], [Sort.QUESTION] * len(answers)
            )
            optimizer.zero_grad()
            functional.cross_entropy(questions @ memories.T / TEMPERATURE, torch.tensor(answers)).backward()
            optimizer.step()
            schedule.step()
    return adapter


def main() -> None:
    hub, chance = Folders.of(os.environ).hub, random.Random(0)
    encoder = Encoder(download.cached(hub) or download.download(hub, lambda share: None))
    torch.manual_seed(0)
    adapter = train(read_examples(encoder, chance), chance)
    weights = {name: value.half().numpy() for name, value in adapter.state_dict().items()}
    np.savez_compressed(SHIPPED, encoder=encoder.identity, **weights)


if __name__ == "__main__":
    main()
