"""The evidence stage on Kafka. Holding the alert topic's one partition makes a worker the one that gathers.

It also does the chores that must not hold up ranking: scoring posts again, and erasing dead letters.
"""

import time
from collections.abc import Iterator, Sequence
from functools import partial

from stream import knowledge
from stream.drivers.gathering import evidence_stage
from stream.drivers.kafka import letters, metrics, wire
from stream.drivers.kafka.handlers import Handler
from stream.drivers.kafka.health import Pulse
from stream.drivers.kafka.publisher import bundles
from stream.drivers.kafka.topics import Names, Topic
from stream.drivers.kafka.wire import Incoming
from stream.drivers.processes import run_apart
from stream.records.internal import Featured, Received
from stream.settings import Settings
from stream.stages.features import extract_features
from stream.stages.recheck import posts_to_rescore
from stream.store.database import Store

_SECONDS_A_TURN, _SECONDS_AFTER_AN_OUTAGE = 3, 15


class EvidenceHandler(Handler):
    most_messages = 1000

    def __init__(self, settings: Settings, names: Names, pulse: Pulse, store: Store) -> None:
        super().__init__(settings, names, pulse)
        self._store, apart = store, partial(run_apart, settings, on_waiting=pulse.beat)
        self._stage = evidence_stage(settings, store, knowledge.open_index(settings), apart)
        self._recheck: Iterator[list[Received]] | None = None
        self._requests_seen, self._not_before = -1, 0.0
        self._alerts, self._dead_letters, self._erased_at = (names(Topic.ALERTS), 0), names(Topic.DEAD_LETTERS), 0.0

    def handle(self, messages: Sequence[Incoming]) -> int:
        """Alerts are read from the store instead, where they can be put in order of priority."""
        dead = [message for message in messages if message.origin.source.startswith(f"{self._dead_letters}:")]
        self.pulse.patiently(partial(letters.note_letters, self._store, dead))
        return len(messages)

    def keep_house(self) -> None:
        # Another worker may hold the dead letters' partition.
        if self._alerts not in (self.pulse.partitions or ()):
            return
        for step in (self._erase_some, self._rescore_some, self._gather_some):
            deadline = time.monotonic() + _SECONDS_A_TURN
            while self.pulse.patiently(step) and time.monotonic() < deadline and not self.pulse.stopping.is_set():
                pass
        metrics.AWAITING_EVIDENCE.set(self.pulse.patiently(self._stage.waiting))

    def _erase_some(self) -> bool:
        if time.monotonic() - self._erased_at < self._settings.ranking_interval_seconds:
            return False
        publish = partial(self._publish, [])
        if not (more := letters.erase_letters(self._store, publish, time.time(), self._settings.retention_seconds)):
            self._erased_at = time.monotonic()
        return more

    def _gather_some(self) -> bool:
        if time.monotonic() < self._not_before:
            return False
        more = self._stage.run_round()
        self._not_before = time.monotonic() + _SECONDS_AFTER_AN_OUTAGE * self._stage.in_outage
        return more

    def _rescore_some(self) -> bool:
        if self._recheck is None:
            before, self._requests_seen = self._requests_seen, self._store.writer().recheck_requests
            if before != self._requests_seen:
                # Posts scored before the change are still arriving. One search afterwards covers them all.
                return False
        # After an error the search starts again.
        recheck, self._recheck = self._recheck or posts_to_rescore(self._store, self._settings.recheck_posts), None
        if (posts := next(recheck, None)) is None:
            return False
        lines = [wire.encode(record) for record in extract_features(posts) if isinstance(record, Featured)]
        self._publish([], list(bundles(Topic.FEATURED, lines, self._settings.batch_records)))
        self._recheck = recheck
        return True
