"""A menu: the few models that a rung's design rows put forward, each with a part of its δ."""

from dataclasses import dataclass
from fractions import Fraction

from certlearn.models.forms import Form, Sum

MENU_TOTAL = 4096
UNEDITED = Fraction(63, 64)
"""The format keeps the rest of a tree's weight for edits of it, which `fit` does not search."""


@dataclass(frozen=True, slots=True)
class MenuEntry:
    """A model on a menu. The weights of a menu sum to `MENU_TOTAL`."""

    family: str
    form: Form
    weight: int

    @property
    def mass(self) -> Fraction:
        """2^-bits of the model, within its rung."""
        return Fraction(self.weight, MENU_TOTAL) * (1 if isinstance(self.form, Sum) else UNEDITED)
