import json
import time
from datetime import UTC, datetime

import pytest
from prometheus_client.parser import text_string_to_metric_families

from stream.drivers.kafka.topics import Stage, Topic
from tests.samples import FALSE_CLAIMS
from tests.waiting import PATIENCE_SECONDS, until


def chatter(count, start=0):
    return [{"id": f"p{number}", "text": f"Peaches, day {number}"} for number in range(start, start + count)]


def test_stages_run_apart_and_a_stopped_stage_holds_back_the_one_before(live):
    features = live.worker("--stages", "features", backlog_batches=2, batch_records=10).ready()
    for sent in range(3):
        live.send(chatter(1, start=sent))
        until(lambda sent=sent: live.count("featured") > sent)
    until(lambda: 'tocsin_lag_messages{stage="detect"} 3' in features.get("/metrics")[1])
    live.send(chatter(97, start=3))
    until(lambda: 'tocsin_lag_messages{stage="features"} 97' in features.get("/metrics")[1])
    assert (live.count("featured"), live.count("scores")) == (3, 0)
    live.worker("--stages", "detect,rank,evidence")
    live.drain()
    assert len(live.read("scores")) == 100
    with live.cluster() as cluster:
        until(lambda: all(start == end for start, end in cluster.edges(Topic.FEATURED, Topic.SCORED).values()))


def test_a_quiet_live_stream_gets_its_lists_and_metrics_whatever_its_timestamps(live):
    worker = live.worker().ready()
    tomorrow = time.time() + 20 * 3600
    live.send([{"text": FALSE_CLAIMS[0]}, *({"text": "Peaches", "created_at": tomorrow} for _ in range(4)), b"?"])
    live.drain()
    (flagged,) = [score["id"] for score in live.read("scores") if score["flagged"]]
    assert flagged.startswith(f"{live.names('posts')}:")
    live.send([{"post_id": flagged, "text": "really?"}], topic="comments")
    listed = until(lambda: [r for r in live.read("rankings") if r["list"] == "cps" and r["items"][0]["reach"]])
    assert datetime.fromisoformat(listed[-1]["as_of"]) <= datetime.now(UTC)
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(worker.get("/metrics")[1])
        for sample in family.samples
    }
    expected = {
        ("tocsin_records_total", "features"): 7,
        ("tocsin_batch_records_sum", "rank"): 6,
        ("tocsin_scores_total", "true"): 1,
        ("tocsin_scores_total", "false"): 4,
        ("tocsin_dead_letters_total", "read"): 1,
        ("tocsin_ready", "detect"): 1,
    }
    assert samples.items() >= expected.items()
    assert worker.listening["host"] == "127.0.0.1"


def test_state_expires_by_the_retention_setting(live):
    live.worker(retention_days=25 / 86_400).ready()
    live.send(chatter(1))
    until(lambda: [len(r["items"]) for r in live.read("rankings") if r["list"] == "cps_all"] == [1, 0])


def test_a_graceful_stop_repeats_nothing(live):
    worker = live.worker()
    live.send(chatter(6000))
    until(lambda: live.count("scores"))
    worker.stop()
    assert worker.log.splitlines()[-1].startswith('{"event":"worker stopped"')
    live.worker()
    live.drain()
    assert live.count("scores") == 6000


def test_compressed_and_transactional_input_is_read_and_its_markers_are_not_a_stall(live):
    worker = live.worker("--stages", "features", stall_seconds=8).ready()
    for codec in ("gzip", "lz4", "snappy", "zstd"):
        live.send(chatter(5), compression_type=codec)
    with live.producer(transactional_id=live.names.prefix) as producer:
        producer.init_transactions()
        for post in chatter(5):
            producer.begin_transaction()
            producer.send(live.names("posts"), json.dumps(post).encode(), partition=0)
            producer.commit_transaction()
    until(lambda: 'tocsin_records_total{stage="features"} 25.0' in worker.get("/metrics")[1])
    time.sleep(18)
    with live.cluster() as cluster:
        assert (cluster.lag(Stage.FEATURES), worker.get("/healthz")[0]) == (1, 200)


def test_a_record_that_hangs_the_model_is_a_dead_letter(live):
    live.send([{"id": "slow", "text": "this one hangs"}])
    live.worker(fault="poison", stall_seconds=8)
    (letter,) = until(lambda: live.read("dead-letters"))
    assert (json.loads(letter["input"])["id"], letter["cause"]) == ("slow", "it took longer than 4 seconds")


@pytest.mark.parametrize(("fault", "stage"), [("rank hangs", "rank"), ("agent stops reading", "features")])
def test_a_stuck_agent_fails_the_liveness_probe_and_then_ends_the_worker(live, fault, stage):
    worker = live.worker(fault=fault, stall_seconds=8).ready()
    live.send(chatter(1))
    until(lambda: worker.get("/healthz")[0] == 503)
    assert f"{stage}: stuck" in worker.get("/healthz")[1]
    assert worker.process.wait(PATIENCE_SECONDS) == 1
    assert f"tocsin: {stage} has been stuck" in worker.log
    with live.cluster() as cluster:
        assert cluster.lag(Stage(stage)) == 1


def test_a_worker_with_another_store_is_refused_unless_it_is_to_replace_it(live, tocsin, monkeypatch):
    live.worker("--stages", "rank").ready().stop()
    monkeypatch.delenv("TOCSIN_DATABASE")
    assert "belong to another store" in tocsin("worker", expect=1).stderr
    live.worker("--new-store")
    live.send(chatter(3))
    live.drain()
    assert live.count("scores") == 3
