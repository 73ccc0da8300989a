"""The options that say how a file is read. It imports nothing slow."""

from typing import Any

import msgspec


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

    @property
    def flags(self) -> list[str]:
        """The same options, as words of a command."""
        words = []
        for name, value in msgspec.to_builtins(self).items():
            for each in value if isinstance(value, tuple | list) else [value]:
                words += [f"--{name.replace('_', '-')}", str(each)]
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
    return FileOptions(sheet, encoding, separator, header_row, tuple(map(str, missing_value)))


AS_FOUND = FileOptions()
"""No option: the content of the file settles everything."""
