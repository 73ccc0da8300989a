"""Reading the target column as labels, and other columns in the labels' spelling."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import polars as pl

from certlearn.data import limits
from certlearn.data.cells.text import MISSING_MARKS, as_text, tidied
from certlearn.data.columns import LabelType
from certlearn.data.infer.convert import Converter
from certlearn.data.infer.request import Request
from certlearn.data.infer.survey import Survey, commonest
from certlearn.data.labels import in_order, label_key, label_places, written_type
from certlearn.data.notices import listed
from certlearn.data.read.frames import series_of
from certlearn.support.errors import InputError, quoted, suggestion

_MOST_WHOLE_NUMBERS, _MOST_FRACTIONS = 100, 20
_FOR_REGRESSION = (
    "For a quantity, add --range LOW HIGH, and in certlearn fit also --task regression."
)


def check_labels(name: str, spellings: Counter[str]) -> None:
    """Refuse a target that looks like a quantity or an id."""
    keys = set(map(label_key, spellings))
    numbers = [key for key in keys if isinstance(key, Decimal)]
    fractions = sum(number != number.to_integral_value() for number in numbers)
    if len(numbers) > _MOST_WHOLE_NUMBERS or fractions > _MOST_FRACTIONS:
        raise InputError(
            f"The target {quoted(name)} has {len(numbers):,} or more different numbers. Did you "
            f"mean regression? {_FOR_REGRESSION} If they are classes, "
            'list them as "labels" with --schema.'
        )
    if len(keys) > limits.LABELS:
        raise InputError(
            f"The target {quoted(name)} has more than {limits.LABELS:,} different labels, which "
            f"is the limit. Check that it is the right column. {_FOR_REGRESSION}"
        )


def declared_labels(labels: Sequence[object], exact_case: bool) -> tuple[str, ...]:
    cells = tidied(pl.Series(list(map(str, labels)), dtype=pl.String)).drop_nulls().to_list()
    keys = {label_key(cell, exact_case) for cell in cells}
    if not 0 < len(keys) == len(labels) <= limits.LABELS:
        raise InputError(
            f"The schema must list from 1 to {limits.LABELS:,} labels, none empty or repeated."
        )
    return in_order(cells, exact_case)


def inferred_labels(survey: Survey, request: Request) -> tuple[str, ...]:
    """The label set. Among numbers or true and false, a mark such as NA is no label."""
    source, exact = request.source, request.declared.exact_case
    spellings = survey.spellings(source)
    marks = sorted(cell for cell in spellings if cell.lower() in MISSING_MARKS)
    others = Counter({cell: count for cell, count in spellings.items() if cell not in marks})
    if others and written_type(list(others)) != "text":
        spellings = others
    elif doubtful := [mark for mark in marks if mark.lower() not in ("none", "-", "nil")]:
        survey.notices.add(
            "In {columns}, {cell} counts as a label. If it means that there is none, name "
            "it with --missing-value.",
            source,
            cell=quoted(doubtful[0]),
        )
    labels = list(commonest(spellings, partial(label_key, exact_case=exact)).values())
    if survey.summaries[source].types == {"float"}:
        labels = [repr(float(label)) for label in labels]
    if infinite := [label for label in labels if label in ("inf", "-inf")]:
        raise survey.raw.error_at(source, infinite[0], "is not a label. Fix or empty the cell.")
    survey.tell_near_twins(source, labels, "labels")
    return in_order(labels, exact)


def label_type(survey: Survey, request: Request, labels: Sequence[str]) -> LabelType:
    """The source's own type if it has one, or else the type that the spellings suggest."""
    if survey.raw.typed and survey.summaries[request.source].types == {"text"}:
        return "text"
    return written_type(labels)


def beside_labels(
    survey: Survey, request: Request, labels: Sequence[str], exact: bool
) -> Converter:
    """A text column whose categories start with the labels, however it spells them."""
    spellings, places = survey.spellings(request.source), label_places(labels, exact)
    marks_are_empty = bool(labels) and written_type(labels) != "text"
    keys = {
        cell: label_key(cell, exact)
        for cell in spellings
        if not (marks_are_empty and cell.lower() in MISSING_MARKS)
    }
    new = Counter({cell: spellings[cell] for cell, key in keys.items() if key not in places})
    others = in_order(list(commonest(new, keys.__getitem__).values()), exact)
    places |= {keys[cell]: place for place, cell in enumerate(others, len(labels))}
    codes = {cell: places[keys[cell]] if cell in keys else -1 for cell in spellings}
    return Converter(
        request.source,
        request.name,
        "text",
        request.rules_in(survey.raw),
        categories=(*labels, *others),
        codes=codes,
        exact_case=exact,
    )


def check_answers(survey: Survey, converter: Converter, labels: Sequence[str]) -> None:
    """Refuse a column of predictions if none is a label, or if most of them are scores."""
    source, spellings = converter.source, survey.spellings(converter.source)
    strays = {cell: n for cell, n in spellings.items() if converter.codes[cell] >= len(labels)}
    keys = {cell: label_key(cell) for cell in strays}
    scores = sum(strays[c] for c, k in keys.items() if isinstance(k, Decimal) and k != int(k))
    answered = any(0 <= code < len(labels) for code in converter.codes.values())
    if not labels or (answered and 2 * scores <= spellings.total()):
        return
    if not strays:
        raise InputError(f"{survey.raw.title}, column {quoted(source)} holds no prediction.")
    advice = (
        "If it holds scores or probabilities, give it as --score, not as --prediction."
        if all(isinstance(key, Decimal) for key in keys.values())
        else "Spell the predictions as the target is spelled."
    )
    others = "nor are most other cells" if answered else "nor is any other cell"
    problem = f"is not one of the labels ({listed(labels)}), {others}. {advice}"
    raise survey.raw.error_at(source, next(iter(strays)), problem)


def label_converter(
    survey: Survey, request: Request, labels: Sequence[str], new_labels: bool = False
) -> Converter:
    """The target as indices into `labels`. Any other label is refused, or else put after them."""
    source = request.source
    converter = beside_labels(survey, request, labels, request.declared.exact_case)
    if unknown := converter.categories[len(labels) :]:
        if not new_labels:
            whose = "the model's" if request.saved else "the declared"
            hint = suggestion(unknown[0], labels)
            raise survey.raw.error_at(source, unknown[0], f"is not among {whose} labels. {hint}")
        if not any(0 <= code < len(labels) for code in converter.codes.values()):
            problem = (
                f"is not among the model's labels, and no other cell is. They are {listed(labels)}."
            )
            raise survey.raw.error_at(source, unknown[0], problem)
        survey.notices.add(
            "The model never answers {labels}, so it is wrong on every such row of {columns}.",
            source,
            labels=listed(unknown),
        )
    spelled: dict[int, list[str]] = {}
    for cell, code in sorted(converter.codes.items()):
        spelled.setdefault(code, []).append(cell)
    if marks := spelled.pop(-1, None):
        survey.notices.add("Read {marks} as no label in {columns}.", source, marks=listed(marks))
    if merged := [cells for cells in spelled.values() if len(cells) > 1]:
        survey.notices.add("In {columns}, {cells} are one label.", source, cells=listed(merged[0]))
    return converter


def exact_labels(target: str, values: Any) -> dict[str, Any] | None:
    """A schema under which each different value is a label; None if they are so without one."""
    given = as_text(series_of(values).unique()).drop_nulls()
    cells = tidied(given).drop_nulls().unique().to_list()
    if len(cells) < len(given):
        raise InputError(
            f"Some labels in {quoted(target)} are empty, or differ only in spaces, quotes or the "
            "form of an accent. Give each class a plainly different name."
        )
    marks = [cell for cell in cells if cell.lower() in MISSING_MARKS]
    if len(set(map(label_key, cells))) < len(cells):
        return {"columns": {target: {"exact_case": True}}, "labels": cells}
    return {"labels": cells} if marks else None
