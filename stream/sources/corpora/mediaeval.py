"""MediaEval's tweets name their images by id. The files lie in a folder beside the table."""

import csv
from functools import cached_property
from html import unescape
from pathlib import Path

from stream.errors import SourceError
from stream.sources.platforms.events import Fields

ALIASES = "image_aliases.csv"
IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".webp")


class MediaEval:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def amend(self, fields: Fields) -> Fields:
        """An id without a file, as a video's is, gives no image."""
        ids = [own.strip() for own in str(fields.pop("images", "")).split(",") if own.strip()]
        if images := [self._paths[own] for own in ids if own in self._paths]:
            fields["images"] = images
        if isinstance(text := fields.get("text"), str):
            fields["text"] = unescape(text.replace("\\n", "\n").replace("\\/", "/"))
        if isinstance(time := fields.get("created_at"), str):
            fields["created_at"] = time.replace(": ", ":")
        return fields | {"image_ids": ids}

    @cached_property
    def _paths(self) -> dict[str, str]:
        if self._folder is None:
            return {}
        folders = (own for own in self._folder.iterdir() if "image" in own.name.lower())
        files = sorted(file for own in folders for file in own.rglob("*") if file.suffix.lower() in IMAGE_SUFFIXES)
        paths = {file.stem: file.relative_to(self._folder).as_posix() for file in files}
        return {alias: paths[stem] for alias, stem in _aliases(self._folder / ALIASES) if stem in paths} | paths


def _aliases(path: Path) -> list[tuple[str, str]]:
    if not path.is_file():
        return []
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return [(row["image_id"], row["file_stem"]) for row in csv.DictReader(file)]
    except (KeyError, UnicodeError, csv.Error):
        raise SourceError(f"{ALIASES} must be UTF-8 CSV with the columns image_id and file_stem") from None
