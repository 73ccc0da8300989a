"""The memorizer's model: it repeats the rows that it saw, and is the lectures' counterexample."""

from dataclasses import dataclass

import numpy as np

from certlearn.data.columns import Column, Dataset, text_key
from certlearn.lectures.classes.projection import distinct_rows
from certlearn.models.forms import Columns
from certlearn.models.text.values import label_text
from certlearn.support.arrays import Codes, Floats, Ints
from certlearn.support.notebook import show_as_text


def recalled(names: Ints, labels: Codes, kinds: int, known: int) -> Codes:
    """For each of `known` distinct rows, its commonest label, or the last label if never seen."""
    answers = np.full(known, kinds - 1, np.int32)
    pairs, votes = np.unique(names * kinds + labels, return_counts=True)
    pairs = pairs[np.lexsort((votes, pairs // kinds))]
    winners = pairs[np.append(np.diff(pairs // kinds) != 0, True)]
    answers[winners // kinds] = winners % kinds
    return answers


@dataclass(frozen=True, slots=True, eq=False)
class Memory:
    """Gives a row that it saw its label (the commonest, if seen twice), and others the positive."""

    seen: Dataset

    def answers(self, columns: Columns, count: int) -> Codes:
        seen = self.seen
        keys = [np.append(old.values, _coded(columns[old.name], old)) for old in seen.columns]
        first, names = distinct_rows(keys, seen.count + count)
        kinds = len(seen.schema.labels)
        known = recalled(names[: seen.count], seen.target.values, kinds, len(first))
        return known[names[seen.count :]]

    _repr_pretty_ = show_as_text

    def __str__(self) -> str:
        return (
            f"if the row is one of the {self.seen.count:,} seen: its label\n"
            f"else: {label_text(self.seen.schema.labels[-1])}"
        )


def _coded(new: Column, old: Column) -> Floats | Ints:
    """The new values in the old column's codes; a category never seen matches nothing."""
    if old.kind != "text":
        return new.values
    codes = {text_key(text, old.exact_case): code for code, text in enumerate(old.categories)}
    known = [codes.get(text_key(text, old.exact_case), -2) for text in new.categories]
    return np.array([*known, -1])[new.values]
