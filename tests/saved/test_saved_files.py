"""Saved samples open whole, verify, and predict as they did. Never edit those of a released format.

Until format 2 is released, `python -m tests.certificates` rewrites its samples.
"""

import json
from pathlib import Path

import pytest

import certlearn
from certlearn.certificate.format.files import as_json
from certlearn.certificate.format.registry import VERSION
from certlearn.tasks.verify import replay
from tests.certificates import columns, table_of
from tests.tables import planted_with_missing

HERE = Path(__file__).parent


def test_the_current_version_has_samples():
    assert list(HERE.glob(f"v{VERSION}/*.json"))


@pytest.mark.parametrize(
    "path", sorted(HERE.glob("v*/*.json")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_a_sample_opens_whole_and_verifies(path):
    result = certlearn.load(path)
    assert as_json(result.saved) == json.loads(path.read_text())
    assert certlearn.verify(result, table_of(path.stem.replace("-", " "))).valid
    assert "95% confidence" in result.text(verbose=True)


@pytest.mark.parametrize("name", ["occam", "score"])
def test_a_sample_still_makes_the_errors_that_it_records(name):
    result = certlearn.load(HERE / "v1" / f"{name}.json")
    found = result.certificate
    wrong = (result.predict(columns()) != columns()["kind"]).sum()
    assert 0 <= wrong - found.errors <= found.rows - found.rows_counted


def test_a_floor_that_the_first_release_overstated_is_never_confirmed(tmp_path, monkeypatch):
    features, labels = planted_with_missing(336)
    table, path = features | {"y": labels}, HERE / "floor-too-high.json"
    outcome = certlearn.verify(path, table, replay=True)
    assert outcome.valid and "too high" in str(outcome)
    assert "floor's class" in " ".join(outcome.not_checked)

    monkeypatch.setattr(replay._Fit, "replay_menus", lambda _: None)  # Its menus differ too.
    recent = tmp_path / "recent.json"
    recent.write_text(json.dumps(json.loads(path.read_text()) | {"release": certlearn.__version__}))
    assert "floor" in certlearn.verify(recent, table, replay=True).reason
