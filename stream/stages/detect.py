"""The detect stage: a score for every post."""

from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import blake2b
from typing import TYPE_CHECKING

from detectors.detector import Detector, Judgement
from detectors.first_tier.propagation import Audience
from detectors.model import DEFAULT_MODEL, Model
from detectors.text.cleaning import clean
from retrieval.records import Match
from stream.records.inputs import Post
from stream.records.internal import Featured, Record, Scored
from stream.records.outputs import CpsComponents, Score
from stream.settings import Settings
from stream.stages.fact_checks import with_fact_checks

if TYPE_CHECKING:
    from retrieval.bank.matcher import Matcher


def load_detector(settings: Settings, threads: int | None = None) -> Detector:
    model = Model.load(settings.model or DEFAULT_MODEL)
    return Detector(model, settings.device, threads or settings.cores, settings.threshold)


def audience_of(post: Post) -> Audience:
    return Audience(post.author.followers, bool(post.author.verified)) if post.author else Audience()


def detect(
    detector: Detector, records: Sequence[Record], matcher: "Matcher | None" = None, bank_revision: int = 0
) -> list[Record]:
    posts = [record for record in records if isinstance(record, Featured)]
    judgements = detector.judge([post.features for post in posts], [audience_of(post.post) for post in posts])
    judged = [index for index, judgement in enumerate(judgements) if matcher and judgement.probability is not None]
    texts, suspect = [posts[index].post.full_text for index in judged], [judgements[index].flagged for index in judged]
    matches = dict(zip(judged, matcher.telling(texts, suspect), strict=True)) if matcher else {}
    scored = (
        _scored(post, judgement, matches.get(index, []), detector, bank_revision)
        for index, (post, judgement) in enumerate(zip(posts, judgements, strict=True))
    )
    return [next(scored) if isinstance(record, Featured) else record for record in records]


def _scored(
    featured: Featured, judgement: Judgement, matches: list[Match], detector: Detector, bank_revision: int
) -> Scored:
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
        matches=matches,
        tier=judgement.tier,
        model=detector.model.id,
    )
    if not score.flagged:
        return Scored(received, score, None, bank_revision)
    # Posts that make one checked claim are one narrative, however they word it and whoever checked it.
    words = ["claim:", *clean(flagging.claim).words] if flagging else featured.features.text.words
    return Scored(received, score, blake2b(" ".join(words).encode(), digest_size=8).hexdigest(), bank_revision)
