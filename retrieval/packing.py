"""Opens compressed files and archives, which it knows by their first bytes, and limits how far they expand."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from typing import IO, Any

from detectors.errors import first_line
from retrieval.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FREE_BYTES, MOST_EXPANSION = 64 << 20, 200

_DECOMPRESSORS: dict[re.Pattern[bytes], Callable[[Any], Any]] = {
    re.compile(rb"\x1f\x8b"): gzip.open,
    re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)"): bz2.open,
    re.compile(rb"\xfd7zXZ\x00"): lzma.open,
    # Pushshift's dumps need a window of 2 GiB. Parallel compressors begin with a skippable frame.
    re.compile(rb"\x28\xb5\x2f\xfd|[P-_]\*M\x18"): partial(
        zstd.open, options={zstd.DecompressionParameter.window_log_max: 31}
    ),
}
_ZIP = re.compile(rb"PK(?:\x03\x04|\x05\x06)")
_TAR = re.compile(rb".{257}ustar(?:\x00|  \x00)", re.DOTALL)
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
_DAMAGE = (
    EOFError,
    OSError,
    ValueError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    zstd.ZstdError,
)
_HEAD_BYTES, _BUFFER_BYTES = 1 << 12, 1 << 16

Members = Iterator[tuple[str, io.BufferedReader]]


def check_expansion(packed: int, expanded: int) -> None:
    if expanded > FREE_BYTES + MOST_EXPANSION * packed:
        raise InputError(
            f"it expands to more than {FREE_BYTES >> 20} MiB plus {MOST_EXPANSION} times its size; "
            "if you trust it, unpack it first"
        )


class Packed:
    """A file or a pipe, packed or not. Every fault in the packing is an InputError."""

    def __init__(self, raw: IO[bytes]) -> None:
        self._raw, start = raw, raw.tell() if raw.seekable() else None
        compressed = self._open()
        if compressed and start is not None:
            self._try_out()
            raw.seek(start)
            self._open()
        self.head = self.content.peek()[:_HEAD_BYTES]
        self._is_plain_file = start == 0 and not compressed

    def _open(self) -> bool:
        """True if it is compressed."""
        self._bytes = Counter[str]()
        plain = self._metered(self._raw, "packed")
        self.content = self._decompressed(plain, "content")
        return self.content is not plain

    def _try_out(self) -> None:
        """Reads on while it looks like a bomb, which is then refused long before its records could be parsed."""
        while self.content.read(_BUFFER_BYTES):
            if self.position > 2 * _BUFFER_BYTES and self._bytes["content"] < MOST_EXPANSION * self.position:
                return

    @property
    def position(self) -> int:
        """How many of the file's own bytes have been read."""
        return self._bytes["packed"]

    @property
    def is_archive(self) -> bool:
        return bool(_ZIP.match(self.head) or _TAR.match(self.head)) and not self.is_workbook

    @property
    def is_workbook(self) -> bool:
        """Most are zip files."""
        return self.head.startswith(_OLD_EXCEL) or bool(self._zip and _WORKBOOK_MEMBERS & set(self._zip.namelist()))

    @cached_property
    def seekable(self) -> IO[bytes]:
        """In place of `content`, for the formats that keep their index at the end."""
        if self._is_plain_file:
            self._bytes["packed"] = self._raw.seek(0, io.SEEK_END)
            return self._raw
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, copy.close)
        shutil.copyfileobj(self.content, copy)
        return copy

    @cached_property
    def _zip(self) -> zipfile.ZipFile | None:
        if not _ZIP.match(self.head):
            return None
        file = self.seekable
        with _explaining_damage():
            archive = zipfile.ZipFile(file)
        check_expansion(self.position, sum(entry.file_size for entry in archive.infolist()))
        return archive

    def members(self, wanted: Callable[[str], bool]) -> Members:
        """An archive's files, decompressed, without links. Each can be read until the next is asked for."""
        with _explaining_damage():
            for name, file in _zip_members(self._zip, wanted) if self._zip else _tar_members(self.content, wanted):
                yield name, self._decompressed(self._metered(file, "members"), "members' content")

    def _decompressed(self, file: io.BufferedReader, layer: str) -> io.BufferedReader:
        head = file.peek()
        decompress = next((own for magic, own in _DECOMPRESSORS.items() if magic.match(head)), None)
        return self._metered(decompress(file), layer) if decompress else file

    def _metered(self, file: IO[bytes], layer: str) -> io.BufferedReader:
        def count(size: int) -> None:
            self._bytes[layer] += size
            check_expansion(self.position, self._bytes[layer])

        return io.BufferedReader(_Metered(file, count), _BUFFER_BYTES)


class _Metered(io.RawIOBase):
    """Its first read waits for a whole head, so that a peek sees one. Later reads take what a pipe has."""

    def __init__(self, file: Any, on_read: Callable[[int], None]) -> None:
        self._file, self._on_read, self._started = file, on_read, False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _explaining_damage():
            data = self._file.read1(len(buffer)) if self._started else self._file.read(min(_HEAD_BYTES, len(buffer)))
        self._started, buffer[: len(data)] = True, data
        self._on_read(len(data))
        return len(data)


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"it is cut short or damaged ({first_line(error)}); get it again") from None
    # An encrypted member, or one compressed in a way that Python cannot read.
    except RuntimeError as error:
        raise InputError(f"{first_line(error)}; unpack it first") from None


def _zip_members(archive: zipfile.ZipFile, wanted: Callable[[str], bool]) -> Iterator[tuple[str, IO[bytes]]]:
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        if not entry.filename.endswith("/") and wanted(entry.filename):
            yield entry.filename, archive.open(entry)


def _tar_members(file: IO[bytes], wanted: Callable[[str], bool]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=file, mode="r|") as archive:
        for entry in iter(archive.next, None):
            # It would keep every entry.
            archive.members.clear()  # type: ignore[attr-defined]
            if entry.isfile() and wanted(entry.name) and (member := archive.extractfile(entry)):
                yield entry.name, member
        # tarfile takes a damaged header for the end. The true end is padded with zeros, and a checksum may follow.
        padding = (not block.strip(b"\0") for block in iter(partial(archive.fileobj.read, _BUFFER_BYTES), b""))
        if not (next(padding, False) and all(padding)):
            raise tarfile.ReadError("it does not end as a tar archive does")
