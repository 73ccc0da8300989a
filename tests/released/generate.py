"""Write data/ with release 0.1.1. From the repository's root, with that release installed:

    python -m tests.released.generate

The data is a record of that release. Run this only to add a pin, and never loosen one.
"""

import contextlib
import inspect
import json
import pickle
import re
import shutil
import tempfile
from pathlib import Path

import certlearn
from tests.released import cases
from tests.released.cases import DATA, run, run_json
from tests.released.describe import digest, flags, shape, signature, type_name
from tests.released.tables import write_tables

INTERNAL = {"saved", "data", "form", "schema", "search", "simpler", "original"}
"""Words of the docs that are also attributes, but that the docs never offer as attributes."""


def names():
    found = {}
    for prefix in ("", "bounds.", "classes.", "covers.", "plots."):
        module = getattr(certlearn, prefix[:-1]) if prefix else certlearn
        for name in module.__all__:
            value = getattr(module, name)
            described = callable(value) and name != "InputError"
            found[prefix + name] = signature(value) if described else None
    for name in ("zero_one", "absolute", "linear"):
        found[f"classes.Loss.{name}"] = signature(getattr(certlearn.classes.Loss, name))
    return found


def documented_words():
    root = Path(certlearn.__file__).parents[2]
    text = "\n".join(page.read_text() for page in (root / "README.md", *root.glob("docs/*.md")))
    code = re.findall(r"```python.*?```|```.*?```|`[^`]+`", text, re.DOTALL)
    kept = " ".join(c for c in code if c.startswith("```python") or not c.startswith("```"))
    return set(re.findall(r"\w+", kept))


def attributes(value, words, path=""):
    """The attributes that the docs or the JSON name, and those of the objects that they hold."""
    found = {}
    for name in dir(value):
        fitted = name.endswith("_")
        if name.startswith("_") or name in INTERNAL or not (name in words or fitted):
            continue
        item, place = getattr(value, name), f"{path}.{name}"
        found[place] = signature(item) if inspect.isroutine(item) else type_name(item)
        if isinstance(item, list | tuple) and item and not hasattr(item, "_fields"):
            item, place = item[0], f"{place}[]"
        elif isinstance(item, dict) and item:
            item, place = next(iter(item.values())), f"{place}[]"
        if type(item).__module__.startswith("certlearn") and name not in ("family", "result_"):
            is_learned_model = name == "model" and hasattr(value, "training_loss")
            found |= {} if is_learned_model else attributes(item, words, place)
    return found


def objects():
    documented, found = documented_words(), {}
    for name, make in cases.OBJECTS.items():
        value = make()
        keys = shape(value.to_dict()) if hasattr(value, "to_dict") else {}
        words = documented | set(re.findall(r"\w+", " ".join(keys)))
        words |= {"apply", "predict_proba", "update", "decision", "plot"}
        words |= set(value.get_params()) if hasattr(value, "get_params") else set()
        found[name] = {"attributes": attributes(value, words), "json": keys}
    return found


def saved_file(path):
    size, _, kind = path.stem.partition("-")
    if not kind:
        return {"table": None}
    table = "later.csv" if kind == "later" else f"{size}.csv"
    found = {"table": table, "counted_by": run_json(f"verify {path} {table}")[1]["counted_by"]}
    if json.loads(path.read_text())["model"]["form"]["form"] != "black box":
        result = certlearn.load(path)
        found["predictions"] = digest(result.predict("small.csv").tolist())
        found["rules"] = digest(certlearn.predict(result, "small.csv").rule.tolist())
        found["front"] = result.front
    return found


def save_files():
    commands = {"counts": "certify --errors 3 --rows 200"}
    for size in ("small", "large"):
        commands |= {f"{size}-{kind}": cases.saving(size, kind) for kind in cases.KINDS}
    del commands["large-later"]
    for name, command in commands.items():
        path = DATA / "saved" / f"{name}.json"
        if not path.exists():
            assert run(f"{command} --out {path}")[0] < 2, run_json(command)
            path.write_text(json.dumps(json.loads(path.read_text())) + "\n")
        shutil.copy(path, "saved")


def pickles():
    found = {}
    for name, (estimator, x, y) in cases.estimator_cases().items():
        (DATA / "pickles" / f"{name}.pickle").write_bytes(pickle.dumps(estimator.fit(x, y)))
        found[name] = {"predictions": digest(estimator.predict(x).tolist())}
        if hasattr(estimator, "result_"):
            found[name]["saved"] = estimator.result_.to_dict()
            del found[name]["saved"]["advice"]
        else:
            found[name]["shares"] = digest(estimator.predict_proba(x).ravel().tolist())
            fitted = ("errors_", "objective_", "lower_bound_", "optimal_")
            found[name]["fitted"] = {key: getattr(estimator, key) for key in fitted}
        found[name]["conditions"] = estimator.model_.conditions
    return found


def monitors():
    found = {}
    for name, monitor in cases.monitor_cases().items():
        (DATA / "pickles" / f"{name}.pickle").write_bytes(pickle.dumps(monitor))
        found[name] = {"before": monitor.to_dict()}
        monitor.update([0] * 200)
        found[name]["after"] = monitor.to_dict()
    return found


def write(name, pins):
    lines = ",\n".join(f" {json.dumps(key)}: {json.dumps(pin)}" for key, pin in pins.items())
    (DATA / f"{name}.json").write_text(f"{{\n{lines}\n}}\n")


def main():
    assert certlearn.__version__ == "0.1.1"
    for folder in (DATA / "saved", DATA / "pickles", Path("saved")):
        folder.mkdir(parents=True, exist_ok=True)
    write_tables(Path())
    save_files()
    write("names", names())
    write("flags", {command: flags(command) for command in ("", *cases.COMMANDS.split())})
    outcomes = {name: run_json(command) for name, command in cases.RUNS.items()}
    write("runs", {k: {"status": s, "json": shape(out)} for k, (s, out) in outcomes.items()})
    write("objects", objects())
    write("saved", {path.stem: saved_file(path) for path in sorted(Path("saved").iterdir())})
    write("pickles", pickles())
    write("monitors", monitors())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        main()
