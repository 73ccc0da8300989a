"""Records and fields in the bytes of a delimited file, found without parsing its cells."""

import numpy as np

from certlearn.support.arrays import Ints

_QUOTE, _NEWLINE, _ZERO = b'"\n0'
_CACHED_BYTES = 1 << 16


def last_record_end(data: bytes) -> int:
    return int(record_starts(data + b" ")[-1]) if b'"' in data else data.rfind(b"\n") + 1


def is_strict(data: bytes, separator: str) -> bool:
    """Whether quotes stand only around whole cells, and every CR is followed by LF."""
    if b"\r" in data and data.count(b"\r") != data.count(b"\r\n"):
        return False
    if b'"' not in data:
        return True
    codes = np.frombuffer(b"\n" + data + b"\n", np.uint8)
    quotes = np.flatnonzero(codes == _QUOTE)
    allowed = np.isin(np.arange(256), list(b'"\r\n' + separator.encode()))
    return bool(allowed[codes[quotes[::2] - 1]].all() and allowed[codes[quotes[1::2] + 1]].all())


def _outside_quotes(data: bytes, byte: int) -> Ints:
    codes = np.frombuffer(data, np.uint8)
    found = np.flatnonzero(codes == byte)
    if b'"' not in data:
        return found
    return found[np.searchsorted(np.flatnonzero(codes == _QUOTE), found) % 2 == 0]


def record_starts(data: bytes) -> Ints:
    starts = np.concatenate([[0], _outside_quotes(data, _NEWLINE) + 1])
    return starts[starts < len(data)]


def field_counts(data: bytes, separator: str) -> Ints:
    edges = np.append(record_starts(data), len(data))
    return np.diff(np.searchsorted(_outside_quotes(data, ord(separator)), edges)) + 1


def has_padding(data: bytes, separator: str) -> bool:
    """Whether any field may start with a zero and another digit."""
    codes = np.frombuffer(data, np.uint8)
    for start in range(0, len(codes), _CACHED_BYTES):
        run = codes[start : start + _CACHED_BYTES + 2]
        opens = (run[:-2] <= _QUOTE) | (run[:-2] == ord(separator))  # Also after white space.
        if (opens & (run[1:-1] == _ZERO) & (run[2:] - _ZERO < 10)).any():
            return True
    return data[:1] == b"0" and data[1:2].isdigit()
