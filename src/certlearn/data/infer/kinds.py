"""Deciding a column's kind, and the style it is written in, from the summary of every row."""

from functools import cached_property

import polars as pl

from certlearn.data.cells.numerals import read_numbers
from certlearn.data.cells.text import shown
from certlearn.data.columns import ColumnKind, Written
from certlearn.data.infer.declared import how_to_declare
from certlearn.data.infer.summary import FEW_VALUES, STYLES, CellSummary, examined
from certlearn.data.notices import Notices, listed
from certlearn.data.read.raw import RawTable
from certlearn.support.errors import InputError

_NEIGHBOUR_ROWS = 2_000


class Inference:
    """Decides for the columns of one table, and says what it decided in `notices`."""

    def __init__(self, raw: RawTable, notices: Notices) -> None:
        self._raw, self._notices = raw, notices

    def kind(self, name: str, found: CellSummary) -> ColumnKind:
        """A few odd cells among numbers are slips, which `style` then refuses, not categories."""
        if found.marks and not found.filled:
            return "text"
        if (
            "padded" in found.examples
            and found.fits["decimal point"] <= found.fits["decimal comma"]
        ):
            if found.fits["number"] == found.filled:
                self._notices.add(
                    "Read {columns} as text, to keep the leading zeros of cells such as {cell}.",
                    name,
                    cell=shown(found.examples["padded"]),
                )
            return "text"
        kind = max(STYLES, key=lambda kind: found.fits[kind])
        odd = found.filled - found.fits[kind]
        many_values = len(found.values) > FEW_VALUES
        if (odd <= 2 and 4 * odd <= found.filled) or (many_values and 10 * odd <= found.filled):
            return kind
        if 2 * odd < found.filled:
            self._notices.add(
                f"Read {{columns}} as text: most cells are {kind}s, but some, such as {{cell}}, "
                "are not. If those stand for a missing value, empty them.",
                name,
                cell=shown(found.misfits[kind]),
            )
        return "text"

    def style(
        self, name: str, kind: ColumnKind, found: CellSummary, hint: Written, saved: bool
    ) -> Written:
        """The style in which every cell can be read. `saved` means a model has fixed the kind."""
        styles = (hint,) if hint and not saved else STYLES[kind]
        fitting = [style for style in styles if style not in found.misfits]
        if not fitting:
            raise self._misfit(name, kind, found, max(styles, key=found.fits.__getitem__), saved)
        style = fitting[0]
        if len(fitting) > 1 and kind in found.disputed:
            style = self._settled(name, kind, found.disputed[kind], hint)
        self._tell_conversions(name, kind, style, found)
        return style

    def _misfit(
        self, name: str, kind: ColumnKind, found: CellSummary, style: Written, saved: bool
    ) -> InputError:
        if kind not in found.misfits:
            problem = f'is not written like the rest of the column ("{style}"). Fix the cell.'
            return self._raw.error_at(name, found.misfits[style], problem)
        if saved:
            way_on = f"The model reads this column as {kind}s; fix or empty the cell."
        else:
            way_on = (
                "Fix or empty the cell, or leave the column out with --drop. "
                f"To read it as categories, {how_to_declare(name, 'text')}."
            )
        return self._raw.error_at(name, found.misfits[kind], f"is not a {kind}. {way_on}")

    def _settled(self, name: str, kind: ColumnKind, cell: str, hint: Written) -> Written:
        """Choose between two styles that both fit, or refuse to."""
        points_only = kind == "number" and "," not in cell
        if points_only and self._raw.separator in (None, ","):
            return "decimal point"
        if hint:
            return hint
        shown_by_others = [style for style in STYLES[kind] if style in self._styles_in_use]
        if len(shown_by_others) == 1:
            style = shown_by_others[0]
            if not (points_only and style == "decimal point"):
                self._notices.add(
                    "In {columns}, cells such as {cell} are ambiguous. They were read as "
                    f'"{style}", like other columns; --schema can say otherwise.',
                    name,
                    cell=shown(cell),
                )
            return style
        if points_only:
            self._notices.add(
                "In {columns}, the point in cells such as {cell} is ambiguous. It was read as a "
                'decimal point; if it marks thousands, declare "decimal comma" with --schema.',
                name,
                cell=shown(cell),
            )
            return "decimal point"
        one, other = STYLES[kind]
        doubt = (
            "the comma may mark thousands or decimals"
            if kind == "number"
            else "the day or the month may come first"
        )
        raise self._raw.error_at(
            name,
            cell,
            f"is ambiguous: {doubt}, and no other cell tells. To say which, "
            f'{how_to_declare(name, {"written": one})}, or the same with "{other}".',
        )

    @cached_property
    def _styles_in_use(self) -> set[Written]:
        """The styles that the first rows of some column allow alone, whichever are being read."""
        _, cells = self._raw.pieces[0].read(self._raw.names)
        used = set()
        for series in cells.values():
            if series.dtype == pl.String:
                found = examined(series.head(_NEIGHBOUR_ROWS))
                for styles in STYLES.values():
                    if len(fitting := [s for s in styles if s not in found.misfits]) == 1:
                        used.add(fitting[0])
        return used

    def _tell_conversions(
        self, name: str, kind: ColumnKind, style: Written, found: CellSummary
    ) -> None:
        add = self._notices.add
        if found.marks:
            marks = listed(sorted(found.marks))
            add(f"Read {marks} as missing in {{columns}}.", name)
        if kind == "date":
            if len([style for style in STYLES[kind] if style in found.misfits]) == 1:
                add(f"Read the dates in {{columns}} with the {style}.", name)
            return
        if len(found.units) > 1:
            one, other = list(found.units.values())[:2]
            problem = f"is in another unit than {shown(one)}. Use one unit in a column."
            raise self._raw.error_at(name, other, problem)
        if "%" in found.units:
            add("Read the percentages in {columns} as shares: 5% is 0.05.", name)
        elif cell := found.examples.get("dressed"):
            value = f"{read_numbers(pl.Series([cell]))[style].item():.15g}"
            template = "Converted the numbers in {columns}: {cell} is {value}."
            add(template, name, cell=shown(cell), value=value)
