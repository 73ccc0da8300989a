"""A quick test for cells that are text however they are read."""

import re
from collections.abc import Sequence

from certlearn.data.cells.dates import LOOKS_LIKE_A_DATE
from certlearn.data.cells.numerals import LOOKS_LIKE_A_NUMBER

_MOST = 1_000
_WORDS = f"(?!{LOOKS_LIKE_A_NUMBER}|{LOOKS_LIKE_A_DATE})[A-Za-z](?:[ -~]{{0,200}}[!-~])?"


def are_plain_words(cells: Sequence[object]) -> bool:
    """Whether these distinct cells are a column's categories just as they stand.

    None needs tidying, none could be a number or a date, and no two differ only in letter case.
    """
    if not 0 < len(cells) <= _MOST:
        return False
    matches = re.compile(_WORDS).fullmatch
    return len({c.lower() for c in cells if type(c) is str and matches(c)}) == len(cells)
