"""Sparse linear models with short coefficients, for classes and for regression."""

from certlearn.families.linear.search import Linear

__all__ = ["Linear"]
