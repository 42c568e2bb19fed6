"""The frozen part of UEEI: from threads to encoder states, viewpoints and the makings of the two graphs."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from detectors.arrays import Array, Floats
from detectors.inference.batching import Batch
from detectors.inference.device import Device
from detectors.pretrained.models import Checkpoint, Output, PublicModel, Tokens
from detectors.text.cleaning import clean
from detectors.ueei.design import Reading
from detectors.ueei.thread import Thread
from detectors.ueei.viewpoints import Viewpoint, viewpoints_of
from detectors.ueei.words import Marker, Marks, unmarked

TITLE_TOKENS, COMMENT_TOKENS, SENTENCE_TOKENS, SENTENCES = 32, 32, 48, 3
_CHARACTERS_A_TOKEN = 12

View = dict[str, Array]
"""One thread's inputs. Each sequence has at least one row, so that attention always has somewhere to look."""


class Read(NamedTuple):
    view: View
    text: str
    spans: list[tuple[int, int]]
    """The characters of each token of the content."""
    viewpoints: list[tuple[int, float]]
    """Each one's typical comment, and its share."""
    sentence_lengths: list[int]


class ThreadReader:
    def __init__(self, reading: Reading, device: Device, threads: int) -> None:
        checkpoint = Checkpoint(reading.encoder, reading.encoder_revision, reading.max_tokens, Output.STATES)
        self._reading, self.encoder = reading, PublicModel(checkpoint, device, threads)
        self._mark = Marker(reading.emotions) if reading.english else None

    def __call__(self, threads: Sequence[Thread]) -> list[Read]:
        sampled = [_spread(len(own.comments), self._reading.comments) for own in threads]
        contents = self._encode([[own.text] for own in threads], self._reading.max_tokens)
        texts = [[thread.comments[place] for place in own] for thread, own in zip(threads, sampled, strict=True)]
        comments = self._encode(texts, COMMENT_TOKENS)
        evidence = self._encode([own.evidence[:SENTENCES] for own in threads], SENTENCE_TOKENS)
        means = [np.array([comment.states.mean(0) for comment in own]) for own in comments]
        viewpoints = [
            viewpoints_of(own, self._reading.viewpoint_similarity, self._reading.viewpoints) if len(own) else []
            for own in means
        ]
        typical = [[own[view.typical] for view in views] for own, views in zip(comments, viewpoints, strict=True)]
        marks = self._marks(
            [tokens for parts in zip(contents, typical, strict=True) for own in parts for tokens in own]
        )
        read = []
        for row, (thread, (content,)) in enumerate(zip(threads, contents, strict=True)):
            size = content.states.shape[1]
            view = _marked("content", [content], marks, size) | _marked("comments", typical[row], marks, size)
            view["title"] = np.ones(_title_length(thread.text, content), np.float16)
            view["viewpoints"] = _viewpoint_rows(means[row], viewpoints[row], size)
            view["evidence"] = _joined([own.states for own in evidence[row]], size)
            shown = [(sampled[row][own.typical], len(own.members) / len(means[row])) for own in viewpoints[row]]
            read.append(Read(view, content.text, content.spans, shown, [len(own.states) for own in evidence[row]]))
        return read

    def _encode(self, groups: Sequence[Sequence[str]], most_tokens: int) -> list[list[Tokens]]:
        texts = [clean(text[: most_tokens * _CHARACTERS_A_TOKEN]).encoder_text for own in groups for text in own]
        distinct = list(dict.fromkeys(texts))
        encoded = map(dict(zip(distinct, self.encoder.states(distinct, most_tokens), strict=True)).__getitem__, texts)
        return [list(islice(encoded, len(own))) for own in groups]

    def _marks(self, parts: Sequence[Tokens]) -> Iterator[Marks]:
        if self._mark is None:
            return (unmarked(len(own.states)) for own in parts)
        return iter(self._mark([own.text for own in parts], [own.spans for own in parts]))


def longest(reading: Reading) -> dict[str, int]:
    """The most rows of each sequence of a view."""
    return {
        "title": TITLE_TOKENS,
        "content": reading.max_tokens,
        "viewpoints": reading.viewpoints + 1,
        "comments": reading.viewpoints * COMMENT_TOKENS,
        "evidence": SENTENCES * SENTENCE_TOKENS,
    }


def padded(views: Sequence[View], lengths: dict[str, int] | None = None) -> Batch:
    """Each sequence at the given length or the batch's longest, with a mask."""
    batch = {}
    for name, first in views[0].items():
        sequence, counts = name.partition("_")[0], np.array([len(view[name]) for view in views])
        length = lengths[sequence] if lengths else counts.max()
        batch[f"{sequence}_mask"] = (np.arange(length) < counts[:, None]).astype(np.float32)
        batch[name] = np.zeros((len(views), length, *first.shape[1:]), np.int64 if "heads" in name else np.float32)
        for row, view in enumerate(views):
            batch[name][row, : counts[row]] = view[name]
    # The title is the start of the content, so its mask says all.
    del batch["title"]
    return batch


def lacking(view: View, *sequences: str) -> View:
    """As if the thread had none of these."""
    return view | {name: np.zeros_like(rows[:1]) for name, rows in view.items() if name.startswith(sequences)}


def _spread(count: int, most: int) -> list[int]:
    """Evenly from the first to the last."""
    places: list[int] = np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()
    return places


def _title_length(text: str, content: Tokens) -> int:
    """Without a title, the opening words stand in."""
    characters = len(clean(text[: TITLE_TOKENS * _CHARACTERS_A_TOKEN].partition("\n")[0]).encoder_text)
    return min(TITLE_TOKENS, sum(end <= (characters or end) for _, end in content.spans[:-1]) or 1)


def _joined(parts: Sequence[Floats], size: int) -> Floats:
    return np.concatenate(parts or [np.zeros((1, size))]).astype(np.float16)


def _marked(name: str, parts: Sequence[Tokens], marks: Iterator[Marks], size: int) -> View:
    own = list(islice(marks, len(parts))) or [unmarked(1)]
    starts = np.cumsum([0, *(len(part.heads) for part in own[:-1])])
    return {
        name: _joined([part.states for part in parts], size),
        f"{name}_emotion": np.concatenate([part.emotion for part in own]),
        f"{name}_heads": np.concatenate([part.heads + start for part, start in zip(own, starts, strict=True)]),
    }


def _viewpoint_rows(comments: Floats, viewpoints: Sequence[Viewpoint], size: int) -> Floats:
    """Each a centre and its share. The first stands for all the comments, since many fall outside the largest few."""
    rows = [np.append(own.centre, len(own.members) / len(comments)) for own in viewpoints]
    return _joined([np.array([np.append(comments.mean(0), 1), *rows])] if rows else [], size + 1)
