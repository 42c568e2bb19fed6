import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from kafka import KafkaAdminClient

from detectors.training.corpora import myth_pairs
from stream.cli.demo import SAMPLE
from stream.drivers.kafka.topics import Topic
from tests.samples import FALSE_CLAIMS, read_lines, write_lines
from tests.services import ROOT
from tests.waiting import until


def printed(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def words(done):
    return " ".join(done.stdout.split())


def test_a_replay_through_kafka_matches_the_embedded_one_and_stays_off_the_live_topics(live, tocsin, monkeypatch):
    # Off with what depends on the order of arrival, which partitions do not keep.
    monkeypatch.setenv("TOCSIN_NARRATIVE_LIKENESS", "2")
    monkeypatch.setenv("TOCSIN_DISPUTE_AUTHORS", "50")
    monkeypatch.setenv("TOCSIN_EXAMINE_THREADS", "false")
    posts = [{"text": example.text, "author": {"followers": 50}} for example in myth_pairs(None)]
    # The deleted post may or may not be scored, since its delete can overtake it.
    sample = [record for record in read_lines(SAMPLE) if record.get("id") != "towers-1"]
    source = write_lines(Path("in.jsonl"), [*sample, *posts, {"id": "no text"}])
    tocsin("replay", source, "--out", "run")
    (sent,) = printed(tocsin("replay", source, "--kafka", "--json"))
    assert (sent["events"], sent["dead_letters"]) == (len(sample) + len(posts), 1)
    replay = ("--replay", sent["replay"])
    worker = live.worker(*replay)

    def tail(topic):
        return printed(tocsin("tail", topic, "--no-follow", *replay))

    embedded = {
        name: read_lines(Path(f"run/{name}.jsonl")) for name in ("scores", "alerts", "rankings", "dead-letters")
    }
    scores = printed(tocsin("tail", "scores", "--from-start", "--count", len(embedded["scores"]), *replay))
    assert {score["id"]: score for score in scores} == {score["id"]: score for score in embedded["scores"]}
    until(
        lambda: (
            {r["list"]: r["items"] for r in tail("rankings")} == {r["list"]: r["items"] for r in embedded["rankings"]}
        )
    )
    assert {alert["alert_id"] for alert in tail("alerts")} == {alert["alert_id"] for alert in embedded["alerts"]}
    assert tail("dead-letters") == embedded["dead-letters"]
    assert [topic for topic in Topic if live.count(topic)] == []
    for topic, name in (("scores", "Score"), ("alerts", "AlertEvent"), ("rankings", "Ranking"), ("posts", "Post")):
        validator = jsonschema.Draft7Validator(json.loads((ROOT / f"docs/schemas/{name}.schema.json").read_text()))
        for record in tail(topic):
            validator.validate(record)

    assert "exists" in tocsin("replay", source, "--kafka", "--name", sent["replay"], expect=1).stderr
    assert "stop it first" in tocsin("topics", "delete", *replay, expect=1).stderr
    worker.stop()
    assert "Deleted 11 topics" in tocsin("topics", "delete", *replay).stdout
    assert "the first worker will create" in words(tocsin("doctor", *replay, expect=1))


def test_the_doctor_leads_from_nothing_to_a_running_deployment(bare, tocsin):
    assert "run `tocsin topics create`" in words(tocsin("doctor", expect=1))
    assert "run `tocsin topics create`" in tocsin("worker", expect=1).stderr
    assert tocsin("topics", "create", "--partitions", 2, "--retention-days", 1).stdout.count("created") == 11
    assert tocsin("topics", "create").stdout.count("exists") == 11
    with bare.cluster() as cluster:
        assert (len(cluster.edges(Topic.POSTS)), len(cluster.edges(Topic.SCORED))) == (2, 1)
    assert "nothing runs features, detect, rank" in words(tocsin("doctor", expect=1))
    bare.worker().ready()
    assert "features 1 (lag 0)" in words(tocsin("doctor"))


def test_topics_that_would_lose_records_are_refused(bare, tocsin):
    with KafkaAdminClient(bootstrap_servers=bare.settings.brokers) as admin:
        admin.create_topics({bare.names("featured"): {"num_partitions": 1}}, wait_for_metadata=True)
    for command in (("topics", "create"), ("worker",)):
        assert f"set retention.ms=-1 on {bare.names('featured')}" in tocsin(*command, expect=1).stderr


def test_tls_and_sasl_carry_the_pipeline_and_no_secret_is_logged(live, services, tocsin, monkeypatch):
    for name, value in (services.settings("kafka", "--secure") | {"TOCSIN_LOG_LEVEL": "debug"}).items():
        monkeypatch.setenv(name, value)
    worker = live.worker().ready()
    source = write_lines(Path("in.jsonl"), [{"text": FALSE_CLAIMS[0]}] * 3)
    runs = [tocsin("replay", source, "--kafka", "--live"), tocsin("tail", "alerts", "--from-start", "--count", 1)]
    assert printed(runs[-1])[0]["claim"] == FALSE_CLAIMS[0]
    runs.append(tocsin("doctor"))
    worker.stop()
    wrong = {
        "TOCSIN_KAFKA_PASSWORD": "hunter2",
        "TOCSIN_DATABASE": os.environ["TOCSIN_DATABASE"].replace("@", "hunter2@"),
    }
    runs.append(tocsin("doctor", expect=1, env=os.environ | wrong))
    assert words(runs[-1]).count("FIX") == 3
    runs.append(tocsin("topics", "create", expect=1, env=os.environ | {"TOCSIN_KAFKA_CA_FILE": ""}))
    secrets = [os.environ["TOCSIN_KAFKA_PASSWORD"], os.environ["TOCSIN_DATABASE"].split(":")[2][:24], "hunter2"]
    everything = worker.log + "".join(run.stdout + run.stderr for run in runs)
    assert [secret for secret in secrets if secret in everything] == []


def test_the_documented_consumer_prints_each_alert_event_once(live):
    example = ROOT / "docs" / "examples" / "consume_alerts.py"
    assert example.read_text() in (ROOT / "docs" / "kafka.md").read_text()
    live.send([{"text": FALSE_CLAIMS[0]}] * 3)
    live.worker()
    (alert,) = until(lambda: live.read("alerts"))
    with live.producer() as producer:
        for again in (alert, alert | {"revision": 2, "status": "retracted"}):
            producer.send(live.names("alerts"), json.dumps(again).encode()).get()
    with subprocess.Popen([sys.executable, "-u", example], stdout=subprocess.PIPE, text=True) as consumer:
        lines = [consumer.stdout.readline() for _ in range(2)]
        consumer.kill()
    assert [line.split()[0] for line in lines] == ["opened", "retracted"]
    assert FALSE_CLAIMS[0] in lines[0]


def test_a_broker_that_is_not_there_gives_one_line(tocsin, monkeypatch):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("TOCSIN_BROKERS", f"127.0.0.1:{unanswered.getsockname()[1]}")
        (line,) = tocsin("worker", expect=1).stderr.splitlines()
    assert "cannot reach Kafka" in line


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["worker"], "TOCSIN_BROKERS"),
        (["worker", "--stages", "rank,paint"], "features, detect, rank"),
        (["worker", "--replay", "../x"], "cannot name a replay"),
        (["tail", "alarms"], "alerts"),
        (["replay", "in.jsonl"], "--out DIR or --kafka"),
        (["replay", "in.jsonl", "--out", "run", "--live"], "need --kafka"),
        (["replay", "in.jsonl", "--kafka", "--threshold", "0.5"], "workers do the scoring"),
    ],
)
def test_a_wrong_command_gives_one_line(tocsin, arguments, message):
    (line,) = tocsin(*arguments, expect=1).stderr.splitlines()
    assert message in line


def test_the_published_schemas_are_those_of_the_records(tocsin):
    tocsin("schemas", "--out", "schemas")
    fresh, published = (
        {file.name: json.loads(file.read_text()) for file in folder.iterdir()}
        for folder in (Path("schemas"), ROOT / "docs" / "schemas")
    )
    assert fresh == published
