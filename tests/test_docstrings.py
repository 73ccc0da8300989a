"""Public functions document every parameter, and the examples in docstrings run."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import pytest

import certlearn

SOURCE = Path(certlearn.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(SOURCE.rglob("*.py"))
    if re.search(r"^ *>>> ", path.read_text(), re.M)
]


def public(module=certlearn):
    """Each public function and class, by its full name."""
    for name in module.__all__:
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        if inspect.ismodule(value):
            yield from public(value)
        elif not (inspect.isclass(value) and issubclass(value, Exception)):
            yield path, value


def undocumented(function):
    """A parameter is documented by a line `name: ...` (or `a, b: ...`), or by `name` in prose."""
    text = inspect.getdoc(function) or ""
    entries = re.findall(r"^ *(\*{0,2}\w+(?:, \w+)*) ?:", text, re.M)
    named = {*re.findall(r"\w+", " ".join(entries)), *re.findall(r"`(\w+)", text)}
    return [name for name in inspect.signature(function).parameters if name not in named]


@pytest.mark.parametrize("name", dict(public()))
def test_every_parameter_is_documented(name):
    assert undocumented(dict(public())[name]) == []


def test_a_parameter_that_is_only_a_word_of_the_text_is_caught():
    def function(rows, delta, bits):
        """Count `bits` on some rows.

        Args:
            delta: A chance.
        """

    assert undocumented(function) == ["rows"]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_docstrings(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = doctest.testmod(import_module(name), optionflags=doctest.ELLIPSIS)
    assert outcome.attempted and not outcome.failed


def test_no_type_name_is_defined_twice():
    """The checkers stand alone, and so have names of their own."""
    files = [p for p in SOURCE.rglob("*.py") if "checker" not in p.name]
    names = [n for p in files for n in re.findall(r"^class (\w+)", p.read_text("utf-8"), re.M)]
    assert len(names) > 100 and not {name for name in names if names.count(name) > 1}
