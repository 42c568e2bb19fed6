"""Reads dumps and feeds as they are published: compressed, in archives, or plain."""

import codecs
import io
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import TypeVar

from retrieval.errors import InputError
from retrieval.packing import Packed

ItemT = TypeVar("ItemT")

_MEMBER_SUFFIXES = (".json", ".jsonld", ".jsonl", ".ndjson", ".xml", ".csv", ".tsv")


def read_file(
    path: Path,
    read: Callable[[io.BufferedReader], Iterator[ItemT]],
    on_position: Callable[[int], None] = lambda _: None,
) -> Iterator[ItemT]:
    """What `read` finds in the file, or in each file of an archive. Any fault is an InputError that says where."""
    place = str(path)
    try:
        with path.open("rb") as raw:
            packed = Packed(raw)
            for member, file in packed.members(_holds_data) if packed.is_archive else [("", packed.content)]:
                place = f"{member} in {path}" if member else str(path)
                if file.peek().startswith(codecs.BOM_UTF8):
                    file.read(len(codecs.BOM_UTF8))
                for item in read(file):
                    yield item
                    if raw.seekable():
                        on_position(raw.tell())
    except OSError as error:
        raise InputError(f"cannot read {place}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"cannot read {place}: {error}") from None


def first_byte(file: io.BufferedReader) -> bytes:
    """The first that is not white space, which tells the formats apart."""
    return file.peek().lstrip()[:1]


def _holds_data(name: str) -> bool:
    member = PurePosixPath(name.lower())
    return not member.name.startswith(".") and any(suffix in _MEMBER_SUFFIXES for suffix in member.suffixes[-2:])
