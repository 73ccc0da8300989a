"""Reading the conditions and labels of a rules file."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from itertools import product

from certlearn.data.columns import Field, Schema, text_key
from certlearn.models.condition import Condition, Operator
from certlearn.models.forms import REFER
from certlearn.models.text.cursor import Cursor, Names
from certlearn.models.text.values import answer_text, name_text
from certlearn.models.validity import MAX_SIZE
from certlearn.support.errors import quoted, suggestion

MAX_BRACKETS = 20

Alternatives = list[tuple[Condition, ...]]
"""A test that holds when all the conditions of any one entry hold."""

_ORDERS: dict[str, Operator] = {"<=": "<=", "=<": "<=", "≤": "<=", "<": "<"}
_ORDERS |= {">=": ">=", "=>": ">=", "≥": ">=", ">": ">"}
_MIRRORED: dict[Operator, Operator] = {"<=": ">=", "<": ">", ">=": "<=", ">": "<"}
_ORDER = r"<=|=<|≤|>=|=>|≥|<(?!>)|>"
_AFTER_COLUMN = r"[<>=!≤≥≠:]|\b(is|in|not|between)\b"
_AFTER_CATEGORY = r"[:,(){}\[\]]|\s(and|or|then)\b"
_AFTER_LABEL = r"$|(?<=\s)(#|//|(else|elif|otherwise)\b)"
_AFTER_RANK = r"[:,()]|\s(and|or|then|to)\b"
_AFTER_LEADING = r"(?<=\s)|:|$"
_BEFORE_BINS = r"\s\s|\t|:|\s(?=(up to|under|over|missing)\b|[\d<>≤≥\"])"
_OR_MISSING = r"\(\s*or\s+missing\s*\)|or\s+missing\b(?!\s*([<>=!≤≥≠]|is\b|in\b|not\b))"


class RulesReader(Cursor):
    """A cursor that knows the table's columns and labels."""

    def __init__(self, text: str, source: str, schema: Schema) -> None:
        super().__init__(text, source)
        self.schema = schema
        self.labels = Names(schema.labels, "label")
        self._fields = {field.name: field for field in schema.columns}
        self._columns = Names([*self._fields, schema.target.name], "column")

    def label(self, until: str = _AFTER_LABEL) -> str:
        return self.name(self.labels, until)

    @property
    def at_label(self) -> bool:
        start = self.place
        found = self.known(self.labels, _AFTER_LABEL) or self.string()
        is_label, self.place = found is not None and self.at_line_end, start
        return is_label and self.labels.find(str(found)) is not None

    def answer(self) -> str:
        """A label, or the word for no answer."""
        word = re.escape(answer_text(REFER, self.schema))
        if self.take(rf"{word}(?=\s*($|#|//|(else|elif|otherwise)\b))"):
            return REFER
        return self.label()

    @property
    def at_column(self) -> bool:
        start = self.place
        found = self.known(self._columns, _AFTER_LEADING) or self.string()
        self.place = start
        return found is not None and self._columns.find(found) is not None

    def leading_column(self) -> Field:
        """The column that starts a line of a card."""
        return self.column(_AFTER_LEADING if self.at_column else _BEFORE_BINS)

    def column(self, until: str) -> Field:
        start = self.place
        field = self._fields.get(self.name(self._columns, until))
        if field is None and start == 0 and self.sees(r"=\s*[^\w\s]?\d"):
            self.fail("this is a model of a number. Add --range LOW HIGH, or --cover.", start)
        if field is None:
            self.fail("this column is the target, which a model cannot see. Use another.", start)
        if field.kind == "dropped":
            self.fail(f"the column {quoted(field.name)} is dropped or names the groups.", start)
        return field

    def value(self, field: Field, *, in_list: bool = False, loose: bool = False) -> Decimal:
        return self.date() if field.kind == "date" else self.decimal(in_list=in_list, loose=loose)

    def rank(self, field: Field, until: str = _AFTER_RANK) -> int:
        """The place of a category in an ordered column."""
        start, keys = self.place, [text_key(name, field.exact_case) for name in field.order]
        category = self.category(field, until)
        if (key := text_key(category, field.exact_case)) not in keys:
            hint = suggestion(category[:100], field.order)
            self.fail(f"{quoted(category[:100])} is not in this column's order. {hint}", start)
        return keys.index(key)

    def test(self, brackets: int = 0) -> Alternatives:
        """Conditions joined by `and` and `or`; `and` binds tighter."""
        alternatives = self._all_of(brackets)
        while self.take(r"or\b|\|\|?"):
            alternatives += self._all_of(brackets)
            self.check_size(sum(map(len, alternatives)))
        return alternatives

    def check_size(self, conditions: int) -> None:
        if conditions > MAX_SIZE:
            self.fail(f"the rules have more than {MAX_SIZE:,} conditions. Shorten them.")

    def _all_of(self, brackets: int) -> Alternatives:
        alternatives = self._one(brackets)
        while self.take(r"and\b|&&?"):
            more = self._one(brackets)
            sizes = sum(map(len, alternatives)), sum(map(len, more))
            self.check_size(sizes[0] * len(more) + sizes[1] * len(alternatives))
            alternatives = [left + right for left, right in product(alternatives, more)]
        return alternatives

    def _one(self, brackets: int) -> Alternatives:
        start = self.place
        names_a_column = self.known(self._columns, _AFTER_COLUMN) is not None
        self.place = start
        if not names_a_column and self.take(r"\("):
            if brackets == MAX_BRACKETS:
                self.fail(f"brackets nest more than {MAX_BRACKETS} deep. Remove some.")
            inside = self.test(brackets + 1)
            self.need(r"\)", '")"')
            return inside
        if not names_a_column and self.sees(r"not\b"):
            self.fail('"not" cannot start a condition. Use >, <=, != or "not in".')
        if not names_a_column and self.at_number:
            alternatives = self._value_first()
        else:
            alternatives = self._comparison(self.column(_AFTER_COLUMN))
        if self.take(_OR_MISSING):
            return [tuple(map(self._or_missing, when)) for when in alternatives]
        return alternatives

    def _or_missing(self, condition: Condition) -> Condition:
        if condition.asks_if_missing:
            self.fail('"(or missing)" cannot follow a test for missing values. Remove it.')
        return Condition(condition.column, condition.op, condition.cut, condition.categories, True)

    def _value_first(self) -> Alternatives:
        """`18 <= age`, or `18 <= age < 65`."""
        cut = self.date() if self.sees(r"\d{4}-") else self.decimal()
        op = _MIRRORED[_ORDERS[self.need(_ORDER, "<, <=, > or >=")]]
        field = self.column(r"[<>=≤≥:()]|$|(?<=\s)(#|(and|or|then)\b)")
        self._need_order(field)
        first = Condition(field.name, op, cut)
        if order := self.take(_ORDER):
            return [(first, Condition(field.name, _ORDERS[order], self.value(field)))]
        return [(first,)]

    def _need_order(self, field: Field) -> None:
        if field.kind == "text":
            example = f'{name_text(field.name)} = "..."'
            self.fail(f"the column {quoted(field.name)} holds text. Test it as {example}.")

    def _comparison(self, field: Field) -> Alternatives:
        if asked := self.take(r"is\s+(not\s+)?(missing|null|empty)\b"):
            missing = Condition.is_missing(field.name)
            return [(missing.negated() if "not" in asked.lower() else missing,)]
        if self.sees(rf"{_ORDER}|between\b"):
            if not field.order:
                self._need_order(field)
            if order := self.take(_ORDER):
                return [(self._cut(field, _ORDERS[order]),)]
            self.take("between")
            low = self._cut(field, ">=")
            self.need(r"and\b", '"and"')
            return [(low, self._cut(field, "<="))]
        if found := self.take(r"(is\s+)?(not\s+)?in\b"):
            return self._membership(field, "not" in found.lower(), listed=True)
        found = self.need(r"!=|<>|≠|==?|is\s+not\b|is\b", "a comparison such as <=, = or in")
        return self._membership(field, found.lower() not in ("=", "==", "is"), listed=False)

    def _cut(self, field: Field, op: Operator) -> Condition:
        """On an ordered column, a cut is the set of the categories below it."""
        if field.kind != "text":
            return Condition(field.name, op, self.value(field))
        start = self.place
        if not (lower := field.order[: self.rank(field) + (op in ("<=", ">"))]):
            self.fail("no category is below this one. Cut at a higher one.", start)
        return Condition(field.name, "in" if op in ("<=", "<") else "not in", categories=lower)

    def _membership(self, field: Field, negated: bool, *, listed: bool) -> Alternatives:
        if field.kind == "text":
            by_key: dict[str, str] = {}
            for _ in self._items(listed):
                category = (
                    field.order[self.rank(field, _AFTER_CATEGORY)]
                    if field.order
                    else self.category(field)
                )
                by_key.setdefault(text_key(category, field.exact_case), category)
            op: Operator = "not in" if negated else "in"
            return [(Condition(field.name, op, categories=tuple(by_key.values())),)]
        values = sorted({self.value(field, in_list=listed) for _ in self._items(listed)})
        if not negated:
            return [_between(field.name, value, value) for value in values]
        above = [(), *((Condition(field.name, ">", value),) for value in values)]
        below = [*((Condition(field.name, "<", value),) for value in values), ()]
        return [low + high for low, high in zip(above, below, strict=True)]

    def _items(self, listed: bool) -> Iterator[None]:
        """Pause at each item of a list in brackets, or once for a lone value."""
        if not listed:
            yield
            return
        opener = self.need(r"[{\[(]", 'a list such as {"a", "b"}')
        closer = {"{": "}", "[": "]", "(": ")"}[opener]
        while True:
            yield
            comma = self.take(",")
            if self.take(f"\\{closer}"):
                return
            if not comma:
                self.expected(f'"," or "{closer}"')

    def category(self, field: Field, until: str = _AFTER_CATEGORY) -> str:
        start = self.place
        category = unicodedata.normalize("NFC", self.words(until)).strip()
        if self.place == start:
            self.expected("a category")
        if not category:
            example = f"{name_text(field.name)} is missing"
            self.fail(f"an empty cell is a missing value. Write: {example}", start)
        return category


def _between(column: str, low: Decimal, high: Decimal) -> tuple[Condition, ...]:
    return Condition(column, ">=", low), Condition(column, "<=", high)
