"""The three ranking lists: flagged posts by CPS, all posts by CPS, and narratives by priority."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import get_args

from sqlalchemy import ColumnElement

from stream.ranking.alerts import alert_id
from stream.ranking.leaderboard import Entry, Leaderboard
from stream.ranking.priority import priority, signals
from stream.ranking.velocity import velocity_at
from stream.records.outputs import ListName, RankedNarrative, RankedPost, Ranking
from stream.store.ledger import Ledger
from stream.store.schema import FLAGGED, NarrativeRow, PostRow, narratives, posts

Shown = dict[ListName, list[tuple[str, float, int, bool]]]
"""Enough of each list, as last published, to tell when it has changed."""


class RankingLists:
    def __init__(self, size: int, window_seconds: float, *, resumed: bool) -> None:
        self._size = size
        self._flagged = Leaderboard[PostRow](size, window_seconds, resumed=resumed)
        self._all = Leaderboard[PostRow](size, window_seconds, resumed=resumed)
        self._narratives = Leaderboard[NarrativeRow](size, window_seconds, resumed=resumed)
        # What an earlier writer published is unknown, so after one every list counts as changed.
        self.shown: Shown = {} if resumed else {name: [] for name in get_args(ListName)}

    def note_post(self, post: PostRow) -> None:
        for board, belongs in ((self._all, post.text is not None), (self._flagged, post.flagged)):
            if belongs:
                board.put(_post_entry(post))
            else:
                board.remove(post.id)

    def note_narrative(self, narrative: NarrativeRow) -> None:
        if narrative.post_count and narrative.decision != "dismiss":
            self._narratives.put(_narrative_entry(narrative))
        else:
            self._narratives.remove(narrative.id)

    def snapshots(self, ledger: Ledger, now: float, *, changed_only: bool) -> list[Ranking]:
        """They are also stored, for the API."""
        rankings = list(self._snapshots(ledger, now, changed_only=changed_only))
        ledger.rankings |= {ranking.list: ranking for ranking in rankings}
        return rankings

    def _snapshots(self, ledger: Ledger, now: float, *, changed_only: bool) -> Iterator[Ranking]:
        as_of = datetime.fromtimestamp(now, UTC)
        post_lists: tuple[tuple[ListName, Leaderboard[PostRow], ColumnElement[bool]], ...] = (
            ("cps", self._flagged, FLAGGED),
            ("cps_all", self._all, posts.c.text.is_not(None)),
        )
        for name, board, belongs in post_lists:
            best = board.best(now, partial(self._stored_posts, ledger, belongs))
            if self._changed(name, best) or not changed_only:
                yield Ranking(list=name, as_of=as_of, items=[_ranked_post(entry.row, now) for entry in best])
        leading = self._narratives.best(now, partial(_stored_narratives, ledger))
        if self._changed("priority", leading) or not changed_only:
            yield Ranking(list="priority", as_of=as_of, items=[_ranked_narrative(entry.row, now) for entry in leading])

    def _changed(self, name: ListName, entries: list[Entry[PostRow]] | list[Entry[NarrativeRow]]) -> bool:
        content = [
            (entry.id, entry.negated_score, entry.row.reach, getattr(entry.row, "alert_open", False))
            for entry in entries
        ]
        changed = content != self.shown.get(name)
        self.shown[name] = content
        return changed

    def _stored_posts(
        self, ledger: Ledger, belongs: ColumnElement[bool], start: float, end: float
    ) -> Iterator[Entry[PostRow]]:
        in_slice = (posts.c.created_at >= start, posts.c.created_at < end)
        best = ledger.posts.where(belongs, *in_slice, order=[posts.c.cps.desc(), posts.c.id], limit=self._size + 1)
        return map(_post_entry, best)


def _stored_narratives(ledger: Ledger, start: float, end: float) -> Iterator[Entry[NarrativeRow]]:
    in_slice = (narratives.c.active_at >= start, narratives.c.active_at < end)
    return map(_narrative_entry, ledger.narratives.where(narratives.c.decision.is_distinct_from("dismiss"), *in_slice))


def _post_entry(post: PostRow) -> Entry[PostRow]:
    assert post.created_at is not None
    return Entry(-post.cps, post.id, post.created_at, post)


def _narrative_entry(narrative: NarrativeRow) -> Entry[NarrativeRow]:
    assert narrative.active_at is not None
    return Entry(-narrative.standing, narrative.id, narrative.active_at, narrative)


def _ranked_post(post: PostRow, now: float) -> RankedPost:
    return RankedPost(
        id=post.id,
        cps=post.cps,
        probability=post.probability,
        flagged=post.flagged,
        propagation=post.propagation,
        reach=post.reach,
        velocity=round(velocity_at(post, now), 2),
    )


def _ranked_narrative(narrative: NarrativeRow, now: float) -> RankedNarrative:
    return RankedNarrative(
        id=narrative.id,
        priority=round(priority(narrative, now), 4),
        alert_id=alert_id(narrative) if narrative.alert_open else None,
        signals=signals(narrative),
        post_id=narrative.post_ids[0],
        post_count=narrative.post_count,
        reach=narrative.reach,
        velocity=round(velocity_at(narrative, now), 2),
    )
