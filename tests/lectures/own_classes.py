"""Classes as a user would write them."""

import numpy as np

from certlearn.classes import HypothesisClass


class Above(HypothesisClass):
    """Thresholds, by trying every cut."""

    def __init__(self, exact=True, vc_dimension=1):
        self.exact, self.vc_dimension = exact, vc_dimension

    def fit(self, x, y):
        x = np.ravel(x)
        cuts = np.append(-np.inf, np.unique(x))
        cut = cuts[((x > cuts[:, None]) != (y > 0)).sum(axis=1).argmin()]
        return lambda points: np.ravel(points) > cut
