"""Every labelling that a class gives a few points, by listing members. Points are whole numbers."""

from itertools import product

import numpy as np
from scipy.optimize import linprog


def _cuts(values):
    return np.append(np.unique(values), values.min() - 1)


def _set_of(masks):
    return {tuple(mask.astype(int).tolist()) for mask in masks}


def thresholds(points):
    return _set_of(points[:, 0] > cut for cut in _cuts(points[:, 0]))


def boxes(points):
    sides = [[(low < x) & (x <= high) for low in _cuts(x) for high in _cuts(x)] for x in points.T]
    return _set_of(np.all(choice, axis=0) for choice in product(*map(_set_of, sides)))


def halfspaces(points):
    """Small whole numbers leave a wide margin, so floating point is safe here."""
    lifted = np.column_stack([points, np.ones(len(points))])
    found = set()
    for labels in product((0, 1), repeat=len(points) - 1):
        signed = np.where(np.array([*labels, 1])[:, None], -lifted, lifted)
        zeros, ones = np.zeros(lifted.shape[1]), np.ones(len(points))
        if linprog(zeros, signed, -ones, bounds=(None, None)).success:
            found |= {(*labels, 1), (*(1 - label for label in labels), 0)}
    return found


def trees(points, depth):
    if depth == 0:
        return {(0,) * len(points), (1,) * len(points)}
    below = np.array(sorted(trees(points, depth - 1)))
    splits = _set_of(x <= cut for x in points.T for cut in _cuts(x))
    joined = [np.where(split, below[:, None], below[None, :]) for split in splits]
    return _set_of(np.unique(np.reshape(joined, (-1, len(points))), axis=0))
