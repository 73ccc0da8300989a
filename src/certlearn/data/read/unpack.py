"""Getting from what the user gave (a pipe, a packed file, any encoding) to a plain file."""

import bz2
import codecs
import gzip
import lzma
import os
import shutil
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from certlearn.data import limits
from certlearn.support.errors import InputError

CHUNK_BYTES = 1 << 20

_PACKERS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d1AY&SY" % level: bz2.open for level in range(1, 10)},
}
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@dataclass(frozen=True)
class File:
    """A file to read, and what to call it. A scratch file lasts as long as this object."""

    path: Path
    title: str
    notices: tuple[str, ...] = ()

    def head(self, size: int) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)

    def chunks(self) -> Iterator[bytes]:
        with self.path.open("rb") as stream:
            yield from chunks_of(stream)


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK_BYTES), b"")


@contextmanager
def scratch(title: str, notices: tuple[str, ...] = ()) -> Iterator[tuple[File, IO[bytes]]]:
    """A private temporary file, and the stream that fills it."""
    handle, name = tempfile.mkstemp(prefix="certlearn-")
    file = File(Path(name), title, notices)
    weakref.finalize(file, file.path.unlink, missing_ok=True)
    try:
        with os.fdopen(handle, "wb") as stream:
            yield file, stream
    except OSError as error:
        if error.errno is None:  # Not the disk: a damaged packed file.
            raise
        raise InputError(
            f"Cannot make a working copy of {title} in {file.path.parent}: {error.strerror}. "
            "Free some space there, or set TMPDIR to another folder."
        ) from error


def spooled(source: IO[bytes], title: str) -> File:
    """A copy of a stream that can be read only once."""
    with scratch(title) as (file, stream):
        shutil.copyfileobj(source, stream, CHUNK_BYTES)
    return file


def unpacked(file: File) -> File:
    """The content of a gzip, bzip2 or xz file, or of a zip that holds one file; else the file."""
    head = file.head(10)
    try:
        with file.path.open("rb") as packed:
            for magic, open_packed in _PACKERS.items():
                if head.startswith(magic):
                    return _copy_within_limit(open_packed(packed), packed, file.title)
            if head.startswith(b"PK\3\4"):
                archive = zipfile.ZipFile(packed)
                names = [n for n in archive.namelist() if n[-1:] != "/" and "__MACOSX" not in n]
                if len(names) == 1:
                    return _copy_within_limit(archive.open(names[0]), packed, file.title)
    except (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as why:
        raise InputError(f"Cannot unpack {file.title}: {why}. Get a whole, plain copy.") from why
    return file


def _copy_within_limit(content: IO[bytes], packed: IO[bytes], title: str) -> File:
    """The limit is held against the packed bytes used so far, so that a bomb is stopped early."""
    with content, scratch(title) as (file, stream):
        for chunk in chunks_of(content):
            limits.check_unpacked(stream.tell() + len(chunk), packed.tell(), title)
            stream.write(chunk)
    return file


def as_utf8(file: File) -> File:
    """The file in UTF-8: by its byte-order mark, else as it is, else from Windows-1252."""
    head = file.head(4096)
    if encoding := next((name for mark, name in _MARKS if head.startswith(mark)), None):
        return _recoded(file, encoding)
    for encoding, high_bytes in (("utf-16-le", head[1:400:2]), ("utf-16-be", head[0:400:2])):
        if high_bytes.count(0) > 0.7 * len(high_bytes) and head.count(0) < 0.6 * len(head):
            return _recoded(file, encoding)
    if sum(byte < 9 or 13 < byte < 26 for byte in head.replace(b"\0", b"")) > len(head) / 50:
        raise InputError(
            f"{file.title} is not a table in a known format. "
            "Save it as CSV, Excel, Parquet or JSON Lines."
        )
    if _is_utf8(file):
        return file
    notice = (
        "The file is not UTF-8, so it was read as Windows-1252. "
        "If letters look wrong, save it as UTF-8."
    )
    return _recoded(file, "cp1252", (notice,))


def _is_utf8(file: File) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for chunk in file.chunks():
            if not chunk.isascii() or decoder.getstate()[0]:
                decoder.decode(chunk)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return True


def _recoded(source: File, encoding: str, notices: tuple[str, ...] = ()) -> File:
    try:
        with scratch(source.title, notices) as (file, stream):
            stream.writelines(
                text.encode() for text in codecs.iterdecode(source.chunks(), encoding)
            )
    except UnicodeDecodeError as error:
        raise InputError(
            f"{source.title} is not whole text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
        ) from error
    return file
