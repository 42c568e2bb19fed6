from datetime import UTC, datetime
from itertools import permutations
from math import exp

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.ranked import HOUR, event, post, run


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([post(name, claim="x", author=name) for name in "abc"], "3 authors"),
        ([post(name, claim="x") for name in "abc"], "3 authors"),
        ([post("a", claim="x"), event("engagement", post_id="a", reposts=40, likes=60)], "reached 100"),
        ([event("engagement", post_id="a", likes=100), post("a", claim="x")], "reached 100"),
        ([post("a", claim="x", propagation=0.95)], "predicted"),
    ],
)
def test_an_alert_opens_on_three_authors_or_on_reach(records, cause):
    (alert,) = run(records).alerts
    assert (alert.status, alert.revision, alert.claim) == ("opened", 1, "x by a")
    assert cause in alert.reasons[0]


@pytest.mark.parametrize(
    "records",
    [
        [post(name, claim="x") for name in "ab"],
        [post(name, claim="x", author="same") for name in "abcde"],
        [post(name, claim=name) for name in "abcde"],
        [post(name, propagation=0.99) for name in "abc"] + [event("engagement", post_id="a", likes=10**6)],
        [post("a", claim="x"), *[event("engagement", post_id="a", likes=99)] * 3],
        [post("a", claim="x")] * 3,
    ],
)
def test_no_alert_opens_otherwise(records):
    assert run(records).alerts == []


def test_a_flood_is_one_alert_with_few_events_and_a_final_count():
    alerts = run([post(f"p{number}", number, "x") for number in range(400)]).alerts
    assert [(a.status, a.post_count) for a in alerts] == [
        ("opened", 3),
        ("escalated", 100),
        ("updated", 400),
    ]
    assert [alert.event_id for alert in alerts] == [f"alert-x-{revision}" for revision in (1, 2, 3)]
    assert len(alerts[-1].post_ids) == 50


def test_deletes_replace_the_claim_and_retract_an_alert_that_falls_below_its_rule():
    records = [post(name, claim="x") for name in "abcd"] + [event("delete", id=name) for name in "acbd"]
    assert [(a.status, a.claim, a.reasons[1:2]) for a in run(records[:6]).alerts[1:]] == [
        ("updated", "x by b", ["words of b"]),
        ("retracted", "x by b", ["words of b"]),
    ]
    results = run(records)
    assert [alert.claim for alert in results.alerts] == [""] * 3
    assert results.last("cps") == results.last("cps_all") == results.last("priority") == []


def test_post_ids_are_refilled_when_all_the_listed_ones_are_deleted():
    posts = [post(f"p{number}", number, "x") for number in range(53)]
    last = run(posts + [event("delete", 60, id=f"p{number}") for number in range(50)]).alerts[-1]
    assert (last.post_ids, last.claim) == (["p50", "p51", "p52"], "x by p50")


def test_a_deleted_post_stays_deleted_and_its_text_leaves_the_store(tmp_path):
    secret = post("marker", claim="x")
    results = run([secret, event("delete", id="marker"), secret], batch_size=1, path=tmp_path / "state.sqlite")
    assert len(results.scores) == 1
    assert b"x by marker" not in b"".join(file.read_bytes() for file in tmp_path.iterdir())


def test_the_latest_edit_wins_in_any_order():
    versions = [post("a", claim="x", cps=1), post("a", cps=2, edited_at=10**9), post("a", cps=3, edited_at=10**9 + 1)]
    for order in permutations(versions):
        results = run(list(order))
        assert results.scores[-1].cps == 3
        assert ([item.cps for item in results.last("cps_all")], results.last("cps")) == ([3], [])


def test_responses_count_once_and_in_any_order():
    comment = event("comment", post_id="a", id="c1", text="hm")
    like = event("engagement", post_id="a", id="l1", action="like")
    totals = [event("engagement", post_id="a", reposts=count) for count in (5, 7)]
    for order in list(permutations([post("a"), comment, comment, like, *totals]))[::29]:
        assert run(list(order)).last("cps_all")[0].reach == 9


def test_a_deleted_comment_stops_counting():
    comment, delete = event("comment", post_id="a", id="c1", text="hm"), event("delete", post_id="a", id="c1")
    for order in ([comment, delete, comment], [delete, comment]):
        assert run([post("a"), *order]).last("cps_all")[0].reach == 0


def test_velocity_is_responses_an_hour_and_fades():
    steady = [event("engagement", hours * HOUR, post_id="a", likes=120 * hours) for hours in range(1, 6)]
    assert run([post("a"), *steady]).last("cps_all")[0].velocity == pytest.approx(120, rel=0.01)
    burst = [event("comment", post_id="a", id=f"c{number}", text="hm") for number in range(10)]
    assert run([post("a"), *burst, post("later", HOUR)]).last("cps_all")[0].velocity == pytest.approx(
        10 * exp(-1), abs=0.01
    )


def test_the_lists_are_highest_first_over_a_window_of_event_time():
    early = [post("old", 0, "x", cps=99), *[event("delete", id="other")] * 2]
    results = run([*early, post("a", 7 * HOUR, cps=5), post("b", 7 * HOUR, "y", cps=3)])
    assert [[item.id for item in r.items] for r in results.rankings if r.list == "cps_all"] == [["old"], ["a", "b"]]
    assert [item.id for item in results.last("cps")] == ["b"]
    assert results.rankings[-1].as_of == datetime.fromtimestamp(7 * HOUR, UTC)


def test_priority_halves_in_two_idle_hours():
    fresh, idle = run([post("a", 0, "x"), post("b", 2 * HOUR, "y")]).last("priority")
    assert (fresh.id, idle.id) == ("y", "x")
    assert idle.priority == pytest.approx(fresh.priority / 2, abs=1e-3)


IDS, TIMES = st.sampled_from("abcdefghij"), st.sampled_from([0, 1, 2, 61, 62, 300, 700, 701])
STREAMS = st.lists(
    st.one_of(
        st.builds(
            post,
            IDS,
            TIMES,
            st.sampled_from([None, "x", "y", "z", "w"]),
            st.integers(0, 9),
            st.sampled_from([None, "m"]),
        ),
        st.builds(event, st.just("delete"), TIMES, id=IDS),
        st.builds(event, st.just("engagement"), TIMES, post_id=IDS, likes=st.integers(0, 200)),
    ),
    max_size=40,
)


@given(STREAMS, st.integers(1, 7))
def test_batch_boundaries_change_no_result(records, batch_size):
    settings = {"ranking_size": 2, "ranking_window_seconds": 600}
    assert run(records, batch_size, **settings) == run(records, **settings)


@given(STREAMS)
def test_a_short_list_is_the_top_of_a_list_that_forgets_nothing(records):
    short, full = (run(records, ranking_size=size, ranking_window_seconds=600) for size in (2, 1000))
    for name in ("cps", "cps_all", "priority"):
        assert short.last(name) == full.last(name)[:2]


def test_a_second_text_under_one_id_is_a_dead_letter_and_the_first_stays():
    results = run([post("a", cps=1), post("a", claim="x", cps=2)])
    assert [item.cps for item in results.last("cps_all")] == [score.cps for score in results.scores] == [1]
    assert "edited_at" in results.dead_letters[0].cause


def test_copies_that_come_newest_first_do_not_each_restate_the_alert():
    alerts = run([post(f"p{number}", 100 - number, "x") for number in range(20)]).alerts
    assert [(alert.status, alert.claim) for alert in alerts] == [("opened", "x by p2"), ("updated", "x by p19")]


@pytest.mark.parametrize("position", [0, 1, 3, 5])
def test_one_time_far_ahead_does_not_move_the_clock(position):
    records = [post(f"p{number}", 100 * number) for number in range(5)]
    records.insert(position, post("typo", 1000 * 24 * HOUR, cps=1))
    results = run(records)
    assert results.rankings[-1].as_of == datetime.fromtimestamp(400, UTC)
    assert [item.id for item in results.last("cps_all")][:5] == [f"p{number}" for number in range(5)]


def test_the_clock_follows_a_stream_that_really_leaps():
    records = [post(f"p{number}", number // 3 * 1000 * HOUR) for number in range(6)]
    assert [item.id for item in run(records).last("cps_all")] == ["p3", "p4", "p5"]
