import json
from contextlib import contextmanager
from itertools import islice

from tests.ranked import event, post, published


@contextmanager
def subscribed(site, **options):
    def events(lines):
        fields = {}
        for line in lines:
            if line:
                fields.update([line.split(": ", 1)])
            elif "event" in fields:
                yield fields["event"], fields.get("id"), json.loads(fields["data"])
                fields = {}

    with site.client.stream("GET", "/api/events", **options) as response:
        # Not iter_lines, which also splits on characters that the format does not.
        yield events(line for chunk in response.iter_text() for line in chunk.removesuffix("\r\n").split("\r\n"))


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
