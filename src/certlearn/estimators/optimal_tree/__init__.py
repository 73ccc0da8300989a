"""The exact tree search as a scikit-learn classifier."""
