"""A menu: the few models that a rung's design rows put forward, each with a part of its δ."""

from dataclasses import dataclass

from certlearn.models.forms import Form

MENU_TOTAL = 4096


@dataclass(frozen=True, slots=True)
class Entry:
    """A menu model. Its mass is `weight / MENU_TOTAL`; a menu's weights sum to `MENU_TOTAL`."""

    family: str
    form: Form
    weight: int
