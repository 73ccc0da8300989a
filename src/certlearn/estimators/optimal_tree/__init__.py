"""The exact tree search as a scikit-learn classifier."""

# Pickles of release 0.1.1 look for the class here.
from certlearn.estimators.optimal_tree.classifier import OptimalTreeClassifier

__all__ = ["OptimalTreeClassifier"]
