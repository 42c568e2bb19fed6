"""Reads labelled posts for training and evaluation."""

import re
from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from math import inf
from pathlib import Path
from typing import Any

import structlog
from more_itertools import chunked
from pydantic import TypeAdapter, ValidationError

from detectors.training.examples import Example
from detectors.ueei.thread import LATEST_COMMENTS
from stream.errors import SourceError, describe
from stream.images.reader import ImageReader
from stream.records.fields import Count
from stream.records.inputs import Comment, Post
from stream.records.outputs import DeadLetter
from stream.sources.files import Parsed, read_files
from stream.sources.rows import ReadOptions
from stream.stages.detect import audience_of

log = structlog.get_logger()

_POSTS_AT_ONCE = 256
# 0, 1, true and false are left out: corpora disagree on which of them is the misinformation.
_MISINFORMATION = frozenset(("fake", "misinformation", "misinfo", "misleading", "disinformation"))
_SOUND = frozenset(("real", "genuine", "reliable", "accurate", "ordinary", "ok"))
_PART_OF_INPUT = re.compile(r"/.*|\[[^][]*]$")
_COUNTS = TypeAdapter(dict[str, Count])


def read_examples(
    paths: Sequence[Path],
    options: ReadOptions,
    misinformation_labels: Collection[str] = (),
    *,
    ordinary: bool = False,
    images: ImageReader | None = None,
) -> list[Example]:
    """Every post with its label and comments; with `ordinary`, labels are ignored and no post is misinformation.

    With `images`, only the posts that have a readable one.
    A bad record stops the read, because figures from part of a file would mislead.
    """
    posts, comments = [], defaultdict(list)
    for item in read_files(paths, options):
        if isinstance(item, DeadLetter):
            raise SourceError(f"{item.source} line {item.line}: {item.cause}")
        if isinstance(item.event, Post):
            if item.event.label is None and not ordinary:
                raise SourceError(f"{_place(item)}: no label; name its column with --map label=COLUMN")
            posts.append((item, item.event))
        elif isinstance(item.event, Comment):
            comments[item.event.post_id].append((item.origin.source, item.event))
    if not posts:
        raise SourceError(f"no posts in {', '.join(map(str, paths))}")
    holders = Counter(post.id for _, post in posts)
    labels = [(spelling(post.label), item.fields.get("label_as_written")) for item, post in posts]
    truth = [False] * len(posts) if ordinary else truth_of(labels, set(map(spelling, misinformation_labels)))
    examples = [
        Example(
            post.full_text,
            misinformation,
            _PART_OF_INPUT.sub("", item.origin.source),
            _engagement(item),
            audience_of(post),
            post.lang,
            _thread(comments.get(post.id or "", []), item.origin.source if holders[post.id] > 1 else None),
        )
        for (item, post), misinformation in zip(posts, truth, strict=True)
    ]
    return _with_pictures(examples, [(post, item.folder) for item, post in posts], images) if images else examples


def _thread(comments: list[tuple[str, Comment]], only_from: str | None) -> tuple[str, ...]:
    """Oldest first. Where posts share an id, each has the comments of its own file."""
    own = [comment for source, comment in comments if only_from in (None, source)]
    own.sort(key=lambda comment: comment.created_at.timestamp() if comment.created_at else inf)
    return tuple(comment.text for comment in own[-LATEST_COMMENTS:])


def _with_pictures(examples: list[Example], posts: list[tuple[Post, str | None]], read: ImageReader) -> list[Example]:
    images, decoded = [own for some in chunked(posts, _POSTS_AT_ONCE) for own in read(some)], cache(b64decode)
    pictured = [
        replace(example, pictures=tuple(map(decoded, own.pictures)))
        for example, own in zip(examples, images, strict=True)
        if own.pictures
    ]
    fault = next((fault for own in images for fault in own.faults), "Name their column with --map images=COLUMN.")
    if not pictured:
        raise SourceError(f"no post has a readable image. {fault}")
    if len(pictured) < len(examples):
        log.warning("left out posts without a readable image", left_out=len(examples) - len(pictured), first=fault)
    return pictured


def truth_of(labels: Sequence[tuple[str, Any]], named: set[str]) -> list[bool]:
    """A known corpus's 0 and 1 arrive as `fake` and `real`, and keep that meaning beside files that differ."""
    open_labels = {label for label, written in labels if written is None}
    listing = ", ".join(repr(label[:30]) for label in sorted({label for label, _ in labels})[:8])
    settled = {
        spelling(own)
        for label, written in labels
        if written is not None and label == "fake"
        for own in (label, written)
    }
    if named and not named & (open_labels | settled):
        raise SourceError(f"no post has the label {', '.join(sorted(named))}; the labels are {listing}")
    if not named and not open_labels <= _MISINFORMATION | _SOUND:
        raise SourceError(f"the labels are {listing}; say which marks misinformation with --misinformation LABEL")
    return [label in (named if named and written is None else _MISINFORMATION) for label, written in labels]


def spelling(label: Any) -> str:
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
