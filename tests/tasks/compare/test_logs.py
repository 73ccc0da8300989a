"""The logs here are written in the shapes that the harnesses themselves write."""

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
    with pytest.raises(InputError, match="lower is better"):
        compare(tmp_path)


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
