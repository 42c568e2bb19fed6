"""The detect stage: a score for every post."""

from collections.abc import Sequence
from datetime import UTC, datetime
from hashlib import blake2b

from detectors.detector import Detector, Judgement
from detectors.first_tier.propagation import Audience
from detectors.model import DEFAULT_MODEL, Model
from stream.records.inputs import Post
from stream.records.internal import Featured, Record, Scored
from stream.records.outputs import CpsComponents, Score
from stream.settings import Settings


def load_detector(settings: Settings, threads: int | None = None) -> Detector:
    model = Model.load(settings.model or DEFAULT_MODEL)
    return Detector(model, settings.device, threads or settings.cores, settings.threshold)


def audience_of(post: Post) -> Audience:
    return Audience(post.author.followers, bool(post.author.verified)) if post.author else Audience()


def detect(detector: Detector, records: Sequence[Record]) -> list[Record]:
    posts = [record for record in records if isinstance(record, Featured)]
    judgements = iter(detector.judge([post.features for post in posts], [audience_of(post.post) for post in posts]))
    return [
        _scored(record, next(judgements), detector) if isinstance(record, Featured) else record for record in records
    ]


def _scored(featured: Featured, judgement: Judgement, detector: Detector) -> Scored:
    received, cps = featured.received, featured.features.cps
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
        tier=judgement.tier,
        model=detector.model.id,
    )
    return Scored(received, score, _narrative_id(featured) if score.flagged else None)


def _narrative_id(featured: Featured) -> str:
    """The same for posts with the same words, whatever their case, punctuation, links and mentions."""
    return blake2b(" ".join(featured.features.text.words).encode(), digest_size=8).hexdigest()
