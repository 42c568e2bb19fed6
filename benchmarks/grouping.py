"""How well posts are grouped by claim. Every post is taken as flagged, and there is no bank."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from more_itertools import chunked

from benchmarks.report import Figures
from detectors.training import corpora
from stream.knowledge import load_sketcher
from stream.records.inputs import Post
from stream.records.internal import Featured, Origin, Received, Scored
from stream.settings import Settings
from stream.stages.detect import detect, load_detector
from stream.stages.features import extract_features
from stream.stages.rank import Rank
from stream.stages.signatures import signatures_of
from stream.store.database import open_store

Labelled = list[tuple[str, str]]
"""Texts in the order of arrival, each with its claim."""

# An embedded tweet's signature, which a live post would not have.
_EMBED = re.compile(r"\u2014 [^\u2014]*\(@\w+\) \w+ \d+, \d+\s*$")
_EVENTS_TUNED_ON = ("charliehebdo", "ferguson", "germanwings-crash")
_OTHER_EVENTS = ("ottawashooting", "sydneysiege")


def pairwise_grouping(data: Path) -> Figures:
    sets = {
        "CheckThat, all": checkthat(data, ("train", "dev", "test")),
        "CheckThat, test alone": checkthat(data, ("test",)),
        "PHEME, all": stories(data, _EVENTS_TUNED_ON + _OTHER_EVENTS),
        "PHEME, two other events": stories(data, _OTHER_EVENTS),
    }
    for name, posts in sets.items():
        found = narratives_of(signed([text for text, _ in posts]), Settings())
        for measure, value in pairwise(found, [claim for _, claim in posts]).items():
            yield f"{name}: pairwise {measure}", value


def checkthat(data: Path, splits: Iterable[str]) -> Labelled:
    posts = []
    for folder in (data / "checkthat_claims" / split for split in splits):
        claims = {line.split()[0]: line.split()[2] for line in corpora.lines(folder / "tweet-vclaim-pairs.qrels")}
        tweets = corpora.table(folder / "tweets.queries.tsv", delimiter="\t")
        posts += [(_EMBED.sub("", row["tweet_content"]), claims[row[""]]) for row in tweets if row[""] in claims]
    return posts


def stories(data: Path, events: Iterable[str]) -> Labelled:
    story_of = {row["thread_id"]: row["story"] for row in corpora.table(data / "pheme" / "stories.csv")}
    tweets = (tweet for event in events for tweet in corpora.json_lines(data / "pheme" / f"{event}.jsonl.xz"))
    told = sorted((tweet for tweet in tweets if tweet["id"] in story_of), key=lambda tweet: tweet["created_at"])
    return [(tweet["text"], story_of[tweet["id"]]) for tweet in told]


def signed(texts: Sequence[str]) -> list[Scored]:
    settings = Settings()
    detector = load_detector(settings)
    received = [Received(Post(text=text), str(place), place, Origin("", place)) for place, text in enumerate(texts)]
    featured = [own for own in extract_features(received) if isinstance(own, Featured)]
    signatures = signatures_of([(own, None) for own in featured], load_sketcher(settings, settings.cores, detector))
    scored = (own for own in detect(detector, featured) if isinstance(own, Scored))
    return [
        replace(own, score=own.score.model_copy(update={"flagged": True}), signature=signature)
        for own, signature in zip(scored, signatures, strict=True)
    ]


def narratives_of(posts: Sequence[Scored], settings: Settings) -> list[str | None]:
    with closing(open_store(Path(":memory:"))) as store:
        rank = Rank(store, settings)
        for batch in chunked(posts, 256):
            rank(batch)
        with store.transaction() as ledger:
            stored = {post.id: post.narrative_id for post in ledger.posts.where()}
    return [stored[post.received.id] for post in posts]


def pairwise(found: Sequence[Hashable], truth: Sequence[Hashable]) -> dict[str, float]:
    right, made, wanted = (_pairs(own) for own in (zip(found, truth, strict=True), found, truth))
    return {"F1": 2 * right / (made + wanted), "precision": right / max(1, made), "recall": right / wanted}


def _pairs(groups: Iterable[Hashable]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())
