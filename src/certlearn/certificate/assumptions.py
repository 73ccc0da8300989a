"""What a certificate takes on trust, in plain words."""

from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Schema
from certlearn.models.losses import loss_of
from certlearn.support.errors import quoted


def assumptions_of(spec: ClaimSpec, schema: Schema | None) -> tuple[str, ...]:
    """The first is the one that every result prints."""
    grouped = schema is not None and schema.group is not None
    units = "groups" if grouped else "rows"
    said = [f"These {units} and future ones are independent draws from one source."]
    if spec.method in ("fixed", "sequential"):
        said.append(
            "The model was fixed before these rows were seen."
            if spec.tried == 1
            else f"All {spec.tried:,} models tried were fixed before these rows were seen. "
            "Picking the best is paid for; tuning against these rows is not."
        )
    else:
        said.append(
            "The columns, their kinds and the labels were set without looking at these rows: "
            "no column was removed from the file or derived after a look."
        )
    if spec.method in ("ladder", "holdout"):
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
    return tuple(said)
