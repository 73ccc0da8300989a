"""Deciding whether a column holds numbers, dates or text, from the summary of every row."""

from certlearn.data.cells.text import shown
from certlearn.data.columns import ColumnKind
from certlearn.data.infer.summary import FEW_VALUES, STYLES, CellSummary
from certlearn.data.notices import Notices


def kind_of(name: str, found: CellSummary, notices: Notices, version: int) -> ColumnKind:
    """The kind of the column `name`, by this `version` of the cell rules.

    Odd cells among numbers do not make them categories if they are few, or if a few words recur
    among many different numbers. They are refused when the style is chosen.
    """
    if found.marks and not found.filled:
        return "text"
    if "padded" in found.examples and found.fits["decimal point"] <= found.fits["decimal comma"]:
        if found.fits["number"] == found.filled:
            notices.add(
                "Read {columns} as text, to keep the leading zeros of cells such as {cell}.",
                name,
                cell=shown(found.examples["padded"]),
            )
        return "text"
    kind = max(STYLES, key=lambda kind: found.fits[kind])
    odd = found.filled - found.fits[kind]
    if version == 1 or 2 * len(found.values) < FEW_VALUES:  # 1, 2, 3+ are categories.
        odd += found.limits
    many_values = len(found.values) > FEW_VALUES
    if (odd <= 2 and 4 * odd <= found.filled) or (many_values and 10 * odd <= found.filled):
        return kind
    if version > 1 and many_values and len(found.words) <= min(FEW_VALUES, odd // 2):
        return kind
    if 2 * odd < found.filled:
        notices.add(
            f"Read {{columns}} as text: most cells are {kind}s, but some, such as {{cell}}, "
            "are not. If those stand for a missing value, name them with --missing-value.",
            name,
            cell=shown(found.misfits.get(kind) or found.examples["limit"]),
        )
    return "text"
