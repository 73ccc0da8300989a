"""Lecture two: from finite classes to endless ones, by code length, covers and coin flips.

Run it as `python lecture_mdl_and_covers.py`. It writes one picture to the current folder.
"""

from itertools import count

import numpy as np

import certlearn
from certlearn import bounds, classes, covers, plots

rng = np.random.default_rng(0)


def heading(text):
    print(f"\n== {text}")


heading("1. A finite class, on average: 1,024 models whose losses are fair coins of ±1")
gaps = [-rng.choice([-1, 1], (100, 1_024)).mean(axis=0).min() for _ in range(50)]
print(f"Mean gap between true and training loss: {np.mean(gaps):.3f}")
print(bounds.finite_expected(1_024, rows=100, loss_range=2))

heading("2. MDL on an endless class: thresholds at 1/2, then 1/4 and 3/4, and so on")


def binary_cuts():
    """The 2^(j-1) cuts of level j share the prior weight 2^-j."""
    for level in count(1):
        for odd in range(1, 2**level, 2):
            yield (lambda x, cut=odd / 2**level: x > cut), 2 * level - 1


x = rng.random(1_000)
y = x > 0.3
for options in ({"constant": 3}, {"constant": 1}, {"rule": "tight"}):
    chosen = certlearn.mdl(x, y, family=classes.Countable(binary_cuts()), **options)
    print(
        f"{options}: {chosen.bits:.0f} bits, {chosen.errors} errors, "
        f"true error at most {chosen.error_upper:.4f}; "
        f"{len(chosen.tried)} models tried, optimum proven: {chosen.optimal}"
    )
plots.errors_against_bits(chosen).savefig("mdl.png")
print(bounds.mdl_oracle(true_error=0.0125, rows=1_000, bits=7))  # The cut at 5/16.

heading("3. Covering w·x on [-1, 1] with a grid")
gamma = covers.choose_gamma(rows=1_000)
grid = covers.cover_of("linear", gamma)
print(f"gamma = {gamma}: {grid.size} points; w = 0.6 rounds to {grid.round(0.6):.4f}")
print(bounds.cover_linear_1d(gamma, rows=1_000))
x = rng.uniform(-1, 1, 1_000)
y = 0.6 * x + rng.uniform(-0.2, 0.2, 1_000)
lines = {f"w = {w:.4f}": (lambda x, w=w: w * x) for w in grid.points}
print(certlearn.erm(x, y, family=classes.Finite(lines, loss=classes.Loss.absolute(2))))

heading("4. Covering the ball in five dimensions, without listing the cover")
points = rng.normal(size=(5_000, 5))
points /= np.linalg.norm(points, axis=1, keepdims=True)
signs = np.sign(points[:, 0] + points[:, 1])
ball = covers.cover_of("linear", covers.choose_gamma(5_000, 5), 5)
fitted = certlearn.erm(points, signs, family=classes.LinearBall())
print(f"gamma = {ball.gamma}: at most {ball.size:,} points")
print("Rounded to the cover:", ball.round(fitted.model.weights).round(4))
print(fitted)

heading("5. Thresholds have no cover")
none = covers.cover_of("threshold", 0.5)
missed, _ = none.escape(np.linspace(-1, 1, 101))
print(none, f"A grid of 101 thresholds misses the one at {missed:.2f}.", sep="\n")

heading("6. Symmetrization handles both: how well can the class follow coin flips?")
x = rng.random(1_000)
measured = certlearn.complexity(x, x > 0.3, family="threshold")
print(measured)
print("Exactly:", bounds.threshold_rademacher(1_000))
print("Massart:", bounds.massart(measured.projection_size, 1_000))
print(certlearn.complexity(points, signs, family=classes.LinearBall()))
