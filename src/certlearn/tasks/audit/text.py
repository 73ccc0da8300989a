"""What `audit` prints."""

from typing import TYPE_CHECKING

from certlearn.display.words import columns, exact_percent, percent, plural
from certlearn.support.errors import inert

if TYPE_CHECKING:
    from certlearn.tasks.audit.result import Audited

_BASELINES = {
    "naive": "naive: training error plus Hoeffding, on the first method's model. It is not valid.",
    "memorizer": "memorizer: the same naive bound, on a model that repeats the rows it saw.",
}


def audit_heading(result: "Audited") -> str:
    unit = "group" if result.grouped else "row"
    order = ", each sorted by label" if result.sorted_by_label else ""
    return (
        f"{plural(result.trials, 'sample')} of {plural(result.rows, unit)}, drawn from the "
        f"{result.population:,} of {inert(result.source)}{order}."
    )


def audit_table(result: "Audited") -> list[list[str]]:
    """A header, then one row a method."""
    rate = f"Rate ({exact_percent(1 - result.delta)} interval)"
    return [
        ["Method", "Violations", rate, "Mean ceiling", "Mean true error", "Verdict"],
        *(
            [
                method.name,
                f"{method.violations:,}",
                f"{percent(method.rate_lower, 'down')} to {percent(method.rate_upper, 'up')}",
                percent(method.mean_upper),
                percent(method.mean_true_error),
                method.verdict,
            ]
            for method in result.methods
        ),
    ]


def audit_summary(result: "Audited") -> list[str]:
    """The sentences under the table."""
    allowed = exact_percent(result.delta)
    lines = [f"A violation is a true error above the ceiling. A sound bound has at most {allowed}."]
    lines += [_BASELINES[method.name] for method in result.methods if not method.certified]
    for method in result.methods:
        if method.certified and method.verdict == "fails":
            lines.append(f"The bound of {inert(method.name)} does not keep its promise here.")
        elif method.certified and method.verdict == "unclear":
            lines.append(f"The count for {inert(method.name)} is high. Run more trials to tell.")
    if result.trials * result.delta < 3:
        lines.append("So few trials can catch only a bound that fails often.")
    return lines


def audit_text(result: "Audited", verbose: bool = False) -> str:
    lines = [
        audit_heading(result),
        *("  " + line for line in columns(audit_table(result), "<>>>><")),
    ]
    lines += audit_summary(result)
    if verbose:
        lines.append(
            f"Seed {result.seed}. Intervals are Clopper-Pearson. A method fails when a one-sided "
            "exact test rejects its promised rate at the level 0.01%."
        )
    return "\n".join([*lines, *(f"Note: {notice}" for notice in result.notices)])
