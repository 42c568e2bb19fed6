"""The detect stage: a score for every post, a signature for the flagged, and a stance for every comment."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain
from typing import Protocol

from detectors.detector import Detector, Judgement
from detectors.first_tier.propagation import Audience
from detectors.model import DEFAULT_MODEL, Model
from detectors.replies.stance import reply_stances
from retrieval.records import Match
from retrieval.sketches import Sketcher
from stream.records.inputs import Comment, Post
from stream.records.internal import Featured, Received, Record, Scored
from stream.records.outputs import CpsComponents, Score
from stream.settings import Settings
from stream.stages.fact_checks import with_fact_checks
from stream.stages.pictures import PictureJudge
from stream.stages.signatures import signatures_of


class Teller(Protocol):
    def telling(self, texts: Sequence[str], suspect: Sequence[bool]) -> list[list[Match]]:
        """The banked claims that bear on each post's score."""


def load_detector(settings: Settings, threads: int | None = None) -> Detector:
    model = Model.load(settings.model or DEFAULT_MODEL)
    return Detector(model, settings.device, threads or settings.cores, settings.threshold)


def audience_of(post: Post) -> Audience:
    return Audience(post.author.followers, bool(post.author.verified)) if post.author else Audience()


def detect(
    detector: Detector,
    records: Sequence[Record],
    matchers: Sequence[Teller] = (),
    bank_revision: int = 0,
    sketcher: Sketcher | None = None,
    judge_pictures: PictureJudge | None = None,
) -> list[Record]:
    """Without a sketcher, the scores are the same but cannot be grouped."""
    posts = [record for record in records if isinstance(record, Featured)]
    results = _score(detector, posts, matchers)
    if judge_pictures:
        judge_pictures(posts, [score for score, _ in results])
    flagged = [(post, check) for post, (score, check) in zip(posts, results, strict=True) if score.flagged]
    signatures = iter(signatures_of(flagged, sketcher) if sketcher else ())
    scored = (
        Scored(
            post.received,
            score,
            next(signatures, None) if score.flagged else None,
            bank_revision,
            post.images.keys if post.images else None,
        )
        for post, (score, _) in zip(posts, results, strict=True)
    )
    return [next(scored) if isinstance(record, Featured) else record for record in _with_stances(records)]


def _with_stances(records: Sequence[Record]) -> list[Record]:
    replies = {
        place: (record, record.event)
        for place, record in enumerate(records)
        if isinstance(record, Received) and isinstance(record.event, Comment)
    }
    comments = [comment for _, comment in replies.values()]
    stances = reply_stances([own.text for own in comments], [own.parent_id in (None, own.post_id) for own in comments])
    read = list(records)
    for (place, (received, _)), stance in zip(replies.items(), stances, strict=True):
        read[place] = replace(received, stance=stance)
    return read


def _score(detector: Detector, posts: list[Featured], matchers: Sequence[Teller]) -> list[tuple[Score, Match | None]]:
    """Each with the fact-check that flags it, if one does."""
    judgements = detector.judge([post.features for post in posts], [audience_of(post.post) for post in posts])
    judged = [index for index, judgement in enumerate(judgements) if matchers and judgement.probability is not None]
    texts, suspect = [posts[index].post.full_text for index in judged], [judgements[index].flagged for index in judged]
    told = zip(*(matcher.telling(texts, suspect) for matcher in matchers), strict=True)
    matches = {index: list(chain(*own)) for index, own in zip(judged, told, strict=True)}
    return [
        _scored(post, judgement, matches.get(index, []), detector)
        for index, (post, judgement) in enumerate(zip(posts, judgements, strict=True))
    ]


def _scored(
    featured: Featured, judgement: Judgement, matches: list[Match], detector: Detector
) -> tuple[Score, Match | None]:
    received, cps = featured.received, featured.features.cps
    judgement, flagging = with_fact_checks(judgement, featured.post.full_text, matches, detector.threshold)
    score = Score(
        id=received.id,
        created_at=datetime.fromtimestamp(received.time, UTC),
        probability=judgement.probability,
        flagged=judgement.flagged,
        cps=round(cps.total, 3),
        cps_components=CpsComponents(**{name: round(value, 3) for name, value in cps._asdict().items()}),
        cps_percentile=detector.model.cps_percentile(cps.total),
        propagation=judgement.propagation,
        reasons=judgement.reasons,
        suspicious_words=list(judgement.words),
        matches=sorted(matches, key=lambda match: match is not flagging),
        image_faults=featured.images.faults if featured.images else [],
        tier=judgement.tier,
        model=detector.model.id,
    )
    return score, flagging
