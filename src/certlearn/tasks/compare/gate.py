"""`gate`: is each new model shown to be no worse than the old one by more than a margin?

To pass wrongly, the gate needs one model that is truly too bad to pass its own test. So each test
runs at the whole of δ. Naming the models that pass when others fail is a further claim, and pays.
"""

from dataclasses import dataclass
from fractions import Fraction

from certlearn.bounds.advice import rows_needed_for_losses
from certlearn.tasks.compare.pairs import Pairs


@dataclass(frozen=True, slots=True)
class Challenger:
    """A new model's `lead` over the old one, and a floor on it that holds for this model alone.

    If that floor is too low, `units_needed` units would raise it enough at the same rates; that is
    None if no number would.
    """

    name: str
    lead: float
    lower: float
    within_margin: bool
    units_needed: int | None


@dataclass(frozen=True, slots=True)
class Gate:
    """`passed` if every one of `models` is no worse than `against` by more than `margin`.

    `cleared` names the models that are shown to be so whether or not the others are.
    """

    against: str
    margin: float
    passed: bool
    models: tuple[Challenger, ...]
    cleared: tuple[str, ...]


def run_gate(pairs: Pairs, against: str, order: list[int], margin: Fraction) -> Gate:
    """Test the models, in this `order`, against the old one. `margin` is in the scores' units."""
    old = pairs.place(against)
    others = [model for model in order if model != old]

    def challenger(new: int) -> Challenger:
        lower, needed = pairs.floor(new, old, pairs.delta), None
        if lower < -margin:
            target = (1 + margin / pairs.width) / 2 - Fraction(pairs.units.rounding)
            needed = rows_needed_for_losses(*pairs.losses(new, old), target, pairs.delta)
        return Challenger(pairs.names[new], pairs.lead(new, old), lower, lower >= -margin, needed)

    models = tuple(map(challenger, others))
    cleared = tuple(
        model.name
        for new, model in zip(others, models, strict=True)
        if model.within_margin and pairs.floor(new, old, pairs.delta / len(others)) >= -margin
    )
    return Gate(against, float(margin), all(m.within_margin for m in models), models, cleared)
