"""The exact tree search as a scikit-learn classifier."""

import math
from collections.abc import Callable, Collection
from contextlib import closing
from decimal import Decimal
from functools import partial
from numbers import Integral, Real
from typing import Any, Self

import msgspec
import numpy as np
from joblib import effective_n_jobs
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from certlearn import _tree
from certlearn.data.columns import Field
from certlearn.data.read.arrays import as_frame
from certlearn.data.reading import read_columns
from certlearn.estimators.inputs import checked_for_fit, columns_for, labelled, schema_of
from certlearn.estimators.optimal_tree.costs import row_weights, whole_costs
from certlearn.estimators.optimal_tree.progress import SearchProgress
from certlearn.estimators.pickling import restore, with_model_as_json
from certlearn.families.tree.encoding import Encoding
from certlearn.models.decimals import shortest_cut
from certlearn.models.forms import route, used_columns
from certlearn.models.model import Model
from certlearn.support.arrays import Codes, Floats
from certlearn.support.errors import InputError
from certlearn.support.old_pickles import old_json
from certlearn.support.options import whole

FieldsFor = Callable[[Collection[str]], tuple[Field, ...]]
"""The fields to save with a model that uses these columns."""


class OptimalTreeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The tree of at most `max_depth` levels with the least errors + `split_penalty` a split.

    It is exact over every real cut, single categories and both ways of sending missing values.
    It says nothing about new rows; `CertifiedClassifier` does.

    Args:
        max_depth: The most levels of splits. Each level multiplies the time by about a hundred.
        split_penalty: What a split costs, in (weighted) errors.
        time_limit: Seconds after which `fit` returns the best tree so far; None is no limit.
        n_jobs: Threads; None is one and -1 is all. A finished search gives the same tree on
            any number.
        memory_limit: Bytes that the cache of solved subtrees may take.
        class_weight: A dict from label to weight, or "balanced".

    Attributes:
        model_: The tree; print it.
        errors_: Its (weighted) errors on the training rows.
        objective_: Those errors plus the penalty of its splits.
        lower_bound_: No tree of this depth has a lower objective.
        optimal_: Whether the two are equal.
    """

    __module__ = "certlearn"

    def __init__(
        self,
        max_depth: int = 3,
        split_penalty: float = 0.0,
        time_limit: float | None = None,
        n_jobs: int | None = None,
        memory_limit: int = 2**28,
        class_weight: dict[Any, float] | str | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.split_penalty = split_penalty
        self.time_limit = time_limit
        self.n_jobs = n_jobs
        self.memory_limit = memory_limit
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Search for the tree.

        Args:
            X: An array, or a frame that may hold text. NaN and None are missing.
            y: The labels.
            sample_weight: What a mistake on each row costs; by default 1.
        """
        depth = whole(self.max_depth, "max_depth", 0, _tree.DEEPEST)
        penalty = _amount(self.split_penalty, "split_penalty")
        cache_bytes = min(whole(self.memory_limit, "memory_limit (in bytes)"), 2**62)
        threads = _threads(self.n_jobs)
        progress = SearchProgress(
            None if self.time_limit is None else _amount(self.time_limit, "time_limit")
        )

        encoding, fields_for, y = self._encoded(X, y)
        classes, labels = labelled(y)
        costs = whole_costs(
            row_weights(sample_weight, self.class_weight, classes, labels), penalty, len(y)
        )
        with closing(progress):
            tree, lower, _ = encoding.table.search(
                labels,
                len(classes),
                depth,
                weights=costs.weights,
                unit=costs.unit,
                base=costs.base,
                threads=threads,
                cache_bytes=cache_bytes,
                poll=partial(progress.poll, costs.in_errors),
            )

        spelled = tuple(map(str, classes.tolist()))
        is_float32 = isinstance(X, np.ndarray) and X.dtype == np.float32
        form, leaves = encoding.decode(tree, spelled, _float32_cut if is_float32 else shortest_cut)
        errors = int(leaves.sum() - leaves.max(axis=1).sum())
        cost = errors * costs.unit + (len(leaves) - 1) * costs.base
        self.model_ = Model("tree", form, schema_of(fields_for(used_columns(form)), classes))
        self.classes_ = classes
        self.errors_ = errors if costs.weights is None else errors * costs.step
        self.objective_ = costs.in_errors(cost)
        self.lower_bound_ = costs.in_errors(lower)
        self.optimal_ = lower >= cost
        self._leaf_weights = leaves
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of the leaf that each row of `X` reaches, in the type of `y`."""
        leaves = self.apply(X)
        return self.classes_[self._leaf_weights.argmax(axis=1)[leaves]]

    def predict_proba(self, X: Any) -> Floats:
        """For each row of `X`, each class's weighted share of the training rows in its leaf."""
        leaves = self.apply(X)
        return (self._leaf_weights / self._leaf_weights.sum(axis=1, keepdims=True))[leaves]

    def apply(self, X: Any) -> Codes:
        """The leaf of each row of `X`, counted in printed order. Frames are matched by name."""
        check_is_fitted(self, "model_")
        table = columns_for(self, self.model_, X)
        return route(self.model_.form, table.columns, table.count)

    def __str__(self) -> str:
        return self.model_.text if hasattr(self, "model_") else repr(self)

    def __getstate__(self) -> dict[str, Any]:
        return with_model_as_json(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        restore(self, state)
        if (held := state.get("model_")) is not None:
            content = msgspec.json.decode(held) if isinstance(held, str) else old_json(held)
            self.model_ = msgspec.convert(content, Model)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _encoded(self, X: Any, y: Any) -> tuple[Encoding, FieldsFor, NDArray[Any]]:
        """Plain numbers skip the checks and readers, which take longer than a small search."""
        if _are_plain(X, y):
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
            names = [f"x{place}" for place in range(X.shape[1])]
            fields = tuple(Field(name, "number") for name in names)
            return Encoding.of_numbers(X.astype(float, copy=False), names), lambda _: fields, y
        X, y = checked_for_fit(self, X, y)
        table = read_columns(as_frame(X))
        columns = list(table.columns.values())
        return Encoding.of_columns(columns, table.count), table.fields, np.asarray(y)


def _are_plain(X: Any, y: Any) -> bool:
    if not (type(X) is type(y) is np.ndarray and X.ndim == 2 and X.size and y.shape == (len(X),)):
        return False
    return X.dtype.char in "dfqlihbB" and y.dtype.kind in "biuU" and not np.isinf(X).any()


def _float32_cut(low: float, high: float) -> Decimal:
    """Everywhere in this package a float32 stands for its shortest decimal."""
    return shortest_cut(float(str(np.float32(low))), float(str(np.float32(high))))


def _amount(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= math.inf:
        raise InputError(f"{name} must be a number that is not negative, got {value!r}.")
    return float(value)


def _threads(n_jobs: object) -> int:
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs must be a number of threads, or -1 for all; got {n_jobs!r}.")
    return min(int(n_jobs), 1024) if int(n_jobs) > 0 else effective_n_jobs(n_jobs)
