"""A menu: the few models that a rung's design rows put forward, each with a part of its δ."""

from dataclasses import dataclass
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
    weight: int
    tuned: bool = False
    cuts: tuple[Cut, ...] = ()

    @property
    def mass(self) -> Fraction:
        """2^-bits of the model, within its rung."""
        return Fraction(self.weight, MENU_TOTAL)
