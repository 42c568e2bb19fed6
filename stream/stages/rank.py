"""The rank stage: applies events to the store, and produces scores, rankings and alerts."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy

from stream.ranking import alerts, clock, disputes, reviews, spread, versions
from stream.ranking.bookkeeper import Bookkeeper
from stream.ranking.grouping import link_keys
from stream.ranking.likeness import Likeness
from stream.ranking.lists import RankingLists, Shown
from stream.ranking.looks import Looks
from stream.ranking.policy import Policy
from stream.records.inputs import Delete, Feedback, Post
from stream.records.internal import Received, Record, Scored, received_of
from stream.records.outputs import DeadLetter, Published, Ranking
from stream.settings import Settings
from stream.store import journal, schema
from stream.store.database import Store
from stream.store.ledger import Ledger
from stream.store.schema import NarrativeRow

_POSTS_AN_EXPIRY = 500
_MOST_REVIEWED_ASIDE = 1000


class Rank:
    """No result depends on where batches begin and end.

    Alert events are not returned: they are recorded in the store, and published from there.
    """

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings, self._policy = store, settings, Policy(settings)
        self._lists, self._likeness, self._looks = self._new_memory(resumed=False)
        self._turn: int | None = 0

    def __call__(self, records: Sequence[Record]) -> list[Published]:
        published: list[Published] = []
        with self._transaction() as keeper:
            self._preload(keeper.ledger, records)
            for record in records:
                published += [record] if isinstance(record, DeadLetter) else self._take(keeper, record)
                keeper.ledger.put_down()
        return published

    def review(self, received: Received) -> NarrativeRow:
        """For a process that only reviews. It leaves a note, where a turn would make the stage reload its memory."""
        assert isinstance(received.event, Feedback)
        with self._store.transaction() as ledger:
            keeper = Bookkeeper(ledger, self._policy, *self._new_memory(resumed=True))
            narrative = reviews.apply_feedback(keeper, received, received.event, latest=True)
            ledger.writer.reviewed_aside = [*ledger.writer.reviewed_aside, narrative.id]
            if len(ledger.writer.reviewed_aside) > _MOST_REVIEWED_ASIDE:
                ledger.writer.turn, ledger.writer.reviewed_aside = ledger.writer.turn + 1, []
        return narrative

    def lists(self, *, changed_only: bool) -> list[Ranking]:
        with self._transaction() as keeper:
            return self._lists.snapshots(keeper.ledger, clock.now(keeper.ledger.writer), changed_only=changed_only)

    @property
    def shown(self) -> Shown:
        return self._lists.shown

    def resume(self, shown: Shown) -> None:
        """Takes over from a writer that had published these lists, so that they are not published again."""
        with self._transaction():
            self._lists.shown = shown

    def update_alerts(self) -> None:
        """Records an event for every alert that has changed since its last."""
        with self._transaction() as keeper:
            ledger, outdated = keeper.ledger, schema.narratives.c.alert_outdated
            for narrative in ledger.narratives.where(outdated, order=[schema.narratives.c.id]):
                alerts.announce(ledger, narrative, "updated", clock.now(ledger.writer))

    def release_deferred(self, idle_seconds: float | None) -> None:
        """While no event comes, the budget goes on by the time that has passed. None means that none ever will."""
        with self._transaction() as keeper:
            time = clock.now(keeper.ledger.writer) + (idle_seconds or 0)
            keeper.release_deferred(time, regardless=idle_seconds is None)

    def expire(self, arrived_before: float) -> bool:
        """Forgets some of the posts that no event has touched since then. True if more may remain."""
        with self._transaction() as keeper:
            ledger, arrived_at = keeper.ledger, schema.posts.c.arrived_at
            old = ledger.posts.where(arrived_at < arrived_before, order=[arrived_at], limit=_POSTS_AN_EXPIRY)
            for post in old:
                ledger.put_down()
                keeper.expire(ledger.posts.get(post.id), clock.now(ledger.writer))
            journal.forget(ledger.connection, arrived_before)
        return len(old) == _POSTS_AN_EXPIRY

    @contextmanager
    def _transaction(self) -> Iterator[Bookkeeper]:
        """What is in memory is trusted only if this object's last transaction was also the store's last."""
        turn, self._turn = self._turn, None
        with self._store.transaction() as ledger:
            if ledger.writer.turn != turn:
                self._lists, self._likeness, self._looks = self._new_memory(resumed=True)
            keeper = Bookkeeper(ledger, self._policy, self._lists, self._likeness, self._looks)
            for narrative_id in ledger.writer.reviewed_aside:
                keeper.adopt_review(ledger.narratives.get(narrative_id), clock.now(ledger.writer))
            ledger.writer.turn, ledger.writer.reviewed_aside = ledger.writer.turn + 1, []
            yield keeper
        self._turn = ledger.writer.turn

    def _new_memory(self, *, resumed: bool) -> tuple[RankingLists, Likeness, Looks]:
        settings = self._settings
        lists = RankingLists(settings.ranking_size, settings.ranking_window_seconds, resumed=resumed)
        return lists, Likeness(settings.narratives_in_memory), Looks()

    def _take(self, keeper: Bookkeeper, record: Record) -> list[Published]:
        assert not isinstance(record, DeadLetter)
        received, writer = received_of(record), keeper.ledger.writer
        writer.last_arrival = max(writer.last_arrival, received.arrived)
        if isinstance(received.event, Feedback):
            try:
                reviews.apply_feedback(keeper, received, received.event)
            except reviews.RefusedFeedbackError as error:
                return [received.dead_letter("rank", str(error))]
            return []
        published = [*self._advance(keeper.ledger, received.time), *self._apply(keeper, received, record)]
        if writer.any_deferred:
            keeper.release_deferred(clock.now(writer))
        return published

    def _advance(self, ledger: Ledger, time: float) -> list[Ranking]:
        """Moves the clock. On leaving an interval, returns the lists that changed in it."""
        before, interval = ledger.writer.clock, self._settings.ranking_interval_seconds
        clock.advance(ledger.writer, time)
        if before is None or ledger.writer.clock is None or ledger.writer.clock // interval == before // interval:
            return []
        return self._lists.snapshots(ledger, before, changed_only=True)

    def _apply(self, keeper: Bookkeeper, received: Received, record: Record) -> list[Published]:
        ledger, event = keeper.ledger, received.event
        post = ledger.posts.get(_post_id(received))
        if post.deleted:
            return []
        before, score = copy(post), None
        if isinstance(record, Scored):
            if versions.id_is_taken(post, record):
                return [received.dead_letter("rank", versions.ID_TAKEN)]
            if record.bank_revision < ledger.writer.bank_revision:
                ledger.writer.ask_for_recheck(record.bank_revision)
            score = record.score if versions.store_version(post, record) else None
            ledger.writer.scored += before.text is None
            ledger.writer.flagged += post.flagged - before.flagged
        elif isinstance(event, Delete) and event.post_id is None:
            versions.erase(ledger, post, leave_marker=True)
        else:
            spread.count_response(ledger, post, received)
        spread.total_up(post)
        disputes.weigh_replies(ledger, post, self._settings)
        # A redelivered event changes nothing, and so can never cause a second alert event.
        if post != before:
            keeper.settle(before, post, received.time, score.model if score else None)
        if post.deleted:
            reviews.forget_example(ledger, post.id)
        post.arrived_at = max(before.arrived_at, received.arrived)
        return [score] if score else []

    def _preload(self, ledger: Ledger, records: Sequence[Record]) -> None:
        events = [received_of(record) for record in records if not isinstance(record, DeadLetter)]
        signed = [(own.signature, own.post.author) for own in records if isinstance(own, Scored) and own.signature]
        ledger.posts.preload((_post_id(received),) for received in events)
        ledger.responses.preload(filter(None, map(spread.response_key, events)))
        ledger.links.preload((key,) for signature, _ in signed for key in link_keys(signature))
        # Most flagged posts begin a narrative or copy one.
        homes = [ledger.links.get(link_keys(own)[0]).narrative_id or own.wording for own, _ in signed]
        ledger.narratives.preload((home,) for home in homes)
        ledger.profiles.preload((home,) for home in homes)
        authors = (author.id if author else None for _, author in signed)
        ledger.authorships.preload((home, author) for home, author in zip(homes, authors, strict=True) if author)
        self._likeness.expect(signature.sketch for signature, _ in signed if signature.sketch)


def _post_id(received: Received) -> str:
    return received.id if isinstance(received.event, Post) else received.event.post_id or received.id
