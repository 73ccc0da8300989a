"""Estimators that release 0.1.1 pickled load, predict the same and keep their certificates."""

import pickle

import pytest

from tests.released.cases import DATA, estimator_cases
from tests.released.describe import digest
from tests.released.promises import lost, pins

PICKLES = pins("pickles")
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


@pytest.mark.parametrize("name", PICKLES)
def test_a_released_pickle_loads(name):
    fresh, x, _ = estimator_cases()[name]
    loaded, pin = pickle.loads((DATA / "pickles" / f"{name}.pickle").read_bytes()), PICKLES[name]
    assert type(loaded) is type(fresh) and loaded.get_params() == fresh.get_params()
    assert digest(loaded.predict(x).tolist()) == pin["predictions"]
    assert loaded.model_.conditions == pin["conditions"]
    if "saved" in pin:
        assert not lost(pin["saved"], loaded.result_.to_dict())
        assert loaded.certificate_.error_upper == pin["saved"]["certificate"]["error_upper"]
    else:
        assert digest(loaded.predict_proba(x).ravel().tolist()) == pin["shares"]
        assert {key: getattr(loaded, key) for key in pin["fitted"]} == pin["fitted"]
