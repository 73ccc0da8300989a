"""Hypothesis classes and losses, to hand to `erm`, `mdl` and `complexity`.

Only the constructors are public: a class's methods are for those functions to call.
"""

from certlearn.classes.ball import LinearBall
from certlearn.classes.boxes import Boxes
from certlearn.classes.countable import Countable
from certlearn.classes.halfspaces import Halfspaces
from certlearn.classes.line import Intervals, Thresholds
from certlearn.classes.listed import Finite, LossMatrix
from certlearn.classes.losses import Loss
from certlearn.classes.trees import Stumps, Trees

__all__ = [
    "Boxes",
    "Countable",
    "Finite",
    "Halfspaces",
    "Intervals",
    "LinearBall",
    "Loss",
    "LossMatrix",
    "Stumps",
    "Thresholds",
    "Trees",
]
