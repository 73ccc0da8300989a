"""An option is declared once: the public signatures, the flags and the saved form follow it."""

import inspect
import json
from dataclasses import dataclass, fields
from fractions import Fraction

import pytest
from cyclopts import App

import certlearn
from certlearn import InputError
from certlearn.cli import audit, fit
from certlearn.cli.flags import with_flags
from certlearn.support.options import rate
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.options import option

DEFAULTS = {each.name: each.default for each in fields(FitOptions)}
# An estimator's class settles its task, `random_state` is its seed, and it has no clock.
NOT_IN_ESTIMATORS = {"task", "seed", "time_limit"}
ABOUT_CLASSES = {"positive", "cost", "min_sensitivity", "min_specificity", "min_precision"}
ABOUT_CLASSES |= {"min_npv", "abstain", "prevalence"}


@pytest.mark.parametrize(
    ("function", "excepted"),
    [
        (certlearn.fit, set()),
        (fit.fit, set()),
        (certlearn.audit, {"method"}),  # It takes several.
        (audit.audit, {"method"}),
        (certlearn.CertifiedClassifier, NOT_IN_ESTIMATORS | {"cover"}),
        (certlearn.CertifiedRiskClassifier, NOT_IN_ESTIMATORS | {"cover", "family"}),
        (certlearn.CertifiedRegressor, NOT_IN_ESTIMATORS | ABOUT_CLASSES | {"family", "max_depth"}),
    ],
)
def test_a_public_signature_has_every_option_with_its_default(function, excepted):
    found = {name: each.default for name, each in inspect.signature(function).parameters.items()}
    wanted = {name: default for name, default in DEFAULTS.items() if name not in excepted}
    assert {name: found.get(name, "absent") for name in wanted} == wanted


def test_options_come_back_exactly_from_json():
    options = FitOptions(confidence="99%", positive=1, min_precision=Fraction(1, 3), cost=2)
    saved = json.loads(json.dumps(options.to_saved()))
    assert saved.keys() == DEFAULTS.keys()
    assert (saved["confidence"], saved["min_precision"], saved["positive"]) == (
        "99/100",
        "1/3",
        "1",
    )
    assert FitOptions.from_saved(saved) == options
    assert FitOptions.from_saved({}) == FitOptions()


@pytest.mark.parametrize(
    "saved",
    [{"colour": 1}, {"family": "forest"}, {"seed": "1"}, {"confidence": "1/0"}, {"confidence": []}],
)
def test_damaged_saved_options_are_refused(saved):
    with pytest.raises(InputError, match="saved option"):
        FitOptions.from_saved(saved)


def test_one_new_field_gives_a_flag_a_check_and_a_saved_value(capsys):
    @dataclass(frozen=True, kw_only=True)
    class WithToy(FitOptions):
        toy_share: Fraction | None = option(None, str, rate, "A share of toys.")

    app = App(result_action="return_value")

    @app.default
    @with_flags(WithToy)
    def command(**options):
        return WithToy.among(options)

    options = app(["--toy-share", "25%", "--max-depth", "3"])
    assert options == WithToy(toy_share=0.25, max_depth=3) == WithToy.from_saved(options.to_saved())
    with pytest.raises(InputError, match="toy_share must be above 0"):
        app(["--toy-share", "2"])
    app(["--help"])
    assert "A share of toys." in capsys.readouterr().out
