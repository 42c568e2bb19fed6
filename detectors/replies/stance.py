"""The stance of replies, from the weights that ship with Tocsin."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from detectors.replies.features import reply_features
from detectors.replies.labels import ReplyStance
from detectors.replies.model import ReplyModel

WEIGHTS = Path(__file__).with_name("stance.safetensors")


def reply_stances(texts: Sequence[str], direct: Sequence[bool]) -> list[ReplyStance]:
    """`direct` says of each reply whether it answers the post itself. One without English words is a comment."""
    return _shipped().stances([reply_features(*reply) for reply in zip(texts, direct, strict=True)])


@cache
def _shipped() -> ReplyModel:
    return ReplyModel.load(WEIGHTS)
