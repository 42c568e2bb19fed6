"""The evidence stage's queue and budget, and the search for posts to score again, on both databases."""

import numpy as np
import pytest

from detectors.pretrained.models import EMBEDDING_SIZE
from retrieval.bank.shapes import fact_check_of
from retrieval.errors import SearchError
from retrieval.records import Finding, Match
from stream.records.internal import Scored
from stream.settings import Settings
from stream.stages.evidence import EvidenceStage
from stream.stages.rank import Rank
from stream.stages.recheck import posts_to_rescore
from stream.store.bank import BankStore
from tests.ranked import HOUR, event, post, published
from tests.samples import BRIDGE, BRIDGE_POSTS


class Library:
    """Stands in for the index and the verifier, which have their own tests."""

    def __init__(self):
        self.generation, self.down, self.asked, self.meanwhile = "one", False, [], lambda: None

    def live_generation(self):
        return self.generation

    def verify(self, texts):
        if self.down:
            raise SearchError("cannot reach search.internal")
        if any("poison" in text for text in texts):
            raise ValueError("no parse")
        self.asked += texts
        self.meanwhile()
        return [Finding(verdict="refuted", verdict_probability=0.9, reason="A page says no.") for _ in texts]


@pytest.fixture
def library():
    return Library()


@pytest.fixture
def rank(store):
    return Rank(store, Settings(alert_authors=1))


@pytest.fixture
def gather(store, library):
    stage = EvidenceStage(store, library, lambda: library, per_hour=2)

    def gather():
        while stage.run_round():
            pass
        return published(store)

    return gather


def test_an_alert_goes_out_first_and_is_checked_once(rank, gather, library):
    rank([post("1", claim="a")])
    assert [(own.status, own.revision, own.verdict) for own in gather()] == [
        ("opened", 1, None),
        ("updated", 2, "refuted"),
    ]
    rank([event("engagement", post_id="1", likes=100)])
    assert [(own.status, own.verdict, own.reasons[-1]) for own in gather()] == [
        ("escalated", "refuted", "A page says no.")
    ]
    assert library.asked == ["a by 1"]


def test_the_budget_goes_to_the_most_urgent_and_the_rest_wait_for_the_next_hour(rank, gather, library):
    rank([post(name, claim=name, propagation=reach) for name, reach in (("low", 0.1), ("high", 0.9), ("middle", 0.5))])
    gather()
    rank([post("late", claim="late", propagation=0)])
    assert "evidence_per_hour" in gather()[0].reasons[-1]
    assert library.asked == ["high by high", "middle by middle"]
    rank([post("other", time=HOUR)])
    gather()
    assert library.asked[2:] == ["low by low", "late by late"]


@pytest.mark.parametrize(
    ("trouble", "note"), [({"generation": None}, "`tocsin index add`"), ({"down": True}, "not available")]
)
def test_alerts_flow_without_the_index_say_why_and_catch_up(rank, gather, library, trouble, note):
    vars(library).update(trouble)
    rank([post("1", claim="a")])
    gather()
    rank([post("2", claim="b")])
    (opened,) = gather()
    assert (opened.verdict, note in opened.reasons[-1], "internal" in opened.reasons[-1]) == (None, True, False)
    library.generation, library.down = "one", False
    assert [own.verdict for own in gather()] == ["refuted"] * 2


def test_a_claim_that_fails_blocks_no_other(rank, gather):
    rank([post("1", claim="poison", propagation=0.9), post("2", claim="b")])
    assert [own.verdict for own in gather()[2:]] == ["not_enough_evidence", "refuted"]


def test_an_alert_retracted_during_the_search_stays_retracted(rank, gather, library):
    rank([post("1", claim="a")])
    library.meanwhile = lambda: rank([event("delete", id="1")])
    assert [own.status for own in gather()] == ["opened", "retracted"]


def rescored(store, most_recent=100):
    return {received.id: received for batch in posts_to_rescore(store, most_recent) for received in batch}


def bank_the_bridge(store):
    BankStore(store).put([fact_check_of(BRIDGE)], np.zeros((1, EMBEDDING_SIZE)))


def test_a_new_claim_finds_recent_posts_like_it_with_all_that_scoring_needs(store, rank):
    long = {"title": f"{BRIDGE_POSTS[0]}\nreally", "text": "words\n" * 16_666, "lang": "en", "edited_at": 1_700_000_000}
    like = post("like", time=7, arrived=3, author="a", **long)
    like.post.author.followers = 12
    rank([post("old", text=BRIDGE_POSTS[0], arrived=1), post("unlike", arrived=2), like])
    assert rescored(store) == {}
    bank_the_bridge(store)
    (again,) = rescored(store, most_recent=2).values()
    assert (again.id, again.time, again.arrived, again.event.full_text) == ("like", 7, 3, like.post.full_text)
    assert (again.event.author, again.event.edited_at) == (like.post.author, like.post.edited_at)
    assert rescored(store) == {}


def test_a_post_still_on_its_way_when_the_bank_changed_is_not_missed(store, rank):
    bank_the_bridge(store)
    assert rescored(store) == {}
    rank([post("slow", text=BRIDGE_POSTS[0])])
    assert list(rescored(store)) == ["slow"]


@pytest.mark.parametrize(("narrative", "most_recent"), [("flagged by it", 0), (None, 1)])
def test_a_removed_claim_finds_the_posts_that_it_flagged_or_cleared(store, rank, narrative, most_recent):
    bank_the_bridge(store)
    matched = post("matched", claim=narrative)
    matched.score.matches = [Match(**vars(fact_check_of(BRIDGE)), score=1, confident=True, stance="asserts")]
    rank([Scored(matched.received, matched.score, matched.signature, bank_revision=1)])
    rescored(store)
    BankStore(store).remove(["bridge"])
    assert (list(rescored(store, most_recent)), BankStore(store).checks()) == (["matched"], [])
