"""Getting from what the user named (a pipe, a packed file, any encoding) to a plain file."""

import os
import sys
import tempfile
import weakref
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import dropwhile, islice
from pathlib import Path
from typing import IO

from certlearn.data import limits
from certlearn.support.errors import InputError, suggestion
from certlearn.support.files import PathLike
from certlearn.support.text import decoded, encoding_of

CHUNK_BYTES = 1 << 20


class File:
    """A file as it was first seen, and what to call it. It must not change between passes."""

    def __init__(self, path: Path, title: str) -> None:
        self.path, self.title = path.resolve(), title
        self.size, self._changed = self._status()

    def unchanged(self) -> Path:
        if self._status() != (self.size, self._changed):
            raise InputError(f"{self.path} changed while it was being read. Run this again.")
        return self.path

    def read(self, start: int, size: int) -> bytes:
        with self.unchanged().open("rb") as stream:
            stream.seek(start)
            return stream.read(size)

    def chunks(self) -> Iterator[bytes]:
        with self.path.open("rb") as stream:
            yield from _chunks(stream)

    def _status(self) -> tuple[int, int]:
        try:
            status = self.path.stat()
        except OSError as error:
            raise InputError(
                f"Cannot read {self.path}: {error.strerror}. The file must stay in place during "
                "the run, and every worker must see it at that path."
            ) from error
        return status.st_size, status.st_mtime_ns


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: stream.read(CHUNK_BYTES), b"")


def working_copy(chunks: Iterable[bytes], title: str) -> File:
    """A private temporary file of these chunks, which lasts as long as the object returned."""
    handle, name = tempfile.mkstemp(prefix="certlearn-")
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.writelines(chunks)
    except BaseException as error:
        Path(name).unlink()
        if isinstance(error, OSError) and error.errno:  # A damaged packed file has no errno.
            raise InputError(
                f"Cannot make a working copy of {title} in {Path(name).parent}: {error.strerror}. "
                "Free some space there, or set TMPDIR to another folder."
            ) from error
        raise
    weakref.finalize(file := File(Path(name), title), file.path.unlink, missing_ok=True)
    return file


def named_file(source: PathLike) -> File:
    """The file at a path, or a copy of what a pipe there or standard input ("-") delivers."""
    if source == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError("Nothing is piped to standard input. Pipe a table in, or name a file.")
        return _piped(sys.stdin.buffer)
    path = Path(source)
    if path.is_file():
        return File(path, str(source))
    if not path.exists():
        beside = [p.name for p in path.parent.glob("*") if p.suffix == path.suffix]
        hint = suggestion(path.name, beside) if beside else ""
        hint = hint if hint.startswith("Did") else "Check the path."
        raise InputError(f"There is no file {source}. {hint}")
    if path.is_char_device() and not path.samefile(os.devnull):
        raise InputError(f"{source} is a device, not a table. Name a file.")
    # A named pipe can be filled again, unlike one in /dev, as from <(command).
    return _piped(path, path.stat().st_ino if path.is_relative_to("/dev") else object())


@lru_cache(maxsize=1)
def _piped(pipe: Path | IO[bytes], _identity: object = None) -> File:
    if not isinstance(pipe, Path):
        return working_copy(_chunks(pipe), "Standard input")
    with pipe.open("rb") as stream:
        return working_copy(_chunks(stream), str(pipe))


def unpacked(file: File) -> File:
    """The content of a compressed file, or of a zip that holds one file; else the file itself."""
    from xopen import xopen

    try:
        # xopen would trust the ending of a name, so it gets a stream that has none.
        with os.fdopen(os.open(file.path, os.O_RDONLY | getattr(os, "O_BINARY", 0)), "rb") as raw:
            content: IO[bytes] = xopen(raw, "rb", threads=0)
            if file.read(0, 4) == b"PK\3\4":
                archive = zipfile.ZipFile(raw)
                names = [n for n in archive.namelist() if n[-1:] != "/" and "__MACOSX" not in n]
                content = archive.open(names[0]) if len(names) == 1 else raw
            if content is raw:
                return file
            return working_copy(_within_limit(content, raw, file.title), file.title)
    except (InputError, PermissionError):
        raise
    except Exception as error:  # Each codec has errors of its own.
        raise InputError(f"Cannot unpack {file.title}: {error}. Get a whole copy.") from error


def _within_limit(content: IO[bytes], packed: IO[bytes], title: str) -> Iterator[bytes]:
    """The limit is held against the packed bytes used so far, so that a bomb is stopped early."""
    for count, chunk in enumerate(_chunks(content)):
        limits.check_unpacked(count * CHUNK_BYTES + len(chunk), packed.tell(), title)
        yield chunk


def as_utf8(file: File, encoding: str | None) -> tuple[File, tuple[str, ...]]:
    """The file in UTF-8, from `encoding` or else from the one detected, and a note if in doubt."""
    notices: tuple[str, ...] = ()
    if encoding is None:
        # Plain ASCII says nothing of the encoding, so the detector gets what follows it.
        telling = dropwhile(lambda chunk: chunk.isascii() and b"\0" not in chunk, file.chunks())
        if not (sample := b"".join(islice(telling, 2))):
            return file, ()
        if (encoding := encoding_of(sample)) is None:
            raise InputError(
                f"{file.title} is not a table in a known format. Save it as CSV, Excel, Parquet "
                "or JSON Lines; if it is text, name its --encoding."
            )
        encoding = encoding.replace("ascii", "utf-8")  # The rest of the file may go beyond it.
        if encoding == "cp1252":
            notices = (
                "Read the file as Windows-1252. If letters look wrong, name its --encoding.",
            )
    text = decoded(file.chunks(), encoding, file.title, ", or name its --encoding")
    if encoding in ("utf-8", "utf-8-sig"):
        deque(text, maxlen=0)  # Checked, and not copied.
        return file, notices
    return working_copy(map(str.encode, text), file.title), notices
