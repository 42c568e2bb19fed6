"""The recipe of the default model and of the word table."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from detectors.errors import TrainingError
from detectors.training import corpora
from detectors.training.data import TrainingData
from detectors.training.examples import Example, distinct, draw, split, text_key
from detectors.training.options import TrainingOptions

OPTIONS = TrainingOptions(
    name="default",
    encoder="sentence-transformers/all-MiniLM-L6-v2",
    encoder_revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    epochs=3,
    learning_rate=1.5e-4,
    # Mentions tell the corpora apart: some have none, and they mark opposite labels in two others.
    ignored_cues=("social_references",),
)

_LABELLED = (corpora.constraint, corpora.monkeypox, corpora.antivax, corpora.fnir, corpora.myth_pairs)
# Political argument about an unseen event, and headlines from an unseen source.
_THRESHOLD_SOURCES = ("pheme_ferguson", "gossipcop")
VALIDATION_SHARE = 0.1
_MOST_POSTS = {"goemotions": 25_000, "tweeteval_emoji": 8000, "pheme": 25_000, "pheme_ferguson": 6000}
_LEXICON_TEXTS_A_SOURCE = 8000


def default_data(data: Path, excluded: Sequence[Path]) -> TrainingData:
    keys = excluded_keys(excluded)
    sources = {source: own[: _MOST_POSTS.get(source)] for source, own in _sources(data, keys).items()}
    threshold_posts = [example for source in _THRESHOLD_SOURCES for example in sources.pop(source)]
    train, validation = split(list(chain.from_iterable(sources.values())), VALIDATION_SHARE)
    engagement, _ = split(
        [post for post in corpora.monkeypox(data) if text_key(post.text) not in keys], VALIDATION_SHARE
    )
    return TrainingData(
        labelled=[example for example in train if example.source not in corpora.ORDINARY],
        validation=validation,
        ordinary=[example for example in train if example.source in corpora.ORDINARY],
        threshold_posts=threshold_posts,
        engagement=engagement,
    )


def rebuild_lexicon(data: Path, excluded: Sequence[Path], path: Path) -> None:
    from detectors.training.lexicon import write_lexicon

    sources = _sources(data, excluded_keys(excluded))
    write_lexicon((example.text for own in sources.values() for example in own[:_LEXICON_TEXTS_A_SOURCE]), path)


def _sources(data: Path, keys: set[str]) -> dict[str, list[Example]]:
    """Each source's examples in a fixed random order. A text that is in two sources stays in the first."""
    labelled = chain.from_iterable(read(data) for read in _LABELLED)
    ordinary = chain.from_iterable(corpora.ordinary(data, source) for source in corpora.ORDINARY)
    sources: dict[str, list[Example]] = {}
    for example in distinct(chain(labelled, ordinary), keys):
        sources.setdefault(example.source, []).append(example)
    # The later digits of the draw, because its size decides which side of the split a text is on.
    return {source: sorted(own, key=lambda example: draw(example) * 1000 % 1) for source, own in sources.items()}


def excluded_keys(paths: Sequence[Path]) -> set[str]:
    return {text_key(text) for path in paths for text in _texts(path)}


def _texts(path: Path) -> Iterator[str]:
    files = sorted(path.glob("*.jsonl*")) if path.is_dir() else [path]
    if not files:
        raise TrainingError(f"{path} holds no .jsonl or .jsonl.xz files of texts to exclude")
    for file in files:
        yield from (row["text"] for row in corpora.json_lines(file) if "text" in row)
