"""The checker as an auditor has it: two files, a bare interpreter, a plain CSV, and its page."""

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from certlearn import checker, checker_v1
from certlearn.certificate.format.files import write_saved
from certlearn.certificate.format.v2 import FORMAT_2
from certlearn.certificate.plain_rows import write_rows
from tests.certificates import NAMES, certificate, rows_of
from tests.checker.altering import content, objection
from tests.checker_v1 import samples

SOURCE = Path(checker.__file__).read_text(encoding="utf-8")
PARTS = re.split(r"^# =+ \d\. ", SOURCE, flags=re.MULTILINE)


def files(folder, saved, rows):
    write_saved(folder / "m.json", saved)
    with (folder / "rows.csv").open("wb") as stream:
        write_rows(rows, stream)
    return [str(folder / "m.json"), str(folder / "rows.csv")]


@pytest.mark.parametrize("version", [1, 2])
def test_it_runs_without_the_package(tmp_path, version):
    shutil.copy(checker_v1.__file__, tmp_path)
    saved = samples.certificate("ladder") if version == 1 else certificate("ladder")
    paths = files(tmp_path, saved, rows_of("ladder"))
    command = [sys.executable, "-I", "-S", shutil.copy(checker.__file__, tmp_path), *paths]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0 and checker.MENU_NOT_CHECKED in done.stdout
    assert done.stdout.startswith("Valid:" if version == 1 else "Valid, but unconfirmed.")


def test_its_exit_status_tells_rejection_from_unreadable_files(tmp_path):
    model, rows = files(tmp_path, certificate("wards"), rows_of("wards"))
    assert checker.main([model, rows]) == 0
    Path(rows).write_text("\n".join(Path(rows).read_text().splitlines()[:-1]))
    assert checker.main([model, rows]) == 1
    assert [checker.main(paths) for paths in ([], [model], [rows, model])] == [2, 2, 2]


def test_the_names_of_format_1_still_work():
    counts = checker.parse((samples.FOLDER / "counts.json").read_bytes())
    checker.Checker(counts).judge(None)
    counts["certificate"]["error_upper"] /= 2
    with pytest.raises(checker.Rejected):
        checker.Checker(counts).judge(None)
    assert checker.Problem is checker_v1.Problem


def test_a_files_words_cannot_steer_the_terminal(tmp_path, capsys):
    paths, saved = files(tmp_path, certificate("lot"), rows_of("lot")), content("lot")
    saved["certificate"]["assumptions"].append("\x1b[2J")
    Path(paths[0]).write_text(json.dumps(saved))
    assert checker.main(paths) == 0 and "\x1b" not in capsys.readouterr().out


def test_junk_anywhere_never_crashes_and_never_changes_a_figure():
    draw = random.Random(0)
    junk = [
        None,
        True,
        -1,
        10**30,
        1e308,
        "",
        "1e999",
        "NaN",
        "sum",
        [],
        {},
        [[]],
        {"form": "leaf"},
    ]
    for name in NAMES * 2:
        holder = saved = content(name)
        while isinstance(holder[key := draw.choice(keys_of(holder))], dict | list) and holder[key]:
            if draw.random() < 0.15:
                break
            holder = holder[key]
        holder[key] = draw.choice(junk)
        if objection(saved, name) is None:
            assert figures_of(saved) == figures_of(content(name))


def keys_of(holder):
    return list(holder) if isinstance(holder, dict) else range(len(holder))


def figures_of(saved):
    return {k: v for k, v in saved["certificate"].items() if k.endswith(("_upper", "_lower"))}


@pytest.mark.parametrize("task", ["classification", "regression", "run of cuts", "risk"])
@pytest.mark.parametrize("method", ["ladder", "occam", "holdout", "reserved", "fixed"])
def test_its_rungs_are_the_packages_and_share_one_delta(method, task):
    limits = [ladder[0] for ladder in checker.LADDERS[:-1] + checker.RISK_LADDERS[:-1]]
    for units in (1, 10**7, *limits, *(limit - 1 for limit in limits)):
        ours, theirs = (
            FORMAT_2.rungs(method, units, task),
            checker.preset_rungs(method, task, units),
        )
        assert [checker.Rung(r.code, r.share, r.weight, r.start) for r in ours] == theirs
        assert sum(rung.weight for rung in theirs) == 1


def test_the_split_the_bounds_and_the_kinds_of_claim_take_400_lines():
    assert sum(bool(line) for part in PARTS[4:7] for line in part.splitlines()) <= 400


def test_each_section_that_it_cites_is_in_the_docs():
    page = (Path(__file__).parents[2] / "docs" / "format.md").read_text(encoding="utf-8")
    cited = {name for part in PARTS[1:] for name in re.findall('"(.*?)"', part.splitlines()[0])}
    assert len(cited) > 10 and cited <= set(re.findall("^#+ (.*)", page, re.MULTILINE))
