"""What a certificate takes on trust, in plain words. The sentences are part of the saved format."""

from collections.abc import Iterator

from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Schema
from certlearn.models.losses import loss_of
from certlearn.support.errors import quoted

FIXED_METHODS = ("fixed", "sequential", "reserved")
"""The methods whose model, or score, was made before the rows were seen."""


def assumptions_of(spec: ClaimSpec, schema: Schema | None) -> tuple[str, ...]:
    """The first is the one that every result prints."""
    grouped = schema is not None and schema.group is not None
    said = [_about_sampling(spec, "groups" if grouped else "rows"), _about_model(spec)]
    if spec.is_seeded:
        runs = "one run" if spec.tried == 1 else f"at most {spec.tried:,} runs"
        said.append(f"This result was picked from {runs}: other seeds or options count as runs.")
    if spec.method == "sequential":
        said.append("The rows are in the order in which they were labelled.")
    said += filter(None, [loss_of(schema).assumption])
    if spec.by is not None:
        said.append(
            f"The list of subgroups in {quoted(spec.by)} was set in advance."
            if grouped
            else f"The subgroups of {quoted(spec.by)} were set without looking at the errors."
        )
    return (*said, *(() if spec.version == 1 else _since_format_2(spec)))


def _since_format_2(spec: ClaimSpec) -> Iterator[str]:
    if spec.is_seeded:
        yield "The digest of the rows, which seeds their split, acts as a random draw."
    if spec.method in ("ladder", "holdout"):
        yield "No option, dropped column or order of columns was picked by studying these rows."
    if spec.method != "sequential":
        yield "The number of rows was set in advance: a look at fewer counts as another run."
    if spec.goals or spec.cost is not None or spec.positive is not None:
        yield "Any targets, cost and positive label were set before these rows were seen."


def _about_sampling(spec: ClaimSpec, units: str) -> str:
    if spec.lot_size is not None:
        return f"These rows are a simple random sample of a lot of {spec.lot_size:,} items."
    if spec.prevalence is not None:
        return (
            "Each class's rows and future ones are independent draws from that class, and "
            f"positives are a share {float(spec.prevalence)!r} of future rows."
        )
    if spec.weight is not None:
        return (
            f"These rows are independent draws from one source, weighting them by "
            f"{quoted(spec.weight)} gives future rows, and no weight can exceed "
            f"{spec.max_weight!r}."
        )
    return f"These {units} and future ones are independent draws from one source."


def _about_model(spec: ClaimSpec) -> str:
    if spec.method not in FIXED_METHODS:
        return (
            "The columns, their kinds and the labels were set without looking at these rows: "
            "no column was removed from the file or derived after a look."
        )
    if spec.tried == 1:
        return "The model was fixed before these rows were seen."
    return (
        f"All {spec.tried:,} models tried were fixed before these rows were seen. "
        "Picking the best is paid for; tuning against these rows is not."
    )
