"""Growth functions, and the VC bounds that rest on them."""

from collections.abc import Callable
from fractions import Fraction

from flint import arb

from certlearn.bounds.arguments import MOST_ROWS, as_written, chance, number, row_count
from certlearn.bounds.balls import Number, ball, nats, precise
from certlearn.bounds.finite import log_size
from certlearn.bounds.results import Bound, Count, SampleSize, likely
from certlearn.bounds.steps import least
from certlearn.bounds.tails import log_cdf
from certlearn.support.errors import InputError
from certlearn.support.options import one_of, whole

# An exact count has about this many terms, each of up to 50 times as many bits.
_MOST_DIMENSIONS = 10_000


def _subsets(most: int, n: int) -> int:
    """Σ C(n, i) over i <= most."""
    total = term = 1
    for i in range(min(most, n)):
        term = term * (n - i) // (i + 1)
        total += term
    return total


# For each class: its growth function of (n >= 1, d), and its VC dimension as a function of d.
_CLASSES: dict[str, tuple[Callable[[int, int], int], Callable[[int], int]]] = {
    "threshold": (lambda n, d: n + 1, lambda d: 1),
    "two-way-threshold": (lambda n, d: 2 * n, lambda d: 2),
    "interval": (lambda n, d: _subsets(2, n), lambda d: 2),
    "box": (lambda n, d: _subsets(2 * d, n), lambda d: 2 * d),
    "halfspace": (lambda n, d: 2 * _subsets(d, n - 1), lambda d: d + 1),
    "halfspace-through-origin": (lambda n, d: 2 * _subsets(d - 1, n - 1), lambda d: d),
}


def _named(family: str, dimensions: int) -> tuple[str, int]:
    name = one_of(family, "family", tuple(_CLASSES))
    d = whole(dimensions, "dimensions", 1, _MOST_DIMENSIONS)
    if d > 1 and name in ("threshold", "two-way-threshold", "interval"):
        raise InputError(f"The class {name!r} has one dimension, got {d}. For more, use 'box'.")
    return name, d


def growth(family: str, rows: int, dimensions: int = 1) -> Count:
    """`growth`: the most labellings that a class gives `rows` points.

    The classes are "threshold", "two-way-threshold", "interval", "box" (inside positive; by
    Sauer's lemma), "halfspace" and "halfspace-through-origin" (Cover's counts).

    Args:
        family: One of the names above.
        rows: n, the number of points.
        dimensions: d, the number of coordinates of a point.
    """
    (name, d), n = _named(family, dimensions), row_count(rows)
    attained = name != "box" or d == 1 or n <= 2 * d
    return Count("growth", _CLASSES[name][0](n, d) if n else 1, attained)


def vc_dimension(family: str, dimensions: int = 1) -> int:
    """The most points that one of the classes of `growth` can label in every way.

    Args:
        family: The name of a class of `growth`.
        dimensions: d, the number of coordinates of a point.
    """
    name, d = _named(family, dimensions)
    return _CLASSES[name][1](d)


def sauer(vc_dimension: int, rows: int) -> Count:
    """`growth`, by Sauer's lemma: at most Σ C(n, i) over i <= v labellings.

    Args:
        vc_dimension: v, the VC dimension of the class, or a ceiling on it.
        rows: n, the number of points.
    """
    v, n = whole(vc_dimension, "vc_dimension", 0, 2 * _MOST_DIMENSIONS), row_count(rows)
    return Count("growth", _subsets(v, n), attained=n <= v)


@precise
def vc(
    mean: Number,
    rows: int,
    delta: Number,
    *,
    vc_dimension: int | None = None,
    labellings: int | None = None,
    form: str = "relative",
) -> Bound:
    """`vc`: a ceiling on the true 0/1 error of every model of a class, from its sample error.

    With c = ln(4·Π(2n)/δ)/n it is (√c + √(c + mean))², or mean + √(8c) if `form` is "additive".
    Give the class's `vc_dimension`, or `labellings` = Π(2n), the worst case on *twice* the rows.
    Either may be too high, but never too low: a figure found on the user's own rows is not valid.

    Args:
        mean: The model's mean loss on the rows.
        rows: The number of independent rows.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        vc_dimension: v, the VC dimension of the class, or a ceiling on it.
        labellings: Π(2n), the most labellings that the class gives 2n points.
        form: "relative" or "additive".
    """
    n, share = row_count(rows, 1), ball(number(mean, "mean", 0, 1))
    if (vc_dimension is None) == (labellings is None):
        raise InputError("Give exactly one of vc_dimension and labellings.")
    if labellings is None:
        v = whole(vc_dimension, "vc_dimension")
        log_growth = 2 * n * arb.const_log2() + log_cdf(v, 2 * n, Fraction(1, 2))
    else:
        log_growth = log_size(labellings, "labellings")
    c = (log_growth + nats(chance(delta), 2)) / n
    if one_of(form, "form", ("relative", "additive")) == "additive":
        return likely("vc", "true error", share + (8 * c).sqrt(), delta)
    return likely("vc", "true error", (c.sqrt() + (c + share).sqrt()) ** 2, delta)


def vc_rows(vc_dimension: int, max_error: Number, delta: Number, mean: Number = 0) -> SampleSize:
    """`vc`: the fewest rows at which a sample error of `mean` certifies `max_error`.

    Args:
        vc_dimension: v, the VC dimension of the class, or a ceiling on it.
        max_error: ε, the true error to be shown.
        delta: The allowed chance of failure; 0.05 for 95% confidence.
        mean: The error expected on the rows.
    """
    target = as_written(chance(max_error, "max_error"))

    def enough(rows: int) -> bool:
        return vc(mean, rows, delta, vc_dimension=vc_dimension).value <= target

    if (rows := least(enough, 1, MOST_ROWS)) is None:
        raise InputError(
            f"No sample of up to {MOST_ROWS:.0e} rows certifies {max_error} at an error of {mean}. "
            "Raise max_error."
        )
    return SampleSize("vc", rows, float(rows), float(delta))
