"""Each certified figure by its name, beside what was seen, and which were asked for."""

from dataclasses import dataclass
from fractions import Fraction

from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.classes import ClassClaim
from certlearn.certificate.contents import Saved
from certlearn.certificate.figures import claims_behind, deciding_claim, losses_from_claims
from certlearn.certificate.issue import spec_of
from certlearn.certificate.spec import CEILINGS, Figure
from certlearn.display.words import Side, digits_of, exact_percent, percent, rounded
from certlearn.support.rounding import rounded_up

_NAMES: dict[Figure, str] = {
    "npv": "NPV",
    "f1": "F1",
    "cost": "cost per row",
    "answered error": "error among the rows answered",
    "coverage": "share answered",
    "cover": "share within the interval",
}


@dataclass(frozen=True, slots=True)
class Stated:
    """A figure in words, such as "NPV", "at least", "98.0%". `together` names its set of claims."""

    figure: Figure
    name: str
    side: str
    bound: str
    seen: str
    together: str

    @property
    def limit(self) -> str:
        return f"{self.side} {self.bound}"


def stated_figures(saved: Saved) -> dict[Figure, Stated]:
    """In the order of reading. With subgroups, a target's figure is that of the worst."""
    certificate = saved.certificate
    bounds: dict[Figure, float | None] = {
        "answered error": certificate.answered_error_upper,
        "coverage": certificate.coverage_lower,
        "cover": certificate.cover_lower,
        "cost": certificate.cost_upper,
        "sensitivity": certificate.sensitivity_lower,
        "specificity": certificate.specificity_lower,
        "precision": certificate.precision_lower,
        "npv": certificate.npv_lower,
        "f1": certificate.f1_lower,
        "error": certificate.error_upper,
    }
    bounds |= {target.figure: target.reached for target in saved.targets}
    return {name: _stated(saved, name, at) for name, at in bounds.items() if at is not None}


def asked_figures(saved: Saved) -> list[Figure]:
    """Those of the headline, which hold together. There are none if that is about the risks."""
    stated = stated_figures(saved)
    asked = sorted((target.figure for target in saved.targets), key=lambda name: name == "error")
    own: tuple[Figure, ...] = ("cost", "cover", "answered error")
    if asked in ([], ["error"]):
        asked = [name for name in own[: 1 if asked else 3] if name in stated] + asked
    if not asked and saved.certificate.task != "risk":
        asked = ["error"] if "error" in stated else []
    return [name for name in asked if stated[name].together == stated[asked[0]].together]


def figure(saved: Saved, value: float, side: Side) -> str:
    """An error as a percentage, or in the target's own units if it has a range."""
    return amount(saved, "error", value, side)


def amount(saved: Saved, name: Figure, value: float, side: Side, digits: int = 3) -> str:
    if name == "error" and saved.loss.has_units:
        return rounded(value, side, max(digits, 4))
    return (rounded if name == "cost" else percent)(value, side, digits)


def name_of(name: Figure) -> str:
    return _NAMES.get(name, name)


def seen_value(saved: Saved, name: Figure) -> float | None:
    """A figure on the counted units, if any bear on it."""
    certificate = saved.certificate
    claim = deciding_claim(name, certificate.claims, certificate.positive)
    if claim is not None and getattr(claim, "mode", None) == "rank":  # Its errors are preset.
        usual = [other for other in certificate.claims if other.kind != "target"]
        claim = claims_behind(usual, certificate.positive).get(name)
    if claim is not None:
        return seen_in(saved, name, claim)
    rates = {c.label: c.seen for c in certificate.of_kind(ClassClaim) if c.rows}
    if certificate.prevalence is None or len(rates) != 2:
        return None
    loss = losses_from_claims(rates, spec_of(saved)).get(name)
    return None if loss is None else _in_terms(saved, name, loss)


def seen_in(saved: Saved, name: Figure, claim: Claim) -> float | None:
    """A figure on the units of one claim."""
    is_weightless = claim.weighted_mean == 0 and claim.upper == 1
    if not claim.rows or is_weightless:
        return None
    is_plain = claim.weighted_mean is None
    return _in_terms(saved, name, Fraction(claim.errors) / claim.rows if is_plain else claim.seen)


def seen_text(saved: Saved, name: Figure, value: float | None) -> str:
    return "-" if value is None else amount(saved, name, value, "nearest")


def confidence(saved: Saved) -> str:
    return exact_percent(saved.certificate.confidence)


def separate(saved: Saved) -> str:
    return f"({confidence(saved)}, a separate claim)"


def _stated(saved: Saved, name: Figure, bound: float) -> Stated:
    certificate, is_ceiling = saved.certificate, name in CEILINGS
    claim = deciding_claim(name, certificate.claims, certificate.positive)
    wanted = [digits_of(target.wanted) for target in saved.targets if target.figure == name]
    return Stated(
        name,
        saved.loss.noun if name == "error" else name_of(name),
        "at most" if is_ceiling else "at least",
        amount(saved, name, bound, "up" if is_ceiling else "down", max([3, *wanted])),
        seen_text(saved, name, seen_value(saved, name)),
        "classes" if claim is None else claim.together,
    )


def _in_terms(saved: Saved, name: Figure, loss: Fraction | float) -> float:
    if name == "error":
        return rounded_up(saved.loss.in_units(loss))
    if name == "cost":
        return float(loss) * max(saved.certificate.cost or 1.0, 1.0)
    if name == "f1":
        return float(2 * (1 - loss) / (2 - loss))
    return float(loss if name in CEILINGS else 1 - loss)
