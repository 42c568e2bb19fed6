"""Records as they reach the rank stage, and a way to run it."""

from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from zlib import crc32

from more_itertools import chunked
from numpy.linalg import norm
from numpy.random import default_rng

from retrieval.sketches import pack
from stream.records.inputs import parse_event
from stream.records.internal import Origin, Received, Scored, Signature
from stream.records.outputs import CpsComponents, DeadLetter, Ranking, Score
from stream.settings import Settings
from stream.stages.rank import Rank
from stream.store.database import open_store

HOUR = 3600


def post(
    post_id, time=0, claim=None, cps=10, author=None, propagation=0.5, arrived=0, signed=(), images=None, **fields
):
    """A post as the detect stage passes it on; one with a `claim` is flagged."""
    event = parse_event({"text": f"{claim} by {post_id}", "author": {"id": author}, **fields})
    score = Score(
        id=post_id,
        created_at=datetime.fromtimestamp(time, UTC),
        probability=0.9 if claim else 0.1,
        flagged=bool(claim),
        cps=cps,
        cps_components=CpsComponents(complexity=0, emotion=0, virality=0),
        cps_percentile=50,
        propagation=propagation,
        reasons=[f"words of {post_id}"],
        tier=2,
        model="test",
    )
    signature = Signature(**{"wording": claim, **dict(signed)}) if claim else None
    return Scored(Received(event, post_id, time, Origin("test", 1), arrived=arrived), score, signature, 0, images)


def event(kind, time=0, arrived=0, stance=None, **fields):
    parsed, name = parse_event({"kind": kind, **fields}), fields.get("id", f"at {time}")
    return Received(parsed, name, time, Origin("test", 1), arrived=arrived, stance=stance)


def feedback(decision, time=0, of="x", **fields):
    subject = {} if "post_id" in fields else {"alert_id": f"alert-{of}"}
    return event("feedback", time, decision=decision, **subject, **fields)


def reply(post_id, name, stance, time=0, author=None):
    return event("comment", time, stance=stance, post_id=post_id, id=name, text=f"I {stance}", author={"id": author})


def sketch(**shares):
    """Of a text that is this much about each of some unrelated subjects."""
    meaning = sum(share * default_rng(crc32(name.encode())).normal(size=384) for name, share in shares.items())
    return pack(meaning / norm(meaning), [f"{name}x" for name in shares], lambda word: shares[word[:-1]])


def published(store):
    return [event for events in store.unpublished_alerts() for event in events]


@dataclass
class Results:
    scores: list
    rankings: list
    dead_letters: list
    alerts: list

    def last(self, name):
        return [ranking for ranking in self.rankings if ranking.list == name][-1].items

    @property
    def statuses(self):
        return [alert.status for alert in self.alerts]


def run(records, batch_size=1000, path=Path(":memory:"), **settings):
    with closing(open_store(path)) as store:
        rank = Rank(store, Settings(**settings))
        return finish(store, rank, [output for batch in chunked(records, batch_size) for output in rank(batch)])


def finish(store, rank, outputs=()):
    rank.update_alerts()
    outputs = [*outputs, *rank.lists(changed_only=False)]
    scores, rankings, letters = ([o for o in outputs if isinstance(o, kind)] for kind in (Score, Ranking, DeadLetter))
    return Results(scores, rankings, letters, published(store))
