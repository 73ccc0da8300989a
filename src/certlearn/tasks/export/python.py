"""A model as a Python function that needs only the standard library."""

from collections.abc import Iterator

from certlearn.data.cells.text import MISSING_MARKS, SPACES
from certlearn.data.columns import text_key
from certlearn.data.labels import label_values
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Node, Scored, Sum, used_columns
from certlearn.models.model import Model
from certlearn.support.errors import InputError

_MAX_INDENT = 95  # Python allows 100 levels.
_TAB = "    "

_TEXT = f'''
def _text(cell, exact_case=False):
    """A cell without outer spaces or single quotes, or None if it is empty."""
    if cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "NaT", "<NA>")):
        return None
    text = str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
    spaces = {SPACES!a}
    text = unicodedata.normalize("NFC", text).strip(spaces)
    text = re.sub(r"^'([^']*)'$", r"\\1", text).strip(spaces)
    text = re.sub(r"\\r\\n?", "\\n", text)
    return (text if exact_case else text.lower()) or None
'''
_MISSING = f"""
def _is_missing(text):
    return text is None or text in {MISSING_MARKS!a}
"""
_NUMBER = '''
def _number(cell):
    """A finite float, or None if the cell is missing."""
    text = _text(cell)
    if _is_missing(text):
        return None
    if abs(float(text)) == float("inf"):
        raise ValueError(f"{cell!r} is not a finite number")
    return float(text)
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


def python_text(model: Model) -> str:
    """A module whose `predict(row)` takes a mapping from column names to cells."""
    writer, form = _Writer(model), model.form
    assert not isinstance(form, Scored)
    fields = [writer.fields[name] for name in used_columns(form)]
    kinds = {field.kind for field in fields}
    reads = [
        f"{_TAB}{field.name!r}: _{field.kind}(row[{field.name!r}]"
        f"{', exact_case=True' if field.exact_case and field.kind == 'text' else ''}),"
        for field in fields
    ]
    body = [
        '"""The answer for one row, given as a mapping from column names to cells."""',
        *(["cells = {", *reads, "}"] if reads else []),
        *(writer.sum_lines(form) if isinstance(form, Sum) else writer.node_lines(form, 0)),
    ]
    imports = ["import re", "import unicodedata"] if kinds else []
    imports += ["from datetime import datetime, timedelta, timezone"] * ("date" in kinds)
    helpers = {_TEXT: kinds, _MISSING: kinds - {"text"}}
    helpers |= {_NUMBER: kinds & {"number"}, _DATE: kinds & {"date"}}
    # Python would obey "coding: name" in a comment on either of the first two lines.
    header = ["# Exported by certlearn.", "#", *(f"# {line}" for line in model.text.split("\n"))]
    parts = [
        "\n".join([*header, *[""] * bool(imports), *imports]),
        "\n".join(["def predict(row):", *(_TAB + line for line in body)]),
        *(helper.strip() for helper, needed in helpers.items() if needed),
    ]
    return "\n\n\n".join(parts) + "\n"


class _Writer:
    def __init__(self, model: Model) -> None:
        schema = model.schema
        self.fields = {field.name: field for field in schema.columns}
        self._range = schema.range
        self._labels = dict(zip(schema.labels, label_values(schema).tolist(), strict=True))

    def node_lines(self, node: Node, level: int) -> Iterator[str]:
        if level > _MAX_INDENT:
            raise InputError(
                f"Python cannot nest rules more than {_MAX_INDENT} deep. Use --to rules."
            )
        while isinstance(node, Branch):
            tests = [self._test(condition) for condition in node.when]
            joined = " and ".join(f"({test})" if len(tests) > 1 else test for test in tests)
            yield f"{_TAB * level}if {joined}:"
            yield from self.node_lines(node.then, level + 1)
            node = node.otherwise
        yield f"{_TAB * level}return {self._labels[node.label]!r}"

    def sum_lines(self, form: Sum) -> Iterator[str]:
        if self._range is None:
            yield f"answer, best = {self._labels[str(form.otherwise)]!r}, 0.0"
        for score in form.scores:
            yield f"score = {float(score.intercept)!r}"
            for term in score.terms:
                weight, cell = float(term.weight), f"cells[{term.column!r}]"
                if term.when is not None:
                    yield from (f"if {self._test(term.when)}:", f"{_TAB}score += {weight!r}")
                else:
                    filled = f"{float(term.fill)!r} if {cell} is None else {cell}"
                    yield f"score += {weight!r} * ({filled})"
            if self._range is None:
                yield "if score > best:"
                yield f"{_TAB}answer, best = {self._labels[str(score.label)]!r}, score"
        if self._range is None:
            yield "return answer"
        else:
            low, high = map(float, self._range)
            yield f"return min(score, {high!r}) if score > {low!r} else {low!r}"

    def _test(self, condition: Condition) -> str:
        cell = f"cells[{condition.column!r}]"
        absent, present = f"{cell} is None", f"{cell} is not None"
        if condition.asks_if_missing:
            return absent if condition.missing else present
        if condition.cut is not None:
            value = repr(float(condition.cut))
        else:
            exact_case = self.fields[condition.column].exact_case
            value = repr(tuple(text_key(c, exact_case) for c in condition.categories))
        guard = f"{absent} or" if condition.missing else f"{present} and"
        return f"{guard} {cell} {condition.op} {value}"
