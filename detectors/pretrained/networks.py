"""Each public model as a network that reads `input_ids` and `attention_mask`: [items, tokens]."""

import torch
import transformers
from more_itertools import chunked
from torch import Tensor, nn

from detectors.inference.batching import collate
from detectors.inference.hub import load_pretrained
from detectors.inference.int8 import observe_ranges
from detectors.inference.runtimes import Source
from detectors.pretrained.models import Checkpoint, Output
from detectors.training.corpora import written_pairs

_RANGE_SAMPLES = 48


class _Encoder(nn.Module):
    def __init__(self, model: nn.Module, output: Output) -> None:
        super().__init__()
        self.model, self._output = model, output

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
        """States [items, tokens, size], or unit vectors [items, size]."""
        states = self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        if self._output is Output.STATES:
            return (states,)
        return (nn.functional.normalize((states * attention_mask[..., None]).sum(1), dim=-1),)


class _PairClassifier(nn.Module):
    def __init__(self, model: nn.Module, separator: int) -> None:
        super().__init__()
        self.model, self._separator = model, separator

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor]:
        """Logits: [items, classes]."""
        ends = (input_ids == self._separator).long()
        in_second_text = (ends.cumsum(1) - ends).clamp(max=1)
        return (self.model(input_ids=input_ids, attention_mask=attention_mask, token_type_ids=in_second_text).logits,)


def load_source(checkpoint: Checkpoint) -> Source:
    pairs = checkpoint.output is Output.PAIR_LOGITS
    kind = transformers.AutoModelForSequenceClassification if pairs else transformers.AutoModel
    pretrained = load_pretrained(checkpoint.name, checkpoint.revision, checkpoint.max_tokens, kind)
    if checkpoint.revision and not pretrained.source.revision:
        # A folder's checksum stands for its revision.
        pretrained.source.check_same(pretrained.source.model_copy(update={"checksum": checkpoint.revision}))
    tokenizer, model = pretrained.tokenizer, pretrained.encoder
    network = _PairClassifier(model, tokenizer.encode("").ids[-1]) if pairs else _Encoder(model, checkpoint.output)
    network.eval().requires_grad_(False)
    samples = [
        (tokenizer.encode(other, claim) if pairs else tokenizer.encode(f"{claim} {other}")).ids
        for claim, other in written_pairs()[::9][:_RANGE_SAMPLES]
    ]
    # The layers of the encoder, without the few above it.
    layers = next(name for name, module in network.named_modules() if isinstance(module, torch.nn.ModuleList))
    batches = map(collate, chunked(sorted(samples, key=len), 16))
    return Source(network, tokenizer, lambda: observe_ranges(network, layers, batches), collate(samples[:3]))
