"""From counts to claims: each at level δ × its preset weight × its model's mass."""

import math
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from certlearn import bounds
from certlearn.certificate.candidate import Candidate, spelled_rule_masses
from certlearn.certificate.rungs import Rung
from certlearn.certificate.saved import BlackBox, Claim, Kind, Verdict
from certlearn.certificate.spec import FLOOR_DEPTHS, ClaimSpec
from certlearn.certificate.tally import Count, Tally
from certlearn.data.columns import Schema

_THEOREMS: dict[Kind, str] = {
    "error": "occam-binomial",
    "class": "per-class",
    "rest": "per-class",
    "precision": "per-leaf",
    "rule": "per-leaf",
    "subgroup": "per-leaf",
    "floor": "best-in-class",
    "sequential": "sequential",
}


def bits_up(mass: Fraction) -> float:
    """-log2(mass), never below the truth; exact for a power of two."""
    if mass.numerator == 1 and mass.denominator.bit_count() == 1:
        return float(mass.denominator.bit_length() - 1)
    exact = Context(prec=40, Emax=10**9, Emin=-(10**9))
    ratio = exact.divide(Decimal(mass.denominator), Decimal(mass.numerator))
    return math.nextafter(float(exact.divide(exact.ln(ratio), exact.ln(2))), math.inf)


@dataclass(frozen=True, slots=True)
class Claimant:
    """Makes the claims of one certificate. `schema` is None when only counts are known."""

    spec: ClaimSpec
    schema: Schema | None
    rungs: tuple[Rung, ...]

    def error(self, model: Candidate, count: Count, index: int = 0) -> Claim:
        """`occam-binomial`: it holds for every model of every rung at once."""
        return self._ceiling("error", "error", model, Fraction(1), model.mass, count, model=index)

    def classes(self, model: Candidate, tally: Tally) -> list[Claim]:
        """The error on each class (`per-class`), and among the rows given each answer."""
        labels = self.schema.labels if self.schema else ()
        kinds = self.spec.class_kinds(len(labels))

        def claim(kind: Kind, place: int, count: Count) -> Claim:
            together = "classes" if kind in kinds else "precision"
            share = Fraction(1, len(labels) * (len(kinds) if kind in kinds else 1))
            about = {"model": 0, "label": labels[place]}
            return self._ceiling(kind, together, model, share, model.mass, count, **about)

        claims = [claim("class", place, tally.of_class(place)) for place in range(len(labels))]
        if "rest" in kinds:
            place = labels.index(str(self.spec.positive))
            claims.append(claim("rest", place, tally.of_rest(place)))
        return claims + [claim("precision", p, tally.of_answer(p)) for p in range(len(labels))]

    def rules(self, model: Candidate, tally: Tally) -> list[Claim]:
        """`per-leaf`: a rule of a menu model pays for the model and for its place in it."""
        if self.schema is None or not self.schema.labels or isinstance(model.form, BlackBox):
            return []
        rules = len(tally.answers)
        masses = [model.mass / rules] * rules
        if self.rungs[model.rung].code == "spelled":
            masses = spelled_rule_masses(model, self.schema)
        one = Fraction(1)
        return [
            self._ceiling(
                "rule", "rules", model, one, mass, tally.of_rule(rule), model=0, rule=rule
            )
            for rule, mass in enumerate(masses)
        ]

    def subgroups(self, model: Candidate, tallies: dict[str | None, Tally]) -> list[Claim]:
        """Given which subgroup each row is in, the rows of one are independent draws from it."""
        share = Fraction(1, max(len(tallies), 1))
        return [
            self._ceiling(
                "subgroup",
                "subgroups",
                model,
                share,
                model.mass,
                tallies[name].count(),
                model=0,
                subgroup=name,
            )
            for name in sorted(tallies, key=lambda name: (name is None, name))
        ]

    def floor(self, depth: int, least: Count) -> Claim:
        """`best-in-class`: `least` must not exceed the errors of any tree of that depth."""
        weight = Fraction(1, FLOOR_DEPTHS * self.spec.tried)
        bits, delta = bits_up(weight), self.spec.delta
        if self._is_binomial:
            lower = bounds.binomial_lower(int(least.errors), least.rows, delta, bits)
        else:
            lower = bounds.kl_lower(_mean(least), least.rows, delta, bits)
        return self._claim("floor", "floor", least, weight, bits, depth=depth, lower=lower)

    def sequential(self, stop: Count, verdict: Verdict) -> Claim:
        """`sequential`: a ceiling on a fixed model that holds wherever the labelling stopped."""
        weight, wanted = Fraction(1, self.spec.tried), float(self.spec.goals["error"])
        bits = bits_up(weight)
        upper = bounds.sequential_upper(int(stop.errors), stop.rows, self.spec.delta, bits).value
        about = {"model": 0, "max_error": wanted, "verdict": verdict, "upper": upper}
        return self._claim("sequential", "sequential", stop, weight, bits, **about)

    @property
    def _is_binomial(self) -> bool:
        return self.schema is None or (self.schema.range is None and self.schema.group is None)

    def _ceiling(
        self,
        kind: Kind,
        together: str,
        candidate: Candidate,
        share: Fraction,
        mass: Fraction,
        count: Count,
        **about: Any,
    ) -> Claim:
        weight = share * self.rungs[candidate.rung].weight / self.spec.tried
        bits, delta = bits_up(weight * mass), self.spec.delta
        if self._is_binomial:
            upper = bounds.binomial_upper(int(count.errors), count.rows, delta, bits)
        else:
            upper = bounds.kl_upper(_mean(count), count.rows, delta, bits)
        return self._claim(kind, together, count, weight, bits, upper=upper, **about)

    def _claim(
        self, kind: Kind, together: str, count: Count, weight: Fraction, bits: float, **rest: Any
    ) -> Claim:
        theorem = _THEOREMS[kind]
        if self.schema is not None and not self._is_binomial:
            theorem = "occam-kl" if self.schema.group is None else "grouped"
        return Claim(
            kind=kind,
            together=together,
            theorem=theorem,
            rows=count.rows,
            errors=count.errors,
            delta=float(self.spec.delta),
            weight=str(weight),
            bits=bits,
            **rest,
        )


def _mean(count: Count) -> Fraction:
    return Fraction(count.errors) / max(count.rows, 1)
