"""A column's numbers must be in one unit, and in the one that a model learned."""

from certlearn.data.cells.text import shown
from certlearn.data.infer.request import Request
from certlearn.data.infer.summary import CellSummary
from certlearn.data.notices import Notices
from certlearn.data.read.raw import RawTable
from certlearn.support.errors import quoted

_LARGEST_SHARE = 2
"""Plain numbers up to this size may be shares, which a spreadsheet shows as percentages."""


def check_units(
    raw: RawTable, request: Request, found: CellSummary, notices: Notices
) -> float | None:
    """Refuse a clash of units. If percentages come as plain numbers, return the most they may be.

    A spreadsheet saves 6.5% as 0.065, so plain numbers that fit the model's shares are taken as
    such. A currency sign may come and go, since it does not change the number.
    """
    name, seen, cells = request.source, request.seen, list(found.units.values())
    if "%" in found.units and "bare" in found.examples and raw.settings.cell_rules > 1:
        cells.append(found.examples["bare"])
    if len(cells) > 1:
        problem = f"is in another unit than {shown(cells[0])}. Use one unit in a column."
        raise raw.error_at(name, cells[1], problem)
    if seen is None or seen.span is None or (unit := next(iter(found.units), "")) == seen.unit:
        return None
    largest = max(map(abs, seen.span))
    if seen.unit == "%" and not unit:
        if any(found.values) or name in raw.numeric:
            notices.doubt(
                "The model learned {columns} in percent, and here the numbers have no % sign. "
                "They were read as shares: 0.05 is 5%.",
                name,
            )
        return seen.largest_share
    if unit == "%" and not seen.unit and largest <= _LARGEST_SHARE:
        notices.doubt(
            "The model learned {columns} as plain numbers, and here they have a % sign.", name
        )
    elif unit == "%" or (unit and seen.unit):
        learned = (
            f"in {quoted(seen.unit)}" if seen.unit else f"as plain numbers up to {largest:.15g}"
        )
        problem = f"is in {quoted(unit)}, but the model learned this column {learned}. Convert it."
        raise raw.error_at(name, cells[0], problem)
    return None
