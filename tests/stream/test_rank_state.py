"""The rank stage under disorder, redelivery, several writers and expiry."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from more_itertools import chunked, collapse
from sqlalchemy import select

from stream.settings import Settings
from stream.stages.isolation import run_isolated
from stream.stages.rank import Rank
from stream.store import schema
from stream.store.database import open_store
from tests.ranked import HOUR, event, finish, post, run

# These record the path that an alert took, which is history and not state.
HISTORY = {
    "examination_due",
    "alert_revision",
    "alert_size",
    "alert_cause",
    "alert_position",
    "model",
    "restated_at",
    "surged",
}


def stream_of(seed):
    """Every kind of event about a few posts and claims, over three hours."""
    draw, records = Random(seed), []

    def when():
        return draw.choice([0, 1, 700, 701, 3500, 3700, 9000, 3 * HOUR])

    def version(name, **fields):
        return post(
            name, when(), draw.choice([None, "x", "x", "y"]), draw.randrange(9), author, draw.random(), **fields
        )

    for name in "abcdefg":
        author = draw.choice([None, "m", "n", name])
        records += [version(name), *(version(name, edited_at=10**9 + n) for n in range(draw.choice([0, 0, 2])))]
        records += [
            event("engagement", when(), post_id=name, likes=draw.randrange(80)) for _ in range(draw.randrange(4))
        ]
        for number in range(draw.randrange(3)):
            records.append(event("comment", when(), post_id=name, id=f"c{number}", text="hm", parent_id="p"))
            records.append(event("engagement", when(), post_id=name, id=f"c{number}", action="like"))
        records += [event("delete", when(), post_id=name, id="c0")] * (draw.random() < 0.4)
        records += [event("delete", when(), id=name)] * (draw.random() < 0.25)
    return records


def state_of(store):
    with store.connection() as connection:
        return [
            {name: value for name, value in row._mapping.items() if name not in HISTORY}
            for table in (schema.posts, schema.responses, schema.authorships, schema.links, schema.narratives)
            for row in connection.execute(select(table).order_by(*table.primary_key))
            if table is not schema.narratives or row.post_count
        ]


def flat(value):
    if isinstance(value, dict):
        return flat(sorted(value.items()))
    return list(collapse(map(flat, value))) if isinstance(value, list | tuple) else [value]


def outcome(records, store, batch_size=1000):
    rank = Rank(store, Settings())
    for batch in chunked(records, batch_size):
        rank(batch)
    lists = [ranking.model_dump(mode="json") for ranking in finish(store, rank).rankings]
    return flat(state_of(store)), flat(lists)


def in_memory(records):
    with closing(open_store(Path(":memory:"))) as store:
        return outcome(records, store)


def assert_same(one, other):
    assert one[0] == pytest.approx(other[0], abs=1e-6)
    # The lists are rounded for publishing.
    assert one[1] == pytest.approx(other[1], abs=0.011)


@settings(max_examples=100)
@given(st.integers(), st.randoms(use_true_random=True))
def test_events_that_come_late_twice_or_before_their_post_end_in_the_same_state(seed, draw):
    records = stream_of(seed)
    disordered = records + draw.sample(records, len(records) // 2)
    draw.shuffle(disordered)
    assert_same(in_memory(disordered), in_memory(records))


@pytest.mark.parametrize("seed", range(3))
def test_both_databases_reach_the_same_state(store, seed):
    assert_same(outcome(stream_of(seed), store, batch_size=7), in_memory(stream_of(seed)))


@given(st.integers())
def test_a_redelivered_batch_causes_no_alert_event(seed):
    records = stream_of(seed)
    twice = [record for batch in chunked(records, 9) for record in batch * 2]
    assert run(twice).alerts == run(records).alerts


def test_writers_that_take_turns_give_the_lists_and_alerts_of_one(store):
    records = stream_of(1)
    writers = [Rank(store, Settings(ranking_size=2)) for _ in range(2)]
    for number, batch in enumerate(chunked(records, 5)):
        writers[number % 2](batch)
    shared, alone = finish(store, writers[0]), run(records, ranking_size=2)
    assert (shared.rankings, shared.alerts) == (alone.rankings[-3:], alone.alerts)
    assert shared.alerts


def test_writers_at_the_same_time_lose_no_count_and_repeat_no_event(store):
    def write(seed):
        rank = Rank(store, Settings())
        for batch in chunked(Random(seed).sample(range(200), 200), 20):
            rank([post(f"p{number}", claim="x") for number in batch])

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(4)))
    alerts = finish(store, Rank(store, Settings())).alerts
    assert [(alert.revision, alert.post_count) for alert in alerts] == [(1, 3), (2, 100), (3, 200)]


def test_a_record_that_fails_leaves_no_trace_in_the_lists_or_the_store(store):
    poison = post("poison", claim="x", cps=99)
    poison.score.reasons = [object()]
    rank = Rank(store, Settings())
    results = finish(store, rank, run_isolated("rank", rank, [post("a"), poison, post("b")]))
    assert [item.id for item in results.last("cps_all")] == [score.id for score in results.scores] == ["a", "b"]
    assert [letter.stage for letter in results.dead_letters] == ["rank"]


def test_expiry_forgets_what_nothing_has_touched_and_never_reuses_an_event_id(store):
    rank = Rank(store, Settings())
    rank([post(name, claim="x", author=name, arrived=1) for name in "abc"] + [post("lone", claim="y", arrived=1)])
    rank([event("comment", arrived=1, post_id="a", id="c", text="x by a reply"), event("delete", arrived=1, id="gone")])
    rank([post("kept", arrived=1), event("engagement", arrived=9, post_id="kept", likes=1)])
    assert not rank.expire(arrived_before=5)
    assert [row["id"] for row in state_of(store)] == ["kept"]
    with store.connection() as connection:
        assert connection.execute(select(schema.narratives.c["id", "claim"])).all() == [("x", "")]
    rank([post(name, claim="x", arrived=9) for name in "def"])
    results = finish(store, rank)
    assert [(alert.event_id, alert.status) for alert in results.alerts] == [(f"alert-x-{n}", "opened") for n in (1, 2)]
    assert [item.id for item in results.last("cps")] == ["d", "e", "f"]
