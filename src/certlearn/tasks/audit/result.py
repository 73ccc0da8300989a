"""What `audit` returns."""

from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from certlearn.display.result import Result
from certlearn.support.errors import InputError
from certlearn.tasks.audit.plot import audit_figure
from certlearn.tasks.audit.text import audit_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from certlearn.display.html.page import Page


@dataclass(frozen=True, slots=True)
class MethodAudit:
    """One method over all trials. The true rate of violations lies in the interval given.

    `certified` is false for the two methods that are shown only to be seen failing.
    """

    name: str
    certified: bool
    trials: int
    violations: int
    rate_lower: float
    rate_upper: float
    verdict: Literal["holds", "unclear", "fails"]
    mean_upper: float
    mean_true_error: float
    uppers: tuple[float, ...] = field(repr=False)
    true_errors: tuple[float, ...] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Audited(Result):
    """How often each method's ceiling was below the true error.

    `population` and `rows` count groups if the table is `grouped`.
    """

    source: str
    population: int
    rows: int
    grouped: bool
    trials: int
    delta: Fraction
    sorted_by_label: bool
    seed: int
    methods: tuple[MethodAudit, ...]
    notices: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not any(method.certified and method.verdict == "fails" for method in self.methods)

    def to_dict(self) -> dict[str, Any]:
        plain = ("source", "population", "rows", "grouped", "trials", "sorted_by_label", "seed")
        summary = [field.name for field in fields(MethodAudit) if field.repr]
        return {
            **{name: getattr(self, name) for name in plain},
            "confidence": float(1 - self.delta),
            "methods": [{name: getattr(m, name) for name in summary} for m in self.methods],
            "notices": list(self.notices),
        }

    def text(self, verbose: bool = False) -> str:
        return audit_text(self, verbose)

    def _page(self) -> "Page":
        from certlearn.tasks.audit.page import audit_page

        return audit_page(self)


def plot_audit(result: Audited) -> "Figure":
    """Each trial's ceiling against its true error, one panel a method. Below the line is wrong.

    Args:
        result: What `certlearn.audit` returned.
    """
    if not isinstance(result, Audited):
        raise InputError("audit draws the result of certlearn.audit.")
    return audit_figure(result)
