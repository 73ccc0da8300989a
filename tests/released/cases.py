"""The calls whose outcomes are pinned. They run in a folder that `write_tables` has filled."""

import io
import json
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import certlearn
from certlearn.cli import main
from tests.released.tables import FEATURES, OTHERS, SPARE, patients, points

DATA = Path(__file__).parent / "data"
COMMANDS = "fit predict verify shrink certify compare plan complexity audit export report"


def dropping(columns):
    return " ".join(f"--drop {column}" for column in columns)


def fit(target, options, *kept):
    others = [column for column in OTHERS if column not in (target, *kept)]
    return f"fit TABLE --target {target} {dropping(others)} --jobs 1 {options}"


BLACK_BOX = "certify TABLE --target sick --prediction guess"
KINDS = {
    "ladder": fit("sick", "--family tree --max-depth 3"),
    "occam": fit("sick", "--family tree --max-depth 2 --method occam"),
    "holdout": fit("sick", "--family rules --method holdout --seed 3"),
    "box": fit("sick", "--family box --method holdout --tried 4 --confidence 99%"),
    "score": fit("sick", "--family score --method holdout --max-conditions 4"),
    "linear": fit("sick", "--family linear --method holdout --max-conditions 3"),
    "labels": fit("grade", "--family tree --max-depth 2 --positive c"),
    "cost": fit("sick", "--family stump --positive yes --cost 3"),
    "targets": fit("sick", "--family stump --positive yes --min-sensitivity 0.3"),
    "missed": fit("sick", "--family stump --positive yes --min-precision 0.999"),
    "groups": fit("sick", "--family stump --group site", "site"),
    "regression": fit("cost", "--task regression --range 0 120 --max-conditions 3"),
    "rules": "certify TABLE --target sick --rules rules.txt --positive yes",
    "simplified": "certify TABLE --target sick --rules rules.txt --simplify",
    "later": "certify later.csv --model saved/small-occam.json",
    "predictions": f"{BLACK_BOX} --positive yes --tried 3",
    "subgroups": f"{BLACK_BOX} --by region --max-error 0.5",
    "grouped": f"{BLACK_BOX} --group site",
    "sequential": f"{BLACK_BOX} --sequential --max-error 0.2",
    "loss": "certify TABLE --loss loss --range 0 1",
}
"""The commands that save each kind of file."""


def saving(size, kind):
    spare = f" {dropping(SPARE)}" if size == "large" and KINDS[kind].startswith("fit") else ""
    return KINDS[kind].replace("TABLE", f"{size}.csv") + spare


LADDER = "saved/small-ladder.json"
AUDIT = "--rows 40 --trials 2 --jobs 1 --family stump"
RUNS = {kind: saving("small", kind) + " --out out.json" for kind in KINDS} | {
    "certify counts": "certify --errors 3 --rows 200",
    "certify counts missed": "certify --errors 3 --rows 200 --max-error 1%",
    "verify": f"verify {LADDER} small.csv",
    "verify counts": "verify saved/counts.json",
    "verify altered": f"verify {LADDER} altered.csv",
    "predict": f"predict {LADDER} small.csv",
    "predict out": f"predict {LADDER} small.csv --out out.csv",
    "shrink": f"shrink {LADDER} --max-conditions 1",
    "export": f"export {LADDER} --to sql",
    "export out": f"export {LADDER} --to python --out out.py",
    "export rows": f"export {LADDER} small.csv --to rows",
    "report": f"report {LADDER} small.csv --out out.html",
    "report altered": f"report {LADDER} altered.csv --out out.html",
    "compare": "compare scores.csv --id item --drop site",
    "compare groups": "compare scores.csv --id item --group site --against elm",
    "plan": "plan --max-error 2% --true-error 1%",
    "plan bits": "plan --max-error 10% --bits 12",
    "plan class": "plan --max-error 10% --class-size 100",
    "plan family": "plan --max-error 20% --true-error 5% --family tree --conditions 3",
    "plan rows": "plan --rows 500 --true-error 5%",
    "plan sequential": "plan --sequential --max-error 20% --true-error 5%",
    "plan gap": "plan --gap 20% --disagreement 30%",
    "complexity": "complexity small.csv --family interval --column age --draws 5 --jobs 1",
    "complexity target": "complexity small.csv --family threshold --column age --target sick "
    "--draws 5 --jobs 1",
    "audit": f"audit threshold {AUDIT}",
    "audit table": f"audit small.csv --target sick {dropping(OTHERS[1:])} {AUDIT} --method occam "
    "--positive yes --min-sensitivity 0.2",
    "no such file": "fit absent.csv --target sick",
    "no such column": "fit small.csv --target absent",
    "no such flag": "plan --absent",
    "no such command": "absent",
    "not a model": "verify small.csv small.csv",
    "bad confidence": "plan --max-error 2% --confidence 200",
    "no mode": "certify small.csv --target sick",
}
"""Each runs with --json."""


def run(command):
    """A command's exit status and standard output."""
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="", write_through=True)
    with redirect_stdout(output), redirect_stderr(io.StringIO()):
        return main(shlex.split(command)), output.buffer.getvalue().decode()


def run_json(command):
    status, output = run(f"{command} --json")
    return status, json.loads(output)


def estimator_cases():
    """Each estimator, not yet fitted, with its X and y."""
    table, (x, y) = patients(300), points()
    frame = table.select(FEATURES)
    classifier, regressor = certlearn.CertifiedClassifier, certlearn.CertifiedRegressor
    tree = certlearn.OptimalTreeClassifier
    return {
        "classifier": (classifier("tree", max_depth=2), frame, table["sick"]),
        "classifier-score": (
            classifier("score", "holdout", max_conditions=3),
            frame,
            table["sick"],
        ),
        "classifier-target": (
            classifier("tree", "occam", max_depth=2, positive="yes", min_sensitivity=0.1),
            frame,
            table["sick"],
        ),
        "classifier-array": (classifier("stump", "occam"), x, y),
        "regressor": (regressor((0, 120), "holdout", max_conditions=3), frame, table["cost"]),
        "tree": (tree(3, 1.0), frame, table["sick"]),
        "tree-array": (tree(2, class_weight="balanced"), x, y),
    }


def _estimator(name):
    estimator, x, y = estimator_cases()[name]
    return estimator.fit(x, y)


def monitor_cases():
    """A monitor that is undecided, and one that has counted labels after its decision."""
    undecided = certlearn.Monitor(0.1, "90%", tried=3)
    undecided.update([0, 1, 0, 0, 0])
    return {"undecided": undecided, "decided": _monitor()}


def _monitor():
    monitor = certlearn.Monitor(0.2)
    monitor.update([0] * 30 + [1])
    return monitor


X, Y = points()
OBJECTS = {
    "fit": lambda: certlearn.fit("small.csv", "sick", family="stump", drop=OTHERS[1:], jobs=1),
    "load": lambda: certlearn.load(LADDER),
    "shrink": lambda: certlearn.shrink(LADDER, 1),
    "certify": lambda: certlearn.certify("small.csv", "sick", rules="rules.txt", positive="yes"),
    "verify": lambda: certlearn.verify(LADDER, "small.csv"),
    "report": lambda: certlearn.report(LADDER, "small.csv", out="out.html"),
    "predict": lambda: certlearn.predict(LADDER, "small.csv"),
    "compare": lambda: certlearn.compare("scores.csv", id="item", drop="site"),
    "gap": lambda: OBJECTS["compare"]().gap("ash", "elm"),
    "plan": lambda: certlearn.plan(max_error=0.1, true_error=0.02),
    "audit": lambda: certlearn.audit("threshold", rows=40, trials=2, family="stump", jobs=1),
    "complexity": lambda: certlearn.complexity(X[:6, 0], Y[:6], family="interval", jobs=1),
    "erm": lambda: certlearn.erm(X[:, 0], Y, family="threshold"),
    "mdl": lambda: certlearn.mdl(X[:, 0], Y, family="interval"),
    "closure": lambda: certlearn.closure(X, Y),
    "memorizer": lambda: certlearn.memorizer(X, Y),
    "Monitor": _monitor,
    "bound": lambda: certlearn.bounds.occam_excess(class_size=1000, rows=10_000, delta=0.05),
    "line cover": lambda: certlearn.covers.cover_of("linear", 0.25),
    "ball cover": lambda: certlearn.covers.cover_of("linear", 0.25, 3),
    "no cover": lambda: certlearn.covers.cover_of("threshold", 0.5),
    "CertifiedClassifier": lambda: _estimator("classifier"),
    "CertifiedRegressor": lambda: _estimator("regressor"),
    "OptimalTreeClassifier": lambda: _estimator("tree"),
}
"""The objects whose attributes are pinned."""
