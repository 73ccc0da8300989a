"""Logistic regression with a ridge, on a few dense columns."""

import numpy as np

from certlearn.support.arrays import Floats

_MOST_STEPS = 30
_LONGEST_STEP = 4.0
"""In the log odds of any row."""


class Logistic:
    """Newton's method. The columns of `inputs` are centred; `slopes` ends with the intercept."""

    def __init__(self, inputs: Floats, targets: Floats, weights: Floats) -> None:
        self._inputs = np.column_stack([inputs, np.ones(len(targets))])
        self._targets, self._weights = targets, weights
        share = (np.sum(weights * targets) + 0.5) / (weights.sum() + 1)
        self.slopes = np.append(np.zeros(inputs.shape[1]), np.log(share / (1 - share)))
        self._log_odds = np.full(len(targets), self.slopes[-1])

    @property
    def risks(self) -> Floats:
        return np.exp(-np.logaddexp(0, -self._log_odds))

    @property
    def loss(self) -> float:
        """The weighted sum of the log losses."""
        odds = self._log_odds
        return float(np.sum(self._weights * (np.logaddexp(0, odds) - self._targets * odds)))

    def fitted(self, ridges: Floats) -> Floats:
        """The `slopes`, once further steps would hardly move them."""
        for _ in range(_MOST_STEPS):
            before = self._log_odds.copy()
            self.step(ridges)
            if np.abs(self._log_odds - before).max() < 1e-4:
                break
        return self.slopes

    def step(self, ridges: Floats) -> Floats:
        """Take one step. Returns how far the rows, and not its ridge, decide each slope: 0 to 1."""
        inputs, risks, ridges = self._inputs, self.risks, np.append(ridges, 1e-3)
        scaled = inputs * np.sqrt(self._weights * risks * (1 - risks))[:, None]
        covariance = np.linalg.inv(scaled.T @ scaled + np.diag(ridges))
        pull = (self._weights * (self._targets - risks)) @ inputs - ridges * self.slopes
        step = covariance @ pull
        moves = inputs @ step
        share = _LONGEST_STEP / max(float(np.abs(moves).max()), _LONGEST_STEP)
        self.slopes += share * step
        self._log_odds += share * moves
        return (1 - ridges * np.diag(covariance))[:-1]
