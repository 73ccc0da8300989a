"""Lecture one: why least training error works for a small class, and when it does not.

Run it as `python lecture_erm_and_shattering.py`. It writes three pictures to the current folder.
"""

import numpy as np

import certlearn
from certlearn import bounds, classes, plots

rng = np.random.default_rng(0)


def heading(text):
    print(f"\n== {text}")


heading("1. A finite class: 21 thresholds, on labels that are wrong one time in ten")
x = rng.random(2_000)
y = np.where((x > 0.5) ^ (rng.random(2_000) < 0.1), 1, -1)
thresholds = {f"x > {t / 20}": (lambda x, t=t: x > t / 20) for t in range(21)}
print(certlearn.erm(x, y, family=classes.Finite(thresholds)).text(verbose=True))

heading("2. Rows needed to come within 0.1 of the best of N models, 95 times in 100")
for size in (21, 42, 1_000_000):
    chebyshev = bounds.chebyshev_rows(size, 0.1, 0.05).rows
    hoeffding = bounds.finite_erm_rows(size, 0.1, 0.05).rows
    print(f"N = {size:>9,}: Chebyshev {chebyshev:>13,}, Hoeffding {hoeffding:>5,}")

heading("3. The memorizer: no training error, and no better than a coin")
x, fresh = rng.random(200), rng.random(100_000)
memory = certlearn.memorizer(x, x > 0.5)
print(memory)
print(f"Error on fresh rows: {np.mean(memory.predict(fresh) != (fresh > 0.5)):.3f}")

heading("4. An infinite class that can still be learned: rectangles")
rows = bounds.closure_rows(dimensions=2, max_error=0.1, delta=0.05).rows
truth = np.array([(0.2, 0.7), (0.3, 0.9)])
points = rng.random((rows, 2))
inside = ((truth[:, 0] < points) & (points < truth[:, 1])).all(axis=1)
box = certlearn.closure(points, inside)
print(box.text(verbose=True))
few = certlearn.closure(points[:40], inside[:40])  # Fewer rows leave strips wide enough to see.
plots.closure_box(few, truth).savefig("closure.png")

heading("5. Watching the closure bound over many samples")
print(
    certlearn.audit(
        "rectangle",
        rows=rows,
        trials=20,
        learner=certlearn.closure,
        bound=lambda model, X, y: model.bounds["closure"],
        jobs=1,
    )
)

heading("6. Projections: what counts is the labellings, not the models")
print(certlearn.complexity([0.3, 0.7], family="threshold"))
diamond = [(0, 1), (1, 0), (2, 1), (1, 2)]
print(certlearn.complexity(diamond, family="box"))
print(certlearn.complexity([*diamond, (1, 1)], family="box"))
halfspaces = certlearn.complexity(diamond, family="halfspace")
print(halfspaces)
plots.labellings(halfspaces).savefig("labellings.png")
plots.bound_against_rows(error=0.05, bits=20, vc_dimension=4).savefig("bounds.png")
