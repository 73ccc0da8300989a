"""scikit-learn estimators over the public functions."""
