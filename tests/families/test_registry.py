"""A family is one object: registering it is all that `fit` and `verify` need."""

import subprocess
import sys
from decimal import Decimal

import numpy as np
import pytest

import certlearn
import certlearn.tasks.fit.options  # Before a family is added, so that the help never lists it.
from certlearn.families.family import Family
from certlearn.families.problem import Found
from certlearn.families.registry import FAMILIES
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Leaf


class Signs(Family):
    """Rules that ask whether one column is above zero."""

    name, noun, code = "signs", "sign test", "rules"

    def propose(self, problem, budget):
        no, yes = map(Leaf, problem.data.schema.labels)
        tests = [Condition(column.name, ">", Decimal(0)) for column in problem.data.columns]
        return [problem.constant(), *(Branch((test,), yes, no) for test in tests)]

    def search(self, problem, price, budget):
        def cost(form):
            bits = price.per_bit * price.code.bits(self.code, form) if price else 0
            return problem.errors(form) + bits

        best = min(self.propose(problem, budget), key=cost)
        return Found(best, cost(best), cost(best))


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setitem(FAMILIES, "signs", Signs())
    a, b = np.random.default_rng(0).normal(size=(2, 300))
    return {"a": a, "b": b, "y": np.where(b > 0, "yes", "no")}


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "occam"}, {"method": "holdout"}, {"positive": "yes", "min_sensitivity": 0.8}],
)
def test_a_new_family_is_fitted_and_verified(table, options):
    result = certlearn.fit(table, "y", family="signs", **options)
    assert result.model.text == "if b > 0:  yes\nelse:  no"
    assert "A sign test of 1 condition" in result.text(verbose=True)
    assert certlearn.verify(result, table, replay=True)


def test_a_new_family_joins_auto_and_is_refused_for_other_tasks(table, monkeypatch):
    asked = []
    monkeypatch.setattr(Signs, "propose", lambda *_: asked.append(True) or [])
    assert certlearn.verify(certlearn.fit(table, "y"), table) and asked
    with pytest.raises(certlearn.InputError, match="Regression has no signs family"):
        certlearn.fit(table, "a", family="signs", task="regression", range=(-9, 9))


def test_the_registry_loads_no_search():
    script = "import sys, certlearn.families.registry; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
