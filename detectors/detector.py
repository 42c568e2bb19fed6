"""Judges posts in tiers: n-grams for every post, the fusion model for those that might be flagged."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache
from scipy.sparse import csr_array

from detectors import reasons
from detectors.first_tier.ngrams import ngram_counts
from detectors.first_tier.propagation import Audience
from detectors.fusion.scorer import FusionScorer
from detectors.inference.device import Device
from detectors.inference.memory import recall_or_compute
from detectors.model import FUSION_FILE, Model
from detectors.text.features import TextFeatures
from detectors.text.language import ENGLISH

NOT_JUDGED, FIRST_TIER, SECOND_TIER = range(3)
# About 50 MB of digests and reasons.
_REMEMBERED_TEXTS = 65_536
_DIGITS = 4

_Verdict = tuple[float, list[str], tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class Judgement:
    probability: float | None
    flagged: bool
    tier: int
    reasons: list[str]
    propagation: float
    words: tuple[str, ...] = ()
    """Those that did most to flag it."""


class Detector:
    def __init__(self, model: Model, device: Device, threads: int, threshold: float | None = None) -> None:
        self.model = model
        self._calibration = model.manifest.calibration
        self.threshold = self._calibration.threshold if threshold is None else threshold
        # The first tier never flags on its own, even under a very low threshold.
        self._gate = min(self._calibration.gate, self.threshold)
        self._fusion = FusionScorer(model.folder / FUSION_FILE, model.manifest.encoder, device, threads)
        self._remembered: LRUCache[bytes, _Verdict] = LRUCache(_REMEMBERED_TEXTS)

    def judge(self, posts: Sequence[TextFeatures], audiences: Sequence[Audience]) -> list[Judgement]:
        if not posts:
            return []
        counts = ngram_counts([post.text.words for post in posts])
        propagation = self.model.propagation.predict(posts, counts, audiences).round(_DIGITS).tolist()
        first = (
            self._calibration.first_tier.probabilities(self.model.screen.logits(counts)[:, None])
            .round(_DIGITS)
            .tolist()
        )
        obstacles = [obstacle(post) for post in posts]
        unsure = [index for index, value in enumerate(first) if value >= self._gate and not obstacles[index]]
        second = dict(zip(unsure, self._second_tier([posts[index] for index in unsure], counts[unsure]), strict=True))
        judgements = []
        for index, spread in enumerate(propagation):
            if why_not := obstacles[index]:
                judgements.append(Judgement(None, False, NOT_JUDGED, [why_not], spread))
            elif index in second:
                probability, why, words = second[index]
                flagged = probability >= self.threshold
                judgements.append(Judgement(probability, flagged, SECOND_TIER, why, spread, words if flagged else ()))
            else:
                judgements.append(Judgement(first[index], False, FIRST_TIER, [reasons.UNREMARKABLE], spread))
        return judgements

    def _second_tier(self, posts: list[TextFeatures], counts: csr_array) -> list[_Verdict]:
        def fuse(rows: list[int]) -> list[_Verdict]:
            return self._fuse([posts[row] for row in rows], counts[rows])

        return recall_or_compute(self._remembered, range(len(posts)), fuse, lambda row: _key(posts[row]))

    def _fuse(self, posts: list[TextFeatures], counts: csr_array) -> list[_Verdict]:
        screen, blend, outputs = self.model.screen, self._calibration.second_tier, self._fusion(posts)
        logits = np.column_stack([screen.logits(counts), outputs.logits])
        probabilities = blend.probabilities(logits).round(_DIGITS).tolist()
        word_effects = screen.word_effects([post.text.words for post in posts], counts)
        cue_effects = blend.weights[1] * outputs.cue_effects
        return [
            (probability, reasons.explain(probability, self.threshold, words, cues), reasons.suspicious_words(words))
            for probability, words, cues in zip(probabilities, word_effects, cue_effects, strict=True)
        ]


def obstacle(post: TextFeatures) -> str | None:
    """Why a post cannot be judged, if it cannot."""
    if not post.text.words:
        return reasons.NO_TEXT
    return None if post.language == ENGLISH else reasons.unsupported_language(post.language)


def _key(post: TextFeatures) -> str:
    """Covers all that the second tier reads, so copies that differ only in links or commas share a result."""
    return f"{post.cues.social_references} {post.text.plain}"
