"""Every name, signature and documented attribute of release 0.1.1 is still there."""

from collections.abc import Mapping
from functools import reduce
from importlib import import_module

import pytest

import certlearn
from tests.released.cases import OBJECTS
from tests.released.describe import shape, signature, type_name
from tests.released.promises import pins, shape_breaks, signature_breaks, type_kept

NAMES, RESULTS = pins("names"), pins("objects")


@pytest.mark.parametrize("name", NAMES)
def test_a_public_name_keeps_its_signature(name):
    parts = name.split(".")
    module = import_module(f"certlearn.{parts.pop(0)}") if len(parts) > 1 else certlearn
    assert parts[0] in module.__all__
    value = reduce(getattr, parts, module)
    if NAMES[name] is not None:
        assert not signature_breaks(NAMES[name], signature(value))


def test_bad_input_raises_a_value_error():
    assert issubclass(certlearn.InputError, ValueError)
    with pytest.raises(certlearn.InputError):
        certlearn.load("absent.json")


def follow(value, step):
    value = getattr(value, step.removesuffix("[]"))
    if step.endswith("[]"):
        return next(iter(value.values())) if isinstance(value, Mapping) else value[0]
    return value


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_keeps_its_attributes(name):
    result = OBJECTS[name]()
    for path, released in RESULTS[name]["attributes"].items():
        value = reduce(follow, path.split(".")[1:], result)
        if isinstance(released, list):
            assert not signature_breaks(released, signature(value)), path
        else:
            assert type_kept([released], [type_name(value)]), path
    if RESULTS[name]["json"]:
        assert not shape_breaks(RESULTS[name]["json"], shape(result.to_dict()))
        assert str(result) == result.text()
        assert hasattr(result, "_repr_html_")
