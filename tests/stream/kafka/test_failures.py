"""20,000 events through each failure."""

import json
import signal
from collections import Counter
from pathlib import Path

import pytest

from tests.samples import FALSE_CLAIMS
from tests.waiting import PATIENCE_SECONDS, until

EVENTS = 20_000
OFTEN = {"ranking_interval_seconds": 2}


def events():
    """Chatter, three floods of a claim each, and comments on the floods."""
    for number in range(EVENTS):
        if number % 50 == 0:
            yield {"id": f"p{number}", "text": FALSE_CLAIMS[number % 3], "author": {"id": f"a{number}"}}
        elif number % 10 == 0:
            yield {"kind": "comment", "id": f"c{number}", "post_id": f"p{number // 50 * 50}", "text": "is it?"}
        else:
            yield {"id": f"p{number}", "text": f"Peaches from the market, day {number}"}


ALL = list(events())
POST_IDS = {event["id"] for event in ALL if "kind" not in event}
FLOODS = Counter(event["text"] for event in ALL if "author" in event)


@pytest.fixture(autouse=True)
def no_examinations(clean_settings, monkeypatch):
    """They add events in which no count changes, and the audit takes such an event for a duplicate."""
    monkeypatch.setenv("TOCSIN_EXAMINE_THREADS", "false")


def under_way(live):
    """Sends most of the events, and returns the rest once scores are flowing."""
    live.send(ALL[:14_000])
    until(lambda: live.count("scores") > 1000)
    return ALL[14_000:]


def audit(live, dead_letters=0):
    live.drain()
    assert {score["id"] for score in live.read("scores")} == POST_IDS
    assert len({(letter["source"], letter["line"]) for letter in live.read("dead-letters")}) == dead_letters

    def complete():
        alerts = live.read("alerts")
        latest = {alert["claim"]: (alert["post_count"], alert["reach"]) for alert in alerts}
        return latest == {claim: (posts, 4 * posts) for claim, posts in FLOODS.items()} and alerts

    alerts = until(complete)
    distinct = [json.loads(text) for text in dict.fromkeys(map(json.dumps, alerts))]
    assert len(distinct) == len({alert["event_id"] for alert in alerts})
    for claim in FLOODS:
        own = [alert for alert in distinct if alert["claim"] == claim]
        assert len({alert["alert_id"] for alert in own}) == 1
        assert [alert["revision"] for alert in own] == list(range(1, len(own) + 1))
        assert [alert["status"] for alert in own].count("opened") == 1
        assert len({(alert["post_count"], alert["reach"]) for alert in own}) == len(own)
    return alerts


def test_workers_killed_in_the_middle_of_a_batch(live):
    live.send(ALL)
    for fault in ("die before publishing alerts", "die after publishing alerts"):
        assert live.worker(fault=fault).process.wait(PATIENCE_SECONDS) == -signal.SIGKILL
    live.worker(**OFTEN)
    alerts = audit(live)
    assert len(alerts) > len({alert["event_id"] for alert in alerts})


def test_a_worker_joins_and_leaves(live):
    first = live.worker(**OFTEN)
    rest = under_way(live)
    second = live.worker(**OFTEN).ready()
    live.send(rest[:3000])
    until(lambda: 'tocsin_records_total{stage="features"}' in second.get("/metrics")[1])
    live.send(rest[3000:])
    first.stop()
    audit(live)


@pytest.mark.parametrize(("server", "complaint"), [("kafka", "cannot reach Kafka"), ("postgresql", "PostgreSQL at")])
def test_a_server_goes_away_and_comes_back(live, services, server, complaint):
    worker = live.worker(**OFTEN)
    rest = under_way(live)
    services.down(server)
    until(lambda: complaint in worker.get("/readyz")[1])
    assert (worker.get("/readyz")[0], worker.get("/healthz")[0]) == (503, 200)
    services.up(server)
    live.send(rest)
    audit(live)
    worker.ready()


def test_bad_records_are_dead_letters_and_their_neighbours_are_scored(live, tocsin):
    bad = {
        "not JSON": b"{half a rec",
        "not valid utf-8": b'{"text": "caf\xe9"}',
        "not a JSON object": b"[1]",
        "tombstone": None,
        "longer than 1,000,000": json.dumps({"text": "x" * 6_000_000}).encode(),
        "at most 100000": {"text": "x" * 100_001},
        "nested more than": {"text": "x", "label": json.loads("[" * 500 + "]" * 500)},
        "the model failed": {"id": "raises", "text": "this one raises"},
        "killed its process": {"id": "crashes", "text": "this one crashes"},
    }
    records = list(ALL)
    for number, record in enumerate(bad.values(), 1):
        records.insert(2000 * number, record)
    live.send(records)
    live.worker(fault="poison", **OFTEN)
    audit(live, dead_letters=len(bad))
    causes = [letter["cause"] for letter in live.read("dead-letters")]
    assert [sum(expected in cause for cause in causes) for expected in bad] == [1] * len(bad)

    Path("cured").touch()
    assert tocsin("redrive", "--dry-run").stdout.split()[:6] == ["Would", "send", "2", "Not", "valid", "7"]
    assert tocsin("redrive").stdout.split()[:2] == ["Sent", "2"]
    assert tocsin("redrive").stdout.split() == ["Sent", "0", "Not", "valid", "0"]
    live.drain()
    assert {score["id"] for score in live.read("scores")} - POST_IDS == {"raises", "crashes"}
