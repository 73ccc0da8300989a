"""Numbers as people write them: `1,234.5`, `1.234,5`, `12%`, `$5`, `(7)`."""

import polars as pl

from certlearn.data.columns import Written

STYLES: tuple[Written, ...] = ("decimal point", "decimal comma")

_CURRENCY = (
    r"(?:[A-Z]{0,2}[$¢£¥₠-₿฿]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL|kr\.?|zł)"
)
_PARTS = (
    rf"^(?P<before>[-+(]?) ?(?P<currency>{_CURRENCY})? ?(?P<sign>[-+(]?)"
    r"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9.,])?)(?P<power>[eE][-+]?[0-9]{1,4})?"
    rf" ?(?P<unit>%|{_CURRENCY})?(?P<after>[-)]?)$"
)
_GROUPED = r"[1-9][0-9]{0,2}(?: [0-9]{3})+|[1-9][0-9]{0,2}(?:'[0-9]{3})+"
_DIGITS = {
    "decimal point": rf"^(?:[0-9]*|[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+|{_GROUPED}"
    r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:\.[0-9]*)?$",
    "decimal comma": rf"^(?:[0-9]*|[1-9][0-9]{{0,2}}(?:\.[0-9]{{3}})+|{_GROUPED})(?:,[0-9]+)?$",
}
_INFINITE = r"^[-+]?(?i:inf|infinity|∞)$"
_LOOKS_LIKE_A_NUMBER = rf"^[^A-Za-z]*(?:{_CURRENCY}[^A-Za-z]*)?[0-9０-９]|{_INFINITE}"


def may_hold_numbers(cells: pl.Series) -> bool:
    """A quick test that spares plain text the work of `read_numbers`."""
    return bool(cells.str.contains(_LOOKS_LIKE_A_NUMBER).any())


def read_numbers(cells: pl.Series) -> pl.DataFrame:
    """Each cell's value in each of the `STYLES` (null if it has none), and its `unit`.

    The digits go to the parser as one decimal, so `7%` is exactly the float that `0.07` is.
    """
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
    infinite = pl.col("cell").str.contains(_INFINITE)

    def value(style: Written, marks: str) -> pl.Expr:
        digits = pl.col("digits").str.replace_all(marks, "").str.replace(",", ".", literal=True)
        size = pl.concat_str(digits, pl.lit("e"), power).cast(pl.Float64, strict=False)
        signed = pl.when(signs.is_in(["", "+"])).then(size).when(signs.is_in(["-", "()"]))
        fits = pl.col("digits").str.contains(_DIGITS[style])
        return pl.when(infinite).then(float("inf")).when(fits).then(signed.then(-size)).alias(style)

    return parts.select(
        value("decimal point", "[,' ]"),
        value("decimal comma", "[.' ]"),
        unit=pl.coalesce("unit", "currency"),
    )


def zero_padded(cells: pl.Series) -> pl.Series:
    """The cells such as `00123`, which are codes and would be spoilt as numbers."""
    # Comparing is many times quicker than a pattern, and leaves few cells to match.
    near = cells.filter((cells >= "00") & (cells < "0:"))
    return near.filter(near.str.contains("^0[0-9]+$")) if len(near) else near
