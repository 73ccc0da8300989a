import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone

from certlearn import CertifiedClassifier, InputError, OptimalTreeClassifier, RiskScoreClassifier
from certlearn.data.reading import read_columns
from certlearn.estimators.inputs import typed_for_fit

COLUMNS = [
    ["b", "A", None, "term_36"],
    ["a", "A", "b", "b"],
    ["a ", "a", "'b'", ""],
    ["USD 5", "USD 6", "USD 7", "NA"],
    ["Jan 5, 2020", "Feb 6, 2021", "Mar 7, 2020", None],
    ["NA", "none", "nan", "NA"],
    ["1", "2", "3", "4"],
    ["a", 1, 2.5, None],
    [None] * 4,
    [0.1, -0.0, np.nan, 3],
    [True, False, True, True],
]


@pytest.mark.parametrize("dtype", [None, object])
def test_the_quick_way_reads_a_frame_as_the_readers_do(dtype):
    X = pd.DataFrame({f"c{place}": cells for place, cells in enumerate(COLUMNS)}, dtype=dtype)
    quick = typed_for_fit(RiskScoreClassifier(), X, np.arange(4) % 2)[0].columns.values()
    for column, read in zip(quick, read_columns(X).columns.values(), strict=True):
        assert (column.name, column.kind) == (read.name, read.kind)
        assert column.categories == read.categories
        np.testing.assert_array_equal(column.values, read.values, strict=True)


ESTIMATORS = [
    CertifiedClassifier("stump", "holdout"),
    OptimalTreeClassifier(max_depth=1),
    RiskScoreClassifier(),
]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def test_later_frames_are_read_by_the_first(estimator):
    flags = np.arange(80) % 2 == 0
    fitted = clone(estimator).fit(pl.DataFrame({"a": flags, "b": [True] * 80}), flags)
    assert fitted.predict(pl.DataFrame({"b": [1, 1], "a": [1, 0]})).tolist() == [True, False]
    with pytest.warns(UserWarning, match="never saw"):
        fitted.predict(pl.DataFrame({"a": ["Y"], "b": ["Y"]}))
    fitted = clone(estimator).fit(pd.DataFrame({"a": np.where(flags, "9%", "5%")}), flags)
    with pytest.raises(InputError, match="no % sign"):
        fitted.predict(pd.DataFrame({"a": [5]}))
