"""Turns the attention on a post's tokens into a few runs of whole words."""

import re
from collections.abc import Sequence

import numpy as np

from detectors.arrays import Floats
from detectors.ueei.words import Span

_WORDS_A_FRAGMENT, _FRAGMENTS = 6, 3
# A script without spaces is cut into runs of this length.
_WORD = re.compile(r"\S{1,24}")


def fragments_of(text: str, spans: Sequence[Span], weights: Floats) -> list[str]:
    """The weightiest first. None overlap, and after the first each has more than its even share."""
    words = list(_WORD.finditer(text, 0, max(end for _, end in spans)))
    if not words:
        return []
    owners = np.searchsorted([word.start() for word in words], [start for start, _ in spans], side="right") - 1
    by_word = np.bincount(
        owners,
        [weight * (end > start) for weight, (start, end) in zip(weights[: len(spans)], spans, strict=True)],
        len(words),
    )
    size = min(_WORDS_A_FRAGMENT, len(words))
    by_run, fragments = np.convolve(by_word, np.ones(size), "valid"), list[str]()
    while len(fragments) < _FRAGMENTS and (not fragments or by_run.max() > size * by_word.mean()):
        first = int(by_run.argmax())
        fragments.append(text[words[first].start() : words[first + size - 1].end()])
        by_run[max(0, first - size + 1) : first + size] = -1
    return fragments
