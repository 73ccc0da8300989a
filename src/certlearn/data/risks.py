"""Signs that the rows are not independent draws from one source, or that a column misleads.

These are warnings only. They change neither the rows nor the problem statement.
"""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from certlearn.data.columns import Column, Dataset
from certlearn.data.notices import Notices
from certlearn.support.arrays import Floats, Ints
from certlearn.support.errors import quoted

_WINDOWS, _WINDOW_ROWS = 4, 16_384
_LEAST_ROWS = 20
_FALSE_ALARM = 1e-4
_ODD_NUMBER = np.uint64(0x9E3779B97F4A7C15)
_USUAL_CODES = [
    *(-1, -7, -8, -9),
    *(
        sign * (10**digits - less)
        for sign in (1, -1)
        for digits in range(2, 10)
        for less in (1, 2, 3)
    ),
]
_SHARED_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid)$)|[a-z]I[dD]$")
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|key|index)$)|[a-z]I[dD]$|^Unnamed: ")


def sample_positions(count: int) -> Ints:
    """Every row of a small table; of a large one, a few runs spread from its start to its end."""
    if count <= _WINDOWS * _WINDOW_ROWS:
        return np.arange(count)
    starts = np.arange(_WINDOWS) * (count - _WINDOW_ROWS) // (_WINDOWS - 1)
    return (starts[:, None] + np.arange(_WINDOW_ROWS)).ravel()


def risk_notices(sample: Dataset, columns: Sequence[Column]) -> Iterator[str]:
    """Look at the rows of `sample_positions`, and at those of its columns that models may use."""
    if sample.count < _LEAST_ROWS:
        return
    notices, ordinary = Notices(), []
    for column in columns:
        if _looks_like_an_id(column):
            notices.add(
                "The values of {columns} look like ids or row numbers. A model that uses them "
                "learns this file, and the ceiling says nothing of rows numbered later. "
                "Leave them out with --drop.",
                column.name,
            )
            continue
        ordinary.append(column)
        if (code := _special_code(column)) is not None:
            notices.add(
                f"In {{columns}}, {code:.15g} comes often and lies far from the other values. If "
                f"it is a code for no value, add --missing-value {code:.15g}, or to keep it a "
                'number in other columns, declare it as "missing" with --schema.',
                column.name,
            )
        if _copies(column, sample.target):
            notices.add(
                "The target can be read off {columns}. If that is not known at the time of "
                "prediction, the ceiling will not hold in use: leave it out with --drop.",
                column.name,
            )
        elif sample.groups is None and _repeats_an_id(column):
            notices.add(
                "Ids repeat in {columns}. Rows that share one are seldom independent, as the "
                "ceiling assumes. Count them as one unit with --group.",
                column.name,
            )
    yield from notices
    if sample.groups is None:
        yield from _duplicates(sample, ordinary)
    yield from _order(sample)


def _all_whole(values: Floats) -> bool:
    return bool((values[:8] % 1 == 0).all() and (values % 1 == 0).all())


def _looks_like_an_id(column: Column) -> bool:
    values = column.values
    if column.kind == "text":
        return bool(np.count_nonzero(np.bincount(values + 1)) >= 0.98 * len(values))
    if column.kind == "date" or not _all_whole(values):
        return False
    ordered, steps = np.sort(values), np.diff(values)
    if (ordered[1:] == ordered[:-1]).any():
        return False
    dense = ordered[-1] - ordered[0] < 1.2 * len(values)
    return bool(dense or (steps > 0).all() or (steps < 0).all() or _ID_NAME.search(column.name))


def _repeats_an_id(column: Column) -> bool:
    if not _SHARED_ID_NAME.search(column.name):
        return False
    values = column.values[~column.missing]
    return _LEAST_ROWS <= len(np.unique(values)) < len(values)


def _copies(column: Column, target: Column) -> bool:
    """Whether the column is the target under other names, or for a quantity, in other units."""
    if target.kind != "text":
        if column.kind == "text" or not np.ptp(column.values) > 0 < np.ptp(target.values):
            return False
        with np.errstate(all="ignore"):
            return bool(abs(np.corrcoef(column.values, target.values)[0, 1]) > 0.9999)
    labels = len(target.categories)
    if len(np.unique(column.values[: 4 * labels + 16])) > labels + 1:
        return False
    values, codes = np.unique(column.values, return_inverse=True)
    if len(values) > labels + 1:
        return False
    pairs = np.bincount(codes * labels + target.values, minlength=len(values) * labels)
    table = pairs.reshape(len(values), labels)
    wrong, baseline = table.sum() - table.max(axis=1).sum(), table.sum() - table.sum(axis=0).max()
    return bool(baseline >= 3 and wrong <= 0.01 * baseline)


def _special_code(column: Column) -> float | None:
    """A much repeated value far from the rest, which may stand for "unknown"."""
    if column.kind != "number" or not len(present := column.values[~column.missing]):
        return None
    if not any(_may_be_a_code(present, end) for end in (present.min(), present.max())):
        return None
    values, counts = np.unique(present, return_counts=True)
    repeated = counts >= max(5, 0.005 * counts.sum())
    usual = repeated & np.isin(values, _USUAL_CODES)
    ends = np.isin(np.arange(len(values)), [0, len(values) - 1])
    for place in np.flatnonzero(usual | (repeated & ends & (values != 0))):
        rest = np.setdiff1d(np.flatnonzero(~usual), [place])
        if len(rest) < 5:
            continue
        code, low, high = values[place], values[rest[0]], values[rest[-1]]
        gap, nearest = max(low - code, code - high), rest[0] if code < low else rest[-1]
        odd = usual[place] and (code < 0 <= low or gap > (high - low) / 10)
        if counts[place] >= 3 * counts[nearest] and (odd or gap > 3 * (high - low)):
            return float(code)
    return None


def _may_be_a_code(values: Floats, end: float) -> bool:
    """A quick look at the least or greatest value, which spares most columns a sort."""
    if end in _USUAL_CODES:
        return True
    if not end or not 5 <= len(rest := values[values != end]) <= len(values) - 5:
        return False
    low, high = rest.min(), rest.max()
    return bool(0 < 3 * (high - low) < max(low - end, end - high))


def _duplicates(sample: Dataset, columns: Sequence[Column]) -> Iterator[str]:
    """Rows repeat by chance if their columns take few values, or depend on each other."""
    everything = (*columns, sample.target)
    different = _different_rows(everything)
    found = sample.count - different
    if found < max(5, 0.05 * sample.count):
        return
    if found <= 4 * (sample.count - _different_rows(everything, shuffle=True)):
        return
    # Chance is ruled out by a finely measured column that the coarse ones do not determine,
    # or if every half of the columns tells nearly all the different rows apart.
    coarse = [column for column in columns if not _is_fine(column, different)]
    measured = len(coarse) < len(columns) and _different_rows(coarse) < 0.9 * different
    middle = len(everything) // 2
    halves = (everything[:middle], everything[middle:], everything[::2], everything[1::2])
    merged = different - min(map(_different_rows, halves))
    if measured or (middle >= 3 and merged <= min(found / 2, different / 10)):
        yield (
            f"About {found / sample.count:.0%} of the rows are exact duplicates of others, far "
            "more than chance gives. Copies of one record are not independent draws, and make "
            "the ceiling too low. If these are copies, name the column that ties them with "
            "--group, or keep one of each; rows that are merely alike must all stay."
        )


def _different_rows(columns: Sequence[Column], shuffle: bool = False) -> int:
    generator, mixed = np.random.default_rng(0), np.zeros(1, np.uint64)
    for column in columns:
        bits = column.values.astype(np.float64).view(np.uint64)
        mixed = (mixed ^ (generator.permutation(bits) if shuffle else bits)) * _ODD_NUMBER
        mixed ^= mixed >> np.uint64(32)
    return len(np.unique(mixed))


def _is_fine(column: Column, different_rows: int) -> bool:
    """Whether most rows have a value of their own, on a scale with room for many more."""
    if column.kind == "text":
        return False
    steps = np.diff(np.unique(column.values[~column.missing]))
    return len(steps) >= max(30, different_rows / 2) and bool(np.median(steps) >= 10 * steps.min())


def _order(sample: Dataset) -> Iterator[str]:
    target, name = sample.target, quoted(sample.target.name)
    values = target.values
    if sample.groups is not None:  # Rows of one group may well be alike, and lie together.
        values = values[np.sort(np.unique(sample.groups, return_index=True)[1])]
    kinds, counts = np.unique(values, return_counts=True)
    if len(kinds) < 2:
        return
    steps = np.diff(values)
    if target.kind == "text":
        in_runs = np.count_nonzero(steps) == len(kinds) - 1
        traits = [values == kinds[place] for place in np.argsort(-counts, kind="stable")[:10]]
    else:
        in_runs = bool((steps >= 0).all() or (steps <= 0).all())
        traits = [values <= cut for cut in np.quantile(values, [0.25, 0.5, 0.75])]
    log_orders = math.lgamma(len(values) + 1) - sum(math.lgamma(n + 1) for n in counts.tolist())
    if in_runs and log_orders > -math.log(_FALSE_ALARM):
        yield (
            f"The rows are sorted by the target {name}. The order does no harm, but if each "
            "label's rows were collected apart, the ceiling holds only for this mix of labels. "
            "To bound the error on one label, fit with --positive and --min-sensitivity."
            if target.kind == "text"
            else f"The rows are sorted by the target {name}. The order does no harm, but if rows "
            "were chosen by their target, the ceiling holds only for this mix of them."
        )
    elif len(traits) * min(_drift_chance(trait.astype(float)) for trait in traits) < _FALSE_ALARM:
        yield (
            f"The target {name} drifts with row order. If the rows are in order of time or come "
            "in batches, future rows may differ and the ceiling may not hold for them. Count "
            "each batch as one unit with --group, or check the model on later rows with certify."
        )


def _drift_chance(trait: Floats) -> float:
    """Roughly, the chance that rows in random order stray as far from their mean (Kolmogorov)."""
    if not (spread := len(trait) * float(trait.var())):
        return 1.0
    return 2 * math.exp(-2 * float(np.abs(np.cumsum(trait - trait.mean())).max()) ** 2 / spread)
