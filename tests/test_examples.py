"""The lectures' notebooks. `make test-notebooks` runs each in a fresh kernel."""

import json
import re
from pathlib import Path

import pytest

NOTEBOOKS = sorted((Path(__file__).parents[1] / "examples").glob("*.ipynb"))
REFUTED = {
    "lecture_erm_and_shattering": {"memorizer"},
    "lecture_mdl_and_covers": {"cover-as-printed"},
}


def test_the_notebooks_are_saved_without_outputs():
    assert {path.stem for path in NOTEBOOKS} == set(REFUTED)
    for path in NOTEBOOKS:
        assert not any(cell.get("outputs") for cell in json.loads(path.read_bytes())["cells"])


@pytest.mark.notebook
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_cell_shows_its_result_in_a_fresh_kernel(path, tmp_path, monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))  # No profile of the user's may help.
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=120)
    verdicts = set()
    for cell in [cell for cell in notebook.cells if cell.cell_type == "code"][1:]:
        assert cell.outputs, cell.source
        assert all(output.get("name") != "stderr" for output in cell.outputs), cell.outputs
        shown = cell.outputs[-1].get("data", {})
        if cell.source.splitlines()[-1].startswith("plots."):
            assert "image/png" in shown, cell.source
        text = shown.get("text/plain", "")
        assert not re.match(r"\w+\(\w+=", text), f"A raw repr is shown: {text}"
        verdicts.update(re.findall(r"^  (\S+) .* (holds|unclear|fails)$", text, re.M))
    assert len(verdicts) > 5
    assert {name for name, verdict in verdicts if verdict != "holds"} == REFUTED[path.stem]
