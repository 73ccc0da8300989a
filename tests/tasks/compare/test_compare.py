import json
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest

import certlearn
from certlearn import InputError, compare
from certlearn.bounds.mean import log_mean_p
from certlearn.cli import main
from certlearn.data.read import delimited


def ones(count, total):
    return [1] * count + [0] * (total - count)


def board():
    return {"item": [f"q{n}" for n in range(100)], "a": ones(78, 100), "b": ones(70, 100)}


def noticed(result, words):
    return any(words in notice for notice in result.notices)


def claims(result):
    return {key: result.to_dict()[key] for key in ("models", "gaps", "could_be_best", "units")}


def test_eight_items_that_only_one_model_gets_right():
    result = compare(board())
    (gap,) = result.gaps
    assert gap.p_value == pytest.approx(0.0078125, rel=1e-12)
    assert (gap.only_first, gap.only_second, gap.separated) == (8, 0, True)
    assert result.could_be_best == ("a",)
    assert "p = 0.0078125" in result.text()


def test_identical_columns():
    result = compare({"a": ones(20, 30), "b": ones(20, 30)})
    assert result.gaps[0].p_value == 1
    assert result.disagreement_upper == pytest.approx(0.095034, abs=1e-6)
    assert result.gaps[0].upper == -result.gaps[0].lower == pytest.approx(0.115703, abs=1e-6)
    assert result.could_be_best == ("a", "b") and noticed(result, "score the same")


@pytest.mark.parametrize("questions", [list(range(50)), list(range(10)) * 5])
def test_five_passages_are_five_units(questions):
    table = {"passage": np.repeat(list("vwxyz"), 10), "question": questions}
    result = compare(table | {"a": ones(40, 50), "b": ones(10, 50)}, group="passage")
    assert (result.units, result.items) == (5, 50)
    assert result.models[0].lower <= 0.284 and result.models[0].upper >= 0.995
    assert not result.gaps[0].separated


def test_the_item_mean_and_the_task_mean_are_told_apart():
    table = {"task": ["small"] * 20 + ["big"] * 2000, "a": ones(10, 20) + ones(1800, 2000)}
    table["b"] = [0] * 2020
    by_item, by_task = compare(table), compare(table, group="task")
    assert by_item.models[0].score == pytest.approx(0.896, abs=1e-3)
    assert by_item.models[0].task_mean == by_task.models[0].score == pytest.approx(0.7)
    assert "item mean is 89.6%; the task mean, which is not bounded here, is 70.0%" in str(by_item)
    assert (by_task.units, by_task.to_dict()["quantity"]) == (2, "group mean")
    assert compare(table, task="small").items == 20


def test_wide_long_and_one_file_a_model_agree(tmp_path):
    wide = pd.DataFrame(board())
    long = wide.melt("item", var_name="Model", value_name="correct").sample(frac=1, random_state=0)
    long["answer"] = "free text"
    words = wide.assign(a=wide.a.astype(bool), b=wide.b.map({0: "FAIL", 1: "pass"}))
    odd = long.drop(columns="answer").set_axis(["q", "who", "ok"], axis=1)
    for name in "ab":
        part = (
            wide[["item", name]].rename(columns={name: "score"}).iloc[:: 1 if name == "a" else -1]
        )
        part.to_csv(tmp_path / f"{name}.csv", index=False)
    expected = claims(compare(wide))
    for source in (long, pl.from_pandas(wide), words, tmp_path, sorted(tmp_path.iterdir())):
        assert claims(compare(source)) == expected
    assert claims(compare(odd, model_column="who")) == expected


def test_a_stray_spelling_is_the_same_model_but_a_full_one_is_another():
    long = pd.DataFrame(board()).melt("item", var_name="model", value_name="score")
    twin = pd.concat([long, long[:100].assign(model="A")])
    long.loc[3, "model"] = "A"
    assert claims(compare(long)) == claims(compare(board()))
    assert noticed(compare(long), "another spelling") and len(compare(twin).models) == 3


def test_a_column_of_means_is_no_model():
    result = compare(board() | {"Mean": [0.5] * 100})
    assert claims(result) == claims(compare(board())) and noticed(result, "summary")


def test_repeats_do_not_add_items():
    long = pd.DataFrame(board()).melt("item", var_name="model", value_name="score")
    result = compare(pd.concat([long] * 5))
    assert (result.units, result.binary) == (100, False)
    assert noticed(result, "more than once")


def test_a_declared_range_scales_every_claim():
    grades = np.random.default_rng(0).integers(0, 9, (2, 300)) + np.array([[1], [0]])
    shares = compare({"a": grades[0] / 9, "b": grades[1] / 9})
    marks = compare({"a": grades[0] + 1, "b": grades[1] + 1}, range=(1, 10))
    assert marks.models[0].lower == pytest.approx(1 + 9 * shares.models[0].lower)
    assert marks.gaps[0].upper == pytest.approx(9 * shares.gaps[0].upper)
    assert "%  " not in marks.text()


def test_missing_scores_are_reported_and_prove_nothing():
    table = {"a": [1] * 100, "b": [1] * 50 + [None] * 50}
    unknown, zero, drop = (compare(table, missing=way) for way in ("unknown", "zero", "drop"))
    assert (unknown.could_be_best, unknown.models[1].upper) == (("a", "b"), 1)
    assert (zero.could_be_best, drop.items) == (("a",), 50)
    for result in (unknown, zero, drop):
        assert noticed(result, "missing on 50 of 100 items") and result.models[1].missing == 50


def test_any_gap_can_be_asked_for():
    table = board() | {"c": ones(20, 100)}
    result, turned = compare(table), compare(table, against="c")
    assert [gap.first for gap in turned.gaps] == ["c", "c"]
    assert result.gap("c", "b") == turned.gaps[1]
    assert result.gap("b", "c").lower == -result.gap("c", "b").upper
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_ids_that_share_prefixes_can_be_grouped():
    table = board() | {"item": [f"repo{n % 4}-{n}" for n in range(100)]}
    assert noticed(compare(table), "--group prefix")
    assert compare(table, group="prefix").units == 4


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        ({"item": ["x", "y"], "a": [1, 0]}, {"against": "a"}, "needs a second model"),
        (board(), {"task_mean": "subject"}, 'no column "subject" for --task-mean'),
        (board(), {"task_mean": "task"}, "--task-mean prefix"),
        ({"a": [1, 0], "b": [55, 70]}, {}, "--range"),
        ({"a": [1, 0], "b": [1, 0]}, {"range": (1, 1)}, "lowest"),
        ({"a": [1, 0, 1], "b": ["pass", "fail", "oops"]}, {}, '"oops" is not a score'),
        ({"a": [1, 0], "b": [np.nan, np.nan]}, {}, "no score at all"),
        ({"model": ["a", "b"], "accuracy": [0.7, 0.8]}, {}, "each item"),
        ({"model": ["a", "b"], "id": [1, 1], "x": [1, 0], "y": [0, 1]}, {}, "--metric"),
        ({"model": ["a", "b"], "id": ["q1", "Q-1"], "score": [1, 0]}, {}, "shares no item"),
        ({"id": ["x", None], "a": [1, 0], "b": [1, 0]}, {}, "empty in row 2"),
        (board(), {"group": "passage"}, 'no column "passage"'),
        (board(), {"group": "task"}, 'no "task" to group by'),
        (board(), {"task": "maths"}, "no task"),
        (board(), {"against": "c"}, "no model"),
        (board(), {"items": 50}, "name 100 items"),
        (board(), {"plot": "figure.bmp"}, ".svg"),
    ],
)
def test_bad_input_names_its_cause(table, options, words):
    with pytest.raises(InputError, match=words):
        compare(table, **options)


def test_the_command(tmp_path, capsys):
    table = tmp_path / "scores.csv"
    pd.DataFrame(board()).rename(columns={"b": "$\\b$"}).to_csv(table, index=False)
    assert main(["compare", str(table), "--json", "--plot", str(tmp_path / "plot.svg")]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == certlearn.compare(table).to_dict()
    keys = {"name", "score", "lower", "upper", "rank_best", "rank_worst"}
    assert keys <= printed["models"][0].keys() and printed["could_be_best"] == ["a"]
    assert "<svg" in (tmp_path / "plot.svg").read_text()
    assert main(["compare", str(table), "--report", str(table)]) == 2
    assert main(["compare", str(table), "--grop", "x"]) == 2
    assert main(["compare", str(tmp_path / "absent.csv")]) == 2


def test_printed_limits_are_rounded_outward_and_names_are_inert():
    result = compare({"\x1b[2Jx": ones(2, 3), "b": ones(1, 3)})
    assert "\x1b" not in result.text(verbose=True)
    assert (round(result.models[0].lower, 4), round(result.models[0].upper, 4)) == (0.066, 0.9958)
    assert "6.6% to 99.6%" in result.text()


def test_a_single_model_gets_its_interval(tmp_path):
    result = compare({"a": ones(78, 100)}, report=tmp_path / "one.html")
    (model,) = result.models
    assert model.lower == certlearn.bounds.binomial_lower(78, 100, Fraction(1, 40))
    assert (result.gaps, result.could_be_best, result.ok) == ((), ("a",), True)
    assert result.text(verbose=True).startswith("The true score of a is 68.6% to 85.7%")
    assert compare({"a": [1, None, 0.5]}).models[0].missing == 1


def test_lower_is_better_mirrors_every_claim():
    costs = np.random.default_rng(1).integers(0, 7, (2, 200)) + np.array([[2.0], [0]])
    costs[1, :3] = np.nan
    options = {"range": (0, 8), "against": "b", "margin": 3}
    low = compare({"a": costs[0], "b": costs[1]}, lower_is_better=True, **options)
    high = compare({"a": 8 - costs[0], "b": 8 - costs[1]}, **options)
    assert (low.could_be_best, low.gaps, low.gate) == (("b",), high.gaps, high.gate)
    for one, other in zip(low.models, high.models, strict=True):
        mirrored = 8 - other.score, 8 - other.upper, 8 - other.lower
        assert (one.score, one.lower, one.upper) == pytest.approx(mirrored)
    assert low.gaps[0].gap > 0 and "Lower is better" in low.text()


def test_fractional_scores_and_leads_get_the_mean_bound():
    rng = np.random.default_rng(2)
    a, b = rng.beta(6, 2, 300), rng.beta(5, 2, 300)
    result, bounds = compare({"a": a, "b": b}), certlearn.bounds
    assert result.models[0].lower == pytest.approx(bounds.mean_lower(a, 0.05 / 4))
    assert result.models[0].upper == pytest.approx(bounds.mean_upper(a, 0.05 / 4))
    assert result.gaps[0].upper == pytest.approx(2 * bounds.mean_upper((a - b + 1) / 2, 0.025) - 1)


def test_ranks_are_those_that_every_exact_p_value_would_give():
    rng = np.random.default_rng(3)
    scores = np.array([rng.beta(2 + model / 4, 3, 150) for model in range(12)])
    pairs = compare({f"m{n}": row for n, row in enumerate(scores)}).pairs
    logs = [[log_mean_p((1 - a + b) / 2, np.ones(150), 0.5) for b in scores] for a in scores]
    assert (pairs.wins == certlearn.bounds.proven_wins(np.exp(logs), 0.05)).all()
    assert 10 < pairs.wins.sum() < 60


def test_the_mean_over_fixed_tasks():
    table = {"subject": ["small"] * 20 + ["big"] * 2000, "id": [*range(20), *range(2000)]}
    table |= {"a": ones(10, 20) + ones(1800, 2000), "b": ones(2, 20) + ones(1200, 2000)}
    result = compare(table, task_mean="subject")
    top = result.models[0]
    assert (result.items, result.units, result.tasks) == (2020, 20, 2)
    assert (top.score, top.task_mean, top.item_mean) == pytest.approx((0.7, 0.7, 1810 / 2020))
    assert 0.5 < top.lower < 0.7 < top.upper < 0.9 and result.could_be_best == ("a",)
    assert result.to_dict()["quantity"] == "task mean"
    renamed = {"z": table["b"], "y": table["a"], "id": table["id"], "task": table["subject"]}
    assert compare(renamed, task_mean="task").models[0].lower == top.lower

    grouped = table | {"passage": [n // 4 for n in range(2020)]}
    assert compare(grouped, task_mean="subject", group="passage").units == 5
    with pytest.raises(InputError, match="within one task"):
        compare(
            table | {"passage": [n // 3 for n in range(2020)]}, task_mean="subject", group="passage"
        )


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("0", "1"),
        ("1", "0.25"),
        ("0.5", " 1"),
        ("PASS", "n/a"),
        ("1", "fail"),
        ("1", "0,5"),
        ("0", ""),
    ],
)
def test_a_long_table_reads_the_same_in_pieces(tmp_path, monkeypatch, early, late):
    cells = [early if n < 200 or n % 3 else late for n in range(300)]
    lines = [f"{'ab'[n % 2]};{n // 2:03} ;{cell}\n" for n, cell in enumerate(cells)]
    (path := tmp_path / "long.csv").write_text("model;id;score\n" + "".join(lines))
    whole = claims(compare(path))
    monkeypatch.setattr(delimited, "PIECE_BYTES", 400)
    assert claims(compare(path)) == whole


def test_a_fault_in_a_late_piece_is_placed(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 400)
    lines = [f"{'ab'[n % 2]},{n // 2},{'1e999' if n == 250 else 0.5}\n" for n in range(300)]
    (path := tmp_path / "long.csv").write_text("model,id,score\n" + "".join(lines))
    with pytest.raises(InputError, match="line 252"):
        compare(path)


def test_a_long_table_of_typed_columns_reads_the_same_in_pieces(tmp_path):
    long = pl.DataFrame(board() | {"item": range(100)}).unpivot(index="item", variable_name="model")
    long = long.with_columns(pl.col("value").cast(pl.Boolean), pl.col("model").cast(pl.Categorical))
    for number, part in enumerate(long.iter_slices(70)):
        part.write_parquet(tmp_path / f"{number}.parquet")
    assert claims(compare(tmp_path)) == claims(compare(board()))
