"""The public corpora that have articles, replies or images."""

import csv
import lzma
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from more_itertools import map_reduce

from detectors.images.decoding import decode
from detectors.images.picture import picture_of
from detectors.training.corpora import json_lines, json_members, table
from detectors.training.examples import Example

PHEME_EVENTS = ("charliehebdo", "ferguson", "germanwings-crash", "ottawashooting", "sydneysiege")


def pheme(data: Path, *, true_rumours: bool = True) -> Iterator[Example]:
    """Rumours against other threads. The source is the event."""
    for event in PHEME_EVENTS:
        for name, tweets in map_reduce(
            json_lines(data / "pheme" / f"{event}.jsonl.xz"), lambda own: own["thread_id"]
        ).items():
            post = next(tweet for tweet in tweets if tweet["id"] == name)
            if true_rumours or post["veracity"] != "true":
                replies = tuple(tweet["text"] for tweet in tweets if tweet is not post)
                yield Example(post["text"], post["label"] == "rumour", event, comments=replies)


def politifact(data: Path) -> Iterator[Example]:
    """The articles with a title and 25 words or more."""
    for name, story in json_members(data / "fakenewsnet" / "politifact_news_content.tar.xz", "json$"):
        if story["title"] and len(story["text"].split()) >= 25:
            yield Example(f"{story['title']}\n{story['text']}", "/fake/" in name, "politifact")


def gossipcop(data: Path) -> Iterator[Example]:
    for story in json_lines(data / "fakenewsnet" / "gossipcop.jsonl.xz"):
        yield Example(f"{story['title']}\n{story['text']}", story["label"] == "fake", "gossipcop")


def weibo(data: Path) -> Iterator[Example]:
    folders: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, content in json_members(data / "weibo_ced" / "ced_sample_1000.tar.xz", "json$"):
        folders[Path(name).parent.name][Path(name).name] = content
    for name, post in sorted(folders["original-microblog"].items()):
        replies = folders["rumor-repost"].get(name) or folders["non-rumor-repost"].get(name, [])
        yield Example(
            post["text"], name in folders["rumor-repost"], "weibo", comments=tuple(own["text"] for own in replies)
        )


def mediaeval(data: Path, part: str) -> Iterator[Example]:
    """The posts of 2016's `dev` or `test` part that have their image, each with the first."""
    folder = data / "mediaeval"
    stems = {file.stem: file.stem for file in (folder / "images").iterdir()}
    stems |= {row["image_id"]: row["file_stem"] for row in table(folder / "image_aliases.csv")}
    picture = cache(lambda stem: picture_of(decode((folder / "images" / f"{stem}.jpg").read_bytes())))
    with lzma.open(folder / f"posts_2016_{part}.tsv.xz", "rt", encoding="utf-8", newline="\n") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            names = map(str.strip, (row.get("image_id") or row.get("image_id(s)", "")).split(","))
            if stem := next((stems[name] for name in names if name in stems), None):
                text = row["post_text"].replace("\\n", " ")
                yield Example(text, row["label"] == "fake", "mediaeval", pictures=(picture(stem),))
