"""`certify`: a ceiling on the true error of a model that was made elsewhere."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from certlearn.data.options import AS_FOUND, file_options
from certlearn.data.reading import Declared
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import Share, whole
from certlearn.support.parallel import Workers
from certlearn.tasks.certified.result import Certified, opened
from certlearn.tasks.certify import modes
from certlearn.tasks.certify.estimator import joined_with_target
from certlearn.tasks.certify.inputs import TableInput
from certlearn.tasks.certify.options import CertifyOptions
from certlearn.tasks.certify.result import Certification

# The options that each way of naming a model has no use for. They are refused, never ignored.
_NOT_WITH = {
    "prediction": "drop simplify fixed",
    "score": "simplify fixed range cover sequential lot_size",
    "loss": "target drop simplify fixed cover",
    "rules": "sequential lot_size",
    "fixed rules": "simplify",
    "model": "simplify fixed",
    "saved model": "drop simplify fixed range schema lot_size",
    "errors": "table target group by range drop schema file simplify fixed sequential cover weight",
}


def certify(
    table: Any = None,
    target: Any = None,
    *,
    prediction: str | None = None,
    score: Any = None,
    loss: str | None = None,
    rules: Any = None,
    model: Any = None,
    errors: int | None = None,
    rows: int | None = None,
    range: Sequence[float] | None = None,
    confidence: Share = 0.95,
    tried: int = 1,
    group: str | None = None,
    by: str | None = None,
    positive: object = None,
    min_sensitivity: Share | None = None,
    min_specificity: Share | None = None,
    min_precision: Share | None = None,
    min_npv: Share | None = None,
    cost: float | None = None,
    max_error: Share | None = None,
    abstain: bool = False,
    cover: Share | None = None,
    prevalence: Share | None = None,
    weight: str | None = None,
    max_weight: float | None = None,
    lot_size: int | None = None,
    seed: int = 0,
    sequential: bool = False,
    fixed: bool = False,
    simplify: bool = False,
    drop: str | Iterable[str] | None = None,
    schema: Declared = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    missing_value: str | Iterable[str] | None = None,
    out: PathLike | None = None,
    report: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Certification:
    """Certify one model. The options are those of `certlearn certify`.

    Name the model in one way: by `prediction`, `score`, `loss`, `rules`, `model`, or `errors` and
    `rows`. Only `rules` may have been tuned on these rows. For a score with no threshold, one is
    chosen that meets the targets; for any other model they are gates. If a target is missed or a
    saved claim refuted, the result's `ok` is false.

    Args:
        table: A file, a folder of files or a frame; or an X, if `target` is a y.
        target: The column of true answers, or the answers themselves.
        prediction: The column of the model's answers.
        score: Probabilities or any ranking, higher for `positive`: a column's name, an array, a
            function of the table, or a fitted estimator (its `predict_proba`).
        loss: The column of the model's losses. It needs `range`.
        rules: A rules file or a card, its text, or a fitted scikit-learn tree.
        model: A saved file or a result, to retest on later rows; or anything with `predict`.
        errors: The errors counted, with no table.
        rows: The rows that `errors` were counted on.
        range: The least and the greatest that the target, or a loss, could ever be.
        confidence: How sure each claim must be: 0.95, 95 or "95%".
        tried: Pay for picking the best of this many models.
        group: Rows that share this column's value count as one unit.
        by: Also bound each subgroup of this column. Each must meet the class targets.
        positive: The label that sensitivity is about, and that a higher score means.
        min_sensitivity: Certify that at least this share of the positives is found.
        min_specificity: Certify that at least this share of the other rows is cleared.
        min_precision: Certify that at least this share of the positive answers is right.
        min_npv: Certify that at least this share of the negative answers is right.
        cost: What a missed positive costs, in false alarms.
        max_error: Certify that the error is at most this; with a `range`, in its units.
        abstain: Refer the hardest rows to a person, so that the rest meet `max_error`.
        cover: Certify an interval around a predicted number that covers this share of rows.
        prevalence: The true share of positives, if the classes were sampled at different rates.
        weight: The column of sampling weights.
        max_weight: The most that the way of sampling could give any row as its weight.
        lot_size: The size of the finite lot that the rows were drawn from.
        seed: Decides which rows are set aside to place a score's bands and cuts.
        sequential: Test `max_error` after each row, and stop at the first decision.
        fixed: The `rules` were fixed before these rows were seen, and so cost no bits.
        simplify: With `rules`, certify a simpler model in their place if its ceiling is lower.
        drop: Columns to leave out.
        schema: Declared kinds, labels and categories: a JSON file, or the same as a dict.
        sheet, encoding, separator, header_row, missing_value: How to read the file, as for `fit`.
        out: Where to save the certificate.
        report: Where to write an HTML report.
        jobs: Local workers. Default: every core.
        scheduler: The address of a Dask scheduler to run on.
    """
    options = CertifyOptions.among(locals())
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    ways = {"prediction": prediction, "score": score, "loss": loss, "rules": rules, "model": model}
    way = _one_way(ways | {"errors": errors}, rows)
    subject = ways.get(way)
    if isinstance(model, str | os.PathLike | Certified):
        way = "saved model"
    elif way == "rules" and options.fixed:
        way = "fixed rules"
    given = {name: value or None for name, value in vars(options).items()}
    given |= {"table": table, "target": target, "group": group, "by": by, "range": range}
    given |= {"drop": drop or None, "schema": schema, "file": None if file == AS_FOUND else file}
    _check(way, given)
    check_output(out, table, schema, rules, model)
    check_output(report, table, schema, rules, model, out)
    workers = Workers(None if jobs is None else whole(jobs, "jobs", 1), scheduler)
    dropped = [drop] if isinstance(drop, str) else list(drop or ())
    name, y = (target, None) if isinstance(target, str) else (loss, target)
    reading = TableInput(table, workers, name, options, group, range, dropped, schema, file)
    if way == "errors":
        result = modes.of_counts(errors, rows, options)
    elif way == "model":
        result = modes.of_estimator(subject, reading, y)
    elif way == "score" and not isinstance(subject, str):
        result = modes.of_scorer(subject, reading, y)
    else:
        result = _on_table(way, subject, reading, y)
        result = dataclasses.replace(result, saved=replace(result.saved, file=file))
    if out is not None:
        result.save(out)
    if report is not None:
        result.report(report)
    return result


def _one_way(ways: dict[str, Any], rows: int | None) -> str:
    if (ways["errors"] is None) != (rows is None):
        raise InputError("--errors and --rows go together, as in --errors 3 --rows 200.")
    chosen = [way for way, value in ways.items() if value is not None]
    if len(chosen) != 1:
        got = f", not {' and '.join(f'--{way}' for way in chosen)}" if chosen else ""
        raise InputError(
            "Name the model in one way: --prediction COLUMN, --score COLUMN, --loss COLUMN, "
            f"--rules FILE, --model FILE, or --errors K --rows N{got}."
        )
    return chosen[0]


def _check(way: str, given: dict[str, Any]) -> None:
    option = "--rules --fixed" if way == "fixed rules" else f"--{way.removeprefix('saved ')}"
    for name in _NOT_WITH[way].split():
        if given[name] is not None:
            what = "A table" if name == "table" else f"--{name.replace('_', '-')}"
            what = given[name].flags[0] if name == "file" else what
            fix = "Leave out one of them."
            if way == "rules":
                fix = "Leave it out, or add --fixed if they were fixed before these rows were seen."
            raise InputError(f"{what} cannot be used with {option}. {fix}")
    if way != "errors" and given["table"] is None:
        raise InputError(f"Give the table too: certlearn certify TABLE {option} ...")


def _on_table(way: str, subject: Any, reading: TableInput, y: Any) -> Certification:
    if y is not None:
        table, target = joined_with_target(reading.table, y)
        reading = dataclasses.replace(reading, table=table, target=target)
    if way.endswith("rules"):
        return modes.of_rules(subject, reading)
    if way == "saved model":
        return modes.of_saved(opened(subject).saved, reading)
    if way == "loss":
        return modes.of_losses(reading)
    return (modes.of_scores if way == "score" else modes.of_predictions)(subject, reading)
