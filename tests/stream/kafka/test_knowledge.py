"""The bank and the evidence stage on running workers."""

from pathlib import Path

import pytest

from tests.pictures import inline, picture, saved
from tests.samples import BRIDGE, BRIDGE_POSTS, FALSE_CLAIMS, PAGES, write_lines
from tests.waiting import until

pytestmark = pytest.mark.usefixtures("models")


def latest(live, **fields):
    return until(lambda: [alert for alert in live.read("alerts")[-1:] if alert.items() >= fields.items()])[0]


def test_a_claim_takes_effect_on_running_workers_for_recent_posts_too_and_can_be_withdrawn(live, tocsin):
    live.worker(ranking_interval_seconds=1).ready()
    live.send([{"id": "before", "text": BRIDGE_POSTS[0], "author": {"followers": 90_000}}])
    live.drain()
    tocsin("claims", "add", write_lines(Path("claims.jsonl"), [BRIDGE]))
    assert "`tocsin index add`" in latest(live, post_ids=["before"])["reasons"][-1]
    first, again = live.read("scores")
    assert (first["flagged"], again["flagged"], again["propagation"]) == (False, True, first["propagation"])
    live.send([{"id": "after", "text": BRIDGE_POSTS[1]}])
    latest(live, post_ids=["before", "after"])
    tocsin("claims", "remove", "bridge")
    latest(live, status="retracted")
    until(lambda: {score["id"]: score["flagged"] for score in live.read("scores")} == {"before": False, "after": False})


def test_alerts_flow_while_the_search_server_is_down_and_evidence_catches_up(live, tocsin, services, monkeypatch):
    monkeypatch.setenv("TOCSIN_ELASTICSEARCH", services.up("elasticsearch")["TOCSIN_ELASTICSEARCH"])
    garlic = {"title": "Garlic", "text": "Drinking garlic in hot water does not cure the coronavirus."}
    tocsin("index", "add", write_lines(Path("pages.jsonl"), [*PAGES, garlic]))
    services.down("elasticsearch")
    worker = live.worker().ready()
    until(lambda: "without evidence" in worker.log)
    live.send([{"text": FALSE_CLAIMS[1]}] * 3)
    assert "not available" in latest(live, status="opened", verdict=None)["reasons"][-1]
    until(lambda: "tocsin_alerts_awaiting_evidence 1.0" in worker.get("/metrics")[1])
    services.up("elasticsearch")
    assert latest(live, status="updated", verdict="refuted")["evidence"][0]["title"] == "Garlic"
    services.down("elasticsearch")


def test_workers_judge_images_and_examine_threads(live):
    live.worker(examination_seconds=0).ready()
    live.send([{"id": name, "text": FALSE_CLAIMS[1], "images": [inline(saved(picture(1)))]} for name in "abc"])
    live.send([{"post_id": "b", "id": "c1", "text": "That is false."}], "comments")
    examined = until(lambda: [own["examination"] for own in live.read("alerts") if own["examination"]])
    assert (examined[0]["post_id"], examined[0]["viewpoints"][0]["text"]) == ("b", "That is false.")
    live.drain()
    assert {score["image"]["model"][:4] for score in live.read("scores")} == {"acim"}
