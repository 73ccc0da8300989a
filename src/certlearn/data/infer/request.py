"""What is known of a column before it is read."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from certlearn.data.cells.rules import CellRules
from certlearn.data.columns import Field, Profile
from certlearn.data.infer.declared import Declaration
from certlearn.data.notices import listed
from certlearn.data.read.raw import RawTable
from certlearn.support.errors import InputError, quoted


@dataclass(frozen=True, slots=True)
class Request:
    """The table's column `source`, to be read under the name `name`.

    Attributes:
        declared: What the user or a saved model says of it.
        saved: Whether a model has fixed its kind.
        seen: How it looked in the table that the model was made from.
        forced: Whether `declared.written` is about this very table, and so allows no other style.
        is_target: Whether claims are about its values.
    """

    source: str
    name: str
    declared: Declaration = field(default_factory=Declaration)
    saved: bool = False
    seen: Profile | None = None
    forced: bool = True
    is_target: bool = False

    def missing_in(self, raw: RawTable) -> tuple[str, ...]:
        """The user's spellings of a missing cell."""
        given = (*map(str, self.declared.missing), *raw.settings.options.missing_value)
        return tuple(dict.fromkeys(given))

    def rules_in(self, raw: RawTable) -> CellRules:
        footer = raw.footer if self.declared.kind in ("number", "date") else ()
        flags = self.declared.kind == "number" and (self.seen or Profile()).takes_flags
        return CellRules(raw.settings.cell_rules, self.missing_in(raw) + footer, flags)


def saved_requests(
    raw: RawTable, fields: Iterable[Field], role: str = ", which the model needs"
) -> list[Request]:
    """Requests for the fields that are not dropped, each in its saved kind."""
    requests: dict[str, Request] = {}
    for saved in fields:
        if saved.kind == "dropped":
            continue
        if (source := raw.find(saved.name, role)) in requests:  # Names match in any case.
            raise InputError(
                f"{raw.title} has one column {quoted(source)}, but the model needs both "
                f"{listed([requests[source].name, saved.name])}. Add the one that is missing."
            )
        order = saved.order or None
        declared = Declaration(
            saved.kind, saved.written, order, saved.exact_case, bool(order), saved.missing
        )
        requests[source] = Request(source, saved.name, declared, True, saved.seen, forced=False)
    return list(requests.values())
