"""Opens dumps and feeds as they are published: compressed, in archives, or plain."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar, cast

from detectors.errors import first_line
from retrieval.errors import InputError

ItemT = TypeVar("ItemT")

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".bz2": bz2.open,
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".xz": lzma.open,
}
_MEMBER_SUFFIXES = (".json", ".jsonld", ".jsonl", ".ndjson", ".xml", ".csv", ".tsv")
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)
_BUFFER_BYTES = 1 << 16


def read_file(
    path: Path,
    read: Callable[[io.BufferedReader], Iterator[ItemT]],
    on_position: Callable[[int], None] = lambda _: None,
) -> Iterator[ItemT]:
    """What `read` finds in the file, or in each file of an archive. Any fault is an InputError that says where."""
    place = str(path)
    try:
        with path.open("rb") as raw:
            for member, file in _members(path.name, raw):
                place = f"{member} in {path}" if member else str(path)
                buffered: io.BufferedReader = io.BufferedReader(cast(io.RawIOBase, file), _BUFFER_BYTES)
                if buffered.peek().startswith(codecs.BOM_UTF8):
                    buffered.read(len(codecs.BOM_UTF8))
                for item in read(buffered):
                    yield item
                    if not raw.closed and raw.seekable():
                        on_position(raw.tell())
    except _DAMAGE as error:
        raise InputError(f"{place} is cut short or damaged ({first_line(error)}); get it again") from None
    except OSError as error:
        raise InputError(f"cannot read {place}: {error.strerror or error}") from None
    except InputError as error:
        raise InputError(f"cannot read {place}: {error}") from None


def first_byte(file: io.BufferedReader) -> bytes:
    """The first that is not white space, which tells the formats apart."""
    return file.peek().lstrip()[:1]


def _members(name: str, raw: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    file = _decompressed(name, raw)
    if name.lower().endswith(".zip"):
        with zipfile.ZipFile(raw) as archive:
            for member in filter(_holds_data, sorted(archive.namelist())):
                try:
                    content = archive.open(member)
                # An encrypted member, or one compressed in a way that Python cannot read.
                except RuntimeError as error:
                    raise InputError(f"{first_line(error)}; unpack it first") from None
                yield member, _decompressed(member, content)
    elif re.search(r"\.(tgz|tar(\.\w+)?)$", name.lower()):
        with tarfile.open(fileobj=file) as members:
            for entry in members:
                if _holds_data(entry.name) and (packed := members.extractfile(entry)):
                    yield entry.name, _decompressed(entry.name, packed)
        # The checksum comes after the last member.
        while file.read(_BUFFER_BYTES):
            pass
    else:
        yield "", file


def _decompressed(name: str, raw: IO[bytes]) -> IO[bytes]:
    decompress = _DECOMPRESSORS.get(PurePosixPath(name).suffix.lower())
    return decompress(raw) if decompress else raw


def _holds_data(name: str) -> bool:
    member = PurePosixPath(name.lower())
    return not member.name.startswith(".") and any(suffix in _MEMBER_SUFFIXES for suffix in member.suffixes[-2:])
