"""One module for each way of reaching a language model. Each has the two functions of `Provider`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Protocol, cast

from dwim.services.models.chat import Question, Reply, Traits
from dwim.services.models.roster import Model

_OF_THEIR_OWN = {"ollama": "ollama", "anthropic": "anthropic", "transformers": "in_process"}


@dataclass(frozen=True)
class Link:
    """What it takes to reach one model."""

    model: Model
    env: Mapping[str, str] = field(repr=False)
    pulse: Callable[[], None]
    """It raises once the wait is to end."""
    key: str = field(default="", repr=False)


class Provider(Protocol):
    def traits(self, link: Link) -> Traits: ...

    def ask(self, link: Link, question: Question, traits: Traits, reply: Reply) -> None:
        """Fills in the reply as it arrives. Raises Fault."""


def provider_of(model: Model) -> Provider:
    return cast(Provider, import_module(f"{__name__}.{_OF_THEIR_OWN.get(model.kind, 'openai')}"))
