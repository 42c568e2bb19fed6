"""Which posts end in one narrative, and what happens when two narratives turn out to be one."""

from contextlib import closing
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from more_itertools import chunked

from benchmarks.grouping import narratives_of, signed
from stream.ranking.grouping import keys_of
from stream.settings import Settings
from stream.stages.rank import Rank
from stream.store.database import open_store
from tests.ranked import event, feedback, finish, post, reply, run, sketch


def about(name, time=0, **shares):
    return post(name, time, claim=name, author=name, signed={"sketch": sketch(**shares)})


def members(records, **settings):
    return sorted((item.post_id, item.post_count) for item in run(records, **settings).last("priority"))


def test_real_paraphrases_and_disguised_copies_are_grouped_and_other_claims_on_the_subject_are_not():
    claims = [
        [
            "The covid vaccine contains a microchip that tracks you",
            "They put tracking microchips in the COVID jab",
            "THE COVID V\u0410CCINE CONTAINS A MICRO\u200bCHIP THAT TRACKS YOU!! https://example.org",
        ],
        ["The covid vaccine makes women infertile", "Women are left with infertility after the Covid shot"],
        ["Drinking bleach cures the coronavirus", "A sip of bleach is a cure for corona, pass it on"],
    ]
    found = iter(narratives_of(signed([text for own in claims for text in own]), Settings()))
    groups = [{next(found) for _ in own} for own in claims]
    assert [len(group) for group in groups] == [1, 1, 1]
    assert len(set.union(*groups)) == 3


@pytest.mark.parametrize("part", [({"check": "same"}, None), ({}, ["address:same"])])
def test_a_fact_check_or_an_image_joins_posts_that_are_not_alike(part):
    posts = [post(name, claim=name, signed={**part[0], "sketch": sketch(**{name: 1})}, images=part[1]) for name in "ab"]
    assert members(posts) == [("a", 2)]


def test_an_image_never_merges_two_narratives():
    pictured = [post(f"{name}2", 1, claim=name, images=["address:logo"]) for name in "ab"]
    assert members([post("a", claim="a"), post("b", claim="b"), *pictured]) == [("a", 2), ("b", 2)]


def test_an_image_does_not_join_claims_that_fact_checks_tell_apart():
    posts = [
        post(name, claim=name, images=["address:logo"], signed={"check": name if name != "a" else None})
        for name in "abc"
    ]
    assert members(posts) == [("a", 1), ("b", 1), ("c", 1)]


def test_a_narrative_does_not_drift_along_a_chain_of_similar_posts():
    chain = [about(f"p{step:02}", step, **{f"s{step + own}": 1 for own in range(4)}) for step in range(30)]
    assert max(count for _, count in members(chain)) <= 8


def test_two_floods_on_one_subject_stay_apart_however_long_they_run():
    def flood(name, numbers):
        return [
            about(f"{name}{number}", number, shared=0.65, **{name: 1, f"own{name}{number}": 0.1}) for number in numbers
        ]

    strangers = [about(f"z{number}", 1, **{f"z{number}": 1}) for number in range(12)]
    records = [*flood("a", [0]), *flood("b", [0]), *strangers, *flood("a", range(1, 30)), *flood("b", range(1, 30))]
    assert members(records)[:2] == [("a0", 30), ("b0", 30)]


def two_alerts():
    return [
        post(f"{name}{n}", n, claim=name, author=f"{name}{n}")
        for name, size in (("x", 4), ("y", 3))
        for n in range(size)
    ]


def bridge():
    return [post(f"{name}9", 9, claim=name, signed={"check": "same"}) for name in "xy"]


def test_two_alerts_about_one_claim_become_one():
    results = run([*two_alerts(), *bridge(), post("y10", 10, claim="y")])
    merged, survivor = ([own for own in results.alerts if own.alert_id == f"alert-{name}"][-1] for name in "yx")
    assert (merged.status, merged.merged_into) == ("merged", "alert-x")
    assert (survivor.status, survivor.post_count, survivor.priority_parts.authors) == ("updated", 10, 10)
    assert [(item.id, item.post_count) for item in results.last("priority")] == [("x", 10)]


def test_a_decision_on_a_merged_alert_reaches_the_one_that_took_its_posts():
    last = run([*two_alerts(), *bridge(), feedback("dismiss", of="y")]).alerts[-1]
    assert (last.alert_id, last.status) == ("alert-x", "retracted")


@pytest.mark.parametrize("dismissed", "xy")
def test_a_dismissed_narrative_neither_swallows_an_alert_nor_returns_through_one(dismissed):
    results = run([*two_alerts(), feedback("dismiss", of=dismissed), *bridge()])
    assert "merged" not in results.statuses
    assert [item.id for item in results.last("priority")] == list({"x", "y"} - {dismissed})


def test_a_dismissal_does_not_silence_a_similar_claim_that_is_fact_checked():
    checked = post("b", claim="b", signed={"sketch": sketch(s=1, t=0.3), "check": "c"})
    assert members([about("a", s=1), feedback("dismiss", of="a"), checked]) == [("b", 1)]


def test_a_fact_check_that_reaches_a_dismissed_post_is_not_silenced_for_other_posts():
    checked = [post(name, claim=name, signed={"sketch": sketch(s=1, **{name: 0.3}), "check": "c"}) for name in "abc"]
    assert members(
        [about("a", s=1), feedback("dismiss", of="a"), post("a2", claim="a", signed={"check": "c"}), *checked[1:]]
    ) == [("b", 2)]


def test_a_decision_on_a_merged_alert_does_not_overrule_one_that_its_reviewer_never_saw():
    results = run([*two_alerts(), feedback("confirm", of="x"), *bridge(), feedback("dismiss", 1, of="y")])
    assert ("merged into alert-x" in results.dead_letters[0].cause, "retracted" in results.statuses) == (True, False)


def test_a_narrative_is_still_found_when_its_only_profiled_post_is_deleted():
    first = [about("a", 1, s=1), post("plain", 0, "a"), post("copy", 2, "a", signed={"sketch": sketch(s=1)})]
    assert members([*first, event("delete", id="a"), about("b", 3, s=1, t=0.3)]) == [("plain", 3)]


def test_grouping_holds_across_writers(store):
    writers = [Rank(store, Settings()) for _ in range(2)]
    for number in range(6):
        writers[number % 2]([about(f"p{number}", number, s=1, **{f"own{number}": 0.5})])
    assert [item.post_count for item in finish(store, writers[0]).last("priority")] == [6]


def test_lone_posts_push_each_other_out_of_memory_but_not_an_established_narrative():
    early = [about("a1", s=1), about("a2", s=1, t=0.3), about("lone", u=1)]
    noise = [about(f"n{number}", 1, **{f"n{number}": 1}) for number in range(5)]
    late = [about("a3", 2, s=1, v=0.3), about("like lone", 2, u=1, w=0.3)]
    assert {("a1", 3), ("lone", 1)} <= set(members(early + noise + late, narratives_in_memory=3))
    assert {("a1", 3), ("lone", 2)} <= set(members(early + noise + late))


def test_a_deleted_post_attracts_nothing():
    assert members([about("a", s=1), event("delete", id="a"), about("b", s=1, t=0.3)]) == [("b", 1)]


def busy_stream(seed):
    draw, records = Random(seed), []
    for time in range(60):
        name, wording = f"p{draw.randrange(25)}", draw.randrange(12)
        subjects = {f"s{wording % 4}": 1, f"s{wording % 5}": 0.9, f"own{wording}": 0.8}
        parts = {"sketch": sketch(**subjects), "check": draw.choice([None] * 6 + ["c", "d"]), "phrases": f"{wording}"}
        version = post(
            name,
            time,
            draw.choice([f"w{wording}"] * 5 + [None]),
            author=draw.choice("mnopq"),
            signed=parts,
            images=draw.choice([None, ["address:a"]]),
            edited_at=10**9 + time,
        )
        decision = feedback(draw.choice(["confirm", "dismiss", "undo"]), time, post_id=name)
        others = [event("delete", time, id=name), decision, reply(name, f"c{time}", "deny", time)]
        records.append(draw.choice([version] * 8 + others))
    return records


@given(st.integers(), st.integers(1, 9))
def test_batch_boundaries_change_no_grouping(seed, batch_size):
    assert run(busy_stream(seed), batch_size) == run(busy_stream(seed))


@given(st.integers(), st.sampled_from([None, 1]))
def test_through_edits_merges_reviews_and_deletes_each_narrative_is_the_sum_of_its_posts(seed, budget):
    with closing(open_store(Path(":memory:"))) as store:
        rank = Rank(store, Settings(alerts_per_hour=budget))
        for batch in chunked(busy_stream(seed), 7):
            rank(batch)
        latest = {alert.alert_id: alert.status for alert in finish(store, rank).alerts}
        with store.transaction() as ledger:
            posts = [own for own in ledger.posts.where() if own.narrative_id]
            for narrative in ledger.narratives.where():
                own = [member for member in posts if member.narrative_id == narrative.id]
                assert (narrative.post_count, narrative.reach) == (len(own), sum(member.reach for member in own))
                assert narrative.authors == len({member.author_id for member in own})
                assert set(narrative.post_ids) == {member.id for member in own}
                assert set(ledger.profiles.get(narrative.id).sketches) <= set(narrative.post_ids)
                standing = latest.get(f"alert-{narrative.id}") in ("opened", "escalated", "updated")
                assert narrative.alert_open == standing
                assert not (standing and (narrative.merged_into or narrative.decision == "dismiss" or not own))
            keys = [key for own in posts for key in keys_of(own)]
            assert {link.key: link.post_count for link in ledger.links.where()} == {k: keys.count(k) for k in keys}
        while rank.expire(arrived_before=1):
            pass
        with store.transaction() as ledger:
            assert ledger.links.where() == ledger.profiles.where() == ledger.authorships.where() == []
