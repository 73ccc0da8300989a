"""Hypothesis classes and losses, to hand to `erm`, `mdl`, `complexity` and `audit`.

Subclass `HypothesisClass` for a class of your own. Of the others only the constructors are public.
"""

from certlearn.lectures.classes.ball import LinearBall
from certlearn.lectures.classes.boxes import Boxes
from certlearn.lectures.classes.countable import Countable
from certlearn.lectures.classes.halfspaces import Halfspaces
from certlearn.lectures.classes.line import Intervals, Thresholds
from certlearn.lectures.classes.listed import Finite, LossMatrix
from certlearn.lectures.classes.losses import Loss
from certlearn.lectures.classes.own import HypothesisClass
from certlearn.lectures.classes.trees import Stumps, Trees

__all__ = [
    "Boxes",
    "Countable",
    "Finite",
    "Halfspaces",
    "HypothesisClass",
    "Intervals",
    "LinearBall",
    "Loss",
    "LossMatrix",
    "Stumps",
    "Thresholds",
    "Trees",
]
