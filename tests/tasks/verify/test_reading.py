"""A saved file says how its table is read. That must not let it hide rows or labels."""

import msgspec
import numpy as np
import pytest

import certlearn
from certlearn.certificate.candidate import fixed
from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.format.files import write_saved
from certlearn.certificate.spec import ClaimSpec
from certlearn.data.reading import read_rows
from certlearn.models.forms import BlackBox
from certlearn.tasks.verify import checking
from tests.certificates import issue

TRUTH = np.array(["no", "yes", "zero"] * 100)
TABLE = {"guess": np.where(TRUTH == "no", "no", "yes"), "truth": TRUTH}


@pytest.mark.parametrize("cells", [0, 10**6])
def test_a_file_that_leaves_out_a_label_is_rejected(cells, tmp_path, monkeypatch):
    """Every "zero" is a false alarm. Without that label, the specificity looks perfect."""
    rows, two = read_rows(TABLE, "truth", text=["guess"]), ("no", "yes")
    with monkeypatch.context() as patch:
        patch.setattr(Issuing, "labels", two)
        model = fixed(BlackBox("predictions", "guess"))
        saved = issue(rows, model, ClaimSpec("fixed", positive="yes"))
    schema = msgspec.structs.replace(saved.schema, labels=two)
    write_saved(tmp_path / "m.json", msgspec.structs.replace(saved, schema=schema, baseline=None))
    assert saved.certificate.specificity_lower > 0.95
    monkeypatch.setattr(checking, "CHECKER_CELLS", cells)
    outcome = certlearn.verify(tmp_path / "m.json", TABLE, jobs=1)
    assert not outcome.valid and "label" in outcome.reason


@pytest.mark.parametrize("kept_in", ["file", "schema"])
def test_rows_that_a_file_calls_unlabelled_are_reported(kept_in, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("guess,truth\n" + "no,no\nyes,yes\nyes,zero\n" * 100)
    saved = certlearn.certify(path, target="truth", prediction="guess", missing_value="zero").saved
    schema = msgspec.structs.replace(
        saved.schema, target=msgspec.structs.replace(saved.schema.target, missing=())
    )
    hidden = {"schema": schema} if kept_in == "file" else {"file": type(saved.file)()}
    write_saved(tmp_path / "m.json", msgspec.structs.replace(saved, notices=(), **hidden))
    outcome = certlearn.verify(tmp_path / "m.json", path, jobs=1)
    assert outcome.valid and saved.certificate.errors == 0
    assert 'that "zero" in "truth" means a missing value' in outcome.not_checked
    assert "Left out 100 of 300 rows" in outcome.text()


def test_rows_above_the_header_that_a_file_names_are_reported(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("guess,truth\n" + "yes,no\n" * 50 + "no,no\nyes,yes\n" * 50)
    result = certlearn.certify(path, target="no", prediction="yes", header_row=51)
    outcome = certlearn.verify(result, path, jobs=1)
    assert outcome.valid and result.certificate.errors == 0
    assert "that the table is the one at header_row 51" in outcome.not_checked
