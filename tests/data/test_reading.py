"""Labels, roles of columns, saved schemas, and notices about risks to the guarantee."""

import re

import numpy as np
import pandas as pd
import pytest

from certlearn import InputError
from certlearn.data.columns import Field
from certlearn.data.labels import label_values
from certlearn.data.options import FileOptions
from certlearn.data.reading import columns_of, dataset_of, read_rows, read_rows_as
from tests.independent_tables import false_alarms
from tests.saved_tables import cells, written


def labelled(folder, labels, **options):
    return read_rows(written(folder, "x,y\n" + "".join(f"1,{y}\n" for y in labels)), "y", **options)


def answers(data):
    return label_values(data.schema)[data.target.values].tolist()


@pytest.mark.parametrize(
    "labels",
    [
        [-1, 1, 1],
        [10, 2, 1],
        [0.5, 1.0],
        [1.0, 2.0],
        ["b", "A"],
        ["1", "2"],
        [True, False],
        ["only"],
    ],
)
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_labels_come_back_in_their_own_type(labels, container):
    found = answers(dataset_of(np.zeros((len(labels), 1)), container(labels)))
    assert found == labels and list(map(type, found)) == list(map(type, labels))


def test_labels_in_a_file_keep_their_spelling_and_sort_by_value(tmp_path):
    data = labelled(tmp_path, ["+1", "10", "-1", "2"])
    assert data.schema.labels == ("-1", "+1", "2", "10") and answers(data) == [1, 10, -1, 2]
    assert answers(labelled(tmp_path, ["TRUE", "FALSE"])) == [True, False]
    assert answers(labelled(tmp_path, ["01", "1"])) == ["01", "1"]


def test_spellings_of_one_label_are_merged_whatever_the_row_order(tmp_path):
    labels = ["Yes", "yes ", "YES", "No", "Yes"]
    data = labelled(tmp_path, labels)
    assert data.schema.labels == ("No", "Yes") and "are one label" in data.notices[0]
    assert labelled(tmp_path, labels[::-1]).schema == data.schema


def test_labels_that_are_nearly_alike_get_a_notice(tmp_path):
    data = labelled(tmp_path, [">50K", ">50K.", "low"])
    assert len(data.schema.labels) == 3 and "count as different labels" in data.notices[0]


def test_rows_without_a_label_are_left_out_and_counted(tmp_path):
    data = labelled(tmp_path, ["0", "", "1", "NA"])
    assert answers(data) == [0, 1] and "Left out 2 of 4 rows" in data.notices[-1]
    assert labelled(tmp_path, ["None", "Mild"]).schema.labels == ("Mild", "None")


def test_many_numbers_ask_about_regression(tmp_path):
    with pytest.raises(InputError, match=r"Did you mean regression.*--task regression"):
        labelled(tmp_path, range(300))
    assert labelled(tmp_path, range(300), schema={"labels": list(range(300))}).count == 300
    assert labelled(tmp_path, range(300), range=(0, 299)).target.values[-1] == 299


def test_a_regression_target_stays_in_its_range(tmp_path):
    assert labelled(tmp_path, ["1", "?", "2.5"], range=(0, 5)).target.values.tolist() == [1, 2.5]
    for labels, span, message in [
        (["1", "5.5"], (0, 5), 'line 3, column "y": 5.5 is outside the range'),
        (["low"], (0, 5), '"low" is not a number'),
        (["1"], (5, 0), "the lower first"),
        (["1"], (0, np.inf), "finite"),
    ]:
        with pytest.raises(InputError, match=message):
            labelled(tmp_path, labels, range=span)


def test_declared_labels(tmp_path):
    schema = {"labels": ["yes", "no", "maybe"]}
    assert labelled(tmp_path, ["YES"], schema=schema).schema.labels == ("maybe", "no", "yes")
    with pytest.raises(InputError, match=r'line 3.*"yess" is not among the declared labels'):
        labelled(tmp_path, ["no", "yess"], schema=schema)


def test_dropped_and_group_columns_keep_their_place():
    frame = {"a": [1, 2, 3, 4], "Who": ["z", "q", "b", "Z"], "y": [0, None, 1, 1], "c": [1] * 4}
    data = read_rows(frame, "Y", drop="a", group="who")
    assert data.schema.columns == (
        Field("a", "dropped"),
        Field("Who", "dropped"),
        Field("c", "number"),
    )
    assert data.schema.group == "Who" and data.groups.tolist() == [0, 1, 0]
    with pytest.raises(InputError, match='row 4, column "Who": the group is empty'):
        read_rows(frame | {"Who": ["a", None, "b", " "]}, "y", group="Who")
    with pytest.raises(InputError, match="is the target"):
        read_rows(frame, "y", drop=["y"])


def test_only_names_kinds_and_labels_reach_the_schema():
    def schema(seed):
        rng = np.random.default_rng(seed)
        words = rng.choice([f"w{seed}", f"W{seed}", "v"], 50)
        numbers = np.arange(50) if seed else rng.random(50)
        return read_rows({"t": words, "n": numbers, "y": rng.integers(0, 2, 50)}, "y").schema

    assert schema(0) == schema(1)


def test_a_text_column_is_spelled_as_the_labels_are():
    data = read_rows(
        {"guess": ["1.0", "0", "7", None, "true"], "y": [1, 1, 0, 0, 1]}, "y", text=["guess"]
    )
    assert data.columns[0].categories == ("0", "1", "7")
    assert data.columns[0].values.tolist() == [1, 0, 2, -1, 1]


def test_later_rows_under_a_saved_schema():
    saved = read_rows({"a": [1, 2], "zip": ["01", "11"], "y": ["no", "yes"]}, "y").schema
    later = {"ZIP": [11, 12], "site": [1, 2], "y": ["YES", "maybe"]}
    with pytest.raises(InputError, match='no column "a", which the model needs'):
        read_rows_as(later, saved)
    with pytest.raises(InputError, match=r"row 2.*not among the model's labels"):
        read_rows_as(later, saved, needed=["zip"])
    data = read_rows_as(later, saved, needed=["zip"], new_labels=True, text=["site"])
    assert data.schema.labels == ("no", "yes", "maybe") and data.target.values.tolist() == [1, 2]
    assert {c.name: cells(c) for c in data.columns} == {"zip": ["11", "12"], "site": ["1", "2"]}
    with pytest.raises(InputError, match=r'"low" is not a number. The model reads'):
        read_rows_as({"a": ["low"], "zip": [1], "y": ["no"]}, saved)


def test_one_column_never_stands_for_two_that_differ_in_case():
    saved = read_rows({"a": [1], "A": [2], "Y": [3], "y": [0]}, "y").schema
    with pytest.raises(InputError, match='needs both "a" and "A"'):
        read_rows_as({"a": [1], "Y": [3], "y": [0]}, saved)
    with pytest.raises(InputError, match="is the target"):
        read_rows_as({"a": [1], "A": [2], "y": [0]}, saved)


def test_arrays_go_by_position_and_frames_by_name():
    data = dataset_of([[1, "a"], [float("nan"), "b"]], np.array([[0], [1]]))
    assert [cells(column) for column in data.columns] == [[1, None], ["a", "b"]]
    fields = data.schema.columns
    assert cells(columns_of([[5, "c"]], fields).columns["x1"]) == ["c"]
    assert cells(columns_of({"x1": ["c"], "x0": [5]}, fields).columns["x0"]) == [5]
    with pytest.raises(InputError, match="expects 2"):
        columns_of(np.zeros((1, 3)), fields)
    assert dataset_of({"y": [1, 2]}, [0, 1]).schema.target.name == "y_"


def test_reading_does_not_share_memory_with_the_callers_array():
    X = np.zeros((3, 1))
    dataset_of(X, [0, 1, 0]).columns[0].values[0] = 1
    assert not X.any()


def sound_table(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    x = rng.random(rows)
    y = (x + rng.normal(0, 0.2, rows) > 0.5).astype(int)
    return {"x": x, "big": rng.integers(0, 10**9, rows), "t": rng.choice(list("abc"), rows), "y": y}


def test_independent_rows_raise_no_notice():
    assert not any(read_rows(sound_table(seed), "y").notices for seed in range(30))
    few_values = {name: sound_table()[name] for name in ("t", "y")}
    assert read_rows(few_values, "y").notices == ()


def test_false_alarms_are_rare():
    assert false_alarms(50).total() <= 1


def test_rows_that_are_alike_by_chance_are_no_duplicates():
    rng = np.random.default_rng(0)
    income = rng.integers(10, 100, 300)
    table = {"income": income, "y": 10 * income + rng.integers(0, 10, 300) * 2}
    assert read_rows(table, "y", range=(0, 1100)).notices == ()


def reordered(table, order):
    return {name: values[order] for name, values in table.items()}


RISKS = {
    "row number": (lambda t: t | {"n": np.arange(400)}, '"n" look like ids.*--drop'),
    "text id": (lambda t: t | {"n": [f"k{n}" for n in t["big"]]}, '"n" look like ids.*--drop'),
    "named id": (lambda t: t | {"caseId": t["big"]}, '"caseId" look like ids.*--drop'),
    "repeated id": (lambda t: t | {"user_id": t["big"] % 50}, 'repeat in.*"user_id".*--group'),
    "copy": (lambda t: t | {"n": np.where(t["y"], "bad", "ok")}, 'read off column "n".*--drop'),
    "duplicates": (lambda t: reordered(t, t["big"] % 200), "exact duplicates.*--group"),
    "code": (lambda t: t | {"n": np.where(t["x"] < 0.1, -999, t["big"] % 90)}, "-999 comes often"),
    "sorted": (lambda t: reordered(t, np.argsort(t["y"])), "sorted by the target"),
    "drift": (lambda t: reordered(t, np.argsort(t["x"])), "drifts with row order.*--group"),
}


@pytest.mark.parametrize("risk", RISKS)
def test_a_risk_gets_a_notice_and_changes_nothing(risk):
    spoil, pattern = RISKS[risk]
    table = spoil(sound_table())
    data = read_rows(table, "y")
    assert len(data.notices) == 1 and re.search(pattern, data.notices[0])
    assert len(data.columns) == len(table) - 1 and data.count == 400


def test_the_named_option_ends_the_notice():
    assert read_rows(RISKS["row number"][0](sound_table()), "y", drop=["n"]).notices == ()
    assert read_rows(RISKS["duplicates"][0](sound_table()), "y", group="big").notices == ()
    assert read_rows(RISKS["copy"][0](sound_table()), "y", drop=["n"]).notices == ()
    assert read_rows(RISKS["repeated id"][0](sound_table()), "y", group="user_id").notices == ()


def test_declaring_a_code_loses_no_row_and_no_other_value():
    table = RISKS["code"][0](sound_table())
    data = read_rows(table, "y", file=FileOptions(missing_value=("-999",)))
    assert data.notices == () and data.count == 400
    assert cells(data.by_name["n"]) == [None if n == -999 else n for n in table["n"]]


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([0.23, 0.7, 0.1, 0.9], r'"0.23" is not one of the labels.*nor is any.*--score'),
        ([0, 0.7, 0.1, 0.9], r"nor are most other cells.*--score"),
        (["no", "yes", "no", "yes"], "Spell the predictions as the target"),
        ([None] * 4, "holds no prediction"),
    ],
)
def test_predictions_that_are_no_labels_are_refused(answers, message):
    with pytest.raises(InputError, match=message):
        read_rows({"p": answers, "y": [0, 1, 0, 1]}, "y", text=["p"])
