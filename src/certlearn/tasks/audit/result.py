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


LEAST_TRIALS = 20
"""No bound in expectation is called failing on fewer, as the test on a mean is approximate."""

Verdict = Literal["holds", "unclear", "fails"]


@dataclass(frozen=True, slots=True)
class MethodAudit:
    """One bound over all trials.

    Attributes:
        certified: False for a bound that is shown only to be seen failing.
        violations: The trials whose value was past the bound. Their true rate lies from
            `rate_lower` to `rate_upper`. A bound in expectation promises nothing about them.
        quantity, side, kind, delta: What the bound claims, as in `Bound`.
        uppers, mean_upper: The bound in each trial, also if it is a floor, and its mean.
        values, mean_value: The quantity in each trial, and its mean.
        value_interval, overshoot_interval: Student's intervals for the mean value, and for the
            mean by which it passes the bound. The second judges a bound in expectation.
        true_errors, mean_true_error: Those of the learned model, if the bound is about one.
        unfinished: The trials in which a search left the value in doubt.
    """

    name: str
    certified: bool
    trials: int
    violations: int
    rate_lower: float
    rate_upper: float
    verdict: Verdict
    mean_upper: float
    mean_true_error: float | None
    quantity: str
    side: str
    kind: str
    delta: float | None
    mean_value: float
    value_interval: tuple[float, float] | None
    overshoot_interval: tuple[float, float] | None
    unfinished: int
    uppers: tuple[float, ...] = field(repr=False)
    true_errors: tuple[float, ...] = field(repr=False)
    values: tuple[float, ...] = field(repr=False)
    is_share: bool = field(repr=False)

    @property
    def varies(self) -> bool:
        """Whether the bound depends on the sample."""
        return max(self.uppers) > min(self.uppers) + 1e-9

    @property
    def is_ceiling(self) -> bool:
        """Whether it is the usual claim: a ceiling on an error rate that holds on most samples."""
        is_error = "true error" in self.quantity and "|" not in self.quantity
        return is_error and self.is_share and (self.side, self.kind) == ("upper", "probability")


@dataclass(frozen=True, kw_only=True)
class Audited(Result):
    """How each bound fared against the truth.

    `population` and `rows` count groups if the table is `grouped`. `family` names the class that
    statements were audited on. `headlines` has the figures that `fit` was asked for, such as a
    sensitivity or an AUC.
    """

    source: str
    family: str | None
    population: int
    rows: int
    grouped: bool
    trials: int
    delta: Fraction
    sorted_by_label: bool
    seed: int
    methods: tuple[MethodAudit, ...]
    headlines: tuple[MethodAudit, ...] = ()
    notices: tuple[str, ...]

    @property
    def every(self) -> tuple[MethodAudit, ...]:
        return *self.methods, *self.headlines

    @property
    def ok(self) -> bool:
        return not any(method.certified and method.verdict == "fails" for method in self.every)

    @property
    def only_ceilings(self) -> bool:
        """Whether every bound is a ceiling on an error rate, at the audit's own confidence."""
        usual = (m.is_ceiling and m.delta in (None, float(self.delta)) for m in self.methods)
        return self.family is None and all(usual)

    def to_dict(self) -> dict[str, Any]:
        plain = ("source", "population", "rows", "grouped", "trials", "sorted_by_label", "seed")
        summary = [field.name for field in fields(MethodAudit) if field.repr]
        return {
            **{name: getattr(self, name) for name in plain},
            "family": self.family,
            "confidence": float(1 - self.delta),
            "methods": [{name: getattr(m, name) for name in summary} for m in self.methods],
            "headlines": [{name: getattr(m, name) for name in summary} for m in self.headlines],
            "notices": list(self.notices),
        }

    def text(self, verbose: bool = False) -> str:
        return audit_text(self, verbose)

    def _page(self) -> "Page":
        from certlearn.tasks.audit.page import audit_page

        return audit_page(self)


def plot_audit(result: Audited) -> "Figure":
    """One panel a bound: each trial's ceiling against its true error, or else a histogram.

    Args:
        result: What `certlearn.audit` returned.
    """
    if not isinstance(result, Audited):
        raise InputError("audit draws the result of certlearn.audit.")
    return audit_figure(result)
