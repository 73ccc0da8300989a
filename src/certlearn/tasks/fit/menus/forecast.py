"""Forecast which of a menu's models will have the lowest ceiling, from the design rows alone.

A model's weight is wasted unless it wins, so the expected ceiling is least when each weight is
the chance of winning with that weight. The chances come from simulated outcomes on the counted
rows, in which models that err on the same rows rise and fall together. So near-copies do not
split their weight, and a model that is unlike the favourite keeps some.

The constants were measured: see benchmarks/README.md.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from certlearn.data.columns import Dataset
from certlearn.families.family import Proposal
from certlearn.families.problem import Problem
from certlearn.models.forms import size
from certlearn.support.arrays import Floats
from certlearn.tasks.fit.menus.mistakes import losses_of

# How much of a lead on the design rows, and on the synthetic rows, carries over to new rows.
# One view trusts the forest. The other puts most of a family's lead down to its likeness to one.
TRUSTING, DOUBTING, BY_DESIGN_ALONE = (0.2, 0.35), (0.35, 0.3), 0.55
BY_LIKENESS = 0.85
TRUST = 0.5, 0.75
"""The first view's part of the weight, with two labels and with more."""
SLOPES = 0.3, 0.02
"""Where a forest is right the boundary has steps, and linear models have this further optimism."""
# Added to `Family.optimism`, in its units, for each unit of log(1 + conditions).
BY_LOG_SIZE = 0.55
# How far the outcomes spread, against what resampling each kind of row would give.
DESIGN_SPREAD, SYNTHETIC_SPREAD = 0.25, 0.5

CONTENDERS, OUTCOMES, ROUNDS = 32, 64, 8
SOFTNESS = 0.4
"""In nats. A narrow loss in a simulated outcome counts as part of a win."""
USUAL_NATS = 5
"""About what a winner pays: ln(1/δ) at 95%, its rung and its place in the menu."""
RESAMPLED_UNITS = 4_096
LOSS_STEPS = 1_024


@dataclass(frozen=True, slots=True, eq=False)
class Forecast:
    """For each proposal. `errors` ranks them; only its differences mean anything."""

    design_errors: Floats
    errors: Floats
    shares: Floats


def forecast(
    proposals: Sequence[Proposal], problem: Problem, synthetic: Dataset | None, counted: int
) -> Forecast:
    """Errors are counted in design units: rows, or groups where the rows have them."""
    design_losses = _unit_losses(proposals, problem)
    units = design_losses.shape[1]
    synthetic_losses = design_losses
    if synthetic is not None:
        synthetic_losses = losses_of([proposal.form for proposal in proposals], synthetic)
    design_errors = design_losses.sum(axis=1, dtype=float)
    sizes = np.array([size(proposal.form) for proposal in proposals])

    # A few errors' worth is added, since a model that fits its rows exactly is not certain.
    one_error = 1.0 if not problem.data.schema.is_regression else design_errors.min() / units
    best = np.argmin(design_errors + one_error * sizes / 2)
    unseen = one_error * (1 + sizes[best] / 2)
    deviation = np.sqrt(units * design_losses[best].var(dtype=float) + one_error * unseen)
    optimism = deviation * np.array(list(map(_optimism, proposals, sizes.tolist())))
    if problem.data.schema.is_regression:  # A useless term fits about one row's error away.
        optimism += one_error * sizes
    views = [(1.0, BY_DESIGN_ALONE * design_errors + optimism)]
    if synthetic is not None:
        disagreements = units * synthetic_losses.mean(axis=1, dtype=float)
        families = np.where(sizes, [proposal.family.name for proposal in proposals], "")
        least = {family: disagreements[families == family].min() for family in set(families)}
        within = disagreements - BY_LIKENESS * np.array([least[family] for family in families])
        slopes = deviation * (families == "linear") * (SLOPES[0] + SLOPES[1] * sizes)
        trust = TRUST[len(problem.data.schema.labels) > 2]
        views = [
            (trust, _blend(TRUSTING, design_errors, disagreements) + optimism + slopes),
            (1 - trust, _blend(DOUBTING, design_errors, within) + optimism),
        ]

    random, ratio = np.random.default_rng(0), units / max(counted, 1)
    rate = min((design_errors[best] + unseen) / units, 0.5)
    errors_per_nat = ratio * (1 + np.sqrt(counted * rate * (1 - rate) / (2 * USUAL_NATS)))
    shares, mean_errors = np.zeros((2, len(proposals)))
    for part, errors in views:
        contenders = np.argsort(errors, kind="stable")[:CONTENDERS]
        noise = DESIGN_SPREAD * _resampling_noise(design_losses[contenders], units, random)
        noise += SYNTHETIC_SPREAD * _resampling_noise(synthetic_losses[contenders], units, random)
        outcomes = errors[contenders] + np.sqrt(1 + ratio) * np.concatenate([noise, -noise])
        shares[contenders] += part * _chances(outcomes / errors_per_nat)
        mean_errors += part * errors
    return Forecast(design_errors, mean_errors, shares)


def _blend(weights: tuple[float, float], design: Floats, synthetic: Floats) -> Floats:
    return weights[0] * design + weights[1] * synthetic


def _unit_losses(proposals: Sequence[Proposal], problem: Problem) -> NDArray[Any]:
    """Models by units. An average unit weighs 1."""
    data, weights = problem.data, problem.row_weights
    by_row = losses_of([proposal.form for proposal in proposals], data)
    if data.groups is None and problem.weights is None:
        return by_row
    rows = np.arange(data.count)
    unit_of = rows if data.groups is None else np.unique(data.groups, return_inverse=True)[1]
    scaled = weights * ((unit_of.max() + 1) / max(weights.sum(), 1))
    return np.array([np.bincount(unit_of, loss * scaled).astype(np.float32) for loss in by_row])


def _optimism(proposal: Proposal, count: int) -> float:
    """How much better a model looks on the rows that shaped it than it is."""
    if not count:
        return 0.0
    fixed, per_condition = proposal.family.optimism
    return fixed + proposal.penalty + per_condition * count + BY_LOG_SIZE * math.log1p(count)


def _resampling_noise(loss: NDArray[Any], units: int, random: np.random.Generator) -> Floats:
    """Outcomes by models: how each total over `units` might move if they were drawn afresh.

    Units on which all the models agree move them all alike, and are left out. The product is of
    whole numbers, so it is the same in whatever order threads add it up.
    """
    loss = loss[:, :: loss.shape[1] // RESAMPLED_UNITS + 1]
    scale = np.sqrt(units / loss.shape[1]) / LOSS_STEPS
    loss = np.rint(loss[:, (loss != loss[0]).any(axis=0)] * float(LOSS_STEPS))
    signs = random.integers(2, size=(OUTCOMES, loss.shape[1]), dtype=np.bool_) * 2.0 - 1
    return signs @ loss.T * scale


def _chances(outcomes: Floats) -> Floats:
    """Weights that equal the chances of winning with them. `outcomes` are in nats."""
    shares = np.ones(outcomes.shape[1])
    for _ in range(ROUNDS):
        leads = (np.log(shares + 1e-6) - outcomes) / SOFTNESS
        wins = np.exp(leads - leads.max(axis=1, keepdims=True))
        shares = (wins / wins.sum(axis=1, keepdims=True)).mean(axis=0)
    return shares
