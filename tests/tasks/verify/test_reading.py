"""A saved file says how its table is read. That must not let it hide what it rests on."""

import msgspec
import numpy as np
import pytest

import certlearn
from certlearn import checker
from certlearn.certificate.candidate import fixed, spelled
from certlearn.certificate.claims.base import Issuing
from certlearn.certificate.format.files import as_json, write_saved
from certlearn.certificate.sample import sample_of
from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Profile
from certlearn.data.options import AS_FOUND
from certlearn.data.reading import read_rows, read_rows_as
from certlearn.models.condition import Condition
from certlearn.models.forms import BlackBox, Branch, Leaf
from certlearn.tasks.verify import checking
from certlearn.tasks.verify.run import verified
from tests.certificates import ONE, certificate, columns, issue, rows_of
from tests.checker_v1.samples import FOLDER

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
    where = "any column" if kept_in == "file" else '"truth"'
    assert f'that "zero" in {where} means a missing value' in outcome.provisos
    assert "Left out 100 of 300 rows" in outcome.text()


def test_rows_above_the_header_that_a_file_names_are_reported(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("guess,truth\n" + "yes,no\n" * 50 + "no,no\nyes,yes\n" * 50)
    result = certlearn.certify(path, target="no", prediction="yes", header_row=51)
    outcome = certlearn.verify(result, path, jobs=1)
    assert outcome.valid and result.certificate.errors == 0
    assert "that the table is the one at header_row 51" in outcome.not_checked


NOISE = np.random.default_rng(0).choice(["no", "yes"], 120)
SERIAL = np.arange(120) + 1000


@pytest.mark.parametrize("cells", [0, 10**6])
def test_a_declaration_that_spells_out_the_labels_is_reported(cells, monkeypatch):
    """The labels are noise, yet an order or a list of missing values can hold them all."""
    monkeypatch.setattr(checking, "CHECKER_CELLS", cells)
    table = {"code": [f"c{serial}" for serial in SERIAL], "y": NOISE}
    codes = [table["code"][row] for row in np.argsort(NOISE)]
    for declared, words in [
        ({"categories": codes, "ordered": True}, 'that the order of the categories in "code" was'),
        ({"missing": codes[: (NOISE == "no").sum()]}, 'in "code" means a missing value'),
    ]:
        schema = {"columns": {"code": {"kind": "text", **declared}}}
        result = certlearn.fit(table, "y", schema=schema, family="stump", jobs=1)
        outcome = certlearn.verify(result, table, jobs=1)
        assert outcome.valid and result.certificate.error_upper < 0.3
        verdict, *rest = outcome.text().splitlines()
        assert verdict.startswith("Valid, but the ceiling is unconfirmed")
        assert words in rest[rest.index("Provisos, which nothing can check:") + 1]
        assert outcome.text().count(words) == 1 and words in outcome.to_dict()["provisos"][0]
        assert set(outcome.provisos) < set(outcome.not_checked)


def test_the_first_line_and_the_stamp_tell_of_a_proviso(tmp_path, capsys):
    model, table = str(tmp_path / "m.json"), tmp_path / "rows.csv"
    table.write_text("guess,truth\n" + "no,no\nyes,yes\nyes,zero\n" * 100)
    for marks, first in [(None, "Valid."), ("zero", "Valid, with provisos.")]:
        certlearn.certify(table, "truth", prediction="guess", missing_value=marks).save(model)
        outcome = certlearn.verify(model, table, jobs=1)
        assert outcome.text().startswith(first)
        assert ("It takes on trust that" in outcome._repr_html_()) == bool(marks)
        certlearn.export(model, table, to="rows", out=tmp_path / f"{marks}.csv")
        assert checker.main([model, str(tmp_path / f"{marks}.csv")]) == 0
        assert capsys.readouterr().out.splitlines()[0] == first


def test_a_chosen_positive_label_must_be_assumed():
    saved = certlearn.certify(TABLE, "truth", prediction="guess", positive="yes").saved
    *others, last = saved.certificate.assumptions
    assert last == "Any targets, cost and positive label were set before these rows were seen."
    silent = msgspec.structs.replace(saved.certificate, assumptions=tuple(others))
    rows = read_rows(TABLE, "truth", text=["guess"])
    outcomes = [
        checking.verify_rows(each, rows, [], ONE)
        for each in (saved, msgspec.structs.replace(saved, certificate=silent))
    ]
    assert outcomes[0].valid and "must assume: Any targets" in outcomes[1].reason


def test_a_list_of_categories_cannot_merge_the_rows_of_one_label():
    """Each code is a spelling of 0, and one that is not listed is read as the last that is."""
    table = {"code": [f"0e{row}" for row in range(120)], "y": NOISE}
    schema = read_rows(table, "y", schema={"columns": {"code": "text"}}).schema
    listed = (*np.array(table["code"])[NOISE == "no"].tolist(), "0")
    column = msgspec.structs.replace(schema.columns[0], seen=Profile(categories=listed, gaps=False))
    rows = read_rows_as(table, msgspec.structs.replace(schema, columns=(column,)))
    tree = Branch((Condition("code", "in", categories=("0",)),), Leaf("yes"), Leaf("no"))
    saved = issue(rows, spelled("tree", tree, sample_of(rows)), ClaimSpec("occam"))
    assert saved.certificate.errors == 0
    assert "fingerprint differs" in verified(saved, table, AS_FOUND, ONE, replay=False).reason


def test_a_list_of_categories_must_be_the_tables():
    """Without "01" on the list, `predict` would read it as "1"."""
    table = {"code": ["1", "01"] * 100, "y": ["no", "yes"] * 100}
    saved = certlearn.fit(table, "y", schema={"columns": {"code": "text"}}, jobs=1).saved
    assert verified(saved, table, AS_FOUND, ONE, replay=False).valid
    (column,) = saved.schema.columns
    column = msgspec.structs.replace(column, seen=Profile(categories=("1",), gaps=False))
    schema = msgspec.structs.replace(saved.schema, columns=(column,))
    forged = msgspec.structs.replace(saved, schema=schema)
    assert "other categories" in verified(forged, table, AS_FOUND, ONE, replay=False).reason


@pytest.mark.parametrize("option", ["require", "increasing"])
def test_a_constraint_that_steers_a_menu_is_reported(option):
    table = {"serial": SERIAL, "y": NOISE}
    result = certlearn.fit(table, "y", family="stump", jobs=1, **{option: "serial"})
    said = 'that the constraints on "serial" were set without looking at these rows'
    assert said in certlearn.verify(result, table, jobs=1).not_checked


def test_the_column_of_groups_is_named():
    said = checker.provisos(as_json(certificate("groups")))
    assert 'that rows with one value of "batch" are a group' in said


@pytest.mark.parametrize(
    ("rules", "asked", "part"),
    [
        ("score\nunder 1040\n1040 or more", {"min_precision": 0.3}, "bands"),
        ("if score >= 1040:  yes\nelse:  no", {}, "threshold"),
    ],
)
def test_what_came_with_a_fixed_score_is_taken_on_trust_by_name(rules, asked, part):
    table, text = {"serial": SERIAL, "y": NOISE}, f"score = serial\n\n{rules}"
    result = certlearn.certify(table, "y", rules=text, fixed=True, positive="yes", **asked)
    outcome = certlearn.verify(result, table, replay=True, jobs=1)
    assert outcome.complete
    assert f"that any {part} that came with the score did not come from these rows" in (
        outcome.not_checked
    )


def test_a_learned_model_that_is_issued_as_fixed_says_so_beside_its_ceiling():
    learned = certificate("occam").model
    saved = issue(rows_of("occam"), fixed(learned.form, learned.family), ClaimSpec("fixed"))
    lines = checking.verify_rows(saved, rows_of("occam"), [], ONE).text().splitlines()
    assert lines[0].startswith("Valid. True error")
    assert lines[1] == "It holds only if the model was fixed before these rows were seen."


@pytest.mark.parametrize("method", ["holdout", "occam"])
def test_a_split_of_format_1_is_said_to_rest_on_the_order_of_the_rows(method, tmp_path, capsys):
    model = FOLDER / f"{method}.json"
    certlearn.export(model, columns(), to="rows", out=tmp_path / "rows.csv")
    assert checker.main([str(model), str(tmp_path / "rows.csv")]) == 0
    for said in (capsys.readouterr().out, certlearn.verify(model, columns(), jobs=1).text()):
        assert ("that the rows were not sorted" in said) == (method == "holdout")
