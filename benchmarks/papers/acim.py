"""ACIM on MediaEval's official split, and its text branch on PHEME."""

from collections.abc import Sequence
from pathlib import Path

from benchmarks.papers.protocol import scores, stratified, tf_idf_logits
from benchmarks.report import Figures
from detectors.acim.design import AcimOptions, Part
from detectors.inference.device import Device
from detectors.training import context_corpora
from detectors.training.acim import fit_acim, pair_logits
from detectors.training.examples import distinct, split_by_picture

_TEXT_BRANCH = AcimOptions(tune_encoders=True, learning_rate=1e-4, batch_size=32, epochs=3)
_SHOWN = ("accuracy", "F1", "ROC-AUC")


def acim_paper(data: Path, corpus: str, without: Sequence[Part], work: Path) -> Figures:
    if corpus == "pheme":
        rest, test = stratified(distinct(context_corpora.pheme(data)), 0.2)
        (train, validation), options = stratified(rest, 0.1), _TEXT_BRANCH
        without = [*without, Part.IMAGES]
    else:
        rest, test = (list(context_corpora.mediaeval(data, part)) for part in ("dev", "test"))
        (train, validation), options = split_by_picture(rest), AcimOptions()
    options, out = options.model_copy(update={"without": tuple(without)}), work / "-".join(("acim", corpus, *without))
    logits = pair_logits(fit_acim(train, validation, options, Device.AUTO, out, lambda *_: None), test)
    yield "test posts", len(test)
    yield from scores("ACIM", test, logits, _SHOWN)
    if firsts := list({own.pictures: row for row, own in reversed(list(enumerate(test))) if own.pictures}.values()):
        yield from scores("ACIM, one post an image", [test[row] for row in firsts], logits[firsts], _SHOWN[:1])
    texts = [[[own.text for own in part]] for part in (rest, test)]
    yield from scores("TF-IDF", test, tf_idf_logits(texts[0], [own.misinformation for own in rest], texts[1]), _SHOWN)
