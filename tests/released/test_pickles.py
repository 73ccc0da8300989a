"""What release 0.1.1 pickled loads and answers the same. New pickles hold only public names."""

import io
import json
import pickle
import subprocess
import sys

import pytest

import certlearn
from tests.released.cases import DATA, estimator_cases, monitor_cases
from tests.released.describe import digest
from tests.released.promises import lost, pins

PICKLES, MONITORS = pins("pickles"), pins("monitors")


def released(name):
    return pickle.loads((DATA / "pickles" / f"{name}.pickle").read_bytes())


def own_names(value):
    """The names from this package that the pickle of `value` holds."""
    found = set()

    class Listing(pickle.Unpickler):
        def find_class(self, module, name):
            found.add(f"{module}.{name}")
            return super().find_class(module, name)

    Listing(io.BytesIO(pickle.dumps(value))).load()
    return {name for name in found if name.startswith(("certlearn", "msgspec"))}


@pytest.mark.parametrize("again", [False, True], ids=["released", "pickled again"])
@pytest.mark.parametrize("name", PICKLES)
def test_a_released_estimator_loads(name, again, tmp_path):
    fresh, x, _ = estimator_cases()[name]
    loaded, pin = released(name), PICKLES[name]
    if again:
        loaded = pickle.loads(pickle.dumps(loaded))
    assert type(loaded) is type(fresh) and loaded.get_params() == fresh.get_params()
    assert digest(loaded.predict(x).tolist()) == pin["predictions"]
    assert loaded.model_.conditions == pin["conditions"]
    if "saved" in pin:
        loaded.result_.save(tmp_path / "model.json")
        assert json.loads((tmp_path / "model.json").read_text()) == pin["saved"]
        assert loaded.certificate_.error_upper == pin["saved"]["certificate"]["error_upper"]
    else:
        assert digest(loaded.predict_proba(x).ravel().tolist()) == pin["shares"]
        assert {key: getattr(loaded, key) for key in pin["fitted"]} == pin["fitted"]


@pytest.mark.parametrize("again", [False, True], ids=["released", "pickled again"])
@pytest.mark.parametrize("name", MONITORS)
def test_a_released_monitor_carries_on(name, again):
    monitor = pickle.loads(pickle.dumps(released(name))) if again else released(name)
    assert not lost(MONITORS[name]["before"], monitor.to_dict())
    monitor.update([0] * 200)
    assert not lost(MONITORS[name]["after"], monitor.to_dict())


@pytest.mark.parametrize("name", ["classifier", "tree", "decided"])
def test_it_loads_in_a_fresh_interpreter(name):
    script = "import pickle, sys; print(type(pickle.load(sys.stdin.buffer)).__name__)"
    content = (DATA / "pickles" / f"{name}.pickle").read_bytes()
    done = subprocess.run([sys.executable, "-c", script], input=content, capture_output=True)
    assert done.stdout.decode().strip() == type(released(name)).__name__, done.stderr.decode()


@pytest.mark.parametrize("name", PICKLES)
def test_a_new_pickle_names_only_the_estimator(name):
    estimator, x, y = estimator_cases()[name]
    public = {f"certlearn.{type(estimator).__name__}"}
    assert own_names(estimator) == public == own_names(estimator.fit(x, y))
    copy = pickle.loads(pickle.dumps(estimator))
    assert vars(copy).keys() == vars(estimator).keys() and copy.model_ == estimator.model_
    assert copy.predict(x).tolist() == estimator.predict(x).tolist()
    assert own_names(estimator.model_), "the listing must see private names"


def test_a_new_pickle_names_only_the_monitor():
    assert own_names(monitor_cases()) == {"certlearn.Monitor"}


def test_a_parameter_newer_than_the_pickle_gets_its_default():
    estimator = certlearn.CertifiedClassifier(max_depth=2)
    del estimator.tried
    copy = pickle.loads(pickle.dumps(estimator))
    assert (copy.max_depth, copy.tried) == (2, 1)
