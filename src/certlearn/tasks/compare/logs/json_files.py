"""JSON as harnesses write it: with bare NaN, one object a line, or inside a zip archive."""

import json
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from certlearn.data.read.files import File, as_utf8
from certlearn.support.errors import InputError
from certlearn.support.text import text_of

MOST_UNPACKED_BYTES = 2**30
_ZSTANDARD = 93
_LOCAL_HEADER = struct.Struct("<26xHH")


def parse_json(data: bytes | str, where: str) -> Any:
    text = data if isinstance(data, str) else text_of(data, where)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{where} is not valid JSON ({error}). Was it edited, or the run cut short?"
        ) from None


def json_lines(path: Path) -> Iterator[tuple[str, Any]]:
    """Each line's place and value; or each entry's, if the file is one array of objects.

    Only a line feed ends a line: text may hold U+2028.
    """
    file, _ = as_utf8(File(path, str(path)), None)
    with file.path.open(encoding="utf-8-sig") as lines:
        is_array = re.match(r"\s*\[\s*\{", lines.read(4096))
        lines.seek(0)
        if is_array:
            for number, entry in enumerate(parse_json(lines.read(), str(path)), 1):
                yield f"{path}, entry {number}", entry
            return
        for number, line in enumerate(lines, 1):
            if line.strip():
                where = f"{path}, line {number}"
                yield where, parse_json(line, where)


def archive_json(archive: zipfile.ZipFile, name: str) -> Any:
    """The last member of this name.

    Zstandard members are unpacked by hand: `zipfile` reads them only from Python 3.14, and it and
    its backport stop after a member's first frame, where Inspect may write several.
    """
    import zstandard

    member, where = archive.getinfo(name), f"{name} in {archive.filename}"
    if member.file_size > MOST_UNPACKED_BYTES:
        raise InputError(f"{where} unpacks to more than 1 GiB. Give its scores as a table.")
    try:
        if member.compress_type != _ZSTANDARD:
            return parse_json(archive.read(member), where)
        with Path(str(archive.filename)).open("rb") as stream:
            stream.seek(member.header_offset)
            stream.seek(sum(_LOCAL_HEADER.unpack(stream.read(_LOCAL_HEADER.size))), 1)
            packed = stream.read(member.compress_size)
        frames = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        data = frames.read(member.file_size)
        if zlib.crc32(data) != member.CRC:
            raise zipfile.BadZipFile("wrong checksum")
    except (zstandard.ZstdError, zlib.error, struct.error, RuntimeError, EOFError) as error:
        raise zipfile.BadZipFile(str(error)) from None
    return parse_json(data, where)
