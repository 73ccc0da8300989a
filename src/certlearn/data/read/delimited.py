"""CSV and its kin. Every cell is read as text; what it means is decided in `kinds`.

`records` cuts the file into pieces, and `text_piece` splits each into cells.
"""

import io
import re
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from itertools import islice, pairwise

from certlearn.data import limits
from certlearn.data.read.files import File
from certlearn.data.read.footer import (
    BLANKS_KEPT,
    LAST_ROWS,
    footer_lines,
    footer_notice,
    kept_words,
    totals_notice,
    totals_rows,
)
from certlearn.data.read.layout import (
    SAMPLE_ROWS,
    Layout,
    find_layout,
)
from certlearn.data.read.raw import RawTable, ReadSettings
from certlearn.data.read.records import (
    csv_rows,
    piece_ends,
    record_starts,
    rewritten,
    text_start,
    too_long,
)
from certlearn.data.read.text_piece import TextPiece

PIECE_BYTES = 24 << 20

_SAMPLE_BYTES, _TAIL_BYTES = 1 << 20, 1 << 18
_SEPARATORS = "\t;,|"


def open_delimited(file: File, settings: ReadSettings) -> RawTable:
    """Open a UTF-8 text file. Its separator is the user's, its first line's, or the likeliest."""
    options = settings.options
    text, above = _sample(file), (options.header_row or 1) - 1
    told = re.match(r'"?sep=([\t -~])"?[,;]*[\r\n]', text)
    separator = options.separator or (told[1] if told else _likeliest_separator(text, above))
    if (ends := piece_ends(file, separator, PIECE_BYTES)) is None:
        plain = separator if separator in _SEPARATORS else "\t"
        file, separator = rewritten(file, separator, plain), plain
        text, ends = _sample(file), piece_ends(file, separator, PIECE_BYTES)
        assert ends is not None
    rows = _rows(text, separator, above + SAMPLE_ROWS)
    layout = find_layout([[], *rows[1:]] if told else rows, file.title, settings)
    starts = record_starts(text.encode())[layout.start :]
    body = text_start(file) + int(starts[0]) if len(starts) else file.size
    notices, end = list(layout.notices), file.size
    offsets, last = _last_rows(file, body, separator)
    if count := footer_lines(last, layout.width, settings):
        notices.append(footer_notice(last[-count:]))
        end, last = offsets[-count], last[:-count]
    cuts = [body, *(cut for cut in ends if body < cut < end), end]
    pieces = [TextPiece(file, separator, layout, *s, settings.every_row) for s in pairwise(cuts)]
    totals: tuple[str, ...] = ()
    if re.search("(?i)tota|sum|gesamt", " ".join(cell for row in last for cell in row[:2])):
        totals = totals_rows(replace(pieces[-1], every_row=False).body(), settings.cell_rules)
    if totals:
        notices.append(totals_notice(totals, settings.every_row))
        pieces[-1] = replace(pieces[-1], totals=0 if settings.every_row else len(totals))
    if settings.every_row and any(_is_blank(r, layout) for r in (*rows[layout.start :], *last)):
        notices.append(BLANKS_KEPT)
    return RawTable(
        file.title,
        tuple(layout.places),
        tuple(pieces),
        False,
        separator,
        tuple(notices),
        top=rows[: layout.start + 3],
        footer=kept_words(last, layout.width, totals) if settings.every_row else (),
    )


def _is_blank(row: list[str], layout: Layout) -> bool:
    return max(len(row), 1) >= layout.width and not "".join(row).strip()


def _last_rows(file: File, body: int, separator: str) -> tuple[list[int], list[list[str]]]:
    """Where each of the last records starts, and its cells. Blank ones at the end add to them."""
    at = max(body, file.size - _TAIL_BYTES)
    tail = file.read(at, _TAIL_BYTES)
    inside = b'"' * (tail.count(b'"') % 2)  # The file ends outside quotes.
    starts = (record_starts(inside + tail)[int(at > body) :] - len(inside)).tolist()
    filled = len(tail.rstrip(b"\r\n " + separator.encode()))
    starts = starts[max(bisect_left(starts, filled) - LAST_ROWS, 0) :]
    lines = [tail[start:end].decode() for start, end in pairwise([*starts, len(tail)])]
    return [at + start for start in starts], list(csv_rows(lines, separator))


def _sample(file: File) -> str:
    """The first whole lines."""
    size = _SAMPLE_BYTES
    while len(head := file.read(0, size)) == size and head.count(b"\n") + head.count(b"\r") < 6:
        if size >= limits.LINE_BYTES:
            raise too_long(file, 0)
        size *= 4
    if len(head) == size:
        head = head[: max(head.rfind(b"\n"), head.rfind(b"\r")) + 1]
    return head.decode("utf-8-sig")


def _rows(text: str, separator: str, count: int) -> list[list[str]]:
    return list(islice(csv_rows(io.StringIO(text, newline=""), separator), count))


def _likeliest_separator(text: str, above: int) -> str:
    """The one that gives the most rows the same number of fields, leaving out `above` rows.

    clevercsv agrees, but makes a small `predict` take a third longer; `csv.Sniffer` has no answer
    for a file with a title or blank lines.
    """

    def rows(separator: str) -> list[list[str]]:
        found = _rows(text, separator, above + SAMPLE_ROWS)[above:]
        return [row for row in found if "".join(row).strip()]

    def steadiness(separator: str) -> tuple[int, int]:
        counts = Counter(map(len, rows(separator)))
        best = max(((n, fields) for fields, n in counts.items() if fields > 1), default=(0, 1))
        return best if 3 * best[0] >= counts[1] else (0, 1)

    if steadiness(best := max(_SEPARATORS, key=steadiness))[0]:
        return best
    # Spaces, if they give every row as many fields and it is not one column of short phrases.
    words = [list(filter(None, row)) for row in rows(" ")]
    steady = len(words) > 2 and len(set(map(len, words))) == 1 and len(words[0]) > 1
    return " " if steady and (len(words[0]) > 2 or re.search(r"\d", "".join(words[1]))) else ","
