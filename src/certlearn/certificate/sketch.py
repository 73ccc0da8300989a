"""What a saved file keeps of its rows, to tell later whether rows are old or have shifted.

No claim rests on any of it.
"""

import hashlib
import math
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from certlearn.certificate.record import Record
from certlearn.certificate.rungs import unit_hashes
from certlearn.data.columns import Column, Dataset, Rows, text_key
from certlearn.models.decimals import shortest_cut
from certlearn.support.arrays import Ints

Hashes = NDArray[np.uint64]

MOST_ROWS, MOST_CELLS = 20_000, 2_000_000
"""Of a larger table, evenly spaced rows are sketched."""
MOST_MARKED = 512
BITS_A_ROW = 8
"""About one in this many of all possible rows finds its bit set, so a set bit proves nothing."""
BINS, FEWEST_IN_BIN = 10, 5
_SIGMAS = 5
_FEWEST_DISTINCT = 12
"""Tables of fewer distinct rows can be the same by chance."""


class RowFilter(Record, frozen=True, kw_only=True):
    """A Bloom filter, with one hash, of some rows as `columns` and the target give them.

    Of `rows` rows, `singles` occurred once, and `doubles` other ones twice. The `marked` singles
    whose hash lies in the lowest `share` of its range each set one of the `bits`. `digest` stands
    for all the rows together, in any order.
    """

    columns: tuple[str, ...]
    rows: int
    singles: int
    doubles: int
    share: float
    marked: int
    bits: bytes
    digest: str | None

    def recognises(self, hashes: Hashes) -> bool:
        """Whether more of these rows are in it than chance could explain."""
        if len(hashes) == self.rows and _digest(hashes) == self.digest:
            return True
        if not (self.marked and self.bits and self.singles and self.rows):
            return False
        bits = np.unpackbits(np.frombuffer(self.bits, np.uint8))
        tried = _lowest(np.unique(hashes), self.share)
        hits, filled = int(bits[tried % np.uint64(len(bits))].sum()), float(bits.mean())
        # Good-Turing: a fresh row equals one of the singles with a chance of 2 x doubles / rows.
        doubles = self.doubles + 3 * math.sqrt(self.doubles) + 5
        repeated = -math.expm1(-2 * doubles / self.rows * len(hashes) / self.singles)
        repeats = min(self.marked * repeated, len(tried))
        expected = repeats + (len(tried) - repeats) * filled
        variance = repeats * (1 - repeated) + len(tried) * filled * (1 - filled)
        return hits > expected + _SIGMAS * (math.sqrt(variance) + 1)


class Spread(Record, frozen=True, kw_only=True, omit_defaults=True):
    """A column's rows in each bin. The last two bins are all other values, and missing ones.

    A number's bin is that of the first of `edges` that it does not exceed.
    """

    column: str
    edges: tuple[float, ...] = ()
    categories: tuple[str, ...] = ()
    rows: tuple[int, ...] = ()

    def rows_of(self, column: Column) -> Ints:
        others = len(self.edges) + len(self.categories)
        if column.kind == "text":
            places = {key: place for place, key in enumerate(self.categories)}
            found = [places.get(text_key(c, column.exact_case), others) for c in column.categories]
            bins = np.array([*found, others])[column.values]
        else:
            bins = np.searchsorted(self.edges, column.values)
        return np.bincount(np.where(column.missing, others + 1, bins), minlength=others + 2)


class Sketch(Record, frozen=True, kw_only=True):
    """`filters` of the rows, and the `spreads` of the columns that the model uses."""

    filters: tuple[RowFilter, ...]
    spreads: tuple[Spread, ...]


def sketch_of(rows: Rows, used: Sequence[str]) -> Sketch:
    """Whole rows are the easiest to tell apart, but a later table need only have `used` columns."""
    width = sum(field.kind != "dropped" for field in rows.schema.columns) + 1
    most = min(rows.count, MOST_ROWS, max(MOST_CELLS // width, MOST_MARKED))
    data = rows.take(np.arange(most) * rows.count // most)
    every = tuple(column.name for column in data.columns)
    column_sets = dict.fromkeys([every, tuple(name for name in every if name in used)])
    return Sketch(
        filters=tuple(_filter(names, row_hashes([data], names)) for names in column_sets),
        spreads=tuple(_spread(data.by_name[name]) for name in used),
    )


def row_hashes(blocks: Iterable[Dataset], names: Sequence[str]) -> Hashes:
    """A hash of each row's target and named columns, however their categories are numbered."""

    def of(block: Dataset) -> Hashes:
        hashes, columns = np.zeros(block.count, np.uint64), block.by_name
        for column in (block.target, *(columns[name] for name in names)):
            hashes = unit_hashes(0, (hashes ^ _words(column)).view(np.int64))
        return hashes

    return np.concatenate([of(block) for block in blocks])


def _words(column: Column) -> Hashes:
    if column.kind != "text":
        return np.where(column.missing, np.inf, column.values + 0.0).view(np.uint64)
    held = column.compacted()
    digests = b"".join(hashlib.sha256(key.encode()).digest()[:8] for key in (*held.categories, ""))
    return np.frombuffer(digests, "<u8")[held.values]


def _filter(names: tuple[str, ...], hashes: Hashes) -> RowFilter:
    distinct, repeats = np.unique(hashes, return_counts=True)
    singles = distinct[repeats == 1]
    share = min(MOST_MARKED / max(len(singles), 1), 1.0)
    marked = _lowest(singles, share)
    bits = np.zeros(BITS_A_ROW * len(marked), np.uint8)
    bits[marked % np.uint64(len(bits) or 1)] = 1
    return RowFilter(
        columns=names,
        rows=len(hashes),
        singles=len(singles),
        doubles=int(np.count_nonzero(repeats == 2)),
        share=share,
        marked=len(marked),
        bits=np.packbits(bits).tobytes(),
        digest=_digest(hashes) if len(distinct) >= _FEWEST_DISTINCT else None,
    )


def _lowest(hashes: Hashes, share: float) -> Hashes:
    return hashes[(hashes >> np.uint64(32)) < share * 2**32]


def _digest(hashes: Hashes) -> str:
    return hashlib.sha256(np.sort(hashes).astype("<u8").tobytes()).hexdigest()[:16]


def _spread(column: Column) -> Spread:
    """Bins at about the deciles, or the commonest categories. None speaks of only a few rows."""
    if column.kind == "text":
        held = column.compacted()
        counts = np.bincount(held.values + 1)[1:]
        common = np.argsort(-counts, kind="stable")[: 2 * BINS]
        names = (held.categories[code] for code in common if counts[code] >= FEWEST_IN_BIN)
        spread = Spread(column=column.name, categories=tuple(names))
    else:
        values = np.sort(column.values[~column.missing])
        levels, bins = np.unique(values), min(BINS, len(values) // FEWEST_IN_BIN)
        marks = np.searchsorted(levels, values[np.arange(1, bins) * len(values) // bins])
        gaps = np.unique(np.minimum(marks, len(levels) - 2)) if len(levels) > 1 else marks[:0]
        edges = (float(shortest_cut(*levels[gap : gap + 2].tolist())) for gap in gaps)
        spread = Spread(column=column.name, edges=tuple(edges))
    return replace(spread, rows=tuple(spread.rows_of(column).tolist()))
