"""The fusion paper's protocol, ablations and propagation metrics, and transfer between its corpora."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from random import Random

import numpy as np
import torch
from scipy.stats import entropy, spearmanr
from sklearn.metrics import f1_score, precision_score, recall_score, roc_auc_score
from torch import Tensor, nn

from benchmarks.papers.protocol import SEED, scores, stratified, tf_idf_logits
from benchmarks.report import Figures
from detectors.arrays import Floats
from detectors.fusion.network import FusionNetwork
from detectors.fusion.scorer import cue_matrix
from detectors.inference.batching import collate, plan_batches
from detectors.inference.device import Device
from detectors.inference.hub import load_pretrained
from detectors.text.cues import BRANCHES
from detectors.training import corpora
from detectors.training.examples import Example, distinct, text_key
from detectors.training.fusion import HEAD_LEARNING_RATE, Encoded, encode, fine_tune, total_loss
from detectors.training.options import TrainingOptions
from detectors.training.propagation import fit_propensity

_LINK = re.compile(r"https?://\S+")
_BRANCHES = {
    "no branch": (),
    "the semantic branch": (),
    "the rhetorical branch": BRANCHES["rhetorical"],
    "the stance branch": BRANCHES["stance"],
    "the psychological branch": BRANCHES["elm"] + BRANCHES["tpb"],
}
_ABLATION_SEEDS, _ABLATION_STEPS = 5, 200
_VIRAL_PERCENTILE, _TOP, _BINS = 90, 5, 20

Parts = tuple[list[Example], list[Example], list[Example]]


class Corpus(StrEnum):
    CONSTRAINT = "constraint"
    FNIR = "fnir"
    MONKEYPOX = "monkeypox"


def fusion_paper(
    data: Path, corpus: Corpus, options: TrainingOptions, excluded: Collection[str], work: Path, *, clean: bool
) -> Figures:
    parts = {own: _parts(data, own, excluded) for own in Corpus}
    train, validation, test = parts[corpus]
    engaged = parts[Corpus.MONKEYPOX][0]
    propensity = fit_propensity(engaged, cue_matrix([example.features for example in engaged]))
    pretrained = load_pretrained(options.encoder, options.encoder_revision, options.max_tokens)
    most_engagement = max(example.engagement or 1 for example in train)

    def texts(examples: Sequence[Example]) -> list[str]:
        return [own.features.text.encoder_text if clean else _LINK.sub("http", own.text) for own in examples]

    def encoded(examples: Sequence[Example]) -> Encoded:
        token_ids = [encoding.ids for encoding in pretrained.tokenizer.encode_batch_fast(texts(examples))]
        return replace(encode(examples, pretrained.tokenizer, propensity, most_engagement), token_ids=token_ids)

    def baseline(examples: Sequence[Example]) -> Floats:
        return tf_idf_logits([texts(train)], [own.misinformation for own in train], [texts(examples)])

    fitted, chosen_on, held_out = map(encoded, parts[corpus])
    network = fine_tune(pretrained, fitted, chosen_on, options, Device.AUTO, work, lambda *_: None)
    semantic = _semantic(network, held_out)
    logits, spread = _outputs(network, semantic, held_out)
    yield "test posts", len(test)
    yield from scores("fusion", test, logits, ("F1", "accuracy", "ROC-AUC"))
    yield from scores("TF-IDF", test, baseline(test), ("F1",))
    yield from _ablations(_semantic(network, chosen_on), chosen_on, semantic, held_out)
    yield from _propagation(fitted.propagation, held_out.propagation, spread)
    if corpus is Corpus.MONKEYPOX:
        viral = held_out.propagation >= np.percentile(fitted.propagation, _VIRAL_PERCENTILE)
        yield (
            "propensity proxy: ROC-AUC for the top tenth",
            roc_auc_score(viral, propensity.probabilities(held_out.cues)),
        )
    cps = np.array([example.features.cps.total for part in parts[corpus] for example in part])
    yield from ((f"CPS: {name}", float(getattr(cps, name)())) for name in ("mean", "std", "min", "max"))
    for other in sorted(set(Corpus) - {corpus}):
        unseen = distinct(parts[other][2], (text_key(example.text) for example in train + validation))
        transferred = _outputs(network, _semantic(network, inputs := encoded(unseen)), inputs)[0]
        yield from scores(f"fusion on {other}", unseen, transferred, ("macro-F1",))
        yield from scores(f"TF-IDF on {other}", unseen, baseline(unseen), ("macro-F1",))


def _parts(data: Path, corpus: Corpus, excluded: Collection[str]) -> Parts:
    """Training, validation and test posts, 60:20:20. Constraint is published so divided."""
    if corpus is Corpus.CONSTRAINT:
        train, validation, test = (corpora.constraint(data, [name]) for name in corpora.CONSTRAINT_FILES)
        kept = ([own for own in part if text_key(own.text) not in excluded] for part in (train, validation))
        return next(kept), next(kept), list(test)
    examples = list(corpora.fnir(data) if corpus is Corpus.FNIR else corpora.monkeypox(data))
    if corpus is Corpus.MONKEYPOX:
        false = [example for example in examples if example.misinformation]
        examples = false + Random(SEED).sample([own for own in examples if not own.misinformation], len(false))
    rest, held_out = stratified(examples, 0.2, excluded)
    return *stratified(rest, 0.25), held_out


@torch.no_grad()
def _semantic(network: FusionNetwork, posts: Encoded) -> Tensor:
    pooled = torch.zeros(len(posts.labels), network.from_semantic.in_features)
    for rows in plan_batches(list(map(len, posts.token_ids)), 1024, 4):
        batch = collate([posts.token_ids[row] for row in rows])
        pooled[rows] = network.semantic(**{name: torch.from_numpy(values) for name, values in batch.items()})
    return pooled


@torch.no_grad()
def _outputs(network: FusionNetwork, semantic: Tensor, posts: Encoded) -> tuple[Floats, Floats]:
    logits, spread, _ = network.eval().fuse(semantic, torch.from_numpy(posts.cues))
    return logits.numpy(), spread.numpy()


def _ablations(semantic: Tensor, validation: Encoded, test_semantic: Tensor, test: Encoded) -> Figures:
    """The layers above the tuned encoder are fitted anew, on posts that the encoder has not learnt by heart."""
    cues, labels, spread = map(torch.from_numpy, (validation.cues, validation.labels, validation.propagation))
    for branch, ignored in _BRANCHES.items():
        kept, f1 = "semantic" not in branch, []
        for seed in range(_ABLATION_SEEDS):
            torch.manual_seed(seed)
            top = FusionNetwork(nn.Identity(), semantic.shape[1])
            top.scaler.fit(validation.cues, ignored)
            optimizer = torch.optim.AdamW(top.parameters(), HEAD_LEARNING_RATE * (1 if kept else 10))
            for rows in torch.randint(len(labels), (_ABLATION_STEPS, 32)):
                optimizer.zero_grad()
                logits, predicted, _ = top.fuse(semantic[rows] * kept, cues[rows])
                total_loss(logits, predicted, labels[rows], spread[rows]).backward()  # type: ignore[no-untyped-call]
                optimizer.step()
            f1.append(f1_score(test.labels, _outputs(top, test_semantic * kept, test)[0] > 0))
        yield f"refitted without {branch}: F1", float(np.mean(f1))


def _propagation(trained_on: Floats, target: Floats, predicted: Floats) -> Figures:
    viral = np.percentile(trained_on, _VIRAL_PERCENTILE)
    edges = np.histogram_bin_edges([*target, *predicted], _BINS)
    yield "propagation: MSE", float(np.mean((target - predicted) ** 2))
    yield "propagation: Spearman", float(spearmanr(target, predicted).statistic)
    yield "propagation: KL divergence", entropy(*(np.histogram(own, edges)[0] + 1 for own in (target, predicted)))
    yield "propagation: viral among the top five", float(np.mean(target[np.argsort(-predicted)[:_TOP]] >= viral))
    yield "propagation: viral precision", float(precision_score(target >= viral, predicted >= viral, zero_division=0))
    yield "propagation: viral recall", float(recall_score(target >= viral, predicted >= viral))
