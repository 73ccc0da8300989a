import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize(
    ("script", "pictures", "said"),
    [
        ("lecture_erm_and_shattering.py", {"closure", "labellings", "bounds"}, "176 rows ensure"),
        ("lecture_mdl_and_covers.py", {"mdl"}, "optimum proven: True"),
    ],
)
def test_a_walk_through_runs(script, pictures, said, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / script), run_name="__main__")
    assert said in capsys.readouterr().out
    assert {path.stem for path in tmp_path.glob("*.png")} == pictures
