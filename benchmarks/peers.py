"""What a team could assemble instead: sentiment, an adjective count and a DistilBERT pass for each post."""

import re
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import onnxruntime
import torch
from loky import cpu_count
from onnxruntime.quantization import quantize_dynamic
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from detectors.inference.batching import Batch, collate
from detectors.inference.hub import load_pretrained
from detectors.text.syntax import spacy_pipeline
from detectors.training.options import PAPER_ENCODER

_LINK = re.compile(r"https?://\S+")
_MAX_TOKENS = 128
_WARM_UP_POSTS = 32


class _Classifier(torch.nn.Module):
    def __init__(self, encoder: torch.nn.Module, size: int) -> None:
        super().__init__()
        self.encoder, self.head = encoder, torch.nn.Linear(size, 2)

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        logits: torch.Tensor = self.head(states[:, 0])
        return logits


class Peer:
    """Stock: all of spaCy, and fp32 PyTorch on 32 posts at a time as they arrive.

    Tuned: spaCy's tagger alone, links folded, and int8 ONNX Runtime on 16 posts of like length at a time.
    """

    def __init__(self, *, tuned: bool) -> None:
        torch.set_num_threads(1)
        pretrained = load_pretrained(PAPER_ENCODER, None, _MAX_TOKENS)
        network = _Classifier(pretrained.encoder, pretrained.size).eval()
        self._tuned, self._tokenizer = tuned, pretrained.tokenizer
        self._classify = _int8(network) if tuned else _fp32(network)
        self._spacy, self._vader = spacy_pipeline(tagger_only=tuned), SentimentIntensityAnalyzer()

    def posts_a_second(self, texts: Sequence[str]) -> float:
        """Processor time on one thread, credited with perfect scaling over the cores."""
        self._process(texts[:_WARM_UP_POSTS])
        started = time.process_time()
        self._process(texts)
        return int(cpu_count()) * len(texts) / (time.process_time() - started)

    def _process(self, texts: Sequence[str]) -> None:
        if self._tuned:
            texts = [_LINK.sub("url", text) for text in texts]
        for document in self._spacy.pipe(texts, batch_size=128):
            self._vader.polarity_scores(document.text)
            sum(token.pos_ == "ADJ" for token in document)
        sequences = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(texts)]
        sequences, size = (sorted(sequences, key=len), 16) if self._tuned else (sequences, 32)
        for start in range(0, len(sequences), size):
            self._classify(collate(sequences[start : start + size]))


def _fp32(network: torch.nn.Module) -> Callable[[Batch], object]:
    network.requires_grad_(False)
    return lambda batch: network(**{name: torch.from_numpy(values) for name, values in batch.items()})


def _int8(network: torch.nn.Module) -> Callable[[Batch], object]:
    example = collate([[101, 2000, 102], [101, 102]])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        graph = Path(folder, "peer.onnx")
        inputs = tuple(map(torch.from_numpy, example.values()))
        axes = {name: {0: "posts", 1: "tokens"} for name in example}
        torch.onnx.export(network, inputs, graph, input_names=list(example), dynamic_axes=axes, dynamo=False)
        quantize_dynamic(graph, graph, per_channel=True)
        session = onnxruntime.InferenceSession(graph, options)
    return lambda batch: session.run(None, batch)
