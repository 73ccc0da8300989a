"""The checker as an auditor runs it: one file, a bare interpreter, a plain CSV."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import certlearn
from certlearn import checker_v1 as checker
from certlearn.certificate.format.files import as_json, write_saved
from certlearn.certificate.plain_rows import write_rows
from tests.certificates import columns
from tests.checker_v1.samples import NAMES, certificate, rows_of


def files(folder, name):
    write_saved(folder / "m.json", certificate(name))
    with (folder / "rows.csv").open("wb") as stream:
        write_rows(rows_of(name), stream)
    return [str(folder / "m.json"), str(folder / "rows.csv")]


def test_it_runs_without_the_package(tmp_path):
    copy = shutil.copy(checker.__file__, tmp_path)
    command = [sys.executable, "-I", "-S", copy, *files(tmp_path, "ladder")]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0
    assert done.stdout.startswith("Valid") and checker.MENU_NOT_CHECKED in done.stdout


@pytest.mark.parametrize("name", NAMES)
def test_it_reads_the_exported_rows(tmp_path, name):
    assert checker.main(files(tmp_path, name)) == 0


def test_its_exit_status_tells_rejection_from_unreadable_files(tmp_path):
    model, rows = files(tmp_path, "occam")
    table = (tmp_path / "rows.csv").read_text().splitlines()
    (tmp_path / "rows.csv").write_text("\n".join(table[:-1]))
    assert checker.main([model, rows]) == 1
    assert [checker.main(paths) for paths in ([], [model], [rows, model])] == [2, 2, 2]


def test_a_column_that_the_spelled_code_does_not_pay_for_is_rejected():
    result = certlearn.fit(columns(), "kind", family="stump", method="occam")
    assert certlearn.verify(result, columns()).valid
    outcome = certlearn.verify(result, columns() | {"hidden": columns()["shelf"]})
    assert not outcome.valid and "hidden" in outcome.reason


junk = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "1e999", "NaN", "size", "sum", "-1"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("form"), inner),
    max_leaves=3,
)


@settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 120)),
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.data())
def test_junk_anywhere_never_crashes_and_never_lowers_a_ceiling(tmp_path, data):
    name = data.draw(st.sampled_from(NAMES))
    paths, saved = files(tmp_path, name), as_json(certificate(name))
    holder = saved
    while True:
        key = data.draw(
            st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
        )
        if (
            not (isinstance(holder[key], dict | list) and holder[key])
            or data.draw(st.integers(0, 5)) == 5
        ):
            break
        holder = holder[key]
    holder[key] = data.draw(junk)
    (tmp_path / "m.json").write_text(json.dumps(saved))
    if checker.main(paths) == 0:
        assert saved["certificate"]["error_upper"] == certificate(name).certificate.error_upper
    try:
        outcome = certlearn.verify(*paths)
    except certlearn.InputError:
        return
    assert outcome.text(verbose=True)
    if outcome.valid:
        assert outcome.saved.certificate.error_upper == certificate(name).certificate.error_upper
