"""Files that release 0.1.1 saved open whole, verify, and give the same answers."""

import json
from pathlib import Path

import polars as pl
import pytest

import certlearn
from tests.released.describe import digest
from tests.released.promises import lost, pins

FILES = pins("saved")
SMALL = [name for name in FILES if not name.startswith("large")]
MODELS = [name for name in FILES if "predictions" in FILES[name]]


def path_of(name):
    return Path("saved", f"{name}.json")


def content(name):
    return json.loads(path_of(name).read_text())


@pytest.mark.parametrize("name", FILES)
def test_it_opens_whole_and_saves_unchanged(name, tmp_path):
    result, released = certlearn.load(path_of(name)), content(name)
    assert not lost(released, result.to_dict())
    for key, value in released["certificate"].items():
        if key not in ("claims", "assumptions"):
            assert getattr(result.certificate, key) == value, key
    for claim, saved in zip(
        result.certificate.claims, released["certificate"]["claims"], strict=True
    ):
        assert {key: getattr(claim, key) for key in saved} == saved
    assert "% confidence" in result.text(verbose=True)
    result.save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == released


@pytest.mark.parametrize("name", FILES)
def test_it_verifies(name):
    """The small tables are counted by the checker, and the large ones by vectorised code."""
    outcome = certlearn.verify(path_of(name), FILES[name]["table"], jobs=1).to_dict()
    assert outcome["valid"], outcome["reason"]
    assert outcome["counted_by"] == ("package" if name.startswith("large") else "checker")
    assert outcome["error_upper"] == content(name)["certificate"]["error_upper"]


@pytest.mark.parametrize("size", ["small", "large"])
def test_another_table_or_a_lower_ceiling_is_refused(size, tmp_path):
    name, table = f"{size}-ladder", pl.read_csv(f"{size}.csv")
    table.with_columns(sick=table["sick"].reverse()).write_csv(tmp_path / "other.csv")
    assert not certlearn.verify(path_of(name), tmp_path / "other.csv", jobs=1).valid
    forged = content(name)
    forged["certificate"]["error_upper"] /= 2
    forged["certificate"]["claims"][0]["upper"] /= 2
    (tmp_path / "forged.json").write_text(json.dumps(forged))
    assert not certlearn.verify(tmp_path / "forged.json", f"{size}.csv", jobs=1).valid


@pytest.mark.parametrize("kind", ["ladder", "occam", "holdout", "cost", "groups", "regression"])
def test_it_verifies_with_replay(kind):
    outcome = certlearn.verify(path_of(f"small-{kind}"), "small.csv", replay=True, jobs=1)
    assert outcome.valid, outcome.reason


@pytest.mark.parametrize("name", MODELS)
def test_it_predicts_the_same(name):
    result = certlearn.load(path_of(name))
    assert digest(result.predict("small.csv").tolist()) == FILES[name]["predictions"]
    assert digest(certlearn.predict(result, "small.csv").rule.tolist()) == FILES[name]["rules"]
    assert [list(point) for point in result.front] == FILES[name]["front"]


@pytest.mark.parametrize("name", [name for name in SMALL if len(FILES[name].get("front", ())) > 1])
def test_it_shrinks(name):
    conditions, ceiling = min(FILES[name]["front"])
    smaller = certlearn.shrink(path_of(name), conditions)
    assert (smaller.model.conditions, smaller.certificate.error_upper) == (conditions, ceiling)
    assert certlearn.verify(smaller, "small.csv", jobs=1).valid


@pytest.mark.parametrize("name", [name for name in SMALL if name in MODELS])
def test_it_exports(name):
    scope = {}
    exec(certlearn.export(path_of(name), to="python"), scope)
    answers = [scope["predict"](row) for row in pl.read_csv("small.csv").to_dicts()]
    assert digest(answers) == FILES[name]["predictions"]
    assert "SELECT" in certlearn.export(path_of(name), to="sql")
    assert certlearn.load(path_of(name)).model.text in certlearn.export(path_of(name), to="rules")


@pytest.mark.parametrize("name", SMALL)
def test_it_is_reported(name, tmp_path):
    page = tmp_path / "page.html"
    assert certlearn.report(path_of(name), FILES[name]["table"], out=page, jobs=1).valid
    assert "</html>" in page.read_text(encoding="utf-8")
