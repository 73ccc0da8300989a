"""Where a sequential test stands, in plain words."""

from certlearn.certificate.claims.sequential import CONTRADICTED
from certlearn.display.words import Side, capitalised, exact_percent, percent, plural, rounded
from certlearn.models.losses import LossFunction, ZeroOne
from certlearn.tasks.certify.sequential.betting import Sequential


def sequential_text(
    result: Sequential, verbose: bool = False, loss: LossFunction | None = None
) -> str:
    """`loss` gives the units, if the losses were scaled from a range."""
    loss = loss or ZeroOne()
    is_binary = loss.is_binary and isinstance(result.errors_seen, int)
    noun = "mean loss" if loss.is_binary and not is_binary else loss.noun

    def shown(share: float, side: Side) -> str:
        return percent(share, side) if is_binary else rounded(loss.in_units(share), side, 4)

    def seen(errors: float, rows: int) -> str:
        if is_binary:
            return plural(int(errors), "error")
        return f"a mean of {shown(errors / max(rows, 1), 'nearest')}"

    wanted = loss.in_units(result.max_error)
    target = exact_percent(wanted) if is_binary else f"{float(wanted):.15g}"
    confidence = f"with {exact_percent(1 - result.delta)} confidence"
    counts = f"{seen(result.errors, result.rows)} in {plural(result.rows, 'label')}"
    if result.decision == "keep going":
        more = plural(result.clean_rows_needed or 0, "more label")
        lines = [
            f"Keep going: it is not yet known whether true {noun} is at most {target}.",
            f"  {capitalised(counts)}. So far it is at most {shown(result.error_upper, 'up')}, "
            f"{confidence}.",
            f"  {more} with {'no error' if is_binary else 'the least loss'} would show it.",
        ]
    else:
        claim = f"Shown: true {noun} is at most"
        if result.decision == "refuted":
            claim = f"Refuted: true {noun} is above"
        lines = [f"{claim} {target}, {confidence}.", f"  Decided at {counts}."]
        if result.rows_seen > result.rows:
            lines[-1] += (
                f" All {result.rows_seen:,} have {seen(result.errors_seen, result.rows_seen)}."
            )
    if result.contradicted:
        lines.append(f"  {CONTRADICTED}")
    if result.tried > 1:
        lines.append(
            f"  Pays for {result.tried:,} models, all fixed before these labels were seen."
        )
    if verbose:
        level = float(result.delta / result.tried)
        lines.append(f"  Result used: sequential, a mixture test martingale, at level {level:g}.")
    lines.append("Holds whenever you stop, if labels are independent draws from one source.")
    return "\n".join(lines)
