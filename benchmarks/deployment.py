"""Workers on topics and a store of their own, which are removed afterwards."""

import subprocess
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import count
from uuid import uuid4

import orjson
from more_itertools import chunked

from benchmarks import processes
from stream.drivers.kafka.cluster import Cluster, connect
from stream.drivers.kafka.publisher import Outgoing, Publisher
from stream.drivers.kafka.topics import Names, Stage, Topic
from stream.settings import Settings


@dataclass
class Deployment:
    settings: Settings
    names: Names
    cluster: Cluster
    publisher: Publisher
    workers: list[subprocess.Popen[bytes]]
    _numbers: Iterator[int] = field(default_factory=count)

    def send(self, texts: Iterable[str]) -> None:
        for batch in chunked(texts, 1000):
            posts = [{"id": f"p{next(self._numbers)}", "text": text} for text in batch]
            self.publisher.publish([Outgoing(Topic.POSTS, post["id"], orjson.dumps(post)) for post in posts])

    def drain(self) -> None:
        for stage in Stage:
            while self.cluster.lag(stage):
                if any(worker.poll() is not None for worker in self.workers):
                    raise RuntimeError("a worker stopped")
                time.sleep(0.25)


@contextmanager
def deployed(*stage_lists: str, variables: Mapping[str, str] = {}) -> Iterator[Deployment]:
    """One worker for each list of stages."""
    settings, name = Settings(), f"bench-{uuid4().hex[:8]}"
    names = Names.of(settings, name)
    with ExitStack() as stack:
        cluster = stack.enter_context(connect(settings, names))
        cluster.create_topics()
        stack.callback(lambda: processes.finish(processes.start("topics", "delete", "--replay", name)))
        workers = [
            stack.enter_context(processes.start("worker", "--replay", name, "--stages", stages, variables=variables))
            for stages in stage_lists
        ]
        for worker in workers:
            stack.callback(worker.terminate)
        yield Deployment(settings, names, cluster, stack.enter_context(closing(Publisher(settings, names))), workers)
