"""UEEI on the paper's three corpora and on PHEME, whole and without each layer."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path

import numpy as np

from benchmarks.papers.protocol import scores, stratified, tf_idf_logits
from benchmarks.report import Figures
from detectors.arrays import Floats
from detectors.inference.device import Device
from detectors.training import context_corpora
from detectors.training.examples import Example, distinct
from detectors.training.ueei import fit_ueei, network_logits
from detectors.training.views import NO_EVIDENCE, EvidenceSource, Views
from detectors.ueei.design import Part, Reading, UeeiOptions

_MULTILINGUAL = Reading(encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", english=False)
_TEST_SHARE, _VALIDATION_SHARE = 0.25, 0.15
_SHOWN = ("macro-F1", "accuracy")


class Corpus(StrEnum):
    POLITIFACT = "politifact"
    GOSSIPCOP = "gossipcop"
    WEIBO = "weibo"
    PHEME = "pheme"
    PHEME_EVENTS = "pheme-events"


def ueei_paper(data: Path, corpus: Corpus, without: Sequence[Part], evidence: EvidenceSource, work: Path) -> Figures:
    """With several folds, the figures are over all their test posts together."""
    options = UeeiOptions(without=tuple(without), reading=_MULTILINGUAL if corpus is Corpus.WEIBO else Reading())
    views = Views(work / "views", options.reading, evidence if options.reading.english else NO_EVIDENCE, Device.AUTO)
    tested, logits = list[Example](), dict[str, list[Floats]]()
    for fold, (rest, test) in enumerate(folds(data, corpus)):
        train, validation, held_out = (views.cached(own) for own in (*stratified(rest, _VALIDATION_SHARE), test))
        out = work / "-".join(("ueei", corpus, str(fold), *without))
        trained = fit_ueei(train, validation, options, Device.AUTO, out, lambda *_: None)
        found = {"UEEI's network alone": network_logits(trained.network, held_out, options)}
        found["UEEI"] = trained.blended(found["UEEI's network alone"], test)
        if not without:
            found["TF-IDF"] = tf_idf_logits(_texts(rest), [own.misinformation for own in rest], _texts(test))
        tested += test
        logits = {name: [*logits.get(name, []), own] for name, own in found.items()}
    yield "test posts", len(tested)
    for name, parts in logits.items():
        yield from scores(name, tested, np.concatenate(parts), _SHOWN)


def folds(data: Path, corpus: Corpus) -> Iterator[tuple[list[Example], list[Example]]]:
    """The posts to learn from, and those to test on. No text is on both sides."""
    examples = distinct(getattr(context_corpora, corpus.removesuffix("-events"))(data))
    if corpus is not Corpus.PHEME_EVENTS:
        yield stratified(examples, _TEST_SHARE)
        return
    for event in context_corpora.PHEME_EVENTS:
        yield [own for own in examples if own.source != event], [own for own in examples if own.source == event]


def _texts(examples: Sequence[Example]) -> list[list[str]]:
    return [[own.text for own in examples], [" ".join(own.comments) for own in examples]]
