"""The rank stage: applies events to the store in order, and produces scores, rankings and alerts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from stream.ranking import alerts, narratives, spread
from stream.ranking.lists import RankingLists
from stream.ranking.velocity import add_activity
from stream.records.inputs import Comment, Delete, Engagement
from stream.records.internal import Received, Record, Scored
from stream.records.outputs import DeadLetter, Ranking, Score
from stream.settings import Settings
from stream.store import schema
from stream.store.database import Store
from stream.store.ledger import Ledger
from stream.store.schema import NarrativeRow, PostRow


@dataclass
class Ranked:
    """Alert events are not here: they are recorded in the store, and published from there."""

    scores: list[Score] = field(default_factory=list)
    rankings: list[Ranking] = field(default_factory=list)
    dead_letters: list[DeadLetter] = field(default_factory=list)


class Rank:
    """The results depend on the order of the events, never on where batches begin and end."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._interval = settings.ranking_interval_seconds
        self._rule = alerts.AlertRule(settings.alert_authors, settings.alert_reach, settings.alert_propagation)
        self._lists = RankingLists(settings.ranking_size, settings.ranking_window_seconds)
        self._now: float | None = None

    def __call__(self, records: Sequence[Record]) -> Ranked:
        ranked = Ranked()
        with self._store.transaction() as ledger:
            scored = [record for record in records if isinstance(record, Scored)]
            ledger.posts.preload(record.score.id for record in scored)
            ledger.narratives.preload(record.narrative_id for record in scored if record.narrative_id)
            for record in records:
                if isinstance(record, DeadLetter):
                    ranked.dead_letters.append(record)
                    continue
                received = record if isinstance(record, Received) else record.received
                ranked.rankings += self._advance(ledger, received.time)
                if not isinstance(record, Scored):
                    self._apply(ledger, received)
                elif self._store_post(ledger, record):
                    ranked.scores.append(record.score)
        return ranked

    def finish(self) -> Ranked:
        """The closing lists, and the final counts of every alert that has grown since its last event."""
        now = self._now or 0.0
        with self._store.transaction() as ledger:
            outdated = ledger.narratives.where(schema.narratives.c.alert_outdated, order=[schema.narratives.c.id])
            ledger.alert_events += [alerts.bring_up_to_date(narrative, now) for narrative in outdated]
            return Ranked(rankings=list(self._lists.snapshots(ledger, now, changed_only=False)))

    def _advance(self, ledger: Ledger, time: float) -> list[Ranking]:
        """Moves the clock. On leaving an interval, returns the lists that changed in it."""
        before = time if self._now is None else self._now
        self._now = max(before, time)
        if self._now // self._interval == before // self._interval:
            return []
        return list(self._lists.snapshots(ledger, before, changed_only=True))

    def _store_post(self, ledger: Ledger, scored: Scored) -> bool:
        """False if the post was deleted, or has a later edit."""
        score, time = scored.score, scored.received.time
        post = ledger.posts.get(score.id)
        edited_at = scored.post.edited_at.timestamp() if scored.post.edited_at else None
        if post.deleted or (post.edited_at is not None and (edited_at is None or edited_at < post.edited_at)):
            return False
        touched = {
            narrative_id: ledger.narratives.get(narrative_id).claim
            for narrative_id in (post.narrative_id, scored.narrative_id)
            if narrative_id
        }
        if post.narrative_id:
            narratives.leave(ledger, ledger.narratives.get(post.narrative_id), post)
        post.text, post.edited_at = scored.post.full_text, edited_at
        post.created_at = time if post.created_at is None else min(post.created_at, time)
        post.author_id = (scored.post.author.id if scored.post.author else None) or post.author_id
        post.cps, post.probability, post.propagation = score.cps, score.probability, score.propagation
        post.reasons = score.reasons if score.flagged else None
        if scored.narrative_id:
            narrative = ledger.narratives.get(scored.narrative_id)
            narrative.model = score.model
            narratives.join(ledger, narrative, post, time)
        self._lists.note_post(post)
        for narrative_id, claim in touched.items():
            self._review(ledger, ledger.narratives.get(narrative_id), claim, time)
        return True

    def _apply(self, ledger: Ledger, received: Received) -> None:
        """A comment, engagement or delete."""
        event = received.event
        assert isinstance(event, Comment | Engagement | Delete)
        post = ledger.posts.get(event.post_id or received.id)
        narrative = ledger.narratives.get(post.narrative_id) if post.narrative_id else None
        claim, reach, weight = narrative.claim if narrative else "", post.reach, 0.0
        if not isinstance(event, Delete):
            weight = spread.count_response(ledger, post, received, event)
        elif event.post_id:
            spread.delete_comment(ledger, post, received.id)
        else:
            _delete_post(ledger, post, narrative)
        self._lists.note_post(post)
        if narrative and (post.deleted or post.reach != reach):
            narrative.reach += post.reach - reach
            if weight:
                add_activity(narrative, weight, received.time)
            self._review(ledger, narrative, claim, received.time)

    def _review(self, ledger: Ledger, narrative: NarrativeRow, earlier_claim: str, time: float) -> None:
        if event := alerts.review(narrative, self._rule, time, claim_changed=narrative.claim != earlier_claim):
            ledger.alert_events.append(event)
        self._lists.note_narrative(narrative)


def _delete_post(ledger: Ledger, post: PostRow, narrative: NarrativeRow | None) -> None:
    if narrative:
        narratives.leave(ledger, narrative, post)
    post.deleted, post.text, post.author_id, post.reasons = True, None, None, None
