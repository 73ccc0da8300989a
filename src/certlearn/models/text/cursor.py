"""A place in a rules file, and the words, quoted text, numbers and dates that can be read there."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime
from decimal import Decimal
from typing import NoReturn

from certlearn.models.decimals import plain
from certlearn.models.text.values import days_of
from certlearn.models.validity import MAX_DIGITS
from certlearn.support.errors import InputError, quoted, suggestion

MINUS = "-−–"

_SPACE = re.compile(r"[\s\u200b\ufeff]*")
_END = r"$|#|//"
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_CLOSERS = {"'": "'’", "‘": "’'", "’": "’", "‚": "‘’", "“": '”"', "”": "”", "„": "“”", "`": "`"}
_NUMBER = re.compile(
    rf"([+{re.escape(MINUS)}]?)\s*((?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]{{1,6}})?)"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?")


class Names:
    """Known names, which may be typed without quotes even if they hold spaces, and in any case."""

    def __init__(self, names: Iterable[str], noun: str) -> None:
        self.noun = noun
        self.exact = dict.fromkeys(names)
        self.lengths = sorted({len(name) for name in self.exact}, reverse=True)
        self._alike: dict[str, list[str]] = {}
        for name in self.exact:
            self._alike.setdefault(_folded(name), []).append(name)

    def find(self, text: str) -> str | None:
        if text in self.exact:
            return text
        alike = self._alike.get(_folded(text), [])
        return alike[0] if len(alike) == 1 else None


class Cursor:
    """Reads a text line by line. It always rests on the next thing that is not a space."""

    def __init__(self, text: str, source: str) -> None:
        self._source = source
        self._lines = enumerate(re.split(r"\r\n|\r|\n", text), start=1)
        self.line, self.number, self.place, self.indent = "", 1, 0, 0
        self.finished = False
        self.next_line()

    def next_line(self) -> None:
        """Move to the next line that holds more than a comment. This one must be used up."""
        if not self.sees(_END):
            self.expected("the end of the line")
        for number, line in self._lines:
            start = _after_space(line, 0)
            if not re.compile(_END).match(line, start):
                self.line, self.number, self.place = line, number, start
                self.indent = len(line[:start].replace("\ufeff", "").expandtabs(4))
                return
        self.finished, self.indent = True, -1

    @property
    def at_line_end(self) -> bool:
        return self.sees(_END)

    def sees(self, pattern: str) -> bool:
        return re.compile(pattern, re.IGNORECASE).match(self.line, self.place) is not None

    def take(self, pattern: str) -> str | None:
        """The text that matches here, if any; the cursor moves past it."""
        match = re.compile(pattern, re.IGNORECASE).match(self.line, self.place)
        if match is None:
            return None
        self._move_to(match.end())
        return match.group()

    def need(self, pattern: str, what: str) -> str:
        found = self.take(pattern)
        return self.expected(what) if found is None else found

    def fail(self, message: str, place: int | None = None, line: int | None = None) -> NoReturn:
        column = 1 + (self.place if place is None else place)
        raise InputError(f"{self._source}, line {line or self.number}, column {column}: {message}")

    def expected(self, what: str) -> NoReturn:
        if self.finished or self.at_line_end:
            found = f"the {'rules end' if self.finished else 'line ends'} here"
        else:
            found = f"found {quoted(self.line[self.place :][:30].rstrip())}"
        self.fail(f"expected {what}, but {found}.")

    def string(self) -> str | None:
        """Quoted text, if it starts here. Only straight double quotes have escapes, as in JSON."""
        opener, start = self.line[self.place : self.place + 1], self.place
        if match := _STRING.match(self.line, start):
            try:
                text = json.loads(match.group(), strict=False)
                text.encode()
            except ValueError:
                self.fail("this text has a faulty escape. Write a backslash as \\\\.")
            self._move_to(match.end())
            return text
        if opener != '"' and opener not in _CLOSERS:
            return None
        closer = re.compile(f"[{_CLOSERS.get(opener, '”')}](?!\\w)").search(self.line, start + 1)
        if closer is None:
            self.fail("this quotation mark is never closed. Close it on the same line.")
        self._move_to(closer.end())
        return self.line[start + 1 : closer.start()]

    def words(self, until: str) -> str:
        """Quoted text, or else the bare text before the first match of `until` or a comment."""
        if (text := self.string()) is not None:
            return text
        stop = re.compile(rf"{until}|$|(?<=\s)(#|//)", re.IGNORECASE).search(self.line, self.place)
        assert stop is not None
        text = self.line[self.place : stop.start()].strip()
        self._move_to(stop.start())
        return text

    def known(self, names: Names, until: str) -> str | None:
        """The longest bare known name that is followed by `until`, if there is one."""
        follows = re.compile(until, re.IGNORECASE)
        for length in names.lengths:
            text = self.line[self.place : self.place + length]
            name = names.find(text) if len(text) == length and text[:1] != '"' else None
            if name and follows.match(self.line, _after_space(self.line, self.place + length)):
                self._move_to(self.place + length)
                return name
        return None

    def name(self, names: Names, until: str) -> str:
        """A known name, quoted or bare."""
        start = self.place
        if (name := self.known(names, until)) is not None:
            return name
        text = self.words(until)
        if not text and self.place == start:
            self.expected(f"a {names.noun}")
        if (name := names.find(text)) is None:
            hint = suggestion(text[:100], names.exact)
            self.fail(f"there is no {names.noun} {quoted(text[:100])}. {hint}", start)
        return name

    @property
    def at_number(self) -> bool:
        return _NUMBER.match(self.line, self.place) is not None

    def decimal(self, *, in_list: bool = False, loose: bool = False) -> Decimal:
        """A number, with every digit kept. If `loose`, a "%" or another number may follow it."""
        match = _NUMBER.match(self.line, self.place)
        if match is None:
            self.expected("a number")
        rest = self.line[match.end() : match.end() + 2]
        runs_on = r"[\w.]|[/'’][0-9]" if loose else r"[\w%.]|[-/'’ ][0-9]"
        if re.match(runs_on, rest) or (not in_list and re.match(r",\d", rest)):
            self.fail("write a number with digits and a decimal point only, such as 1234.5.")
        negative = match.group(1) not in ("", "+")
        number = plain(Decimal(f"{'-' * negative}{match.group(2)}"))
        if len(number.as_tuple().digits) > MAX_DIGITS:
            self.fail(f"this number has more than {MAX_DIGITS} digits. Round it.")
        if number and not 0 < abs(float(number)) < math.inf:
            self.fail("this number is too large or too small for 64-bit floating point.")
        self._move_to(match.end())
        return number

    def date(self) -> Decimal:
        """A date, or a number of days since 1970-01-01, as a date column holds it."""
        start, example = self.place, "write a date as 2024-03-31, or 2024-03-31T14:30."
        text = self.string() or self.take(_DATE.pattern)
        if text is None:
            if not self.at_number or self.sees(r"\d+([-/]|\.\d+\.)\d"):
                self.fail(example)
            return self.decimal(in_list=True)
        try:
            return days_of(datetime.fromisoformat(text.strip()))
        except (ValueError, OverflowError):
            self.fail(f"{quoted(text[:40])} is not a date: {example}", start)

    def _move_to(self, place: int) -> None:
        self.place = _after_space(self.line, place)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().lower()


def _after_space(line: str, place: int) -> int:
    match = _SPACE.match(line, place)
    return place if match is None else match.end()
