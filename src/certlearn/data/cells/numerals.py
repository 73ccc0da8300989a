"""Numbers as people write them: `1,234.5`, `1.234,5`, `12%`, `$5`, `(7)`, `<5`."""

import numpy as np
import polars as pl

from certlearn.data.columns import Written

STYLES: tuple[Written, ...] = ("decimal point", "decimal comma")

_CURRENCY = (
    r"(?:[A-Z]{0,2}[$¢£¥₠-₿฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr\.?|zł)"
)
_PARTS = (
    rf"^(?P<limit>[<>]=?|[≤≥])? ?(?P<before>[-+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<sign>[-+(]?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.,])?)(?P<power>[eE][-+]?[0-9]{1,4})?"
    rf" ?(?P<unit>%|{_CURRENCY})?(?P<after>[-)]?)(?P<plus>\+)?$"
)
_GROUPED = r"[1-9][0-9]{0,2}(?: [0-9]{3})+|[1-9][0-9]{0,2}(?:'[0-9]{3})+"
_DIGITS = {
    "decimal point": rf"^(?:[0-9]*|[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+|{_GROUPED}"
    r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?$",
    "decimal comma": rf"^(?:[0-9]*|[1-9][0-9]{{0,2}}(?:\.[0-9]{{3}})+|{_GROUPED})(?:,[0-9]+)?$",
}
_INFINITE = r"^[-+]?(?i:inf|infinity|∞)$"
_DATE = r"^[0-9]+[-/][0-9]+[-/][0-9]"
LOOKS_LIKE_A_NUMBER = rf"^[^A-Za-z]*(?:{_CURRENCY}[^A-Za-z]*)?[0-9０-９]|{_INFINITE}"


def read_numbers(cells: pl.Series) -> pl.DataFrame:
    """Each cell's value in each of the `STYLES` (or null or NaN), its `unit`, and `limit`.

    A limit such as `<5` or `>90` lies a thousandth of its size beyond the number, so that a cut
    can fall between the two; `<=5` and `30+` are the number itself.
    The digits go to the parser as one decimal, so `7%` is exactly the float that `0.07` is.
    """
    alike = cells.str.contains(LOOKS_LIKE_A_NUMBER)
    if not alike.any() or cells.filter(alike).str.contains(_DATE).all():  # Spare the work.
        empty: dict[str, object] = dict.fromkeys(STYLES, np.full(len(cells), np.nan))
        limits = np.zeros(len(cells), bool)
        return pl.DataFrame({**empty, "unit": cells.clear(len(cells)), "limit": limits})
    cell = (
        pl.first()
        .str.replace_all("[²³¹¼-¾\u2070-\u209f]", "?")  # NFKC would turn these into plain digits.
        .str.normalize("NFKC")
        .str.replace_many(["−", "–", "’"], ["-", "-", "'"])
    )
    parts = cells.to_frame().select(cell.str.extract_groups(_PARTS).struct.unnest(), cell=cell)
    signs = pl.concat_str("before", "sign", "after")
    percent = (pl.col("unit") == "%").fill_null(False)
    power = pl.col("power").str.slice(1).cast(pl.Int32).fill_null(0) - 2 * percent.cast(pl.Int32)
    limit = pl.coalesce("limit", "plus")
    infinite = pl.col("cell").str.contains(_INFINITE)

    def value(style: Written, marks: str) -> pl.Expr:
        digits = pl.col("digits").str.replace_all(marks, "").str.replace(",", ".", literal=True)
        size = pl.concat_str(digits, pl.lit("e"), power).cast(pl.Float64, strict=False)
        signed = pl.when(signs.is_in(["", "+"])).then(size).when(signs.is_in(["-", "()"]))
        fits = pl.col("digits").str.contains(_DIGITS[style])
        number = signed.then(-size)
        step = pl.when(size == 0).then(1).otherwise(size) / 1000
        beyond = pl.when(limit == "<").then(number - step).when(limit == ">").then(number + step)
        found = pl.when(infinite).then(float("inf")).when(fits).then(beyond.otherwise(number))
        return found.alias(style)

    return parts.select(
        value("decimal point", "[,' ]"),
        value("decimal comma", "[.' ]"),
        unit=pl.coalesce("unit", "currency"),
        limit=limit.is_not_null(),
    )


def value_of(cell: str, style: Written) -> float:
    """The value of one cell that can be read in this style."""
    return read_numbers(pl.Series([cell]))[style].item()


def zero_padded(cells: pl.Series) -> pl.Series:
    """The cells such as `00123`, which are codes and would be spoilt as numbers."""
    # Comparing is many times quicker than a pattern, and leaves few cells to match.
    near = cells.filter((cells >= "00") & (cells < "0:"))
    return near.filter(near.str.contains("^0[0-9]+$")) if len(near) else near
