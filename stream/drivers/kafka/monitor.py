"""Watches the consumer groups: for lag, for back-pressure, for a stage that has stopped reading, and to trim topics."""

import time
from collections.abc import Sequence
from threading import Event

import structlog
from kafka import TopicPartition

from stream.drivers.kafka import metrics
from stream.drivers.kafka.cluster import Cluster, Position, connect
from stream.drivers.kafka.health import Pulse
from stream.drivers.kafka.reader import read
from stream.drivers.kafka.topics import NEXT_STAGE, READ_BY, Names, Stage
from stream.errors import UnavailableError
from stream.settings import Settings

log = structlog.get_logger()

_SECONDS_BETWEEN_LOOKS = 2
_SECONDS_BETWEEN_TRIMS = 30


class Monitor:
    def __init__(self, settings: Settings, names: Names, pulses: Sequence[Pulse], stopping: Event) -> None:
        self._settings, self._names, self._pulses, self._stopping = settings, names, pulses, stopping
        self._lag = dict.fromkeys(Stage, 0)
        self._trimmed_at = 0.0

    def holds_back(self, stage: Stage) -> bool:
        """Whether the next stage is so far behind that this one should leave its input where it is."""
        return stage in NEXT_STAGE and self._lag[NEXT_STAGE[stage]] > self._settings.backlog_batches

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                with connect(self._settings, self._names) as cluster:
                    while not self._stopping.is_set():
                        self._look(cluster)
                        self._stopping.wait(_SECONDS_BETWEEN_LOOKS)
            except UnavailableError as error:
                if all(pulse.broker_answers for pulse in self._pulses):
                    log.warning("waiting, with nothing lost", cause=str(error))
                for pulse in self._pulses:
                    pulse.broker_answers = False
                    pulse.beat()
                self._stopping.wait(_SECONDS_BETWEEN_LOOKS)

    def _look(self, cluster: Cluster) -> None:
        positions = {stage: cluster.positions(stage, *READ_BY[stage]) for stage in Stage}
        for stage, own in positions.items():
            self._lag[stage] = sum(position.lag for position in own.values())
            metrics.LAG.labels(stage).set(self._lag[stage])
        for pulse in self._pulses:
            pulse.broker_answers = True
            if self._has_nothing_to_do(pulse, positions[pulse.stage]):
                pulse.beat()
        if time.monotonic() - self._trimmed_at > _SECONDS_BETWEEN_TRIMS:
            internal = positions[Stage.DETECT] | positions[Stage.RANK]
            cluster.trim({part: at.committed for part, at in internal.items() if at.committed > at.start})
            self._trimmed_at = time.monotonic()

    def _has_nothing_to_do(self, pulse: Pulse, positions: dict[TopicPartition, Position]) -> bool:
        assigned = pulse.partitions
        if pulse.busy or assigned is None:
            return False
        behind = {part: at for part, at in positions.items() if at.lag and tuple(part) in assigned}
        if behind and pulse.silent_seconds > pulse.stall_seconds / 2:
            # A transactional producer leaves markers, which count as lag but are never delivered.
            starts, ends = ({part: getattr(at, edge) for part, at in behind.items()} for edge in ("committed", "end"))
            return not any(read(self._settings, starts, ends))
        return not behind
