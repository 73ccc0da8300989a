"""Writing files so that a failure never harms the one already there."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from certlearn.support.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_output(path: PathLike) -> Iterator[BinaryIO]:
    """Open a scratch file that replaces `path` only once it is whole and on disk."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # A pipe or device is not replaced.
            with Path(path).open("wb") as stream:
                yield stream
        else:
            yield from _replacing(Path(path).resolve())
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Nothing was changed; choose another place or free some space."
        ) from error


def _replacing(target: Path) -> Iterator[BinaryIO]:
    scratch = target.with_name(f".{target.name[:64]}.{secrets.token_hex(4)}.tmp")
    try:
        with scratch.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_output(path) as stream:
        stream.write(text.encode())


def check_output(path: PathLike | None, *inputs: object) -> None:
    """Refuse, before any work is done, an output that cannot be written or is also an input."""
    if path is None:
        return
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Give a file name.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it.")
    for source in inputs:
        if isinstance(source, str | os.PathLike) and Path(source).resolve() == target.resolve():
            raise InputError(f"Writing {path} would overwrite {source}. Choose another name.")
