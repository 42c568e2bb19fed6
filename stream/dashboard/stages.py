"""Watches the Kafka stages from a thread, so that no request waits for a broker."""

import time
from threading import Thread

from detectors.errors import TocsinError
from stream.dashboard.health import StageHealth
from stream.drivers.kafka.cluster import connect
from stream.drivers.kafka.topics import Names, Stage
from stream.settings import Settings

_SECONDS_BETWEEN_LOOKS = 5


class StageWatch:
    def __init__(self, settings: Settings, names: Names) -> None:
        self._seen: list[StageHealth] | str = []
        Thread(target=self._watch, args=(settings, names), daemon=True).start()

    def __call__(self) -> list[StageHealth] | str:
        return self._seen

    def _watch(self, settings: Settings, names: Names) -> None:
        while True:
            try:
                with connect(settings, names) as cluster:
                    cluster.require_topics()
                    while True:
                        self._seen = [
                            StageHealth(name=own, workers=cluster.workers(own), lag=cluster.lag(own)) for own in Stage
                        ]
                        time.sleep(_SECONDS_BETWEEN_LOOKS)
            except TocsinError:
                self._seen = "Kafka or its topics cannot be reached; `tocsin doctor` says why."
                time.sleep(_SECONDS_BETWEEN_LOOKS)
