"""γ-covers: build one, round a predictor to it, choose γ, or learn that a class has none."""

from certlearn.lectures.covers import choose_gamma, cover_of

__all__ = ["choose_gamma", "cover_of"]
