"""When UEEI reads a thread, and what becomes of its words, on both databases."""

from types import SimpleNamespace

import pytest

from detectors.errors import ModelError
from detectors.ueei.thread import Assessment, Thread, Voice
from retrieval.records import Evidence, Finding
from stream.settings import Settings
from stream.stages.evidence import EvidenceStage
from stream.stages.examination import Examinations
from stream.stages.rank import Rank
from stream.store.history import alert_events
from stream.store.schema import narratives
from tests.ranked import HOUR, event, post, published, reply

SENTENCE = Evidence(title="Page", section="", text="It is not so.", url=None, revised=None, relevance=1)


class Desk:
    """Stands in for the index, the verifier and the model, which have their own tests."""

    id, manifest = "test", SimpleNamespace(threshold=0.5)

    def __init__(self):
        self.generation, self.read, self.meanwhile = None, [], lambda: None

    def live_generation(self):
        return self.generation

    def verify(self, texts):
        return [Finding(verdict="refuted", reason="No.", evidence=[SENTENCE]) for _ in texts]

    def __call__(self, threads):
        self.meanwhile()
        if any("poison" in own.text for own in threads):
            raise ValueError("no parse")
        self.read += threads
        return [
            Assessment(
                0.9, [own.text], [Voice(n, 1, 1) for n in range(len(own.comments))], [(0, 1)] * len(own.evidence)
            )
            for own in threads
        ]


@pytest.fixture
def desk():
    return Desk()


@pytest.fixture
def feed(store, desk):
    rank, stage = (
        Rank(store, Settings(alert_authors=1)),
        EvidenceStage(store, desk, lambda: desk, 6, Examinations(store, lambda: desk, 600)),
    )

    def feed(*records, last=False):
        rank(records)
        while stage.run_round(last=last):
            pass
        return published(store)

    feed.rank = rank
    return feed


def stored(store):
    with store.connection(writing=False) as connection:
        return repr([connection.execute(table.select()).all() for table in (narratives, alert_events)])


def test_a_thread_is_read_again_as_comments_and_evidence_come_but_not_for_each_comment(feed, desk):
    assert [own.examination for own in feed(post("1", claim="a"))] == [None]
    (first,) = feed(reply("1", "c1", "deny", 1))
    assert (first.status, first.signals, first.examination.viewpoints[0].text) == ("updated", ["doubted"], "I deny")
    assert feed(reply("1", "c2", "query", 2)) == feed(reply("1", "c3", "deny", 599)) == []
    assert [own.examination.comments for own in feed(post("other", 700))] == [3]
    desk.generation = "one"
    (checked,) = feed()
    assert (checked.verdict, checked.examination.evidence[0].text) == ("refuted", SENTENCE.text)
    assert desk.read[-1] == Thread("a by 1", ["I deny", "I query", "I deny"], ["Page: It is not so."])
    assert (feed(post("later", HOUR)), len(desk.read)) == ([], 3)


def test_the_post_with_the_most_reach_leads_and_the_last_round_does_not_wait(feed):
    feed(post("1", claim="a"), post("2", 1, claim="a"), reply("1", "c1", "deny", 2))
    events = feed(reply("2", "c2", "deny", 3), reply("2", "c3", "deny", 4), last=True)
    assert events[-1].examination.post_id == "2"


def test_old_threads_leave_half_the_budget_to_new_alerts(feed, desk):
    feed(*(own for name in "abcde" for own in (post(name, claim=name), reply(name, "c", "deny"))))
    assert len(desk.read) == 3
    feed(post("next hour", HOUR))
    assert len(desk.read) == 5


@pytest.mark.parametrize("during", [False, True])
@pytest.mark.parametrize(("delete", "words"), [({"id": "c1", "post_id": "2"}, "I deny"), ({"id": "2"}, "a by 2")])
def test_a_delete_reaches_the_examination_even_while_it_is_made(feed, desk, store, delete, words, during):
    def erase():
        feed.rank([event("delete", 5, **delete)])

    desk.meanwhile = erase if during else desk.meanwhile
    feed(post("1", claim="a"), post("2", 1, claim="a"), reply("2", "c1", "deny", 2), reply("2", "c2", "query", 3))
    assert (words in stored(store)) != during
    erase()
    assert (words in stored(store), "I query" in stored(store)) == (False, "post_id" in delete)


def test_a_thread_that_fails_blocks_no_other(feed):
    events = feed(post("1", claim="poison"), post("2", claim="b"), reply("1", "c", "deny"), reply("2", "c", "deny"))
    assert [own.examination.post_id for own in events if own.examination] == ["2"]


def test_verdicts_go_out_without_the_model_and_the_examination_follows(feed, desk):
    def fail():
        raise ModelError("cannot download")

    desk.generation, desk.meanwhile = "one", fail
    assert [(own.verdict, own.examination) for own in feed(post("1", claim="a"))] == [(None, None), ("refuted", None)]
    desk.meanwhile = lambda: None
    assert feed() == []
    assert feed(post("next hour", HOUR), post("and another", HOUR))[0].examination.doubted


def test_a_post_that_takes_the_lead_is_examined_and_one_that_loses_its_comments_is_no_longer_doubted(feed, desk):
    feed(post("1", claim="a"), post("2", claim="a"), event("engagement", post_id="1", likes=9), reply("2", "c", "deny"))
    assert desk.read == []
    assert feed(event("engagement", 1, post_id="2", likes=50))[-1].signals == ["doubted"]
    (cleared,) = feed(event("delete", 2, id="c", post_id="2"), last=True)
    assert (cleared.examination, cleared.signals, len(desk.read)) == (None, [], 1)


def test_a_comment_is_erased_from_stored_events_after_its_post_has_expired(feed, store):
    feed(post("1", claim="a"), reply("1", "c", "deny"), post("2", 1, claim="a", arrived=9))
    feed.rank.expire(arrived_before=5)
    assert "I deny" in stored(store)
    feed(event("delete", 2, id="c", post_id="1"))
    assert "I deny" not in stored(store)
