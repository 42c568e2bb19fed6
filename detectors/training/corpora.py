"""Reads the public corpora behind the default model. docs/model-card.md gives their credit and layout.

No test split is read unless it is named.
"""

import csv
import lzma
import re
import tarfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from detectors.first_tier.propagation import Audience
from detectors.training.examples import Example

CONSTRAINT_FILES = ("Constraint_Train.csv", "Constraint_Val.csv", "english_test_with_labels.csv")
_WRITTEN = Path(__file__).with_name("written")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_ABOUT_HEALTH = re.compile("virus|vaccin|disease|cancer|infect|cure")
_SENTENCES_A_TRANSCRIPT = 60


def constraint(data: Path, files: Iterable[str] = CONSTRAINT_FILES[:2]) -> Iterator[Example]:
    for name in files:
        for row in table(data / "constraint" / name):
            yield Example(row["tweet"], row["label"] == "fake", "constraint")


def monkeypox(data: Path) -> Iterator[Example]:
    for row in table(data / "monkeypox" / "monkeypox.csv"):
        engagement = sum(int(row[column]) for column in ("retweet_count", "reply_count", "like_count"))
        audience = Audience(int(row["followers count"]), row["user is verified"] == "TRUE")
        yield Example(row["text"], row["binary_class"] == "1", "monkeypox", engagement, audience)


def antivax(data: Path) -> Iterator[Example]:
    for row in table(data / "antivax" / "tweets.csv", encoding="cp1252", delimiter=";"):
        yield Example(row["Texts"], row["is_misinfo"] == "1", "antivax")


def fnir(data: Path) -> Iterator[Example]:
    for name, misinformation in (("fakeNews.csv", True), ("trueNews.csv", False)):
        for row in table(data / "covid19_fnir" / name):
            if not re.search("true|correct|explanatory", row.get("Poynter_Label", ""), re.IGNORECASE):
                yield Example(row["Text"], misinformation, "fnir")


def written_pairs() -> list[list[str]]:
    """Each myth, with a harmless post in the same words."""
    return [line.split("\t") for line in lines(_WRITTEN / "myth_pairs.tsv")]


def myth_pairs(_: Path) -> Iterator[Example]:
    for myth, contrast in written_pairs():
        yield from (Example(myth, True, "myth_pairs"), Example(contrast, False, "myth_pairs"))


def _health_news(data: Path) -> Iterable[str]:
    paths = sorted((data / "health_news").glob("*health.txt"))
    return [line.split("|", 2)[-1] for path in paths for line in lines(path)]


def _goemotions(data: Path) -> Iterable[str]:
    parts = (
        table(data / "goemotions" / f"{part}.tsv", fieldnames=["text"], delimiter="\t") for part in ("train", "dev")
    )
    return [row["text"] for rows in parts for row in rows]


def _pheme(data: Path, events: Iterable[str]) -> Iterable[str]:
    """The threads that are not about a rumour."""
    tweets = [tweet for event in events for tweet in json_lines(data / "pheme" / f"{event}.jsonl.xz")]
    threads = {tweet["id"] for tweet in tweets if tweet.get("label") == "non-rumour"}
    return [tweet["text"] for tweet in tweets if "text" in tweet and tweet["thread_id"] in threads]


def _covidfact(data: Path) -> Iterable[str]:
    claims = json_lines(data / "covidfact" / "COVIDFACT_dataset.jsonl")
    return [claim["claim"] for claim in claims if claim["label"] == "SUPPORTED"]


def _gossipcop(data: Path) -> Iterable[str]:
    return [
        story["title"] for story in json_lines(data / "fakenewsnet" / "gossipcop.jsonl.xz") if story["label"] == "real"
    ]


def _politifact(data: Path) -> Iterable[str]:
    stories = json_members(data / "fakenewsnet" / "politifact_news_content.tar.xz", "/real/")
    return [line for _, story in stories for line in _sentences(story["text"])[:_SENTENCES_A_TRANSCRIPT]]


def _wikipedia(data: Path) -> Iterable[str]:
    articles = json_lines(data / "wikipedia" / "articles.jsonl.xz")
    return [line for article in articles for line in _sentences(article["text"]) if _ABOUT_HEALTH.search(line)]


def _rumoureval_reddit(data: Path) -> Iterable[str]:
    replies = json_members(data / "rumoureval" / "rumoureval2019.tar.xz", "training-data/reddit-.*/replies/")
    return [reply["data"].get("body", "") for _, reply in replies]


ORDINARY: dict[str, Callable[[Path], Iterable[str]]] = {
    "health_talk": lambda _: lines(_WRITTEN / "health_talk.txt"),
    "argument": lambda _: lines(_WRITTEN / "argument.txt"),
    "forum": lambda _: lines(_WRITTEN / "forum.txt"),
    "pandemic_opinion": lambda _: lines(_WRITTEN / "pandemic_opinion.txt"),
    "health_news": _health_news,
    "goemotions": _goemotions,
    "tweeteval_emoji": lambda data: lines(data / "tweeteval" / "emoji" / "train_text.txt"),
    "pheme": lambda data: _pheme(data, ("charliehebdo", "germanwings-crash", "ottawashooting", "sydneysiege")),
    "pheme_ferguson": lambda data: _pheme(data, ("ferguson",)),
    "covidfact": _covidfact,
    "gossipcop": _gossipcop,
    "politifact": _politifact,
    "wikipedia": _wikipedia,
    "rumoureval_reddit": _rumoureval_reddit,
}


def ordinary(data: Path, source: str) -> list[Example]:
    """Texts with no labels of their own, taken to hold no misinformation."""
    return [Example(text, False, source) for text in ORDINARY[source](data)]


def json_lines(path: Path) -> Iterator[dict[str, Any]]:
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as file:
        yield from map(orjson.loads, file)


def table(path: Path, encoding: str = "utf-8-sig", **dialect: Any) -> list[dict[str, str]]:
    with path.open(encoding=encoding, newline="") as file:
        return list(csv.DictReader(file, **dialect))


def lines(path: Path) -> list[str]:
    with path.open(encoding="utf-8", newline="\n") as file:
        return [line.rstrip("\r\n") for line in file]


def json_members(archive: Path, pattern: str) -> Iterator[tuple[str, Any]]:
    with tarfile.open(archive) as members:
        for member in members:
            if re.search(pattern, member.name) and (file := members.extractfile(member)):
                yield member.name, orjson.loads(file.read())


def _sentences(text: str) -> list[str]:
    """Those about as long as a post. Alone and in pairs, so that length alone is no sign of misinformation."""
    sentences = [sentence for sentence in _SENTENCE_END.split(text) if 30 < len(sentence) < 240]
    return [
        part
        for start in range(0, len(sentences), 3)
        for part in (sentences[start], " ".join(sentences[start + 1 : start + 3]))
        if part
    ]
