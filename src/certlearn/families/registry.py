"""The families that `fit` can choose from, by name."""

from certlearn.families.box import Box
from certlearn.families.family import Family
from certlearn.families.linear import Linear
from certlearn.families.rules import Rules
from certlearn.families.score import PointsCard
from certlearn.families.tree import DecisionTree, Stump

FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (DecisionTree(), Rules(), Box(), Stump(), PointsCard(), Linear())
}


def noun_of(code: str, searched: str = "auto") -> str:
    """What to call a model that is saved under `code`, and came of `--family searched`."""
    family = FAMILIES.get(searched) or FAMILIES.get(code)
    return family.noun if family else "model"
