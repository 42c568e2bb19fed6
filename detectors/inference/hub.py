"""Loads a pretrained encoder from the Hugging Face hub or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

from detectors.errors import ModelError, first_line
from detectors.manifest import EncoderSource

# Configuration, weights and vocabulary. No pickle is fetched, so none can be loaded.
_FILES = ["config.json", "model*.safetensors*", "tokenizer*.json", "special_tokens_map.json", "vocab.*", "merges.txt",
          "*.model"]  # fmt: skip

# DeBERTa's module uses this decorator, which PyTorch has dropped. The releases of transformers that do without it need
# a newer click than Faust allows.
vars(torch.jit).setdefault("script", lambda function: function)


@dataclass(frozen=True)
class Pretrained:
    encoder: torch.nn.Module
    size: int
    tokenizer: Tokenizer
    source: EncoderSource


def load_pretrained(name: str, revision: str | None, max_tokens: int, kind: Any = transformers.AutoModel) -> Pretrained:
    """An encoder of text."""
    encoder, source = load_encoder(name, revision, kind)
    with _loading(name):
        tokenizer = transformers.AutoTokenizer.from_pretrained(encoder.name_or_path).backend_tokenizer
    tokenizer.no_padding()
    tokenizer.enable_truncation(max_tokens)
    return Pretrained(
        encoder, encoder.config.hidden_size, tokenizer, source.model_copy(update={"max_tokens": max_tokens})
    )


def load_encoder(name: str, revision: str | None, kind: Any = transformers.AutoModel) -> tuple[Any, EncoderSource]:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    if Path(name).is_dir():
        folder = Path(name).resolve()
        name = str(folder)
    else:
        folder = _download(name, revision)
        revision = folder.name
    with _loading(name):
        config = transformers.AutoConfig.from_pretrained(folder)
        # Dropping attention weights costs a sixth of CPU training time; the other dropouts remain.
        for setting in ("attention_probs_dropout_prob", "attention_dropout"):
            if hasattr(config, setting):
                setattr(config, setting, 0.0)
        encoder = kind.from_pretrained(folder, config=config, use_safetensors=True, dtype="float32")
    if kind is transformers.AutoModel:
        # Unused, and random where the checkpoint lacks it.
        encoder.pooler = None
    checksum = blake2b(digest_size=16)
    for weights in sorted(folder.glob("model*.safetensors")):
        checksum.update(weights.read_bytes())
    return encoder, EncoderSource(name=name, revision=revision, checksum=checksum.hexdigest())


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise ModelError(f"cannot load the encoder {name}: {first_line(error)}") from None


def encoder_layers(encoder: torch.nn.Module) -> torch.nn.ModuleList:
    """The stack of transformer blocks, whatever the architecture calls it."""
    stacks = [module for module in encoder.modules() if isinstance(module, torch.nn.ModuleList)]
    return max(stacks, key=lambda stack: sum(parameter.numel() for parameter in stack.parameters()))


def _download(name: str, revision: str | None) -> Path:
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=_FILES))
    # The hub client raises its own, its HTTP library's and the system's errors, with no common base.
    except Exception as error:
        raise ModelError(
            f"cannot download the encoder {name} from huggingface.co; check the name, the network and the free disk "
            f"space ({first_line(error)})"
        ) from None
