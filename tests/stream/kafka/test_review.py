"""Review, webhooks and erasure on running workers."""

import json
import subprocess
import time
from contextlib import closing

import httpx
import pytest
from kafka.admin import ConfigResource, ConfigResourceType

from stream.drivers.kafka.letters import ERASED, erase_letters
from stream.drivers.kafka.publisher import Publisher
from stream.drivers.kafka.topics import SEGMENT_SECONDS
from stream.store.database import Store
from stream.store.engines import live_location
from tests.conftest import TOCSIN
from tests.endpoint import SECRET, Endpoint, dead_endpoint
from tests.samples import BRIDGE_POSTS, FALSE_CLAIMS
from tests.stream.test_reviews import everything_in
from tests.waiting import until

pytestmark = pytest.mark.usefixtures("models")


@pytest.fixture
def api(live):
    with subprocess.Popen([TOCSIN, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        with httpx.Client(base_url=f"{server.stdout.readline().split()[-1]}/api", timeout=60) as client:
            yield client
        server.terminate()
    assert server.returncode == 0


def test_decisions_from_the_topic_and_the_api_reach_scores_alerts_and_webhooks(live, api):
    with dead_endpoint() as dead, Endpoint((503, {})) as endpoint:
        worker = live.worker(
            webhooks=json.dumps([{"url": own.url, "secret": SECRET} for own in (dead, endpoint)])
        ).ready()
        live.send([{"id": "missed", "text": BRIDGE_POSTS[0]}])
        live.drain()
        live.send([{"post_id": "missed", "decision": "confirm", "reviewer": "ana"}], "feedback")
        (opened,) = until(lambda: live.read("alerts")[:1])
        live.send([{"id": "next", "text": BRIDGE_POSTS[1]}])
        until(lambda: api.get("/narratives").json()["items"][0]["post_count"] == 2)
        assert until(lambda: [own for own in live.read("scores") if own["id"] == "next"])[0]["flagged"]
        api.post("/feedback", json={"alert_id": opened["alert_id"], "decision": "dismiss"}).raise_for_status()
        until(lambda: live.read("alerts")[-1]["status"] == "retracted")
        until(lambda: endpoint.requests and b"alert.retracted" in endpoint.requests[-1][1])
        until(lambda: not any({own["id"]: own["flagged"] for own in live.read("scores")}.values()))
    assert [json.loads(body)["data"] for _, body in endpoint.requests[1:]] == live.read("alerts")
    assert [own["reviewer"] for own in api.get("/reviews").json()["items"]] == [None, "ana"]
    health = until(lambda: (own := api.get("/health").json()) and len(own["problems"]) == 1 and own["stages"] and own)
    assert ("ConnectError" in health["problems"][0], [own["workers"] for own in health["stages"]]) == (True, [1] * 4)
    assert sorted(line[-3:] for line in worker.get("/metrics")[1].splitlines() if "failing{" in line) == ["0.0", "1.0"]


def test_a_replay_never_reaches_a_webhook(live, tocsin, tmp_path):
    (tmp_path / "in.jsonl").write_text(f"{json.dumps({'text': FALSE_CLAIMS[0]})}\n" * 3)
    tocsin("replay", "in.jsonl", "--kafka", "--name", "r")
    with Endpoint() as endpoint:
        worker = live.worker("--replay", "r", webhooks=json.dumps([{"url": endpoint.url, "secret": SECRET}]))
        tocsin("tail", "alerts", "--from-start", "--count", 1, "--replay", "r")
        assert ("failing{" in worker.get("/metrics")[1], endpoint.requests) == (False, [])


def test_a_delete_reaches_every_copy_but_those_that_retention_holds(live, api, tocsin):
    with live.cluster() as cluster:
        # The same compaction, sooner.
        soon = {"segment.ms": "100", "max.compaction.lag.ms": "100"}
        cluster._admin.alter_configs(
            [ConfigResource(ConfigResourceType.TOPIC, live.names("dead-letters"), soon)], incremental=True
        )
    live.worker(ranking_interval_seconds=0.5).ready()
    text = f"{FALSE_CLAIMS[0]} zqmarker"
    live.send([{"id": "gone", "text": text}, {"id": "kept", "text": FALSE_CLAIMS[0]}])
    live.drain()
    live.send(
        [{"id": "gone", "text": f"{text} again"}, {"id": "gone", "text": text, "created_at": "never"}, {"id": "other"}]
    )
    live.send([{"post_id": "gone", "text": text}, {"post_id": "kept", "id": "c", "text": [text]}], "comments")
    api.post("/feedback", json={"post_id": "gone", "decision": "confirm"}).raise_for_status()
    until(lambda: api.get("/health").json()["dead_letters"] == 4)

    def holders():
        pages = ("narratives", "posts", "alerts", "reviews", "rankings", "posts.csv", "training.jsonl")
        copies = everything_in(store) | {f"/{page}": api.get(f"/{page}").text for page in pages}
        copies |= {f"topic {topic}": repr(live.read(topic)) for topic in ("dead-letters", "rankings")}
        return {name for name, content in copies.items() if "zqmarker" in content}

    with closing(Store(live_location(live.settings, live.names.prefix))) as store:
        assert holders() >= {"posts", "claims", "examples", "/training.jsonl", "topic dead-letters"}
        live.send([{"kind": "delete", "id": "gone"}])
        live.send([{"kind": "delete", "id": "c", "post_id": "kept"}], "comments")
        until(lambda: sum(letter["cause"] == ERASED for letter in live.read("dead-letters")) == 3)
        until(lambda: holders() <= {"topic dead-letters"})
        assert " ".join(tocsin("redrive", "--dry-run").stdout.split()).startswith("Would send 0 Not valid 1 ")
        with closing(Publisher(live.settings, live.names)) as publisher:
            erase_letters(store, publisher.publish, time.time() + 2 * SEGMENT_SECONDS, 10**6)
        until(lambda: not holders())
    assert [letter["input"] for letter in live.read("dead-letters") if letter["input"]] == ['{"id": "other"}']
