"""The one walk that turns a model into SQL expressions, for every engine."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count, zip_longest
from typing import Protocol

from certlearn.data.columns import text_key
from certlearn.models.card import Card
from certlearn.models.condition import Condition
from certlearn.models.forms import BlackBox, Branch, Form, Node, Score, Scored, Sum
from certlearn.models.outputs import reason_names, scored_card
from certlearn.support.errors import InputError, quoted
from certlearn.tasks.export.plan import ExportPlan, Reading
from certlearn.tasks.export.sql.cells import PREVIOUS, folded
from certlearn.tasks.export.sql.literals import double, identifier, indented

_MOST_LOG_ODDS = 700


class Spelling(Protocol):
    """What differs between the query that reads any cell and those for typed columns."""

    def string(self, text: str) -> str: ...
    def steps(self, cell: str, reading: Reading) -> list[str]:
        """Expressions that read a cell, each from the `PREVIOUS` one."""


@dataclass(frozen=True, slots=True)
class QueryStep:
    """Working columns by name. If `reused`, an engine must not copy them into each of many uses."""

    columns: dict[str, str]
    reused: bool = False


class Query:
    """The `steps` that a model needs, and its `added` columns by name, with the prediction last.

    Cells are always written `t."name"`: SQLite would take an unknown bare name for text.
    """

    def __init__(self, plan: ExportPlan, spelling: Spelling) -> None:
        self._plan, self._spelling = plan, spelling
        self._taken = {name.lower() for name in plan.columns}
        self._cells: dict[str, str] = {}
        chains = map(self._chain, plan.readings.values())
        self.steps = [QueryStep(dict(filter(None, links))) for links in zip_longest(*chains)]
        form = plan.model.form
        found = self._scored(form) if isinstance(form, Scored) else self._answer(form)
        first, *rest = plan.names
        self.added = {plan.names[usual]: found[usual] for usual in (*rest, first)}

    def _answer(self, form: Form) -> dict[str, str]:
        model = self._plan.model
        if not isinstance(form, Sum):
            return {"prediction": self._node(form)}
        names = self._step([("score", self._total(score)) for score in form.scores])
        if not model.schema.is_regression:
            arms = []
            for place, (name, each) in enumerate(zip(names, form.scores, strict=True)):
                wins = [f"{name} > 0", *(f"{name} >= {later}" for later in names[place + 1 :])]
                arms.append((" AND ".join(wins), self._label(str(each.label))))
            return {"prediction": _case(arms, self._label(str(form.otherwise)))}
        answer = _clipped(names[0], *model.schema.range) if model.schema.range else names[0]
        reach = double(model.half_width or 0)
        return {
            "prediction": answer,
            "lower": f"{answer} - {reach}",
            "upper": f"{answer} + {reach}",
        }

    def _scored(self, form: Scored) -> dict[str, str]:
        """A score that is NULL fails every comparison, and so is the lowest."""
        card = scored_card(self._plan.model)
        found = self._card(card) if card else {"score": self._score(form.scorer)}
        score = found["score"]

        def by_band(values: Sequence[str]) -> str:
            reached = [f"{score} >= {_number(edge)}" for edge in form.edges]
            return _case(list(zip(reached, values[1:], strict=True))[::-1], values[0])

        found["band"] = by_band([str(band + 1) for band in range(len(form.edges) + 1)])
        if form.link == "bands":
            found["risk"] = _as_double(by_band(list(map(double, form.risks))))
        elif form.link == "identity":
            found["risk"] = _as_double(_clipped(score, 0, 1))
        elif form.link == "logistic":
            found["risk"] = _logistic(form, score, card)
        positive, otherwise = self._label(form.positive), self._label(form.otherwise)
        if form.threshold is not None:
            arms = [(f"{score} >= {_number(form.threshold)}", positive)]
            if form.refer_from is not None:
                arms.append((f"{score} >= {_number(form.refer_from)}", "NULL"))
            return found | {"prediction": _case(arms, otherwise)}
        if not form.has_answers:
            return found | {"prediction": "NULL"}
        (risk,) = self._step([("risk", found["risk"])])
        return found | {"risk": risk, "prediction": _case([(f"{risk} > 0.5", positive)], otherwise)}

    def _score(self, scorer: Form | BlackBox) -> str:
        if isinstance(scorer, BlackBox):
            return self._cells[str(scorer.column)]
        if isinstance(scorer, Sum):
            return self._step([("score", self._total(scorer.scores[0]))])[0]
        return self._step([("score", _as_double(self._node(scorer)))])[0]

    def _card(self, card: Card) -> dict[str, str]:
        """A column's rank is 1 plus the number that add more, or as much and are listed earlier."""
        by_column = []
        for column in card.columns:
            arms = [(self._all(one.when), _number(one.points)) for one in column.bins if one.points]
            by_column.append((f"{column.name}_points", _case(arms, "0")))
        points = self._step(by_column, reused=len(by_column) > 1)
        total = " + ".join([_number(card.start)] * bool(card.start or not points) + points)
        ranks = []
        for place, (column, own) in enumerate(zip(card.columns, points, strict=True)):
            ahead = [f"{other} >= {own}" for other in points[:place]]
            ahead += [f"{other} > {own}" for other in points[place + 1 :]]
            rank = "\n    + ".join(["1", *(f"CASE WHEN {x} THEN 1 ELSE 0 END" for x in ahead)])
            ranks.append((f"{column.name}_rank", f"CASE WHEN {own} > 0 THEN {rank} END"))
        total = total if card.step == 1 else _as_double(total)
        score, *places = self._step([("points", total), *ranks])
        texts = [self._spelling.string(column.name) for column in card.columns]
        found = {"score": score, "points": score}
        for at, name in enumerate(reason_names(card), start=1):
            arms = [(f"{rank} = {at}", text) for rank, text in zip(places, texts, strict=True)]
            found[name] = _case(arms, "NULL")
        return found

    def _node(self, node: Node) -> str:
        arms = []
        while isinstance(node, Branch):
            arms.append((self._all(node.when), self._node(node.then)))
            node = node.otherwise
        return _case(arms, self._label(node.label) if node.value is None else _number(node.value))

    def _chain(self, reading: Reading) -> list[tuple[str, str]]:
        name, cell = reading.source, f"t.{identifier(reading.source)}"
        if twins := [n for n in self._plan.columns if n != name and n.lower() == name.lower()]:
            raise InputError(
                f"SQL cannot tell the columns {quoted(name)} and {quoted(twins[0])} apart. "
                "Rename one and fit again, or export to python."
            )
        chain = []
        for value in self._spelling.steps(cell, reading):
            chain.append((column := self._new_name(name), value.replace(PREVIOUS, cell)))
            cell = self._cells[reading.field.name] = column
        return chain

    def _step(self, values: Sequence[tuple[str, str]], reused: bool = False) -> list[str]:
        """Add working columns, each given as a stem and a value, and return their names."""
        columns = {self._new_name(stem): value for stem, value in values}
        self.steps += [QueryStep(columns, reused)] * bool(columns)
        return list(columns)

    def _new_name(self, stem: str) -> str:
        """A name that needs no quotes, and that no engine cuts short."""
        stem = re.sub("[^a-z0-9]+", "_", stem.lower()).strip("_")[-48:] or "cell"
        name = next(name for i in count(1) if (name := f"_{stem}_{i}") not in self._taken)
        self._taken.add(name)
        return name

    def _all(self, when: Sequence[Condition]) -> str:
        return " AND ".join(map(self._test, when))

    def _test(self, condition: Condition) -> str:
        cell = self._cells[condition.column]
        if condition.asks_if_missing:
            return f"{cell} IS {'' if condition.missing else 'NOT '}NULL"
        if condition.cut is not None:
            test = f"{cell} {condition.op} {_number(condition.cut)}"
        else:
            exact = self._plan.readings[condition.column].field.exact_case
            keys = (folded(text_key(c, exact), exact) for c in condition.categories)
            test = f"{cell} {condition.op.upper()} ({', '.join(map(self._spelling.string, keys))})"
        return f"({test} OR {cell} IS NULL)" if condition.missing else test

    def _total(self, score: Score) -> str:
        """It starts with a float64, so that no engine adds in decimal."""
        parts = [_as_double(_number(score.intercept))]
        for term in score.terms:
            weight = _number(term.weight)
            if term.when is not None:
                parts.append(f"CASE WHEN {self._test(term.when)} THEN {weight} ELSE 0 END")
            else:
                cell = self._cells[str(term.column)]
                parts.append(f"{weight} * COALESCE({cell}, {double(term.fill)})")
        return "\n  + ".join(parts)

    def _label(self, label: str) -> str:
        value = self._plan.labels[label]
        if isinstance(value, str):
            return self._spelling.string(value)
        if isinstance(value, float):
            return _as_double(double(value))
        return "NULL" if value is None else str(value).upper()


def _case(arms: Sequence[tuple[str, str]], otherwise: str) -> str:
    if not arms:
        return otherwise
    lines = [f"WHEN {test} THEN {value}" for test, value in arms]
    lines += [f"ELSE {otherwise}"] * (otherwise != "NULL")
    return indented("\n".join(["CASE", *lines])) + "\nEND"


def _number(number: Decimal | float) -> str:
    value = float(number)
    return str(int(value)) if value.is_integer() and abs(value) < 2**31 else double(value)


def _as_double(value: str) -> str:
    return f"CAST({value} AS DOUBLE)"


def _clipped(value: str, low: float, high: float) -> str:
    least, most = double(low), double(high)
    return _case([(f"{value} > {most}", most), (f"{value} > {least}", value)], least)


def _logistic(form: Scored, score: str, card: Card | None) -> str:
    log_odds = f"{_as_double(double(form.intercept))} + {_as_double(double(form.slope))} * {score}"
    ends = [form.intercept + form.slope * x for x in (card.start, card.most)] if card else []
    if not ends or max(map(abs, ends)) >= _MOST_LOG_ODDS:
        log_odds = _clipped(log_odds, -_MOST_LOG_ODDS, _MOST_LOG_ODDS)
    return f"1 / (1 + EXP(-({log_odds})))"
