"""A menu: the few models that a rung's design rows put forward, each with a part of its δ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from certlearn.certificate.candidate import Cut
from certlearn.models.forms import Form, Scored

MENU_TOTAL = 4096


@dataclass(frozen=True, slots=True)
class MenuEntry:
    """A model on a menu. The weights of a menu sum to `MENU_TOTAL`.

    `tuned` and `cuts` are those of `Subject`.
    """

    family: str
    form: Form | Scored
    weight: int = 0
    tuned: bool = False
    cuts: tuple[Cut, ...] = ()

    @property
    def mass(self) -> Fraction:
        """2^-bits of the model, within its rung."""
        return Fraction(self.weight, MENU_TOTAL)


def weighted_menu(shares: Mapping[MenuEntry, float]) -> list[MenuEntry]:
    """The entries, heaviest first, with whole weights in about these proportions."""
    ranked = sorted(shares, key=lambda entry: -shares[entry])
    spare = (MENU_TOTAL - len(ranked)) / (sum(shares.values()) or 1)
    weights = [1 + int(shares[entry] * spare) for entry in ranked]
    weights[:1] = [MENU_TOTAL - sum(weights[1:])]
    return [replace(entry, weight=weight) for entry, weight in zip(ranked, weights, strict=False)]
