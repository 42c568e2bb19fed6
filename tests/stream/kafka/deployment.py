"""Real workers on a real broker, seen from outside: through topics, probes and signals."""

import http.client
import json
import os
import signal
import subprocess
from contextlib import closing
from pathlib import Path

from kafka import KafkaProducer

from stream.drivers.kafka.cluster import connect
from stream.drivers.kafka.connection import client_options
from stream.drivers.kafka.reader import read
from stream.drivers.kafka.topics import MAX_MESSAGE_BYTES, Names, Stage, Topic
from stream.settings import Settings
from tests.conftest import TOCSIN
from tests.waiting import PATIENCE_SECONDS, until


class Worker:
    def __init__(self, number, arguments, fault, settings):
        environment = os.environ | {f"TOCSIN_{name.upper()}": str(value) for name, value in settings.items()}
        if fault:
            environment |= {"FAULT": fault, "PYTHONPATH": str(Path(__file__).with_name("faults"))}
        self._log = Path(f"worker-{number}.log")
        with self._log.open("w") as log:
            self.process = subprocess.Popen([TOCSIN, "worker", *arguments], env=environment, stdout=log, stderr=log)

    @property
    def log(self):
        return self._log.read_text()

    @property
    def listening(self):
        def announced():
            lines = [line for line in self.log.splitlines(keepends=True) if "probes" in line and line.endswith("\n")]
            assert lines or self.process.poll() is None, self.log
            return lines

        return json.loads(until(announced)[0])

    def get(self, path):
        with closing(http.client.HTTPConnection("127.0.0.1", self.listening["port"], timeout=30)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def ready(self):
        until(lambda: self.get("/readyz")[0] == 200)
        return self

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.log


class Deployment:
    def __init__(self):
        self.settings, self.workers = Settings(), []
        self.names = Names.of(self.settings, None)

    def cluster(self):
        return connect(self.settings, self.names)

    def worker(self, *arguments, fault=None, **settings):
        self.workers.append(Worker(len(self.workers), arguments, fault, {"workers": 1} | settings))
        return self.workers[-1]

    def producer(self, **options):
        options = client_options(self.settings) | {"max_request_size": MAX_MESSAGE_BYTES, "linger_ms": 20} | options
        return closing(KafkaProducer(**options))

    def send(self, records, topic="posts", **options):
        """Dictionaries go as JSON, and anything else as it is."""
        with self.producer(**options) as producer:
            sent = [
                producer.send(self.names(topic), json.dumps(r).encode() if isinstance(r, dict) else r, b"%d" % number)
                for number, r in enumerate(records)
            ]
            producer.flush()
            return [future.get() for future in sent]

    def count(self, topic):
        with self.cluster() as cluster:
            return sum(end for _, end in cluster.edges(Topic(topic)).values())

    def read(self, topic):
        with self.cluster() as cluster:
            edges = cluster.edges(Topic(topic))
        starts, ends = ({partition: own[side] for partition, own in edges.items()} for side in (0, 1))
        return [json.loads(message.value) for batch in read(self.settings, starts, ends) for message in batch]

    def drain(self):
        """Stage by stage, so that nothing is still on its way to one that was found idle."""

        def idle(stage):
            assert any(worker.process.poll() is None for worker in self.workers), self.workers[-1].log
            return not cluster.lag(stage)

        with self.cluster() as cluster:
            for stage in Stage:
                until(lambda stage=stage: idle(stage))

    def close(self):
        for worker in self.workers:
            worker.process.kill()
            worker.process.wait()
            print(worker.log)
