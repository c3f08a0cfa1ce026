"""The shape of models.yaml: which language models there are, and in which order each kind of work tries them."""

import ipaddress
import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal
from urllib.parse import urlsplit

FILE = "models.yaml"
Work = Literal["classify", "extract", "code", "reason"]
Stance = Literal["local-only", "local-first", "cloud-first", "cloud-only"]
Kind = Literal[
    "openai", "ollama", "anthropic", "transformers", "llama.cpp", "vllm", "lmstudio", "openrouter", "groq", "together"
]
TARGETS: dict[Work, float] = {"classify": 0.2, "extract": 0.5, "code": 5, "reason": 30}
TO_THE_FIRST_TOKEN: tuple[Work, ...] = ("code", "reason")
ASSUMED_PRICES = (5.0, 25.0)
"""For a cloud model whose prices are not given: high, so that a budget errs on the safe side."""
PRESETS: dict[Kind, tuple[str, str]] = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "together": ("https://api.together.xyz/v1", "TOGETHER_API_KEY"),
    "ollama": ("http://127.0.0.1:11434", ""),
    "llama.cpp": ("http://127.0.0.1:8080/v1", ""),
    "vllm": ("http://127.0.0.1:8000/v1", ""),
    "lmstudio": ("http://127.0.0.1:1234/v1", ""),
    "transformers": ("", ""),
}
"""Each kind's usual address, and the name of its key."""
_HOME_NETWORK = re.compile(r"[^.]+|.*\.(?:local|lan|internal|home\.arpa|ts\.net)")


@dataclass(frozen=True)
class Model:
    advice: ClassVar[dict[str, str]] = {
        "api_key": "Keys never go in this file. Name one with `key`, and store it with: dwim keys set NAME",
        "base_url": "Did you mean `url`?",
        "provider": "Did you mean `kind`?",
    }

    model: str
    kind: Kind = "openai"
    url: str = ""
    key: str = ""
    """Its name: a variable, or one stored with `dwim keys set`."""
    context: int | None = None
    max_tokens: int = 4096
    """Of one answer."""
    input_price: float | None = None
    output_price: float | None = None
    """Dollars for a million tokens."""
    tools: bool = True
    local: bool = True
    """False for a port on this machine that leads elsewhere."""
    allowed: bool = False
    """Whether the user has agreed to what it is sent leaving the machine."""

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise ValueError("model: name the model as its server knows it")
        if self.url and not _is_an_address(self.url):
            raise ValueError("url: write it like http://127.0.0.1:8080/v1, with no password in it")
        if self.key and not re.fullmatch(r"[A-Z_][A-Z\d_]{0,99}", self.key):
            raise ValueError("key: give its name, such as OPENAI_API_KEY, and store it with `dwim keys set NAME`")
        if self.context is not None and self.context < 256:
            raise ValueError("context: it must be at least 256 tokens")
        if self.max_tokens < 1:
            raise ValueError("max_tokens: it must be more than 0")
        _require_amounts(input_price=self.input_price, output_price=self.output_price)

    @property
    def address(self) -> str:
        """Of the API's root, whichever part of it the user pasted."""
        url = re.sub(r"/(?:chat/completions|messages|api/chat)$", "", (self.url or PRESETS[self.kind][0]).rstrip("/"))
        if self.kind in ("ollama", "anthropic"):
            return url.removesuffix("/v1").removesuffix("/api")
        return url + "/v1" * bool(url and not urlsplit(url).path)

    @property
    def host(self) -> str:
        return urlsplit(self.address).hostname or ""

    @property
    def key_name(self) -> str:
        """A preset's key goes to the preset's host alone."""
        address, name = PRESETS[self.kind]
        return self.key or name * (self.host == urlsplit(address).hostname)

    @property
    def is_local(self) -> bool:
        is_relayed = self.model.endswith((":cloud", "-cloud"))  # as Ollama names them
        return self.kind == "transformers" or (self.local and is_this_machine(self.host) and not is_relayed)

    @property
    def prices(self) -> tuple[float, float]:
        assumed = ASSUMED_PRICES if self.price_is_assumed else (0, 0)
        return (
            assumed[0] if self.input_price is None else self.input_price,
            assumed[1] if self.output_price is None else self.output_price,
        )

    @property
    def price_is_assumed(self) -> bool:
        is_free = self.is_local or self.kind == "ollama" or (self.local and _is_at_home(self.host))
        return not is_free and None in (self.input_price, self.output_price)

    def cost(self, tokens_in: int, tokens_out: int) -> float:
        return (tokens_in * self.prices[0] + tokens_out * self.prices[1]) / 1e6


@dataclass(frozen=True)
class Roster:
    version: Literal[1] = 1
    stance: Stance = "local-first"
    models: dict[str, Model] = field(default_factory=dict)
    chains: dict[Work, list[str]] = field(default_factory=dict)
    seconds: dict[Work, float] = field(default_factory=dict)
    memory_mb: int | None = None
    """The most that loaded models may take together."""
    hot_celsius: int = 85

    def __post_init__(self) -> None:
        if wrong := next((name for name in self.models if not re.fullmatch(r"\w[\w.:-]{0,63}", name)), None):
            raise ValueError(f"models: `{wrong}` cannot name a model. Use up to 64 letters, digits, dots and dashes")
        for work, names in self.chains.items():
            if unknown := next((name for name in names if not self.named(name)), None):
                raise ValueError(f"chains: `{unknown}` is not among the models ({', '.join(self.models) or 'none'})")
            self.chains[work] = [*dict.fromkeys(map(self.named, names))]
        _require_amounts(seconds=min(self.seconds.values(), default=0), memory_mb=self.memory_mb)

    def named(self, name: str) -> str:
        """As the file spells it; empty if there is none."""
        return name if name in self.models else next((own for own in self.models if own.lower() == name.lower()), "")

    def chain(self, work: Work) -> list[str]:
        """With none given, all, the cheapest first. To classify is to guess for the user, so that needs its own."""
        every = sorted(self.models, key=lambda name: sum(self.models[name].prices)) if work != "classify" else []
        names = [name for name in self.chains.get(work, every) if self.admits(self.models[name].is_local)]
        return sorted(names, key=lambda name: self.models[name].is_local != self.stance.startswith("local"))

    def admits(self, is_local: bool) -> bool:
        return self.stance != ("cloud-only" if is_local else "local-only")

    def target(self, work: Work) -> float:
        return self.seconds.get(work, TARGETS[work])


def load_roster(config: Path) -> Roster:
    from dwim.services.config.yaml_file import load_while_unchanged

    return load_while_unchanged(config / FILE, Roster)


def is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _is_at_home(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return _HOME_NETWORK.fullmatch(host) is not None


def _is_an_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and not parts.password
    except ValueError:
        return False


def _require_amounts(**amounts: float | None) -> None:
    for name, amount in amounts.items():
        if amount is not None and not (math.isfinite(amount) and amount >= 0):
            raise ValueError(f"{name}: it cannot be below 0")
