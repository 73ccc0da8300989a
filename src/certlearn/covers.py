"""γ-covers: build one, round a predictor to it, choose γ, or learn that a class has none."""

from certlearn.lectures.covers.linear import choose_gamma
from certlearn.lectures.covers.run import cover_of

__all__ = ["choose_gamma", "cover_of"]
