"""One model's counted rows, reduced to what any claim needs. Tallies merge across blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.bounds.histograms import rounded_up_losses
from certlearn.certificate.statistic import Statistic
from certlearn.data.columns import Dataset, Rows, text_key
from certlearn.models.forms import (
    AnyForm,
    BlackBox,
    Scored,
    answers,
    label_codes,
    route,
    scores_of,
)
from certlearn.models.losses import loss_of
from certlearn.support.arrays import Codes, Floats, Ints, Mask
from certlearn.support.rounding import rounded_up

LOSS_SCALE = 2**30
"""Fractional losses are rounded up to whole multiples of 1/this, so that they add exactly."""

Facts = Mapping[str, NDArray[Any]]


@dataclass(frozen=True, eq=False)
class Tally:
    """Cells of rows that no claim tells apart. Every array has one entry a cell.

    `facts` are what the rows of a cell share. Which of them there are depends on the problem:

    - `truth`: the label's index, or for an interval the true number.
    - `rule`: the rule that answers. `score`: what a scored model, or a regression, gives instead.
    - `group` and `weight`.
    - `draw`: the row's hash, which deals it into a block for the AUC.
    - `reserved`: whether it is a design row of a fixed score, which only some claims may count.

    `sums` add up over a cell's rows: `rows`, and for a regression its `loss` and 1 − loss, `gain`,
    both scaled by `LOSS_SCALE`.
    """

    form: AnyForm
    labels: tuple[str, ...]
    facts: Facts
    sums: Facts
    max_weight: float | None = None

    @property
    def rows(self) -> Ints:
        return self.sums["rows"]

    @property
    def truth(self) -> NDArray[Any]:
        return self.facts["truth"]

    @property
    def score(self) -> Floats:
        return self.facts["score"]

    @cached_property
    def rule(self) -> Ints:
        if isinstance(self.form, Scored):
            return self.form.rules_at(self.score).astype(np.int64)
        return self.facts["rule"]

    @cached_property
    def answer(self) -> Codes:
        """The index of the label answered; -1 for a referral or a prediction that is no label."""
        return label_codes(self.form, self.labels)[self.rule]

    def count(
        self,
        where: Mask | slice = slice(None),
        loss: Mask | Floats | None = None,
        *,
        flipped: bool = False,
    ) -> Statistic:
        """The units in some cells. A group counts once, by its mean loss there (`grouped`).

        `loss` is that of each row of a cell, by default the model's own. With `flipped` it is
        1 − loss that is counted, for a floor.
        """
        if loss is None and self.labels:
            loss = self.answer != self.truth
        rows, is_binary = self.rows[where], loss is not None and loss.dtype == bool
        if loss is None:
            totals = self.sums["gain" if flipped else "loss"][where]
        elif is_binary:
            totals = rows * (loss[where] != flipped)
            if "group" not in self.facts and self.max_weight is None:
                return Statistic(int(rows.sum()), int(totals.sum()))
            totals = totals * LOSS_SCALE
        else:
            totals = np.multiply(rows, scaled(loss[where].astype(float), flipped=flipped))
        if "group" in self.facts:
            places = np.unique(self.facts["group"][where], return_inverse=True)[1]
            totals, rows = -(-_added(places, totals) // _added(places, rows)), _added(places, rows)
            rows, is_binary = np.ones_like(rows), False
        total = Fraction(int(totals.sum()), LOSS_SCALE)
        return Statistic(
            int(rows.sum()),
            int(total) if is_binary else rounded_up(total),
            -(-totals // rows) / LOSS_SCALE,
            rows,
            None if self.max_weight is None else self.facts["weight"][where],
            self.max_weight,
        )

    def of_class(self, label: str) -> Statistic:
        return self.count(self.truth == self.labels.index(label))

    def of_rest(self, label: str) -> Statistic:
        """The rows of every other class; a mistake is to answer `label`."""
        place = self.labels.index(label)
        return self.count(self.truth != place, self.answer == place)

    def of_answer(self, label: str) -> Statistic:
        return self.count(self.answer == self.labels.index(label))

    def take(self, cells: Mask | Ints) -> "Tally":
        facts = {name: values[cells] for name, values in self.facts.items()}
        return replace(self, facts=facts, sums={n: v[cells] for n, v in self.sums.items()})

    @cached_property
    def unreserved(self) -> "Tally":
        return self.take(~self.facts["reserved"]) if "reserved" in self.facts else self

    def merged(self) -> "Tally":
        """The same rows in as few cells as can be, with no change to any count or histogram."""
        if "draw" in self.facts or not len(self.rows):
            return self
        keys = list(self.facts.values())
        if "loss" in self.sums and "group" not in self.facts:
            means = (-(-self.sums[name] // self.rows) / LOSS_SCALE for name in ("loss", "gain"))
            keys += map(rounded_up_losses, means)
        places = np.zeros(len(self.rows), np.int64)
        for key in keys:
            ranks = _ranks(key)
            places = _ranks(places * (int(ranks.max()) + 1) + ranks)
        examples = np.empty(int(places.max()) + 1, np.int64)
        examples[places] = np.arange(len(places))
        facts = {name: values[examples] for name, values in self.facts.items()}
        return replace(self, facts=facts, sums={n: _added(places, v) for n, v in self.sums.items()})


def tally_of(
    form: AnyForm,
    data: Dataset,
    counted: Mask,
    more: Facts | None = None,
    *,
    max_weight: float | None = None,
    interval: bool = False,
) -> Tally:
    """Run a model on some rows, and keep the `counted` ones, each with `more` facts about it.

    With `interval`, a regression keeps each row's answer and true number.
    """
    facts, sums, labels = dict(more or {}), {}, data.schema.labels
    if data.groups is not None:
        facts["group"] = data.groups
    if labels or interval:
        facts["truth"] = data.target.values
    if isinstance(form, Scored):
        facts["score"] = scores_of(form.scorer, data.by_name, data.count)
    elif labels:
        facts["rule"] = _rules(form, data)
    else:
        numbers = _numbers(form, data)
        facts |= {"score": numbers} if interval else {}
        if data.schema.range is not None:
            loss = _range_losses(form, data, numbers)[counted]
            sums = {"loss": scaled(loss), "gain": scaled(loss, flipped=True)}
    if facts.keys() == {"truth", "rule"}:  # By far the commonest case, so it takes a short cut.
        rows = np.bincount((facts["rule"] * len(labels) + facts["truth"])[counted])
        rule, truth = np.divmod(np.flatnonzero(rows), len(labels))
        return Tally(form, labels, {"truth": truth, "rule": rule}, {"rows": rows[rows > 0]})
    facts = {name: values[counted] for name, values in facts.items()}
    sums["rows"] = np.ones(np.count_nonzero(counted), np.int64)
    return Tally(form, labels, facts, sums, max_weight)


def joined(tallies: Sequence[Tally]) -> Tally:
    """One model's tallies of several sets of rows, as one."""
    first = tallies[0]
    facts = {name: np.concatenate([t.facts[name] for t in tallies]) for name in first.facts}
    sums = {name: np.concatenate([t.sums[name] for t in tallies]) for name in first.sums}
    return replace(first, facts=facts, sums=sums).merged()


def scaled(loss: Floats, *, flipped: bool = False) -> Ints:
    """Each loss, or with `flipped` 1 − loss, rounded up to a whole number of 1/`LOSS_SCALE`."""
    if flipped:
        return LOSS_SCALE - np.floor(loss * LOSS_SCALE).astype(np.int64)
    return np.ceil(loss * LOSS_SCALE).astype(np.int64)


def losses_in_order(form: AnyForm, rows: Rows) -> NDArray[Any]:
    """Each row's loss, in the table's order: whether it is wrong, or a fraction rounded up."""

    def of(block: Dataset) -> NDArray[Any]:
        if not block.schema.labels:
            return rounded_up_losses(_range_losses(form, block, _numbers(form, block)))
        return label_codes(form, block.schema.labels)[_rules(form, block)] != block.target.values

    return np.concatenate([of(block) for block in rows.blocks()])


def _rules(form: AnyForm, data: Dataset) -> Ints:
    """A column of predictions has one rule a label, and one more for any other value."""
    if not isinstance(form, BlackBox):
        return route(form, data.by_name, data.count).astype(np.int64)
    predictions, labels = data.by_name[str(form.column)], data.schema.labels
    exact_case = data.schema.target.exact_case
    index = {text_key(label, exact_case): place for place, label in enumerate(labels)}
    keys = (text_key(text, predictions.exact_case) for text in predictions.categories)
    places = [index.get(text_key(key, exact_case), len(labels)) for key in keys]
    return np.array([*places, len(labels)])[predictions.values]


def _numbers(form: AnyForm, data: Dataset) -> Floats:
    """A regression's answers. A column of losses stands in for its own."""
    if not isinstance(form, BlackBox):
        return answers(form, data.schema, data.by_name, data.count)
    return data.target.values if form.column is None else data.by_name[form.column].values


def _range_losses(form: AnyForm, data: Dataset, numbers: Floats) -> Floats:
    """Only format 1 has predictions outside the range, which it clips."""
    assert data.schema.range is not None
    loss = loss_of(data.schema, given=form == BlackBox("losses"))
    return loss.of(np.clip(numbers, *data.schema.range), data.target.values)


def _ranks(values: NDArray[Any]) -> Ints:
    """Each value's place among the distinct values."""
    if values.dtype.kind == "f" or values.max() > 4 * len(values):
        return np.unique(values, return_inverse=True)[1]
    values = values.astype(np.int64, copy=False)
    return (np.cumsum(np.bincount(values) > 0) - 1)[values]


def _added(places: Ints, values: Ints) -> Ints:
    """The exact sum of the values at each place."""
    totals = np.zeros(int(places.max(initial=-1)) + 1, np.int64)
    np.add.at(totals, places, values)
    return totals
