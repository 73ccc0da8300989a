"""What the learners and `complexity` ask of a hypothesis class."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from certlearn.data.columns import Dataset
from certlearn.families.problem import Budget, Found, Price, Problem
from certlearn.lectures.classes.losses import Loss
from certlearn.lectures.classes.samples import (
    Given,
    TableRequest,
    labelled,
    relabelled,
    table_answers,
)
from certlearn.models.code import SpelledCode
from certlearn.models.forms import Form, losses
from certlearn.models.model import Model
from certlearn.support.arrays import Floats, Ints, Mask
from certlearn.support.errors import InputError, quoted

if TYPE_CHECKING:
    from certlearn.lectures.classes.projection import Projection

Member = TypeVar("Member")

Search = Callable[[Problem, Price | None, Budget], Found[Member]]
Limits = tuple[float, float]
"""The least and the most that a value can be. They differ if a search was left unfinished."""
Supremum = Callable[[Mask, Budget], Limits]
"""Given which signs σ are +1: limits on sup over h of the mean of σ·(loss − its mid-range)."""


class OutOfReach(Exception):
    """A question that this class cannot answer on these rows. The message says why."""


class SearchableClass(ABC, Generic[Member]):
    """A hypothesis class: its search for the best member, and what is known of its size.

    The defaults suit a class of two-label classifiers over a table's columns. The positive label
    is the last of the schema. Costs are sums of losses scaled to lie from 0 to 1.
    """

    loss: Loss = Loss.zero_one()
    needs_target = True
    many_labels = False
    """Whether its members can answer with more than two labels."""
    exact = True
    """Whether its search proves how near it came to the best member."""

    @property
    @abstractmethod
    def name(self) -> str:
        """The class as it appears in a sentence, in the plural."""

    @abstractmethod
    def search(self, problem: Problem, price: Price | None, budget: Budget) -> Found[Member]:
        """Minimise weighted losses + λ·bits (losses alone without a price), on one thread."""

    @abstractmethod
    def scaled_losses(self, model: Member, data: Dataset) -> NDArray[Any]:
        """A member's loss on each row, scaled to lie from 0 to 1."""

    def searcher(self, data: Dataset) -> Search[Member]:
        """`search`, made ready to run many times on these columns. It pickles."""
        return self.search

    def read(self, request: TableRequest) -> Dataset:
        """The user's rows, in the form that this class searches."""
        return labelled(request)

    def converted(self, data: Dataset) -> Dataset:
        """Rows that were read for another purpose, in the form that this class searches."""
        if isinstance(data, Given):
            raise InputError(
                f"The class of {self.name} needs columns and labels; these rows have none."
            )
        return data

    def shown(self, model: Member, data: Dataset) -> Any:
        """A member as the user gets it."""
        return model

    def describe(self, model: Member, data: Dataset) -> str:
        """A member as text."""
        return str(self.shown(model, data))

    def predict(self, shown: Any, data: Dataset, inputs: Any) -> NDArray[Any]:
        """A member's answers on new rows, in the labels' own type."""
        return table_answers(shown, data.schema, inputs)

    def bits(self, model: Member, data: Dataset) -> float | None:
        """A member's length in a code fixed in advance; None if the class has no code."""
        return None

    def size(self, data: Dataset) -> int | None:
        """The number of members, if finite."""
        return None

    def growth(self, data: Dataset, rows: int) -> tuple[int, bool] | None:
        """A ceiling on the labellings of any so many rows like these, and whether it is met."""
        return None

    def safe_growth(self, data: Dataset, rows: int) -> int | None:
        """A ceiling on the growth function that a bound may use: it ignores the rows' values."""
        growth = self.growth(data, rows)
        return None if growth is None else growth[0]

    def vc_limits(self, data: Dataset) -> tuple[int, int | None]:
        """What theory says of the VC dimension: at least, and at most."""
        return 0, None

    def projection(self, data: Dataset, budget: Budget) -> "Projection":
        """The labellings that the class gives these rows."""
        from certlearn.lectures.classes.projection import Projection

        return Projection(self, data, budget)

    def supremum(self, data: Dataset) -> Supremum:
        """The work of one Rademacher draw, made ready for these rows.

        For 0/1 loss and two labels, the supremum is ½ less the least error on coin-flip labels.
        """
        search = self.searcher(data)

        def limits(heads: Mask, budget: Budget) -> Limits:
            found = search(Problem(relabelled(data, heads)), None, budget)
            return 0.5 - found.cost / len(heads), 0.5 - found.lower_bound / len(heads)

        return limits

    def largest_sum(self, data: Dataset, weights: Ints, budget: Budget) -> Limits:
        """The largest Σ weight·(scaled loss) of any member. Weights may be negative.

        To err on a row is to be right about its other label, so this is one weighted search.
        """
        if len(data.schema.labels) > 2:
            raise OutOfReach("The member that errs most is found only with two labels.")
        flipped = relabelled(data, (data.target.values == 1) ^ (weights > 0))
        found = self.search(Problem(flipped, np.abs(weights)), None, budget)
        most = float(weights[weights > 0].sum())
        return most - found.cost, most - found.lower_bound


def exactly(total: Callable[[Mask], float]) -> Supremum:
    """A supremum known with no search, from the largest sum of σ·(loss − its mid-range)."""
    return lambda heads, _: (value := float(total(heads)) / len(heads), value)


class FormClass(SearchableClass[Form]):
    """A class whose members are the models that `fit` prints, priced by the spelled code."""

    code: str

    def scaled_losses(self, model: Form, data: Dataset) -> NDArray[Any]:
        return losses(model, data)

    def shown(self, model: Form, data: Dataset) -> Model:
        return Model(self.code, model, data.schema)

    def bits(self, model: Form, data: Dataset) -> float:
        return SpelledCode(data.schema).bits(self.code, model)


def points_of(data: Dataset, name: str) -> Floats:
    """The rows as points, for a class that needs complete numbers and two labels."""
    if len(labels := data.schema.labels) != 2:
        raise InputError(
            f"The class of {name} tells two labels apart, but the target has {len(labels)}. "
            "Merge some labels, or use trees."
        )
    return numbers_of(data, name)


def numbers_of(data: Dataset, name: str) -> Floats:
    """The columns side by side, which must be numbers or dates with none missing."""
    for column in data.columns:
        if column.kind == "text" or column.missing.any():
            fault = "holds text" if column.kind == "text" else "has missing values"
            raise InputError(
                f"The class of {name} needs a number in every cell, but column "
                f"{quoted(column.name)} {fault}. Drop the column, or use stumps or trees."
            )
    return np.column_stack([column.values for column in data.columns])
