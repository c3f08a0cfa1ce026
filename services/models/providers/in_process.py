"""A model that transformers runs inside dwim. It needs the `models` extra."""

import gc
import json
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dwim.services.config.folders import Folders, in_home
from dwim.services.extras import lacking
from dwim.services.models.chat import Fault, Question, Reply, Traits
from dwim.services.models.providers import Link
from dwim.services.models.providers.ollama import WINDOW, as_turn
from dwim.services.models.providers.openai import as_function
from dwim.services.system.waiting import given_up_on

_FILES = ["*.json", "*.safetensors", "*.jinja", "merges.txt", "*.model"]
_loading = threading.Lock()


@dataclass
class Loaded:
    network: Any
    tokenizer: Any
    size: int
    busy: threading.Lock = field(default_factory=threading.Lock)

    @cached_property
    def vocabulary(self) -> Any:
        import llguidance.hf

        return llguidance.hf.from_tokenizer(self.tokenizer, self.network.get_output_embeddings().out_features)


loaded: dict[str, Loaded] = {}


def traits(link: Link) -> Traits:
    folder = _folder(link)
    window = json.loads((folder / "config.json").read_bytes()).get("max_position_embeddings", WINDOW)
    templates = [*folder.glob("chat_template.jinja"), *folder.glob("tokenizer_config.json")]
    return Traits(min(window, link.model.context or WINDOW), any(b"tools" in path.read_bytes() for path in templates))


def size_of(link: Link) -> int:
    return sum(path.stat().st_size for path in _folder(link).glob("*.safetensors"))


def unload(link: Link) -> None:
    import torch

    loaded.pop(link.model.model, None)
    gc.collect()
    torch.cuda.empty_cache()


def ask(link: Link, question: Question, traits: Traits, reply: Reply) -> None:
    folder, stopped = _folder(link), threading.Event()

    def work() -> None:
        model = _load(link.model.model, folder)
        with model.busy:
            _generate(model, question, traits, reply, stopped.is_set)

    try:
        given_up_on(work, link.pulse)
    except (OSError, ValueError, RuntimeError, MemoryError) as error:
        raise Fault("server_error", f"transformers says: {str(error).partition(chr(10))[0][:200]}") from error
    finally:
        stopped.set()


def _folder(link: Link) -> Path:
    """The first use fetches a model that is named as on the hub."""
    if not all(map(find_spec, ("transformers", "torch", "llguidance"))):
        raise Fault("missing_extra", str(lacking("models")))
    if ((folder := in_home(link.model.model, link.env)) / "config.json").is_file():
        return folder
    from huggingface_hub import snapshot_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import disable_progress_bars

    name, hub = link.model.model, Folders.of(link.env).hub
    try:
        cached = try_to_load_from_cache(name, "config.json", hub)
        if isinstance(cached, str) and any(Path(cached).parent.glob("*.safetensors")):
            return Path(cached).parent
        disable_progress_bars()
        return Path(given_up_on(lambda: snapshot_download(name, cache_dir=hub, allow_patterns=_FILES), link.pulse))
    except (OSError, ValueError) as error:
        raise Fault("no_such_model", f"{name} is no folder with a model in it, and could not be fetched") from error


def _load(name: str, folder: Path) -> Loaded:
    with _loading:
        if name not in loaded:
            import torch
            import transformers

            logging: Any = transformers.logging
            logging.set_verbosity_error()  # its words would land on the user's screen
            logging.disable_progress_bar()
            has_gpu = torch.cuda.is_available()
            network: Any = transformers.AutoModelForCausalLM.from_pretrained(
                folder, dtype="auto" if has_gpu else torch.float32, use_safetensors=True, trust_remote_code=False
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            loaded[name] = Loaded(network.to("cuda" if has_gpu else "cpu"), tokenizer, network.get_memory_footprint())
        return loaded[name]


def _generate(model: Loaded, question: Question, traits: Traits, reply: Reply, is_stopped: Callable[[], bool]) -> None:
    import torch
    from transformers import LogitsProcessorList, StoppingCriteriaList

    turns = [{"role": "system", "content": question.system}, *map(as_turn, question.messages)]
    prompt = model.tokenizer.apply_chat_template(
        turns, [*map(as_function, question.tools)] or None, add_generation_prompt=True, return_tensors="pt"
    ).to(model.network.device)
    start = prompt["input_ids"].shape[1]
    if start + question.most_tokens > traits.window:
        raise Fault("too_long", f"the request does not fit its window of {traits.window:,} tokens")

    def after_each_token(tokens: Any, *_: object, **__: object) -> Any:
        text = model.tokenizer.decode(tokens[0, start:], skip_special_tokens=True).rstrip("\ufffd")
        if not is_stopped():
            reply.add(text[len(reply.written) :])
        return torch.tensor([is_stopped()], device=tokens.device)

    tokens = model.network.generate(
        **prompt,
        max_new_tokens=question.most_tokens,
        stopping_criteria=StoppingCriteriaList([after_each_token]),
        logits_processor=LogitsProcessorList([_constraint(model, question, reply)] if question.schema else []),
        **({"do_sample": False} if question.schema else {}),
    )
    reply.tokens_in, reply.tokens_out = start, tokens.shape[1] - start
    reply.ending = "length" if tokens.shape[1] - start >= question.most_tokens else "done"


def _constraint(model: Loaded, question: Question, reply: Reply) -> Callable[[Any, Any], Any]:
    """Leaves one token: the likeliest that the schema allows."""
    import llguidance
    import torch

    grammar = llguidance.LLMatcher.grammar_from_json_schema(json.dumps(question.schema), {"whitespace_flexible": False})
    matcher = llguidance.LLMatcher(model.vocabulary, grammar, log_level=0)

    def choose(tokens: Any, scores: Any) -> Any:
        allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8).to(scores.device)
        scores = scores.masked_fill(allowed == 0, -torch.inf)
        matcher.consume_token(token := int(scores.argmax()))
        reply.odds.append((model.tokenizer.decode([token]), float(scores.log_softmax(-1).max())))
        return scores

    return choose
