"""Hypothesis classes and losses, to hand to `erm`, `mdl` and `complexity`.

Only the constructors are public: a class's methods are for those functions to call.
"""

from certlearn.lectures.classes.ball import LinearBall
from certlearn.lectures.classes.boxes import Boxes
from certlearn.lectures.classes.countable import Countable
from certlearn.lectures.classes.halfspaces import Halfspaces
from certlearn.lectures.classes.line import Intervals, Thresholds
from certlearn.lectures.classes.listed import Finite, LossMatrix
from certlearn.lectures.classes.losses import Loss
from certlearn.lectures.classes.trees import Stumps, Trees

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
