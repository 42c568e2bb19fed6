"""Reads labelled posts for training and evaluation."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from detectors.training.examples import Example
from stream.errors import SourceError, describe
from stream.records.fields import Count
from stream.records.inputs import Post
from stream.records.outputs import DeadLetter
from stream.sources.files import Parsed, read_files
from stream.sources.rows import ReadOptions
from stream.stages.detect import audience_of

# 0, 1, true and false are left out: corpora disagree on which of them is the misinformation.
_MISINFORMATION = frozenset(("fake", "misinformation", "misinfo", "misleading", "disinformation"))
_SOUND = frozenset(("real", "genuine", "reliable", "accurate", "ordinary", "ok"))
_COUNTS = TypeAdapter(dict[str, Count])


def read_examples(
    paths: Sequence[Path], options: ReadOptions, misinformation_labels: Collection[str] = (), *, ordinary: bool = False
) -> list[Example]:
    """Every post with its label; with `ordinary`, labels are ignored and no post is misinformation.

    A bad record stops the read, because figures from part of a file would mislead.
    """
    posts = []
    for item in read_files(paths, options):
        if isinstance(item, DeadLetter):
            raise SourceError(f"{item.source} line {item.line}: {item.cause}")
        if isinstance(item.event, Post):
            if item.event.label is None and not ordinary:
                raise SourceError(f"{_place(item)}: no label; name its column with --map label=COLUMN")
            posts.append((item, item.event))
    if not posts:
        raise SourceError(f"no posts in {', '.join(map(str, paths))}")
    positive = () if ordinary else _positive_labels((post.label for _, post in posts), misinformation_labels)
    return [
        Example(
            post.full_text,
            _spelling(post.label) in positive,
            item.origin.source,
            _engagement(item),
            audience_of(post),
            post.lang,
        )
        for item, post in posts
    ]


def _positive_labels(labels: Iterable[Any], named: Collection[str]) -> Collection[str]:
    present = set(map(_spelling, labels))
    listing = ", ".join(repr(label[:30]) for label in sorted(present)[:8])
    if named:
        positive = set(map(_spelling, named))
        if not positive & present:
            raise SourceError(f"no post has the label {', '.join(named)}; the labels are {listing}")
        return positive
    if not present <= _MISINFORMATION | _SOUND:
        raise SourceError(f"the labels are {listing}; say which marks misinformation with --misinformation LABEL")
    return _MISINFORMATION


def _spelling(label: Any) -> str:
    return str(label).strip().lower().removesuffix(".0")


def _engagement(item: Parsed) -> int | None:
    try:
        counts = _COUNTS.validate_python(
            {name: item.fields[name] for name in ("reposts", "likes", "replies") if name in item.fields}
        )
    except ValidationError as error:
        raise SourceError(f"{_place(item)}: {describe(error)}") from None
    return sum(counts.values()) if counts else None


def _place(item: Parsed) -> str:
    return f"{item.origin.source} line {item.origin.line}"
