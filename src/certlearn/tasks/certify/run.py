"""`certify`: a ceiling on the true error of a model that was made elsewhere."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from certlearn.data.options import AS_FOUND, file_options
from certlearn.data.reading import Declared
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import Share, delta_of, whole
from certlearn.support.parallel import Workers
from certlearn.tasks.certified.result import Certified, opened
from certlearn.tasks.certify import modes
from certlearn.tasks.certify.estimator import joined_with_target
from certlearn.tasks.certify.inputs import TableInput
from certlearn.tasks.certify.result import Certification

if TYPE_CHECKING:
    pass

# The options that each way of naming a model has no use for. They are refused, never ignored.
_NOT_WITH = {
    "prediction": "drop simplify",
    "loss": "target drop simplify sequential",
    "rules": "sequential",
    "model": "simplify",
    "saved model": "drop simplify range schema",
    "errors": "table target group by range drop schema file simplify sequential",
}


def certify(
    table: Any = None,
    target: Any = None,
    *,
    prediction: str | None = None,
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
    max_error: Share | None = None,
    sequential: bool = False,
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

    A model that never saw these rows is named by `prediction` or `loss` (a column), by `model`
    (a saved file, a result, or any fitted estimator), or by `errors` and `rows`. A readable model
    that may have been tuned on them is named by `rules` (a file, its text, or a fitted
    scikit-learn tree). With an estimator or rules, `table` and `target` may be an X and a y.

    Args:
        range: The least and the greatest that the target, or a loss, could ever be.
        confidence: How sure each claim must be: 0.95, 95 or "95%".
        tried: Pay for picking the best of this many models.
        group: Rows that share this column's value count as one unit.
        by: Also bound each subgroup of this column.
        positive: The label that sensitivity is about.
        max_error: A target for the ceiling. If it is missed, the result's `ok` is false.
        sequential: Test `max_error` after each row, and stop at the first decision.
        simplify: With `rules`, certify a simpler model in their place if its ceiling is lower.
        drop: Columns to leave out.
        schema: Declared kinds, labels and categories: a JSON file, or the same as a dict.
        sheet, encoding, separator, header_row, missing_value: How to read the file, as for `fit`.
        out: Where to save the certificate.
        report: Where to write an HTML report.
        jobs: Local workers. Default: every core.
        scheduler: The address of a Dask scheduler to run on.
    """
    file = file_options(sheet, encoding, separator, header_row, missing_value)
    ways = {"prediction": prediction, "loss": loss, "rules": rules, "model": model}
    way = _one_way(ways | {"errors": errors}, rows)
    if isinstance(model, str | os.PathLike | Certified):
        way = "saved model"
    given = {"table": table, "target": target, "group": group, "by": by, "range": range}
    given |= {"drop": drop or None, "schema": schema, "file": None if file == AS_FOUND else file}
    _check(way, given | {"simplify": simplify or None, "sequential": sequential or None})
    if sequential and max_error is None:
        raise InputError("A sequential test needs its target. Add --max-error, as in 0.02.")
    asked = modes.Asked(
        delta_of(confidence), whole(tried, "tried", 1), max_error, positive, sequential
    )
    check_output(out, table, schema, rules, model)
    check_output(report, table, schema, rules, model, out)
    workers = Workers(None if jobs is None else whole(jobs, "jobs", 1), scheduler)
    dropped = [drop] if isinstance(drop, str) else list(drop or ())
    name, y = (target, None) if isinstance(target, str) else (loss, target)
    reading = TableInput(table, workers, name, group, by, range, dropped, schema, file)
    if way == "errors":
        result = modes.of_counts(errors, rows, asked)
    else:
        result = _on_table(way, ways[way.removeprefix("saved ")], reading, y, asked, simplify)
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
            "Name the model in one way: --prediction COLUMN, --loss COLUMN, --rules FILE, "
            f"--model FILE, or --errors K --rows N{got}."
        )
    return chosen[0]


def _check(way: str, given: dict[str, Any]) -> None:
    option = f"--{way.removeprefix('saved ')}"
    for name in _NOT_WITH[way].split():
        if given[name] is not None:
            what = "A table" if name == "table" else f"--{name}"
            what = given[name].flags[0] if name == "file" else what
            raise InputError(f"{what} cannot be used with {option}. Leave out one of them.")
    if way != "errors" and given["table"] is None:
        raise InputError(f"Give the table too: certlearn certify TABLE {option} ...")


def _on_table(
    way: str, subject: Any, reading: TableInput, y: Any, asked: modes.Asked, simplify: bool
) -> Certification:
    if way == "model":
        return modes.of_estimator(subject, reading, y, asked)
    if y is not None:
        table, target = joined_with_target(reading.table, y)
        reading = dataclasses.replace(reading, table=table, target=target)
    if way == "rules":
        return modes.of_rules(subject, reading, asked, simplify)
    if way == "saved model":
        return modes.of_saved(opened(subject).saved, reading, asked)
    if way == "loss":
        return modes.of_losses(reading, asked)
    return modes.of_predictions(subject, reading, asked)
