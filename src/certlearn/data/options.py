"""The options that say how a file is read. It imports nothing slow."""

import re
from typing import Any

import msgspec

from certlearn.support.errors import InputError, quoted
from certlearn.support.options import whole


class FileOptions(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What the user says about a file, where its content does not settle how to read it.

    Attributes:
        sheet: The sheet to read from a workbook.
        encoding: The encoding of a text file, by any name that Python knows.
        separator: The character between the fields of a text file.
        header_row: The line or row that holds the names of the columns, counted from 1.
        missing_value: Further spellings of a missing cell.
    """

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    missing_value: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.header_row is not None:
            whole(self.header_row, "--header-row", 1)
        if self.separator is not None and not re.fullmatch(r'[^"\r\n]', str(self.separator)):
            raise InputError(
                f'--separator must be one character, such as ";", or the word "tab"; '
                f"got {quoted(str(self.separator))}."
            )
        try:
            "".encode("utf-8" if self.encoding is None else self.encoding)
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f"Unknown --encoding {quoted(str(self.encoding))}. Give a name such as utf-8, "
                "cp1250 or shift_jis."
            ) from None

    @property
    def flags(self) -> list[str]:
        """The same options, as words of a command."""
        words = []
        for name, value in msgspec.to_builtins(self).items():
            for each in value if isinstance(value, tuple | list) else [value]:
                words += [f"--{name.replace('_', '-')}", "tab" if each == "\t" else str(each)]
        return words


def file_options(
    sheet: str | None,
    encoding: str | None,
    separator: str | None,
    header_row: int | None,
    missing_value: Any,
) -> FileOptions:
    """From a public function's keywords, where `missing_value` is None, one value or several."""
    if missing_value is None or isinstance(missing_value, str | int | float):
        missing_value = [] if missing_value is None else [missing_value]
    separator = "\t" if separator in ("tab", "\\t") else separator
    header_row = None if header_row is None else whole(header_row, "--header-row", 1)
    return FileOptions(sheet, encoding, separator, header_row, tuple(map(str, missing_value)))


AS_FOUND = FileOptions()
"""No option: the content of the file settles everything."""
