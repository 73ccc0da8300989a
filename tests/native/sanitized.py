"""A pytest plugin for `make test-sanitized`: the tests get the kernels built with sanitizers."""

import importlib.util
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "build" / "sanitized" / "certlearn"

if not (built := sorted(FOLDER.glob("_*.so"))):
    raise pytest.UsageError(f"{FOLDER} holds no kernels. Run `make test-sanitized`.")
for path in built:
    name = f"certlearn.{path.name.partition('.')[0]}"
    if name in sys.modules:
        raise pytest.UsageError(f"{name} was imported before its sanitized build could replace it.")
    spec = importlib.util.spec_from_file_location(name, path)
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
