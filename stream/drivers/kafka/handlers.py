"""What each stage does with a batch of messages: process it, and publish every result."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import structlog
from sqlalchemy import event

from detectors.errors import ModelError
from stream.drivers.kafka import metrics, tasks, wire
from stream.drivers.kafka.crew import Crew, Job
from stream.drivers.kafka.health import Pulse
from stream.drivers.kafka.publisher import Outgoing, Publisher, bundles, output_message
from stream.drivers.kafka.topics import Names, Stage, Topic
from stream.drivers.kafka.wire import Incoming
from stream.drivers.processes import run_apart
from stream.drivers.scoring import Banks
from stream.drivers.upkeep import Upkeep
from stream.knowledge import prepare_models
from stream.records.outputs import DeadLetter, Published
from stream.settings import Settings
from stream.stages.isolation import run_isolated
from stream.stages.rank import Rank
from stream.store.bank import BankStore
from stream.store.database import Store

_SECONDS_BETWEEN_DOWNLOADS = 300
# So few that a share in which every post needs its stance read is not taken for one that hangs.
_SHARE_WITH_A_BANK = 64

log = structlog.get_logger()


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

    def _pass_on(self, topic: Topic, results: Sequence[tasks.Result]) -> int:
        lines = (result for result in results if isinstance(result, bytes))
        letters = [result for result in results if isinstance(result, DeadLetter)]
        self._publish(letters, list(bundles(topic, lines, self._settings.batch_records)))
        return len(results)

    def _publish(self, records: Sequence[Published], onward: Sequence[Outgoing] = ()) -> None:
        self.pulse.patiently(partial(self._publisher.publish, [*onward, *map(output_message, records)]))
        metrics.count_published(records)


class FeaturesHandler(Handler):
    def __init__(self, settings: Settings, names: Names, pulse: Pulse, crew: Crew) -> None:
        super().__init__(settings, names, pulse)
        self._crew, self.most_messages = crew, crew.size * settings.batch_records

    def handle(self, messages: Sequence[Incoming]) -> int:
        give_up = partial(_give_up, Incoming.dead_letter, Stage.FEATURES)
        results = self._crew.run(
            Job(partial(tasks.features, self._settings, time.time()), give_up, self.pulse.beat), messages
        )
        return self._pass_on(Topic.FEATURED, results)


class DetectHandler(Handler):
    def __init__(
        self, settings: Settings, names: Names, pulse: Pulse, crew: Crew, live: BankStore, store: Store
    ) -> None:
        super().__init__(settings, names, pulse)
        self._crew, self.most_messages = crew, crew.size * 8
        self._live, self._own, self._replay = live, BankStore(store), store.location if names.replay else None
        self._prepared, self._not_before = False, 0.0

    def handle(self, messages: Sequence[Incoming]) -> int:
        return self._pass_on(Topic.SCORED, self.pulse.patiently(partial(self._score, _lines(messages))))

    def _score(self, lines: Sequence[Incoming]) -> list[tasks.Result]:
        live = self._live.revision()
        banks = Banks(live, self._replay, self._own.revision() if self._replay else live)
        if not ((banks.live or banks.own) and self._has_models()):
            # If there is a bank, the rank stage sees the old revision, and has these posts checked later.
            banks = Banks()
        give_up = partial(_give_up, wire.dead_letter, Stage.DETECT)
        job = Job(partial(tasks.detect, self._settings, banks), give_up, self.pulse.beat)
        return self._crew.run(job, lines, None if banks == Banks() else _SHARE_WITH_A_BANK)

    def _has_models(self) -> bool:
        """They are fetched outside a batch, where the wait would be taken for a record that hangs."""
        if not self._prepared and time.monotonic() >= self._not_before:
            try:
                run_apart(self._settings, partial(prepare_models, self._settings), self.pulse.beat)
                self._prepared = True
            except (ModelError, OSError) as error:
                log.warning("scoring without the fact-check bank for now", cause=str(error))
                self._not_before = time.monotonic() + _SECONDS_BETWEEN_DOWNLOADS
        return self._prepared


class RankHandler(Handler):
    most_messages = 8

    def __init__(self, settings: Settings, names: Names, pulse: Pulse, store: Store) -> None:
        super().__init__(settings, names, pulse)
        self._store, self._rank = store, Rank(store, settings)
        self._upkeep = Upkeep(settings, store, self._rank)
        # Reading the lists back from a large store takes many statements, and is progress.
        event.listen(store.engine, "after_cursor_execute", lambda *_: pulse.beat())

    def handle(self, messages: Sequence[Incoming]) -> int:
        records = [wire.decode(line, Stage.RANK) for line in _lines(messages)]
        published = self.pulse.patiently(partial(run_isolated, Stage.RANK, self._rank, records))
        self._upkeep.ranked_at = time.monotonic()
        self._publish_alerts()
        self._publish(published)
        return len(records)

    def keep_house(self) -> None:
        lists = self.pulse.patiently(self._upkeep.run)
        self._publish_alerts()
        self._publish(lists)

    def _publish_alerts(self) -> None:
        def publish() -> None:
            for events in self._store.unpublished_alerts():
                self._publish(events)

        self.pulse.patiently(publish)


def _give_up(
    letter: Callable[[Incoming, str, str], DeadLetter], stage: Stage, item: Incoming, cause: str
) -> DeadLetter:
    return letter(item, stage, cause)


def _lines(messages: Sequence[Incoming]) -> list[Incoming]:
    return [
        Incoming(origin, line, timestamp)
        for origin, value, timestamp in messages
        for line in (value or b"").split(b"\n")
    ]
