import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, contextmanager
from itertools import islice

from stream.dashboard.events import Broadcast
from stream.settings import Settings
from stream.stages.rank import Rank
from tests.ranked import event, post, published


@contextmanager
def subscribed(site, **options):
    def events(chunks):
        # Not iter_lines, which also splits on characters that the format does not.
        unread = ""
        for chunk in chunks:
            *blocks, unread = (unread + chunk).split("\r\n\r\n")
            for fields in (dict(line.split(": ", 1) for line in block.split("\r\n")) for block in blocks):
                if "event" in fields:
                    yield fields["event"], fields.get("id"), json.loads(fields["data"])

    with site.client.stream("GET", "/api/events", **options) as response:
        yield events(response.iter_text())


def alert(name, **fields):
    return post(name, claim=name, propagation=0.99, **fields)


def test_a_subscriber_gets_new_alerts_and_resumes_where_it_was_cut_off(site):
    site.rank([alert("before")])
    with subscribed(site) as events:
        assert next(events)[:2] == ("ready", "1")
        site.rank([alert("a", text="one\n\nevent: forged\u2028")])
        kind, last_id, data = next(events)
    assert (kind, data["claim"]) == ("alert", "one\n\nevent: forged\u2028")
    site.rank([alert("b"), alert("c")])
    with subscribed(site, headers={"last-event-id": last_id}) as events:
        assert [data.get("alert_id") for _, _, data in islice(events, 3)] == [None, "alert-b", "alert-c"]
        site.rank.lists(changed_only=True)
        assert [data["list"] for _, _, data in islice(events, 3)] == ["cps", "cps_all", "priority"]


def test_what_is_replayed_has_lost_the_words_of_deleted_posts(site):
    site.rank([alert("a", text="MARKER")])
    site.rank([event("delete", id="a")])
    with subscribed(site, params={"after": 0}) as events:
        assert [(data["status"], data["claim"]) for _, _, data in islice(events, 1, 3)] == [
            ("opened", ""),
            ("retracted", ""),
        ]


def test_a_subscriber_is_told_when_it_has_missed_events_that_are_no_longer_kept(site, store):
    site.rank([alert("old", arrived=1), alert("new", arrived=9)])
    published(store)
    site.rank.expire(arrived_before=5)
    with subscribed(site, params={"after": 0}) as events:
        assert [own[:2] for own in islice(events, 3)] == [("ready", "0"), ("gap", "1"), ("alert", "2")]
    with subscribed(site, params={"after": 99}) as events:
        assert next(events)[:2] == ("gap", "2")


def test_a_new_subscriber_is_not_given_what_the_latest_look_found_before_a_delete(store):
    async def first_alert():
        broadcast, rank = Broadcast(store), Rank(store, Settings())
        rank([alert("a", text="MARKER")])
        broadcast._fresh = {0: broadcast._look()[0]}
        rank([event("delete", id="a")])
        async with aclosing(broadcast.subscribe(0)) as events:
            return [await anext(events) for _ in range(2)][-1]

    # Playwright may have left a loop running in this thread.
    with ThreadPoolExecutor(1) as apart:
        assert json.loads(apart.submit(asyncio.run, first_alert()).result().data)["claim"] == ""
