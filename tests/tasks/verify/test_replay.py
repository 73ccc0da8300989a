"""Replay of what only format 1 holds. Release 0.1.1 saved edited.json, made to prefer an edit."""

import json
from pathlib import Path

import pytest

import certlearn
from certlearn.tasks.verify import checking
from tests.certificates import columns

EDITED = Path(__file__).parent / "edited.json"


@pytest.mark.parametrize("vectorised", [False, True])
def test_an_edited_model_verifies_though_a_newer_search_finds_another_menu(vectorised, monkeypatch):
    if vectorised:
        monkeypatch.setattr(checking, "CHECKER_CELLS", 0)
    model = certlearn.load(EDITED).saved.model
    outcome = certlearn.verify(EDITED, columns(), replay=True)
    assert model.form != model.base and outcome.valid and outcome.fast == vectorised
    assert "design rows alone" in " ".join(outcome.not_checked) and not outcome.complete


def test_options_that_fit_would_refuse_are_rejected(tmp_path):
    saved = json.loads(EDITED.read_text())
    saved["search"]["max_conditions"] = 1_000
    (path := tmp_path / "altered.json").write_text(json.dumps(saved))
    assert "max_conditions" in certlearn.verify(path, columns(), replay=True).reason
