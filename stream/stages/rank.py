"""The rank stage: applies events to the store, and produces scores, rankings and alerts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy

from stream.ranking import alerts, clock, narratives, spread, versions
from stream.ranking.lists import RankingLists
from stream.records.inputs import Delete, Post
from stream.records.internal import Received, Record, Scored, received_of
from stream.records.outputs import DeadLetter, Published, Ranking
from stream.settings import Settings
from stream.store import schema
from stream.store.database import Store
from stream.store.ledger import Ledger
from stream.store.schema import NarrativeRow, PostRow

_POSTS_AN_EXPIRY = 2000


class Rank:
    """No result depends on where batches begin and end, and the final state not even on the order of the events.

    Alert events are not returned: they are recorded in the store, and published from there.
    """

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._rule = alerts.AlertRule(settings.alert_authors, settings.alert_reach, settings.alert_propagation)
        self._lists = self._new_lists(resumed=False)
        self._turn: int | None = 0

    def __call__(self, records: Sequence[Record]) -> list[Published]:
        published: list[Published] = []
        with self._transaction() as ledger:
            _preload(ledger, records)
            for record in records:
                if isinstance(record, DeadLetter):
                    published.append(record)
                else:
                    published += self._advance(ledger, received_of(record).time)
                    published += self._apply(ledger, received_of(record), record)
        return published

    def lists(self, *, changed_only: bool) -> list[Ranking]:
        with self._transaction() as ledger:
            return list(self._lists.snapshots(ledger, clock.now(ledger.writer), changed_only=changed_only))

    def update_alerts(self) -> None:
        """Records an event for every alert that has changed since its last."""
        with self._transaction() as ledger:
            now, note = clock.now(ledger.writer), ledger.writer.evidence_note
            outdated = ledger.narratives.where(schema.narratives.c.alert_outdated, order=[schema.narratives.c.id])
            ledger.alert_events += [alerts.bring_up_to_date(narrative, now, note) for narrative in outdated]

    def expire(self, arrived_before: float) -> bool:
        """Forgets some of the posts that no event has touched since then. True if more may remain."""
        with self._transaction() as ledger:
            arrived_at = schema.posts.c.arrived_at
            old = ledger.posts.where(arrived_at < arrived_before, order=[arrived_at], limit=_POSTS_AN_EXPIRY)
            for post in old:
                before = copy(post)
                versions.erase(ledger, post, leave_marker=False)
                for narrative in self._account(ledger, before, post):
                    alerts.lapse(narrative, self._rule)
        return len(old) == _POSTS_AN_EXPIRY

    @contextmanager
    def _transaction(self) -> Iterator[Ledger]:
        """The lists in memory are trusted only if this object's last transaction was also the store's last."""
        turn, self._turn = self._turn, None
        with self._store.transaction() as ledger:
            if ledger.writer.turn != turn:
                self._lists = self._new_lists(resumed=True)
            ledger.writer.turn += 1
            yield ledger
        self._turn = ledger.writer.turn

    def _new_lists(self, *, resumed: bool) -> RankingLists:
        return RankingLists(self._settings.ranking_size, self._settings.ranking_window_seconds, resumed=resumed)

    def _advance(self, ledger: Ledger, time: float) -> list[Ranking]:
        """Moves the clock. On leaving an interval, returns the lists that changed in it."""
        before, interval = ledger.writer.clock, self._settings.ranking_interval_seconds
        clock.advance(ledger.writer, time)
        if before is None or ledger.writer.clock is None or ledger.writer.clock // interval == before // interval:
            return []
        return list(self._lists.snapshots(ledger, before, changed_only=True))

    def _apply(self, ledger: Ledger, received: Received, record: Record) -> list[Published]:
        post, event = ledger.posts.get(_post_id(received)), received.event
        if post.deleted:
            return []
        before, is_current = copy(post), False
        if isinstance(record, Scored):
            if versions.id_is_taken(post, record):
                return [received.dead_letter("rank", versions.ID_TAKEN)]
            if record.bank_revision < ledger.writer.bank_revision:
                ledger.writer.ask_for_recheck(record.bank_revision)
            if (is_current := versions.store_version(post, record)) and post.narrative_id:
                ledger.narratives.get(post.narrative_id).model = record.score.model
        elif isinstance(event, Delete) and event.post_id is None:
            versions.erase(ledger, post, leave_marker=True)
        else:
            spread.count_response(ledger, post, received)
        spread.total_up(post)
        # A redelivered event changes nothing, and so can never cause a second alert event.
        if post != before:
            self._review(ledger, before, post, received.time)
        post.arrived_at = max(before.arrived_at, received.arrived)
        return [record.score] if isinstance(record, Scored) and is_current else []

    def _review(self, ledger: Ledger, before: PostRow, post: PostRow, time: float) -> None:
        was_lead = before.narrative_id and ledger.narratives.get(before.narrative_id).earliest[0][1] == post.id
        withdrawn = before.narrative_id if was_lead and before.text != post.text else None
        for narrative in self._account(ledger, before, post):
            note = ledger.writer.evidence_note
            if event := alerts.review(narrative, self._rule, time, note, claim_withdrawn=narrative.id == withdrawn):
                ledger.alert_events.append(event)

    def _account(self, ledger: Ledger, before: PostRow, post: PostRow) -> Iterator[NarrativeRow]:
        self._lists.note_post(post)
        for narrative_id in filter(None, dict.fromkeys((before.narrative_id, post.narrative_id))):
            narrative = ledger.narratives.get(narrative_id)
            narratives.account(ledger, narrative, before, post)
            self._lists.note_narrative(narrative)
            yield narrative


def _preload(ledger: Ledger, records: Sequence[Record]) -> None:
    events = [received_of(record) for record in records if not isinstance(record, DeadLetter)]
    flagged = [
        (record.narrative_id, record.post.author)
        for record in records
        if isinstance(record, Scored) and record.narrative_id
    ]
    ledger.posts.preload((_post_id(received),) for received in events)
    ledger.responses.preload(filter(None, map(spread.response_key, events)))
    ledger.narratives.preload((narrative_id,) for narrative_id, _ in flagged)
    ledger.authorships.preload((narrative_id, author.id) for narrative_id, author in flagged if author and author.id)


def _post_id(received: Received) -> str:
    return received.id if isinstance(received.event, Post) else received.event.post_id or received.id
