"""Options that several jobs share, read the same way everywhere."""

from fractions import Fraction
from numbers import Integral

from certlearn.support.errors import InputError, suggestion

Share = float | str | Fraction


def exact_number(value: Share, name: str, example: str) -> Fraction:
    """The decimal that the user wrote, not its nearest float. `5%` is 1/20."""
    text = str(value).strip()
    try:
        if isinstance(value, Fraction):
            return value
        float(text.removesuffix("%"))
        if abs(int(text.lower().removesuffix("%").partition("e")[2] or 0)) > 400:
            raise ValueError(text)
        return Fraction(text[:-1].strip()) / 100 if text.endswith("%") else Fraction(text)
    except ValueError:
        raise InputError(f"{name} must be a number such as {example}, got {text!r}.") from None


def delta_of(confidence: Share) -> Fraction:
    """The allowed chance of failure, for a confidence given as 0.95, 95 or "95%"."""
    level = exact_number(confidence, "confidence", "0.95, 95 or 95%")
    if level > 1 and not str(confidence).strip().endswith("%"):
        level /= 100
    if not Fraction(1, 2) <= level < 1:
        raise InputError(
            f"confidence must be at least 50% and below 100%, got {confidence}. "
            "For a 5% chance of failure, use 0.95."
        )
    return 1 - level


def rate(value: Share, name: str, *, closed: bool = False) -> Fraction:
    """A share given as 0.02 or "2%": inside (0, 1), or [0, 1] if `closed`."""
    share = exact_number(value, name, "0.02 or 2%")
    if not (0 <= share <= 1 if closed else 0 < share < 1):
        span = "from 0 to 1" if closed else "above 0 and below 1"
        raise InputError(f"{name} must be {span}, got {value}. Write 2% as 0.02 or 2%.")
    return share


def whole(value: object, name: str, least: int = 0, most: int | None = None) -> int:
    """A whole number within limits, as a Python int (NumPy integers overflow)."""
    number = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if number is None or number < least or (most is not None and number > most):
        span = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, got {value!r}.")
    return number


def one_of(value: str, name: str, choices: tuple[str, ...]) -> str:
    """`value`, if it is among the choices."""
    if value not in choices:
        raise InputError(f"Unknown {name} {value!r}. {suggestion(str(value), choices)}")
    return value
