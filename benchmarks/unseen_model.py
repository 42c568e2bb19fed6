"""The default recipe without a word about monkeypox, for measuring what review adds on a new subject."""

import re
from dataclasses import fields
from pathlib import Path

from detectors.inference.device import Device
from detectors.training.data import TrainingData
from detectors.training.default import OPTIONS, default_data
from detectors.training.pipeline import train_model

_SUBJECT = re.compile(r"monkey\W?pox|\bmpox", re.IGNORECASE)


def train_without_monkeypox(corpora: Path, excluded: list[Path], out: Path) -> None:
    data = default_data(corpora, excluded)
    parts = {
        part.name: [
            post for post in getattr(data, part.name) if post.source != "monkeypox" and not _SUBJECT.search(post.text)
        ]
        for part in fields(data)
    }
    options = OPTIONS.model_copy(update={"name": "no-monkeypox", "epochs": 1})
    train_model(TrainingData(**parts), options, Device.AUTO, out, lambda *_: None)
