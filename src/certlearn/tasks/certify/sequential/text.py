"""Where a sequential test stands, in plain words."""

from certlearn.display.words import exact_percent, percent, plural
from certlearn.tasks.certify.sequential.betting import Sequential


def sequential_text(result: Sequential, verbose: bool = False) -> str:
    target = exact_percent(result.max_error)
    confidence = f"with {exact_percent(1 - result.delta)} confidence"
    counts = f"{plural(result.errors, 'error')} in {plural(result.rows, 'label')}"
    if result.decision == "keep going":
        lines = [
            f"Keep going: it is not yet known whether true error is at most {target}.",
            f"  {counts}. So far it is at most {percent(result.error_upper, 'up')}, {confidence}.",
            f"  {plural(result.clean_rows_needed or 0, 'more label')} with no error would show it.",
        ]
    else:
        claim = "Shown: true error is at most"
        if result.decision == "refuted":
            claim = "Refuted: true error is above"
        lines = [f"{claim} {target}, {confidence}.", f"  Decided at {counts}."]
        if result.rows_seen > result.rows:
            lines[-1] += f" All {result.rows_seen:,} have {plural(result.errors_seen, 'error')}."
    if result.contradicted:
        lines.append(
            "  Do not rely on this: all the labels together give the opposite answer, "
            "so they look sorted or drifting."
        )
    if result.tried > 1:
        lines.append(
            f"  Pays for {result.tried:,} models, all fixed before these labels were seen."
        )
    if verbose:
        level = float(result.delta / result.tried)
        lines.append(f"  Result used: sequential, a mixture test martingale, at level {level:g}.")
    lines.append("Holds whenever you stop, if labels are independent draws from one source.")
    return "\n".join(lines)
