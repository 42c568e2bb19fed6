"""Reads the labelled replies of RumourEval 2019. docs/model-card.md gives its credit."""

import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import orjson

from detectors.replies.labels import ReplyStance

Split = Literal["train", "dev", "test"]
_KEY_FILES = {"train": "train-key.json", "dev": "dev-key.json", "test": "final-eval-key.json"}


@dataclass(frozen=True)
class LabelledReply:
    text: str
    direct: bool
    stance: ReplyStance
    event: str
    """Replies about one event stay on one side of a split."""


def labelled_replies(data: Path, *splits: Split) -> Iterator[LabelledReply]:
    """Without the source posts. A reply whose text the archive lacks has an empty one."""
    files = _files(data / "rumoureval" / "rumoureval2019.tar.xz")
    stances: dict[str, ReplyStance] = {}
    for path, content in files.items():
        if any(path.name == _KEY_FILES[split] for split in splits):
            stances |= orjson.loads(content)["subtaskaenglish"]
    for path in sorted(files):
        thread = path.parent.parent
        if path.parent.name == "replies" and path.stem != thread.name and (stance := stances.pop(path.stem, None)):
            answers = orjson.loads(files[thread / "structure.json"]).get(thread.name, ())
            # Tweets are filed by event; each Reddit thread has a subject of its own.
            event = thread.name if thread.parent.name.startswith("reddit") else thread.parent.name
            yield LabelledReply(_text(orjson.loads(files[path])), path.stem in answers, stance, event)


def _files(archive: Path) -> dict[PurePosixPath, bytes]:
    with tarfile.open(archive) as members:
        return {PurePosixPath(member.name): file.read() for member in members if (file := members.extractfile(member))}


def _text(reply: dict[str, Any]) -> str:
    return str(reply.get("text") or reply.get("data", {}).get("body") or "")
