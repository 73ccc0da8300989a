"""The requests that no theorem here covers. Each is refused with its reason."""

from collections.abc import Iterator

from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Schema
from certlearn.support.errors import quoted


def refusal(spec: ClaimSpec, schema: Schema | None) -> str | None:
    """Why these claims cannot be made about a table with this schema, if they cannot."""
    checks = (*_of_goals(spec, schema), *_of_sampling(spec, schema))
    return next((message for applies, message in checks if applies), None)


def _of_goals(spec: ClaimSpec, schema: Schema | None) -> Iterator[tuple[bool, str]]:
    labels, goals = len(schema.labels) if schema else 0, spec.goals.keys()
    yield (
        spec.task == "risk" and labels > 2,
        f"A risk is about a yes/no outcome, and this one has {labels} labels. Make a column that "
        "says whether a row has the outcome, and give that as the target.",
    )
    yield (
        "cover" in goals and spec.task != "regression",
        "--cover gives an interval around a number, and this target has labels. Leave it out.",
    )
    yield (
        "answered error" in goals and not labels,
        "--abstain refers the rows whose label is in doubt, and there are no labels here.",
    )
    yield (
        "error" in goals and schema is not None and not labels and schema.range is None,
        "A ceiling on the mean error needs --range LOW HIGH. Add it, or leave out --max-error.",
    )
    yield (
        spec.method == "sequential" and (bool(goals - {"error"}) or spec.cost is not None),
        "A sequential test is about --max-error alone. Leave out the other targets.",
    )


def _of_sampling(spec: ClaimSpec, schema: Schema | None) -> Iterator[tuple[bool, str]]:
    labels, is_grouped = len(schema.labels) if schema else 0, bool(schema and schema.group)
    ways = {
        "--group": is_grouped,
        "--weight": spec.weight is not None,
        "--prevalence": spec.prevalence is not None,
        "--lot-size": spec.lot_size is not None,
        "--sequential": spec.method == "sequential",
    }
    given = [flag for flag in ways if ways[flag]]
    yield (
        len(given) > 1,
        f"{' and '.join(given)} each say how the rows were sampled, and no bound here covers "
        "them together. Keep the one that is true of these rows.",
    )
    yield (
        (spec.weight is None) != (spec.max_weight is None),
        "--weight and --max-weight go together. Without a limit set beforehand, one unseen row "
        "of huge weight could make any figure anything.",
    )
    kinds = {field.name: field.kind for field in schema.columns} if schema else {}
    yield (
        spec.weight is not None and kinds.get(spec.weight) != "number",
        f"The weights in {quoted(str(spec.weight))} must be numbers. Check the column.",
    )
    yield (
        spec.prevalence is not None and labels != 2,
        f"--prevalence is the share of positives among two labels, and there are {labels}. "
        "Use --weight with --max-weight instead.",
    )
    yield (
        spec.prevalence is not None and (spec.by is not None or "answered error" in spec.goals),
        "--prevalence does not say the share of positives in a subgroup or among the rows "
        "answered. Leave out --by and --abstain, or use --weight with --max-weight instead.",
    )
    is_plain = spec.method == "fixed" and spec.task == "classification" and spec.by is None
    yield (
        spec.lot_size is not None and not (is_plain and not spec.tested and spec.cost is None),
        "--lot-size bounds the share of a lot on which a fixed model is wrong, and no other "
        "figure. Leave it out for those: their bounds are then about the lot's source.",
    )
    yield (
        spec.method == "sequential" and spec.by is not None,
        "A sequential test has one stop, so it cannot be about subgroups. Leave out --by.",
    )
