"""The least calibrated log loss of any card, by trying every one."""

import itertools

import numpy as np


def splits(values, is_text):
    """Every way that one condition can divide the rows, with sets of one category only."""
    missing = np.isnan(values)
    known = np.unique(values[~missing])
    if is_text:
        found = [values == value for value in known]
    else:
        found = [values <= value for value in known[:-1]]
        found += [holds | missing for holds in found if missing.any()]
    return [holds for holds in (*found, missing) if 0 < holds.sum() < len(values)]


def calibrated_losses(totals, weights, positives):
    """For each row of totals, the mean log loss after the best logistic map."""
    totals = totals - (totals @ weights / weights.sum())[:, None]
    slope, intercept = np.zeros((2, len(totals), 1))
    for _ in range(25):
        risks = np.exp(-np.logaddexp(0, -(slope * totals + intercept)))
        excess, variance = weights * risks - positives, weights * risks * (1 - risks) + 1e-12
        a, b, c = ((variance * totals**power).sum(1, keepdims=True) for power in range(3))
        by_intercept, by_slope = (x.sum(1, keepdims=True) for x in (excess, excess * totals))
        determinant = a * c - b * b + 1e-12
        slope -= (a * by_slope - b * by_intercept) / determinant
        intercept -= (c * by_intercept - b * by_slope) / determinant
    log_odds = slope * totals + intercept
    return (np.logaddexp(0, log_odds) @ weights - log_odds @ positives) / weights.sum()


def least_loss(conditions, targets, weights, size, max_points):
    """Over all cards of at most `size` of these conditions."""
    choices = range(-max_points, max_points + 1)
    points = np.array([p for p in itertools.product(choices, repeat=size) if p > (0,) * size])
    totals = points @ (np.arange(2**size) >> np.arange(size)[:, None] & 1)
    least = np.inf
    for chosen in itertools.combinations(conditions, size):
        cells = sum(holds.astype(int) << place for place, holds in enumerate(chosen))
        masses = (np.bincount(cells, x, 2**size) for x in (weights, weights * targets))
        least = min(least, calibrated_losses(totals, *masses).min())
    return least
