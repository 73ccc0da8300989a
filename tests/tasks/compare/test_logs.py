"""The logs here are written in the shapes that the harnesses themselves write."""

import csv
import json
import math
import struct
import zipfile
import zlib

import pytest
import zstandard

from certlearn import InputError, compare

STAMP, LATER = "2026-03-01T09-15-02.123456", "2026-03-02T08-00-00.000001"


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))
    return path


def scores(result):
    return {model.name: pytest.approx(model.score) for model in result.models}


def noticed(result, words):
    return any(words in notice for notice in result.notices)


def samples(folder, by_filter, task="my_task", stamp=STAMP, docs=None, metric="acc"):
    """A log of lm-evaluation-harness. A filter of None is left unnamed, as in old logs."""
    lines = [
        {"doc_id": place, "doc": {"q": "a\u2028b", "passage": doc // 2}, "doc_hash": f"h{doc}"}
        | {"metrics": [metric], metric: values[place]}
        | ({"filter": name} if isinstance(name, str) else {})
        for name, values in by_filter.items()
        for place, doc in enumerate(docs or range(len(values)))
    ]
    folder.mkdir(parents=True, exist_ok=True)
    text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
    (folder / f"samples_{task}_{stamp}.jsonl").write_text(text, encoding="utf-8")


def summary(folder, name="results", **facts):
    return write(folder / f"{name}_{STAMP}.json", {"results": {}, "configs": {}} | facts)


@pytest.mark.parametrize(("names", "second"), [(("strict", "loose"), "loose"), ((0, 1), "2")])
def test_filters_are_not_more_items(tmp_path, names, second):
    for model in "ab":
        samples(tmp_path / model, {names[0]: [0, 0, 0, 1], names[1]: [1, 1, 0, 1]})
    with pytest.raises(InputError, match="--filter"):
        compare(tmp_path)
    result = compare(tmp_path, filter=second)
    assert (result.items, scores(result)) == (4, {"a": 0.75, "b": 0.75})
    assert compare(tmp_path, filter=second, group="passage").units == 2


def test_tasks_restart_their_ids_and_only_the_latest_rerun_counts(tmp_path):
    for model in "ab":
        samples(tmp_path / model, {"none": [1, 1]})
        samples(tmp_path / model, {"none": [0, 0, 1]}, task="other")
    samples(tmp_path / "a", {"none": [0, 0]}, stamp=LATER)
    for sources in (tmp_path, sorted(tmp_path.glob("*/*")), [tmp_path, tmp_path / "a"]):
        result = compare(sources)
        assert (result.items, scores(result)) == (5, {"a": 0.2, "b": 0.6})
        assert noticed(result, "only the latest")
    assert compare(tmp_path, task="other").items == 3
    with pytest.raises(InputError, match='Did you mean "other"'):
        compare(tmp_path, task="othr")


def test_one_model_in_two_folders_is_two_rivals(tmp_path):
    samples(tmp_path / "before" / "m", {"none": [1, 0]})
    samples(tmp_path / "after" / "m", {"none": [1, 1]})
    assert scores(compare(tmp_path)) == {"m (after)": 1, "m (before)": 0.5}


def test_the_summary_names_the_model_and_is_checked(tmp_path):
    for model in "ab":
        samples(tmp_path / model, {"none": [1, 0]})
    first = summary(tmp_path / "a", model_name="org/a", results={"my_task": {"acc,none": 0.9}})
    second = summary(tmp_path / "b", name="tuned", results={"my_task": {"acc,none": 0.5}})
    result = compare(first, second)
    assert scores(result).keys() == {"org/a", "tuned"}
    assert [notice[:30] for notice in result.notices if "states" in notice] == [
        '"org/a" states a score of 0.9 '
    ]
    summary(tmp_path / "a", higher_is_better={"my_task": {"acc": False}})
    with pytest.raises(InputError, match="Give --lower-is-better"):
        compare(tmp_path)
    assert compare(tmp_path, lower_is_better=True).lower_is_better
    summary(tmp_path / "a", higher_is_better={"my_task": {"acc": True}})
    with pytest.raises(InputError, match="Leave out --lower-is-better"):
        compare(tmp_path, lower_is_better=True)


def test_mislabelled_documents_are_caught(tmp_path):
    samples(tmp_path / "a", {"none": [1, 0, 0]})
    samples(tmp_path / "b", {"none": [0, 0, 1]}, docs=[2, 1, 0])
    with pytest.raises(InputError, match="another document"):
        compare(tmp_path)
    assert compare(tmp_path, id="doc_hash").gaps[0].only_first == 0
    assert compare(tmp_path, id="doc_id").gaps[0].only_first == 1


def test_lists_of_checks_are_fractions_and_pairs_are_refused(tmp_path):
    for model in "ab":
        samples(tmp_path / "checks" / model, {"none": [[True, False], [True]]})
        samples(tmp_path / "pairs" / model, {"none": [[1, 0], [1, 1]]}, metric="f1")
    assert scores(compare(tmp_path / "checks"))["a"] == 0.75
    with pytest.raises(InputError, match="whole task"):
        compare(tmp_path / "pairs")


def test_different_metrics_are_not_compared(tmp_path):
    samples(tmp_path / "a", {"none": [1, 0]})
    samples(tmp_path / "b", {"none": [1, 0]}, metric="acc_norm")
    with pytest.raises(InputError, match="--metric"):
        compare(tmp_path)


def inspect_log(model, grades, **config):
    """`grades` has a sequence for each sample, with a value for each epoch."""
    logged = [
        {"id": n, "epoch": epoch, "metadata": {"site": n // 2}, "scores": {"match": {"value": v}}}
        for n, epochs in enumerate(grades)
        for epoch, v in enumerate(epochs, 1)
    ]
    about = {"task": "t", "model": model, "config": {"epochs": len(grades[0])} | config}
    return {"version": 2, "status": "success", "eval": about, "samples": logged}


def zstandard_archive(path, members):
    """A zip file whose members each have two Zstandard frames."""
    body = directory = b""
    for name, document in members:
        data, title = json.dumps(document).encode(), name.encode()
        packed = zstandard.compress(data[:9]) + zstandard.compress(data[9:])
        facts = (63, 0, 93, 0, 33, zlib.crc32(data), len(packed), len(data), len(title), 0)
        common = struct.pack("<5H3L2H", *facts)
        directory += b"PK\1\2?\0" + common + struct.pack("<3H2L", 0, 0, 0, 0, len(body)) + title
        body += b"PK\3\4" + common + title + packed
    end = struct.pack("<4H2LH", 0, 0, len(members), len(members), len(directory), len(body), 0)
    path.write_bytes(body + directory + b"PK\5\6" + end)


def test_epochs_are_averaged_in_every_kind_of_inspect_log(tmp_path):
    grades = ["CC", "CI", "PN", [True, "0.5"]]
    write(tmp_path / "a.json", inspect_log("a", grades))
    log = inspect_log("b", grades)
    logged = log.pop("samples")
    retried = [logged[0] | {"scores": None}, *logged]
    members = [("summaries.json", []), ("summaries.json", retried), ("header.json", log)]
    zstandard_archive(tmp_path / "b.eval", members)
    with zipfile.ZipFile(tmp_path / "c.eval", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_journal/start.json", json.dumps({"eval": log["eval"] | {"model": "c"}}))
        archive.writestr("_journal/summaries/10.json", json.dumps(logged))
        archive.writestr("_journal/summaries/9.json", json.dumps(retried[:1]))
    result = compare(tmp_path)
    assert (result.items, result.binary) == (4, False)
    assert scores(result) == dict.fromkeys("abc", 0.625)
    assert noticed(result, "c.eval did not finish")
    assert compare(tmp_path, group="site").units == 2


def test_unscored_and_unrun_samples_stay_in_the_denominator(tmp_path):
    for model in "ab":
        log = inspect_log(model, ["C", "C", [math.nan]])
        log["eval"]["dataset"] = {"sample_ids": [0, 1, 2, 3]}
        log["results"] = {"scores": [{"name": "match", "metrics": {"accuracy": {"value": 1.0}}}]}
        write(tmp_path / f"{model}.json", log)
    result = compare(tmp_path)
    assert (result.items, result.models[0].score, result.models[0].upper) == (4, 0.5, 1)
    assert noticed(result, "states a score of 1") and noticed(result, "missing on 2 of 4")


def test_reducers_and_dict_scores(tmp_path):
    for model in "ab":
        log = inspect_log(model, [[{"x": 0, "y": 1}, {"x": 0, "y": 0}]], epochs_reducer=["max"])
        merged = [{"sample_id": 0, "value": {"x": 0, "y": 1}}]
        log["reductions"] = [{"scorer": "match", "reducer": "max", "samples": merged}]
        write(tmp_path / f"{model}.json", log)
    assert scores(compare(tmp_path))["a"] == 0
    assert scores(compare(tmp_path, metric="match.y"))["a"] == 1


def submissions(folder):
    write(folder / "a/results/results.json", {"resolved": ["r-1", "r-2"], "no_logs": ["s-3"]})
    write(folder / "b/results/results.json", {"resolved": ["r-1"], "no_generation": []})
    write(folder / "b/results/resolved_by_repo.json", {r: {"resolved": 1} for r in "rs"})


def test_unlisted_failures_need_the_size_of_the_benchmark(tmp_path):
    submissions(tmp_path)
    with pytest.raises(InputError, match="--items"):
        compare(tmp_path)
    assert scores(compare(tmp_path, items=10)) == {"a": 0.2, "b": 0.1}
    (ids := tmp_path / "ids.txt").write_text("r-1\r\nr-2\r\ns-3\r\nt-4\r\n")
    assert compare(tmp_path, items=ids, group="prefix").units == 3
    with pytest.raises(InputError, match="file of ids"):
        compare(tmp_path, items=10, group="prefix")
    with pytest.raises(InputError, match='does not list: "s-3"'):
        compare(tmp_path, items=["r-1", "r-2"])


def test_a_harness_report_counts_every_kind_of_failure(tmp_path):
    submissions(tmp_path)
    report = {"total_instances": 5, "resolved_instances": 1, "resolved_ids": ["r-1"]}
    kinds = ("unresolved_ids", "error_ids", "empty_patch_ids", "incomplete_ids")
    report |= {kind: [name] for kind, name in zip(kinds, ("r-2", "s-3", "s-4", "s-5"), strict=True)}
    write(tmp_path / "c.run.json", report | {"infra_failure_ids": ["s-3"]})
    result = compare(tmp_path)
    assert scores(result) == {"a": 0.4, "b": 0.2, "c.run": 0.2}
    assert noticed(result, "3 instances") and not noticed(result, "states")


def test_the_website(tmp_path):
    details = {"r-1": {"resolved": True}, "r-2": {"resolved": False}, "r-3": {"resolved": False}}
    entries = [
        {"folder": "a", "resolved": 33.3, "per_instance_details": details},
        {"folder": "b", "resolved": 66.7, "per_instance_details": details},
        {"folder": "c", "resolved": 10},
    ]
    boards = [{"name": name, "results": entries} for name in ("Lite", "Verified")]
    path = write(tmp_path / "leaderboards.json", {"leaderboards": boards})
    with pytest.raises(InputError, match="--task"):
        compare(path)
    result = compare(path, task="Verified")
    assert noticed(result, '"b" states') and not noticed(result, '"a" states')
    assert noticed(result, 'no results by instance: "c"')


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("x.eval", "not a zip", "damaged"),
        ("x.json", '{"eval": {}}', "damaged"),
        ("x.json", '{"resolved": [["a"]]}', "damaged"),
        ("x.json", '{"eval": {"task"', "not valid JSON"),
        ("x.json", "[" * 100_000, "not valid JSON"),
        ("x.json", '{"results": {}, "configs": {}}', "--log_samples"),
        (f"samples_t_{STAMP}.jsonl", '{"doc_id": 0, "acc": 1}\n{"doc_id', "line 2"),
        (f"samples_t_{STAMP}.jsonl", "", "empty"),
    ],
    ids=range(8),
)
def test_damaged_logs_are_named(tmp_path, name, content, words):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=words):
        compare(tmp_path / name)


def logged(folder, stamp, task, values, arguments, shots=0):
    """A run of lm-evaluation-harness on the model m, with its summary."""
    samples(folder, {"none": values}, task=task, stamp=stamp)
    facts = {"model_name": "m", "config": {"model_args": arguments}, "n-shot": {task: shots}}
    write(folder / f"results_{stamp}.json", {"results": {}, "configs": {}} | facts)


@pytest.mark.parametrize("second_task", ["t1", "t2"])
def test_checkpoints_of_one_name_are_two_models(tmp_path, second_task):
    logged(tmp_path / "m", STAMP, "t1", [1, 0], "pretrained=m,revision=one,api_key=hush")
    logged(tmp_path / "m", LATER, second_task, [1, 1], {"pretrained": "m", "revision": "two"})
    for task in ("t1", "t2"):
        samples(tmp_path / "n", {"none": [0, 0]}, task=task)
    assert scores(compare(tmp_path)).keys() == {"m (revision=one)", "m (revision=two)", "n"}


def test_how_a_model_is_served_makes_no_other_model(tmp_path):
    logged(tmp_path, STAMP, "t1", [1, 0], "pretrained=m,batch_size=1,max_length=9", shots=5)
    logged(tmp_path, LATER, "t2", [1, 1], "pretrained=m,batch_size=8,max_length=99")
    assert scores(compare(tmp_path)) == {"m": 0.75}


def test_other_shots_are_noted_between_models_and_part_one_model(tmp_path):
    logged(tmp_path / "a", STAMP, "t", [1, 1], "", shots=5)
    logged(tmp_path / "b", STAMP, "t", [1, 0], "")
    assert noticed(compare(tmp_path), 'num_fewshot is 5 for "m (a)" and 0 for "m (b)"')
    logged(tmp_path / "a", LATER, "t", [0, 0], "")
    assert scores(compare(tmp_path / "a")) == {"m (num_fewshot=5)": 1, "m (num_fewshot=0)": 0}


def test_the_arrays_of_release_0_4_2(tmp_path):
    write(tmp_path / "results.json", {"results": {}, "configs": {"easy": {}, "arc_easy": {}}})
    for model, values in (("org__a", [1, 1]), ("org__b", [1, 0])):
        for task in ("easy", "arc_easy"):
            entries = [{"doc_id": n, "filtered_resps": [], "acc": v} for n, v in enumerate(values)]
            path = tmp_path / f"pretrained__{model}_{task}.jsonl"
            path.write_text(json.dumps(entries, indent=2))
    for source in (tmp_path, tmp_path / "results.json"):
        result = compare(source)
        assert (result.items, scores(result), result.notices) == (
            4,
            {"org__a": 1, "org__b": 0.5},
            (),
        )
    assert compare(tmp_path, task="arc_easy").items == 2


def asked(folder, name, model, answers, status="success", **about):
    """An Inspect log of (input, grade) pairs, numbered from 1. Later names are later runs."""
    ran = [
        {"id": n, "input": text, "target": "", "scores": grade and {"match": {"value": grade}}}
        for n, (text, grade) in enumerate(answers, 1)
    ]
    about = {"task": "t", "model": model, "created": name} | about
    write(folder / f"{name}.json", {"status": status, "eval": about, "samples": ran})


def test_task_arguments_are_part_of_an_item(tmp_path):
    for names, model in (("12", "a"), ("43", "b")):
        for name, level, grade in zip(names, ("easy", "hard"), "CI", strict=True):
            answers = [(f"{level} {n}", grade) for n in range(30)]
            asked(tmp_path, name, model, answers, task_args={"level": level, "split": "dev"})
    result = compare(tmp_path)
    assert (result.items, scores(result)) == (60, {"a": 0.5, "b": 0.5})
    assert compare(tmp_path, task="t").items == 60
    assert scores(compare(tmp_path, task="t (level=easy)")) == {"a": 1, "b": 1}
    with pytest.raises(InputError, match="shares no item"):
        compare(tmp_path / "1.json", tmp_path / "3.json")


def test_arguments_that_leave_the_inputs_alone(tmp_path):
    answers = [("x", "C"), ("y", "I")]
    asked(tmp_path, "1", "a", answers, task_args={"cot": True})
    asked(tmp_path, "2", "b", answers, task_args={"cot": False})
    assert compare(tmp_path).items == 2 and noticed(compare(tmp_path), 'cot is true for "a"')
    asked(tmp_path, "3", "a", answers, task_args={"cot": False})
    assert noticed(compare(tmp_path), "--group input")
    assert compare(tmp_path, group="input").units == 2


def test_shuffled_samples_without_ids_are_paired_by_input(tmp_path):
    answers = [(f"q{n}", "CI"[n % 2]) for n in range(10)] + [("q0", "C")]
    messages = [([{"id": "r", "content": [{"type": "text", "text": q}]}], v) for q, v in answers]
    asked(tmp_path, "1", "a", answers)
    asked(tmp_path, "2", "b", messages[3:] + messages[:3])
    result = compare(tmp_path)
    assert (result.items, result.gaps[0].only_first) == (11, 0) and noticed(result, "their inputs")
    assert compare(tmp_path, id="id").gaps[0].only_first > 0


def test_shuffled_samples_that_read_alike_are_refused(tmp_path):
    for name in "12":
        answers = [("What is in the picture?", grade) for grade in "CCII"]
        asked(tmp_path, name, name, answers, dataset={"shuffled": True, "sample_ids": [1, 2, 3, 4]})
    with pytest.raises(InputError, match="--id id"):
        compare(tmp_path)
    assert compare(tmp_path, id="id").items == 4


def test_reworded_inputs_stay_paired_by_id(tmp_path):
    asked(tmp_path, "1", "a", [("x", "C"), ("y", "I")])
    asked(tmp_path, "2", "b", [("Think. x", "C"), ("Think. y", "I")])
    assert compare(tmp_path).items == 2 and noticed(compare(tmp_path), "paired by id")


@pytest.mark.parametrize("name", ["1", "3"])
@pytest.mark.parametrize("failed", [[], [("x", None)], [("x", "I")]])
def test_a_failed_run_gives_way_to_one_that_finished(tmp_path, name, failed):
    asked(tmp_path, name, "a", failed, status="error")
    if not failed:
        with pytest.raises(InputError, match="holds no scores"):
            compare(tmp_path)
    asked(tmp_path, "2", "a", [("x", "C"), ("y", "C")])
    result = compare(tmp_path)
    assert scores(result) == {"a": 1} and len(result.notices) == 1


def test_each_effort_of_one_model_is_ranked(tmp_path):
    for name, effort, grade in (("1", "high", "C"), ("2", "low", "I")):
        config = {"reasoning_effort": effort, "max_connections": name}
        asked(tmp_path, name, "a", [("x", grade)], model_generate_config=config)
    expected = {"a (reasoning_effort=high)": 1, "a (reasoning_effort=low)": 0}
    assert scores(compare(tmp_path)) == expected


def export(path, header, rows, encoding="utf-8", **dialect):
    with path.open("w", newline="", encoding=encoding) as stream:
        csv.writer(stream, **dialect).writerows([header, *rows])
    return path


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")]
)
def test_a_promptfoo_export(tmp_path, delimiter, encoding):
    block = ["Status", "Score", "Named Scores", "Metric: tone", "Grader Reason", "Comment"]

    def cells(passed):
        return ["two\nlines, é", "PASS" if passed else "FAIL", "0.50", '{"tone":0.25}', "", "", ""]

    header = ["topic", "question", "[p:a] Ask", *block, "[p:b] Ask", *block]
    rows = [[n // 4, f"q{n}", *cells(n < 28), *cells(n < 20)] for n in range(40)]
    path = export(tmp_path / "out.csv", header, rows, encoding, delimiter=delimiter)
    result = compare(path)
    assert scores(result) == {"[p:a] Ask": 0.7, "[p:b] Ask": 0.5}
    assert result.gaps[0].p_value == pytest.approx(0.0078125)
    assert compare(path, metric="tone").models[0].score == 0.25
    assert compare(path, group="topic", id="question").units == 10
    export(path, header, [*rows, *rows])
    assert compare(path).items == 40
    export(path, header, [*rows, rows[0][:5]])
    with pytest.raises(InputError, match="row 41"):
        compare(path)


@pytest.mark.parametrize("block", [[], ["Grader Reason", "Comment"]])
def test_older_promptfoo_exports_mark_each_output(tmp_path, block):
    marks = [("PASS", "FAIL"), ("PASS", "ERROR"), ("FAIL", "PASS")]
    rows = [[f"q{n}", f"[{a}] x", *block, f"[{b}] y", *block] for n, (a, b) in enumerate(marks)]
    result = compare(export(tmp_path / "out.csv", ["question", "a", *block, "b", *block], rows))
    assert scores(result) == {"a": 2 / 3, "b": 1 / 3} and result.models[1].missing == 1
