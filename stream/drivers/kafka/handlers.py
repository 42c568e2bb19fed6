"""What each stage does with a batch of messages: process it, and publish every result."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from sqlalchemy import event

from stream.drivers.kafka import metrics, tasks, wire
from stream.drivers.kafka.crew import Crew, Job
from stream.drivers.kafka.health import Pulse
from stream.drivers.kafka.publisher import Outgoing, Publisher, bundles, output_message
from stream.drivers.kafka.topics import Names, Stage, Topic
from stream.drivers.kafka.wire import Incoming
from stream.records.outputs import DeadLetter, Published
from stream.settings import Settings
from stream.stages.isolation import run_isolated
from stream.stages.rank import Rank
from stream.store.database import Store

_DAY_SECONDS = 86_400
_SECONDS_FOR_EXPIRY = 0.5


class Handler:
    most_messages: int
    """In one batch."""

    def __init__(self, settings: Settings, names: Names, pulse: Pulse) -> None:
        self.pulse, self._settings, self._publisher = pulse, settings, Publisher(settings, names)

    def handle(self, messages: Sequence[Incoming]) -> int:
        """Returns the number of records, once all their results are with the broker. Safe to repeat."""
        raise NotImplementedError

    def keep_house(self) -> None:
        """Called between batches, every second or so, while this worker holds a partition."""

    def _publish(self, records: Sequence[Published], onward: Sequence[Outgoing] = ()) -> None:
        self.pulse.patiently(partial(self._publisher.publish, [*onward, *map(output_message, records)]))
        metrics.count_published(records)


class ScoringHandler(Handler):
    """The features or the detect stage."""

    def __init__(self, settings: Settings, names: Names, pulse: Pulse, crew: Crew) -> None:
        super().__init__(settings, names, pulse)
        self._crew = crew
        self.most_messages = crew.size * (settings.batch_records if pulse.stage is Stage.FEATURES else 8)

    def handle(self, messages: Sequence[Incoming]) -> int:
        stage = self.pulse.stage
        give_up: Callable[[Incoming, str, str], DeadLetter]
        if stage is Stage.FEATURES:
            topic, items, give_up = Topic.FEATURED, messages, Incoming.dead_letter
            task = partial(tasks.features, time.time())
        else:
            topic, items, give_up = Topic.SCORED, _lines(messages), wire.dead_letter
            task = partial(tasks.detect, self._settings)
        results = self._crew.run(Job(task, lambda item, cause: give_up(item, stage, cause), self.pulse.beat), items)
        lines = (result for result in results if isinstance(result, bytes))
        letters = [result for result in results if isinstance(result, DeadLetter)]
        self._publish(letters, list(bundles(topic, lines, self._settings.batch_records)))
        return len(items)


class RankHandler(Handler):
    most_messages = 8

    def __init__(self, settings: Settings, names: Names, pulse: Pulse, store: Store) -> None:
        super().__init__(settings, names, pulse)
        self._store, self._rank = store, Rank(store, settings)
        self._alerts_updated_at = time.monotonic()
        # Reading the lists back from a large store takes many statements, and is progress.
        event.listen(store.engine, "after_cursor_execute", lambda *_: pulse.beat())

    def handle(self, messages: Sequence[Incoming]) -> int:
        records = [wire.decode(line, Stage.RANK) for line in _lines(messages)]
        published = self.pulse.patiently(partial(run_isolated, Stage.RANK, self._rank, records))
        self._publish_alerts()
        self._publish(published)
        return len(records)

    def keep_house(self) -> None:
        """A live stream has no end at which to do these things."""
        self.pulse.patiently(self._expire)
        if time.monotonic() - self._alerts_updated_at > self._settings.ranking_interval_seconds:
            self.pulse.patiently(self._rank.update_alerts)
            self._alerts_updated_at = time.monotonic()
        self._publish_alerts()
        self._publish(self.pulse.patiently(partial(self._rank.lists, changed_only=True)))

    def _expire(self) -> None:
        deadline = time.monotonic() + _SECONDS_FOR_EXPIRY
        arrived_before = time.time() - self._settings.retention_days * _DAY_SECONDS
        while self._rank.expire(arrived_before) and time.monotonic() < deadline:
            pass

    def _publish_alerts(self) -> None:
        while events := self.pulse.patiently(self._store.unpublished_alerts):
            self._publish(events)
            self.pulse.patiently(partial(self._store.mark_published, events))


def _lines(messages: Sequence[Incoming]) -> list[Incoming]:
    return [
        Incoming(origin, line, timestamp)
        for origin, value, timestamp in messages
        for line in (value or b"").split(b"\n")
    ]
