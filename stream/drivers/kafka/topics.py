"""The topics of one deployment or replay: their names and how each is configured."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from stream.errors import SettingsError
from stream.settings import Settings

MAX_MESSAGE_BYTES = 8 << 20
DEFAULT_PARTITIONS, DEFAULT_RETENTION_DAYS = 6, 7.0
_DAY_MS = 86_400_000
_REPLAY_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9-]{0,23}")


class Topic(StrEnum):
    POSTS = "posts"
    COMMENTS = "comments"
    ENGAGEMENT = "engagement"
    FEEDBACK = "feedback"
    FEATURED = "featured"
    SCORED = "scored"
    SCORES = "scores"
    ALERTS = "alerts"
    RANKINGS = "rankings"
    DEAD_LETTERS = "dead-letters"
    STORE = "store"


class Stage(StrEnum):
    FEATURES = "features"
    DETECT = "detect"
    RANK = "rank"
    EVIDENCE = "evidence"


INPUT_OF_KIND = {
    "post": Topic.POSTS,
    "comment": Topic.COMMENTS,
    "engagement": Topic.ENGAGEMENT,
    "feedback": Topic.FEEDBACK,
}
READ_BY = {
    Stage.FEATURES: tuple(INPUT_OF_KIND.values()),
    Stage.DETECT: (Topic.FEATURED,),
    Stage.RANK: (Topic.SCORED,),
    Stage.EVIDENCE: (Topic.ALERTS, Topic.DEAD_LETTERS),
}
NEXT_STAGE = {Stage.FEATURES: Stage.DETECT, Stage.DETECT: Stage.RANK}
# One writer reads `scored`, and a single partition gives the small topics one order.
ONE_PARTITION = (Topic.SCORED, Topic.ALERTS, Topic.RANKINGS, Topic.DEAD_LETTERS, Topic.STORE)

SEGMENT_SECONDS = 600
_SMALL_SEGMENTS = {"segment.ms": SEGMENT_SECONDS * 1000, "segment.bytes": 64 << 20}
# Workers trim these topics as they read them. A time limit would lose what a stopped stage has yet to read.
_UNTIL_READ = {"retention.ms": -1, **_SMALL_SEGMENTS}
# A letter whose post is deleted is replaced under its key, and the first is compacted away.
_ERASABLE = {"cleanup.policy": "compact,delete", "max.compaction.lag.ms": 3_600_000, **_SMALL_SEGMENTS}
_FIXED: dict[Topic, Mapping[str, object]] = {
    Topic.FEATURED: _UNTIL_READ,
    Topic.SCORED: _UNTIL_READ,
    Topic.STORE: {"retention.ms": -1},
    Topic.RANKINGS: {"cleanup.policy": "compact", **_SMALL_SEGMENTS},
}


def configuration(topic: Topic, retention_days: float, replication: int) -> dict[str, str]:
    common = {
        "cleanup.policy": "delete",
        "max.message.bytes": MAX_MESSAGE_BYTES,
        "min.insync.replicas": replication // 2 + 1 if replication > 2 else 1,
    }
    own = _FIXED.get(topic, {"retention.ms": round(retention_days * _DAY_MS)})
    if topic is Topic.DEAD_LETTERS:
        own = {**own, **_ERASABLE}
    return {name: str(value) for name, value in {**common, **own}.items()}


@dataclass(frozen=True)
class Names:
    prefix: str
    replay: str | None = None

    @classmethod
    def of(cls, settings: Settings, replay: str | None) -> "Names":
        if replay is None:
            return cls(settings.topic_prefix)
        if not _REPLAY_NAME.fullmatch(replay):
            raise SettingsError(f"{replay!r} cannot name a replay; use up to 24 letters, digits and hyphens")
        return cls(f"{settings.topic_prefix}.replay-{replay}", replay)

    def __call__(self, topic_or_group: str) -> str:
        return f"{self.prefix}.{topic_or_group}"

    @property
    def flag(self) -> str:
        """What selects these topics on a command line."""
        return f" --replay {self.replay}" if self.replay else ""
