"""Ranks a replay's scored records, gathers evidence, and writes the results, with a checkpoint after every step."""

import time
from collections.abc import Iterator, Sequence

from stream.drivers.embedded.run_folder import RunFolder
from stream.drivers.embedded.run_store import Checkpoint, RunStore
from stream.drivers.signals import uninterrupted
from stream.ranking.velocity import HOUR
from stream.records.inputs import Feedback
from stream.records.internal import Record, received_of
from stream.records.outputs import DeadLetter, Published
from stream.settings import Settings
from stream.stages.evidence import EvidenceStage
from stream.stages.isolation import run_isolated
from stream.stages.rank import Rank

_SECONDS_AFTER_AN_OUTAGE = 120
# Where hours hold a post or two each, stopping after every one would take longer than scoring them.
_FREE_ROUNDS, _RECORDS_A_ROUND = 200, 256


class Run:
    """What it writes depends on the records alone: not on their portions, their pace, or where a run was stopped."""

    def __init__(
        self, settings: Settings, store: RunStore, folder: RunFolder, evidence: EvidenceStage, checkpoint: Checkpoint
    ) -> None:
        self._store, self._folder, self._evidence, self._checkpoint = store, folder, evidence, checkpoint
        self._rank, self._summary = Rank(store, settings), checkpoint.summary
        self._started, self._not_before = time.monotonic() - self._summary.seconds, 0.0
        if checkpoint.shown is None:
            # With no alert yet, this finds out whether there is an index, so that the first can say so.
            self.gather()
        else:
            self._rank.resume(checkpoint.shown)
            self._folder.replace_alerts(self._stored_alerts())
            self._publish()

    def take(self, records: Sequence[Record]) -> None:
        """Evidence is gathered as each hour of event time ends, so that its most urgent alerts get the budget."""
        checkpoint, done, start = self._checkpoint, self._summary.records, 0
        for position, record in enumerate(records):
            hour, before = _hour(record), checkpoint.evidence_hour
            if hour is None or (before is not None and hour <= before):
                continue
            if before is not None:
                if checkpoint.evidence_rounds >= _FREE_ROUNDS + (done + position) // _RECORDS_A_ROUND:
                    continue
                self._rank_some(records[start:position])
                self.gather()
                start, checkpoint.evidence_rounds = position, checkpoint.evidence_rounds + 1
            checkpoint.evidence_hour = hour
        self._rank_some(records[start:])

    def gather(self, *, last: bool = False) -> None:
        more = last or time.monotonic() >= self._not_before
        while more:
            more = self._evidence.run_round(last=last)
            self._not_before = time.monotonic() + _SECONDS_AFTER_AN_OUTAGE * self._evidence.in_outage
            with uninterrupted():
                self._publish()

    def finish(self) -> None:
        if self._summary.complete:
            return
        self._rank.release_deferred(None)
        self.gather(last=True)
        with uninterrupted():
            self._rank.update_alerts()
            self._summary.alerts_without_evidence = waiting = self._evidence.waiting()
            self._summary.evidence_note = self._evidence.note if waiting else None
            self._summary.complete = True
            self._publish([], self._rank.lists(changed_only=False))

    def close(self) -> None:
        """Finished or not. The stored alert events quote no deleted post, however long before its delete they were."""
        with uninterrupted():
            self._store.abandon()
            if self._summary.deletes:
                self._folder.replace_alerts(self._stored_alerts())
                self._store.empty_log()
            self._folder.write_summary(self._summary)

    def _stored_alerts(self) -> Iterator[list[bytes]]:
        position = 0
        while entries := self._store.alerts_after(position):
            position = entries[-1].position
            yield [entry.event for entry in entries]

    def _rank_some(self, records: Sequence[Record]) -> None:
        if records:
            with uninterrupted():
                self._store.keep_labels(records)
                self._publish(records, run_isolated("rank", self._rank, records))

    def _publish(self, records: Sequence[Record] = (), ranked: Sequence[Published] = ()) -> None:
        """The files are written before the store commits. A resumed run cuts off what they have beyond it."""
        self._folder.append(ranked)
        self._summary.count(records, ranked)
        self._store.count_dead_letters(sum(type(record) is DeadLetter for record in ranked))
        for events in self._store.unpublished_alerts():
            self._folder.append(events)
            self._summary.count([], events)
        self._summary.seconds = round(time.monotonic() - self._started, 3)
        self._checkpoint.file_sizes, self._checkpoint.shown = self._folder.sizes(), self._rank.shown
        self._store.save(self._checkpoint)


def _hour(record: Record) -> int | None:
    """None for a record that does not move the clock."""
    if isinstance(record, DeadLetter) or isinstance(received_of(record).event, Feedback):
        return None
    return int(received_of(record).time // HOUR)
