"""Fine-tunes a sentence-transformers model so that lines of one label lie together."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.services.failure import Failed
from dwim.services.models.download import ModelFiles
from dwim.services.models.encoder import POOLED
from dwim.services.models.export import export, load

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer
    from torch import Tensor

NONE = "none"
"""The label of lines that have nothing in common but that they belong to no other label."""

_SEED = 0
_RATE = 5e-5
_SCALE = 20.0
_CPU_STEPS, _CPU_LABELS = 600, 32
_GPU_STEPS, _GPU_LABELS = 1500, 128


def fine_tune(
    base: str,
    examples: Sequence[tuple[str, str]],
    folder: Path,
    hub: Path,
    steps: int | None = None,
    report: Callable[[float], None] = lambda done: None,
) -> ModelFiles:
    """Trains on (text, label) rows and exports to the folder. `report` hears the share of the steps that is done."""
    groups: dict[str, list[str]] = {}
    for text, label in sorted(set(examples)):
        groups.setdefault(label, []).append(text)
    strays = groups.pop(NONE, [])
    if len(groups) < 2:
        raise Failed("too_few_examples", f"Tuning needs lines of two labels besides `{NONE}`. Add more phrases.")
    model = load(base, hub)
    default_steps, width = (_GPU_STEPS, _GPU_LABELS) if model.device.type == "cuda" else (_CPU_STEPS, _CPU_LABELS)
    _train(model, _batches(list(groups.values()), strays, width), default_steps if steps is None else steps, report)
    return export(model, folder)


def _batches(groups: list[list[str]], strays: list[str], width: int) -> Iterator[tuple[list[str], list[str]]]:
    """Anchors of different labels, and the candidates: each anchor's partner in turn, then strays.

    A stray is never an anchor or a partner, so it is only ever pushed away.
    """
    chance = random.Random(_SEED)
    while True:
        chosen = chance.sample(groups, min(width, len(groups)))
        pairs = [chance.sample(lines, 2) if len(lines) > 1 else lines * 2 for lines in chosen]
        others = chance.sample(strays, min(width // 2, len(strays)))
        yield [anchor for anchor, _ in pairs], [partner for _, partner in pairs] + others


def _train(
    model: "SentenceTransformer",
    batches: Iterator[tuple[list[str], list[str]]],
    steps: int,
    report: Callable[[float], None],
) -> None:
    import torch
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    torch.manual_seed(_SEED)
    # Words that the examples lack must keep their place among those that they have.
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.requires_grad_(False)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, fused=True)
    ranking = MultipleNegativesRankingLoss(model, scale=_SCALE)
    model.train()
    for step in range(steps):
        anchors, candidates = next(batches)
        vectors = _embed(model, anchors + candidates)
        count = len(anchors)
        first, second, strays = vectors[:count], vectors[count : 2 * count], vectors[2 * count :]
        there, back = (
            ranking.compute_loss_from_embeddings([one, torch.cat([other, strays])], torch.empty(0))
            for one, other in ((first, second), (second, first))
        )
        torch.autograd.backward(there + back)
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        # Up for a tenth of the steps, then down to nothing.
        optimiser.param_groups[0]["lr"] = _RATE * min(10 * (step + 1) / steps, 1 - step / steps)
        optimiser.step()
        optimiser.zero_grad()
        report((step + 1) / steps)


def _embed(model: "SentenceTransformer", lines: list[str]) -> "Tensor":
    import torch
    from sentence_transformers.util import batch_to_device

    # On a CPU, padding every line to the longest would double the time.
    order = torch.tensor([len(line) for line in lines]).argsort(stable=True)
    parts = order.chunk(1 if model.device.type == "cuda" else 3)
    features = (batch_to_device(model.preprocess([lines[index] for index in part]), model.device) for part in parts)
    return torch.cat([model(part)[POOLED] for part in features])[order.argsort()]
