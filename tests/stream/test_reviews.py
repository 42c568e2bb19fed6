"""What a decision does, and how far a delete reaches."""

import json
from itertools import permutations

import pytest
from sqlalchemy import select

from retrieval.records import Match
from stream.settings import Settings
from stream.stages.rank import Rank
from stream.store import history, schema
from stream.store.bank import BankStore
from stream.store.examples import training_lines
from tests.ranked import event, feedback, finish, post, published, reply, run, sketch

ALERTED = [post(name, time, "x", author=name) for time, name in enumerate("abc")]


@pytest.fixture
def rank(store):
    return Rank(store, Settings())


def banked(store):
    return [check.claim for check in BankStore(store).checks()]


def exported(store):
    return [(row["id"], row["label"]) for lines in training_lines(store) for row in map(json.loads, lines.splitlines())]


def everything_in(store):
    with store.connection(writing=False) as connection:
        # As tuples, since a row shortens its long values.
        return {
            name: repr(list(map(tuple, connection.execute(select(table)))))
            for name, table in schema.metadata.tables.items()
        }


def test_confirming_banks_the_claim_and_undoing_takes_it_back(store, rank):
    rank([*ALERTED, feedback("confirm", 1, reviewer="ana", note="seen before", claim="X is so.")])
    assert (banked(store), exported(store)) == (["X is so.", "x by a"], [("a", "misinformation")])
    rank([feedback("undo", 2)])
    assert banked(store) == exported(store) == []
    assert [(own.status, own.decision) for own in published(store)[1:]] == [("updated", "confirm"), ("updated", None)]
    with store.transaction() as ledger:
        log = ledger.reviews.where(order=[history.reviews.c.position])
    assert [(own.decision, own.reviewer, own.note) for own in log] == [
        ("confirm", "ana", "seen before"),
        ("undo", None, None),
    ]


def test_dismissing_retracts_and_keeps_the_narrative_quiet_until_it_is_undone(store, rank):
    growth = [*(post(f"p{number}", 5, "x") for number in range(200)), event("engagement", post_id="a", likes=10**6)]
    results = finish(store, rank, rank([*ALERTED, feedback("dismiss", 1), *growth]))
    assert (results.statuses, results.last("priority"), exported(store)) == (["opened", "retracted"], [], [("a", "ok")])
    rank([feedback("undo", 2)])
    assert [(own.status, own.post_count) for own in published(store)] == [("opened", 203)]


def test_a_dismissal_outlasts_its_posts(store, rank):
    rank([*ALERTED, feedback("dismiss")])
    rank.expire(arrived_before=1)
    rank([post(name, claim="x") for name in "def"])
    assert [own.status for own in published(store)] == ["opened", "retracted"]


def test_the_latest_decision_stands_in_any_order_and_a_redelivery_does_nothing():
    decisions = [feedback("dismiss", 1), feedback("undo", 2), feedback("confirm", 3)]
    for order in permutations(decisions):
        once, twice = (run([*ALERTED, *order * times]).alerts for times in (1, 2))
        assert (once[-1].decision, once) == ("confirm", twice)


def test_confirming_a_post_that_the_classifier_passed_opens_an_alert_until_it_is_undone():
    records = [post("a"), feedback("confirm", 1, post_id="a"), feedback("undo", 2, post_id="a")]
    assert [(own.status, own.post_ids) for own in run(records).alerts] == [("opened", ["a"]), ("retracted", [])]
    assert run(records).last("priority") == []
    assert run([*records[:2], post("a"), post("a")]).statuses == ["opened"]
    assert run([*records[:2], post("a", text="reworded", edited_at=10**9)]).statuses == ["opened", "updated"]


def test_dismissing_a_trusted_authors_post_and_undoing_it_raise_no_alert():
    records = [
        post("a", claim="x", author="us", propagation=0.99),
        feedback("dismiss", 1, post_id="a"),
        feedback("undo", 2, post_id="a"),
    ]
    assert run(records, trusted_authors=["us"]).alerts == []


def test_an_undo_leaves_standing_an_alert_that_a_fact_check_supports(store, rank):
    def flagged_by(name, signed, **match):
        own = post(name, claim="x", author="one", signed=signed)
        own.score.matches = [Match(claim_id=name, claim=name, rating="false", score=1, confident=True, **match)]
        return own

    caught, checked = flagged_by("b", {"confirmed_in": "alert-x"}, alert_id="alert-x"), flagged_by("c", {"check": "k"})
    rank([post("a", claim="x", author="one"), feedback("confirm", 1), caught, checked, feedback("undo", 2)])
    rank([event("delete", id="c")])
    assert [own.status for own in published(store)] == ["opened", "updated", "retracted"]


def test_the_workers_policy_has_the_last_word_and_a_clock_ahead_does_not_beat_the_page(store):
    worker, page = Rank(store, Settings(alert_authors=2)), Rank(store, Settings())
    worker([*ALERTED[:2], feedback("dismiss", 300)])
    assert page.review(feedback("undo", 5)).decision is None
    assert finish(store, worker).statuses == ["opened", "retracted", "opened"]


def test_deleting_a_flood_from_its_first_post_on_is_a_few_events():
    flood = [post(f"p{number}", number, "x") for number in range(90)]
    alerts = run([*flood, *(event("delete", 100, id=f"p{number}") for number in range(80))]).alerts
    assert [own.claim for own in alerts] == ["", "", "x by p80"]


@pytest.mark.parametrize("subject", [{"of": "nothing"}, {"post_id": "nothing"}])
def test_a_decision_about_nothing_is_a_dead_letter(subject):
    (letter,) = run([feedback("confirm", note="kept", **subject)]).dead_letters
    assert ("no such" in letter.cause, json.loads(letter.input)["note"]) == (True, "kept")


def test_a_decision_made_later_does_not_move_event_time():
    results = run([*ALERTED, *(feedback("confirm", 10**9 + number) for number in range(3))])
    assert results.rankings[-1].as_of.timestamp() == 2


def test_the_rank_stage_learns_of_a_review_made_by_another_process(store, rank):
    rank(ALERTED)
    assert finish(store, rank).last("priority")
    Rank(store, Settings()).review(feedback("dismiss"))
    results = finish(store, rank)
    assert (results.statuses, results.last("priority")) == (["retracted"], [])


@pytest.mark.parametrize("expired", [False, True])
def test_a_delete_leaves_no_copy_in_the_store(store, rank, expired):
    secret = post(
        "a", 0, "x", author="MARKER", text="MARKER", url="https://MARKER.example", signed={"sketch": sketch(s=1)}
    )
    secret.score.reasons = secret.score.suspicious_words = ["MARKER"]
    comment = event("comment", post_id="a", id="c", text="MARKER", author={"id": "MARKER"})
    kin = [post(name, 1, name, arrived=9, signed={"sketch": sketch(s=1, **{name: 0.3})}) for name in "bc"]
    rank([secret, comment, *kin, reply("b", "kept", "deny"), feedback("confirm")])
    rank.lists(changed_only=False)
    holding = {name for name, rows in everything_in(store).items() if "MARKER" in rows}
    assert holding == {"posts", "responses", "narratives", "authorships", "alert_events", "claims", "examples"}
    if expired:
        rank.expire(arrived_before=5)
    rank([event("delete", id="a")])
    assert {name for name, rows in everything_in(store).items() if "MARKER" in rows} == set()
    assert (banked(store), published(store)[-1].status) == (["b by b"], "updated")
    if not hasattr(store.location, "server"):
        store.empty_log()
        assert not any(b"MARKER" in file.read_bytes() for file in store.location.parent.glob("100*"))
