"""The evidence stage's second step: UEEI reads an alert's leading post with its comments and the evidence."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import Connection, select

from detectors.ueei.thread import LATEST_COMMENTS, Assessment, Thread
from retrieval.records import Evidence, Finding
from stream.ranking.examinations import comment_count, drop_deleted_comments
from stream.records.outputs import Examination, Viewpoint, WeighedEvidence
from stream.stages.isolation import each_or
from stream.store.database import Store
from stream.store.ledger import Ledger
from stream.store.schema import (
    AWAITS_EXAMINATION,
    REPLY,
    NarrativeRow,
    PostRow,
    ResponseRow,
    narratives,
    posts,
    responses,
)

if TYPE_CHECKING:
    from detectors.ueei.examiner import Examiner

_QUOTED_CHARACTERS = 280


class Case(NamedTuple):
    narrative: NarrativeRow
    post: PostRow
    comments: list[ResponseRow]
    evidence: list[Evidence]
    examination: Examination | None = None

    @property
    def has_context(self) -> bool:
        """Without it, the model would know no more than the detector did."""
        return bool(self.comments or self.evidence)

    @property
    def is_examined(self) -> bool:
        own, now = self.narrative.examination, (self.post.id, comment_count(self.post), bool(self.evidence))
        return own is not None and (own["post_id"], own["comments"], bool(own["evidence"])) == now

    @property
    def thread(self) -> Thread:
        sentences = [f"{own.title}: {own.text}" for own in self.evidence]
        return Thread(self.post.text or "", [own.text or "" for own in self.comments], sentences)


class Examinations:
    def __init__(self, store: Store, load_examiner: Callable[[], "Examiner"], seconds_between: float) -> None:
        self._store, self._examiner, self._seconds_between = store, cache(load_examiner), seconds_between

    def __call__(self, findings: Mapping[str, Finding], more: int, now: float) -> list[Case]:
        """The narratives that have just got evidence, and up to `more` whose turn has come."""
        rested = narratives.c.examined_at.is_(None) | (narratives.c.examined_at <= now - self._seconds_between)
        waiting = select(narratives).where(AWAITS_EXAMINATION, rested, narratives.c.id.not_in(findings))
        queries = (
            select(narratives).where(narratives.c.id.in_(findings)).order_by(narratives.c.id),
            waiting.order_by(narratives.c.standing.desc(), narratives.c.id.desc()).limit(max(0, more)),
        )
        with self._store.connection(writing=False) as connection:
            due = [NarrativeRow(*row) for query in queries for row in connection.execute(query).all()]
            cases = [_case(connection, narrative, findings.get(narrative.id)) for narrative in due]
        worthwhile = [case for case in cases if case.has_context and not case.is_examined]
        examined = each_or("evidence", self._examine, worthwhile, lambda case, _: case) if worthwhile else []
        return list(({case.narrative.id: case for case in [*cases, *examined]}).values())

    def _examine(self, cases: Sequence[Case]) -> list[Case]:
        examiner = self._examiner()
        return [
            case._replace(examination=_examination(case, assessment, examiner))
            for case, assessment in zip(cases, examiner([case.thread for case in cases]), strict=True)
        ]


def record(ledger: Ledger, case: Case, now: float) -> bool:
    """True if the narrative has a new examination. Its thread may have changed while it was read."""
    narrative, post = ledger.narratives.get(case.narrative.id), ledger.posts.get(case.post.id)
    if case.post.text is not None and (post.narrative_id, post.text) != (narrative.id, case.post.text):
        narrative.examination_due = bool(narrative.post_count)
        return False
    stirred = (narrative.reach, narrative.stances) != (case.narrative.reach, case.narrative.stances)
    narrative.examination_due, before = (
        stirred or comment_count(post) != comment_count(case.post),
        narrative.examination,
    )
    if case.examination:
        narrative.examination, narrative.examined_at = case.examination.model_dump(), now
        drop_deleted_comments(ledger, narrative)
    elif before and before["post_id"] == post.id and not case.has_context:
        narrative.examination = None
    return narrative.examination != before


def _case(connection: Connection, narrative: NarrativeRow, finding: Finding | None) -> Case:
    members = select(posts).where(posts.c.narrative_id == narrative.id)
    leading = connection.execute(members.order_by(posts.c.reach.desc(), posts.c.id.desc()).limit(1)).first()
    post = PostRow(*leading) if leading else PostRow("")
    thread = select(responses).where(
        responses.c.post_id == post.id, responses.c.kind == REPLY, responses.c.text.is_not(None)
    )
    latest = connection.execute(thread.order_by(responses.c.created_at.desc(), responses.c.id).limit(LATEST_COMMENTS))
    finding = finding or (Finding(**narrative.finding) if narrative.finding else None)
    return Case(narrative, post, [ResponseRow(*row) for row in latest][::-1], finding.evidence if finding else [])


def _examination(case: Case, assessment: Assessment, examiner: "Examiner") -> Examination:
    voices = [(case.comments[voice.comment], voice) for voice in assessment.voices]
    return Examination(
        post_id=case.post.id,
        probability=assessment.probability,
        doubted=assessment.probability >= examiner.manifest.threshold,
        comments=comment_count(case.post),
        fragments=assessment.fragments,
        viewpoints=[
            Viewpoint(
                comment_id=own.id,
                text=(own.text or "")[:_QUOTED_CHARACTERS],
                share=round(voice.share, 3),
                weight=voice.weight,
            )
            for own, voice in voices
        ],
        evidence=[
            WeighedEvidence(**vars(case.evidence[place]), weight=weight) for place, weight in assessment.evidence
        ],
        model=examiner.id,
    )
