"""Opens dumps and feeds as they are published: compressed, in archives, or plain."""

import bz2
import codecs
import gzip
import io
import lzma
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
_MEMBER_SUFFIXES = (".json", ".jsonl", ".ndjson", ".xml", ".csv", ".tsv")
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
            for member, file in _members(path, raw):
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


def _members(path: Path, raw: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    suffixes = [suffix.lower() for suffix in path.suffixes[-2:]] or [""]
    file = _DECOMPRESSORS[suffixes[-1]](raw) if suffixes[-1] in _DECOMPRESSORS else raw
    if suffixes[-1] == ".zip":
        with zipfile.ZipFile(raw) as archive:
            yield from ((name, archive.open(name)) for name in sorted(archive.namelist()) if _holds_data(name))
    elif {".tar", ".tgz"} & set(suffixes):
        with tarfile.open(fileobj=file) as members:
            for member in members:
                if _holds_data(member.name) and (content := members.extractfile(member)):
                    yield member.name, content
        # The checksum comes after the last member.
        while file.read(_BUFFER_BYTES):
            pass
    else:
        yield "", file


def _holds_data(name: str) -> bool:
    member = PurePosixPath(name)
    return member.suffix in _MEMBER_SUFFIXES and not member.name.startswith(".")
