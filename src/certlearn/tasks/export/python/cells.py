"""The functions with which an exported module reads cells as the package does."""

from collections.abc import Collection

from certlearn.data.cells.text import GUARDED, MISSING_MARKS, ODD_SPACE, SPACES
from certlearn.data.labels import NUMBER
from certlearn.tasks.export.plan import Reading

_CELL = f'''
_SPACES = {SPACES!a}


def _cell(row, name):
    """The cell under this name, or else under the one name that differs only in case or spaces."""
    try:
        return row[name]
    except LookupError:
        keys = {{key: unicodedata.normalize("NFC", str(key)).strip(_SPACES) for key in row.keys()}}
    for spelled in (str, str.lower, lambda text: _unadorned(text).lower()):
        if len(found := [key for key in keys if spelled(keys[key]) == spelled(name)]) == 1:
            return row[found[0]]
    raise KeyError(name)


def _unadorned(text):
    """Text with plain spaces, and without the apostrophe that guards a formula in a CSV file."""
    text = re.sub({ODD_SPACE!a}, " ", text)
    return re.sub({GUARDED!a}, r"\\1", text)
'''
_TEXT = '''
def _text(cell, exact_case=False):
    """A cell without outer spaces or single quotes, or None if it is empty."""
    if cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "NaT", "<NA>")):
        return None
    text = str(cell)
    if isinstance(cell, numbers.Real):
        text = text.removesuffix(".0")
    text = unicodedata.normalize("NFC", text).strip(_SPACES)
    text = re.sub(r"^'([^']*)'$", r"\\1", text).strip(_SPACES)
    text = re.sub(r"\\r\\n?", "\\n", text){}
    return (text if exact_case else text.lower()) or None
'''
_UNADORN = "\n    text = _unadorned(text).strip(_SPACES)"
_UNLESS = '''
def _unless(cell, marks, codes):
    """The cell, or None if it is one of the texts or numbers that were declared missing."""
    text = (_text(cell) or "").removesuffix(" 00:00:00")
    bare = re.sub(r"^([-+]?[0-9]+),([0-9]{1,2}|[0-9]{4,})$", r"\\1.\\2", text)
    is_number = re.fullmatch(r"(?!0[0-9])[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)(e[-+]?[0-9]+)?", bare)
    return None if text in marks or (is_number and float(bare) in codes) else cell
'''
_CATEGORY = f'''
def _category(cell, same, apart=()):
    """The category that a cell stands for: 1.0 may be 1, and 1 may be true."""
    text = _text(cell)
    if text is None or text in apart:
        return text
    is_number = re.fullmatch({NUMBER.pattern!r}, text)
    return same.get(Decimal(text) if is_number else text, text)
'''
_MISSING = f"""
def _is_missing(text):
    return text is None or text in {MISSING_MARKS!a}
"""
_NUMBER = '''
def _number(cell, flags=False, comma=False, largest=None):
    """A finite float, or None if the cell is missing."""
    text = _text(cell)
    if _is_missing(text):
        return None
    if flags and text in ("false", "true"):
        return float(text == "true")
    if comma and isinstance(cell, str) and re.search(r"\\.[0-9]{3}$", text):
        raise ValueError(f"{cell!r} is ambiguous, since the model learned decimal commas")
    if "_" in text or not math.isfinite(value := float(text)):
        raise ValueError(f"{cell!r} is not a finite number")
    if largest is not None and abs(value) > largest:
        raise ValueError(f"{cell!r} is too large for a column in percent: give 6.5% as 0.065")
    return value
'''
_DATE = '''
def _date(cell):
    """Days since 1970-01-01 UTC, from a date or its ISO text, or None if the cell is missing."""
    text = _text(cell)
    if _is_missing(text):
        return None
    moment = datetime.fromisoformat(text.upper().replace("Z", "+00:00"))
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=timezone.utc)
    since = moment - datetime(1970, 1, 1, tzinfo=timezone.utc)
    return float(since // timedelta(microseconds=1)) / 86400000000.0
'''


def read_call(reading: Reading) -> str:
    """The expression that reads a column from `row`."""
    field, cell = reading.field, f"_cell(row, {reading.source!r})"
    if reading.marks:
        cell = f"_unless({cell}, {reading.marks!r}, {reading.codes!r})"
    options: dict[str, object] = {}
    if field.kind == "number":
        options = {"flags": reading.flags, "comma": reading.comma, "largest": reading.largest}
    elif reading.same:
        options = {"same": reading.same, "apart": reading.apart}
    elif field.kind == "text":
        options = {"exact_case": field.exact_case}
    given = "".join(f", {name}={value!r}" for name, value in options.items() if value)
    return f"_{'category' if reading.same else field.kind}({cell}{given})"


def imports(readings: Collection[Reading]) -> list[str]:
    lines = {
        "import math": True,
        "import numbers\nimport re\nimport unicodedata": bool(readings),
        "from datetime import datetime, timedelta, timezone": "date" in _kinds(readings),
        "from decimal import Decimal": any(reading.same for reading in readings),
    }
    return [line for line, needed in lines.items() if needed]


def helpers(readings: Collection[Reading]) -> list[str]:
    """The source of the functions that `read_call` uses for these columns."""
    kinds = _kinds(readings)
    sources = {
        _CELL: kinds,
        _TEXT.format(_UNADORN * any(reading.version > 1 for reading in readings)): kinds,
        _UNLESS: any(reading.marks for reading in readings),
        _CATEGORY: any(reading.same for reading in readings),
        _MISSING: kinds - {"text"},
        _NUMBER: "number" in kinds,
        _DATE: "date" in kinds,
    }
    return [source.strip() for source, needed in sources.items() if needed]


def _kinds(readings: Collection[Reading]) -> set[str]:
    return {reading.field.kind for reading in readings}
