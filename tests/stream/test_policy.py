"""Signals, watched terms, trusted authors and the alert budget."""

from collections import Counter
from math import log2

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream.settings import Settings
from stream.stages.rank import Rank
from tests.ranked import HOUR, event, feedback, post, published, reply, run


def test_an_alert_escalates_once_for_each_leap_past_a_threshold():
    growth = [event("engagement", time, post_id="a", likes=likes) for time, likes in enumerate((100, 400, 500, 9000))]
    alerts = run([post("a", claim="x"), *growth], alert_escalations=[500, 600, 700]).alerts
    assert [(own.status, own.reach) for own in alerts] == [("opened", 100), ("escalated", 500), ("escalated", 9000)]


def test_the_parts_multiply_to_the_priority():
    records = [post(name, time, "x", author=name) for time, name in enumerate("abc")] + [post("later", HOUR)]
    alert = run([*records, feedback("confirm")], watched_terms=["by b"]).alerts[-1]
    parts = alert.priority_parts
    spread = parts.propagation + log2(1 + parts.authors) + log2(1 + parts.velocity)
    assert (parts.confidence, parts.boost, parts.freshness < 0.8) == (1, 2, True)
    assert alert.priority == pytest.approx(parts.confidence * spread * parts.boost * parts.freshness, rel=0.01)


@pytest.mark.parametrize(
    ("text", "opens"),
    [("the RIVERSIDE  clinic's nurses", True), ("Riv\u0435rside clinic", True), ("riversides clinic", False)],
)
def test_a_watched_term_opens_an_alert_on_one_flagged_post(text, opens):
    alerts = run([post("a", claim="x", text=text), post("b", text=text)], watched_terms=["Riverside Clinic"]).alerts
    assert [(alert.signals, alert.post_ids) for alert in alerts] == [(["watched"], ["a"])] * opens


def test_a_trusted_authors_post_keeps_its_score_and_counts_toward_no_alert():
    records = [post(name, claim="x", author=name) for name in "abc"] + [event("engagement", post_id="a", likes=999)]
    results = run(records, trusted_authors=["a"])
    assert (results.alerts, results.scores[0].flagged, results.last("priority")[0].post_count) == ([], True, 2)


@pytest.mark.parametrize(
    ("author", "seconds", "phrases", "burst"),
    [("u{}", 60, "same", True), ("u", 60, "same", False), ("u{}", 70, "same", False), ("u{}", 1, "own{}", False)],
)
def test_a_burst_is_near_copies_from_many_accounts_in_a_short_time(author, seconds, phrases, burst):
    copies = [
        post(f"p{n}", n * seconds, "x", author=author.format(n), signed={"phrases": phrases.format(n)})
        for n in range(10)
    ]
    assert run(copies).last("priority")[0].signals == ["burst"] * burst


def thread(stances, likes=50, author=None):
    replies = [reply("a", f"c{number}", stance, author=author) for number, stance in enumerate(stances)]
    return [post("a", author="poster"), *replies, event("engagement", post_id="a", likes=likes)]


def test_a_fast_post_that_its_replies_dispute_is_surfaced_though_the_classifier_passed_it():
    records = thread(["deny", "comment", "deny", "query", "deny"], likes=500)
    results = run(records)
    assert [(item.post_id, item.signals, item.priority > 1) for item in results.last("priority")] == [
        ("a", ["disputed"], True)
    ]
    assert (results.alerts, results.last("cps")) == ([], [])
    (alert,) = run(records, alert_disputed=True).alerts
    assert alert.replies == {"deny": 3, "query": 1, "comment": 1}


@pytest.mark.parametrize(
    "records",
    [
        thread(["deny"] * 3, likes=0),
        thread(["deny"] * 2 + ["query"] * 5),
        thread(["comment"] * 9 + ["deny"] * 3),
        thread(["deny"] * 5, author="one heckler"),
        [*thread(["deny"] * 2), reply("a", "own", "deny", author="poster")],
        [*thread(["deny"] * 3), event("delete", post_id="a", id="c0")],
    ],
)
def test_a_slow_post_or_one_with_few_deniers_is_not(records):
    assert run(records).last("priority") == []


def lone_alerts(*propagations, time=0):
    return [post(f"p{own}", time, f"n{own}", propagation=own / 100) for own in propagations]


def ticks(*times):
    return [post(f"tick{time}", time) for time in times]


def test_the_budget_defers_the_lowest_priority_and_opens_it_later():
    records = [*lone_alerts(10, 20, 80, 50), *ticks(10, 1900, HOUR, HOUR + 1900)]
    alerts = run(records, alerts_per_hour=2, alert_authors=1).alerts
    opened = [(own.alert_id, own.as_of.timestamp()) for own in alerts]
    assert opened == [("alert-n10", 0), ("alert-n80", 1900), ("alert-n50", HOUR), ("alert-n20", HOUR + 1900)]


@given(st.integers(1, 6), st.lists(st.integers(0, 3 * HOUR), max_size=25))
def test_no_hour_exceeds_the_budget_and_no_alert_is_dropped(budget, times):
    records = [post(f"p{number}", time, f"n{number}") for number, time in enumerate(sorted(times))]
    alerts = run([*records, *ticks(*range(3 * HOUR, 30 * HOUR, 3000))], alerts_per_hour=budget, alert_authors=1).alerts
    assert len({alert.alert_id for alert in alerts}) == len(times)
    assert all(count <= budget for count in Counter(own.as_of.timestamp() // HOUR for own in alerts).values())


@pytest.mark.parametrize(
    "ending",
    [lambda rank: rank.release_deferred(HOUR), lambda rank: rank.release_deferred(None), lambda rank: rank.expire(1)],
    ids=["the stream goes quiet", "the replay ends", "its posts expire"],
)
def test_a_deferred_alert_opens_though_no_event_comes(store, ending):
    rank = Rank(store, Settings(alerts_per_hour=1, alert_authors=1))
    rank(lone_alerts(10, 20))
    rank.release_deferred(60)
    assert [alert.alert_id for alert in published(store)] == ["alert-n10"]
    ending(rank)
    assert [(alert.status, alert.claim) for alert in published(store)] == [("opened", "n20 by p20")]
