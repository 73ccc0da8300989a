"""One model's counted rows, reduced to the few numbers that any claim about it needs."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from certlearn.data.columns import Dataset, Rows, text_key
from certlearn.models.forms import BlackBox, Form, losses, route, rule_labels
from certlearn.models.losses import loss_of
from certlearn.support.arrays import Floats, Ints, Mask
from certlearn.support.rounding import rounded_up

LOSS_SCALE = 2**30
"""Fractional losses are rounded up to whole multiples of 1/this, so that they add exactly."""


@dataclass(frozen=True, slots=True)
class Count:
    """So many units, and their summed loss: a whole number exactly when each loss is 0 or 1."""

    rows: int
    errors: int | float

    @property
    def mean(self) -> Fraction:
        return Fraction(self.errors) / max(self.rows, 1)


@dataclass(frozen=True, slots=True, eq=False)
class Tally:
    """Rows and scaled loss in each cell, a cell being a group, a rule and a true label.

    `answers` is each rule's label, -1 if it gives none. Without groups, all rows are in group 0.
    """

    answers: Ints
    names: tuple[str, ...]
    grouped: bool
    cells: Ints
    rows: Ints
    loss: Ints

    @property
    def labels(self) -> int:
        return len(self.names)

    @property
    def label(self) -> Ints:
        return self.cells % max(self.labels, 1)

    @property
    def rule(self) -> Ints:
        return self.cells // max(self.labels, 1) % len(self.answers)

    @property
    def answer(self) -> Ints:
        return self.answers[self.rule]

    def count(self, where: Mask | slice = slice(None), loss: Ints | None = None) -> Count:
        """The units in some cells. A group counts once, by its mean loss there (`grouped`)."""
        rows, loss = self.rows[where], (self.loss if loss is None else loss)[where]
        if self.grouped:
            groups = self.cells[where] // (max(self.labels, 1) * len(self.answers))
            _, sizes, sums = _summed(groups, rows, loss)
            units, total = len(sizes), int((-(-sums // sizes)).sum())
        else:
            units, total = int(rows.sum()), int(loss.sum())
        if self.labels and not self.grouped:
            return Count(units, total // LOSS_SCALE)
        return Count(units, rounded_up(Fraction(total, LOSS_SCALE)))

    def of_class(self, label: int) -> Count:
        return self.count(self.label == label)

    def of_rest(self, label: int) -> Count:
        """The rows of every other class; a mistake is to answer `label`."""
        return self.count(self.label != label, (self.answer == label) * self.rows * LOSS_SCALE)

    def of_answer(self, label: int) -> Count:
        return self.count(self.answer == label)

    def of_rule(self, rule: int) -> Count:
        return self.count(self.rule == rule)


def tally_of(form: Form | BlackBox, data: Dataset, counted: Mask) -> Tally:
    """Run a model on some rows, and reduce the `counted` ones."""
    labels, grouped = len(data.schema.labels), data.groups is not None
    if labels:
        answers, rule = _rules(form, data)
        cells = (rule.astype(np.int64) * labels + data.target.values)[counted]
    else:
        answers, cells = np.array([-1]), np.zeros(int(counted.sum()), np.int64)
    if data.groups is not None:
        cells += data.groups[counted] * (max(labels, 1) * len(answers))
    if not labels:
        loss = np.ceil(_range_losses(form, data)[counted] * LOSS_SCALE).astype(np.int64)
        return Tally(
            answers, data.schema.labels, grouped, *_summed(cells, np.ones_like(cells), loss)
        )
    if grouped:
        cells, rows = np.unique(cells, return_counts=True)
    else:
        rows = np.bincount(cells)
        cells, rows = np.flatnonzero(rows), rows[rows > 0]
    tally = Tally(answers, data.schema.labels, grouped, cells, rows, rows)
    return replace(tally, loss=(tally.answer != tally.label) * rows * LOSS_SCALE)


def joined(tallies: list[Tally]) -> Tally:
    """One model's tallies of several sets of rows, as one."""
    parts = zip(*((tally.cells, tally.rows, tally.loss) for tally in tallies), strict=True)
    cells, rows, loss = _summed(*map(np.concatenate, parts))
    return replace(tallies[0], cells=cells, rows=rows, loss=loss)


def mistakes(form: Form | BlackBox, rows: Rows) -> Mask:
    """Whether a classifier is wrong on each row, in the table's order."""
    ruled = ((block, *_rules(form, block)) for block in rows.blocks())
    return np.concatenate([answers[rule] != block.target.values for block, answers, rule in ruled])


def _predicted_labels(column: str, data: Dataset) -> Ints:
    """The label that a column of predictions gives each row; one past the last for none."""
    predictions, labels = data.by_name[column], data.schema.labels
    exact_case = data.schema.target.exact_case
    index = {text_key(label, exact_case): place for place, label in enumerate(labels)}
    keys = (text_key(text, predictions.exact_case) for text in predictions.categories)
    places = [index.get(text_key(key, exact_case), len(labels)) for key in keys]
    return np.array([*places, len(labels)])[predictions.values]


def _rules(form: Form | BlackBox, data: Dataset) -> tuple[Ints, Ints]:
    labels = data.schema.labels
    if isinstance(form, BlackBox):
        return np.array([*range(len(labels)), -1]), _predicted_labels(str(form.column), data)
    answers = np.array([labels.index(label) for label in rule_labels(form)])
    return answers, route(form, data.by_name, data.count).astype(np.int64)


def _range_losses(form: Form | BlackBox, data: Dataset) -> Floats:
    if not isinstance(form, BlackBox):
        return losses(form, data)
    assert data.schema.range is not None
    loss, target = loss_of(data.schema, given=form.column is None), data.target.values
    answers = target if form.column is None else data.by_name[form.column].values
    return loss.of(np.clip(answers, *data.schema.range), target)


def _summed(keys: Ints, rows: Ints, loss: Ints) -> tuple[Ints, Ints, Ints]:
    if not len(keys):
        return keys, rows, loss
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1])))
    return keys[starts], np.add.reduceat(rows[order], starts), np.add.reduceat(loss[order], starts)
