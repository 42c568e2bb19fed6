"""The stance of replies: accuracy on RumourEval's test split, denials among ordinary replies, and speed."""

from collections.abc import Sequence
from pathlib import Path
from time import process_time

import numpy as np
from more_itertools import chunked

from benchmarks.report import Figures
from detectors.replies.labels import REPLY_STANCES, ReplyStance
from detectors.replies.rumoureval import LabelledReply, labelled_replies
from detectors.replies.stance import reply_stances
from detectors.training.corpora import json_lines, table
from detectors.training.replies import f1_by_stance

_BATCH = 64


def reply_stance(corpora: Path) -> Figures:
    replies = list(labelled_replies(corpora, "test"))
    with_text = [reply for reply in replies if reply.text]
    scores = _f1(with_text)
    yield f"macro-F1 of {len(with_text):,} test replies with text", float(np.mean(scores))
    yield from ((f"F1 of {stance}", score) for stance, score in zip(REPLY_STANCES, scores, strict=True))
    yield f"macro-F1 of all {len(replies):,}, with no text as a comment", float(np.mean(_f1(replies)))

    # GoEmotions does not say what a comment answers, and direct replies are the more often called denials.
    reddit = [
        (row["text"], True) for row in table(corpora / "goemotions/test.tsv", fieldnames=["text"], delimiter="\t")
    ]
    for name, ordinary in (("Reddit comments", reddit), ("Ferguson replies without a rumour", _ferguson(corpora))):
        start = process_time()
        stances = _stances(ordinary)
        seconds = process_time() - start
        yield f"called deny of {len(ordinary):,} {name}", stances.count("deny") / len(ordinary)
        yield "  replies a second on one core", len(ordinary) / seconds


def _f1(replies: Sequence[LabelledReply]) -> list[float]:
    truth = [reply.stance for reply in replies]
    predicted = _stances([(reply.text, reply.direct) for reply in replies])
    heads = (np.array([REPLY_STANCES.index(stance) for stance in stances]) for stances in (truth, predicted))
    return [float(score) for score in f1_by_stance(*heads)]


def _stances(replies: Sequence[tuple[str, bool]]) -> list[ReplyStance]:
    return [stance for batch in chunked(replies, _BATCH) for stance in reply_stances(*zip(*batch, strict=True))]


def _ferguson(corpora: Path) -> list[tuple[str, bool]]:
    """Training takes its ordinary tweets from PHEME's other events."""
    tweets = list(json_lines(corpora / "pheme" / "ferguson.jsonl.xz"))
    threads = {tweet["id"] for tweet in tweets if tweet.get("label") == "non-rumour"}
    return [
        (tweet["text"], tweet["parent_id"] == tweet["thread_id"])
        for tweet in tweets
        if tweet["thread_id"] in threads and tweet["id"] not in threads
    ]
