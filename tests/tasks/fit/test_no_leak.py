"""Nothing flows from a rung's counted rows into its code."""

from dataclasses import replace

import numpy as np
import pytest

from certlearn.certificate.format.registry import FORMATS, VERSION
from certlearn.certificate.rungs import unit_hashes
from certlearn.data.reading import dataset_of
from certlearn.support.parallel import Workers
from certlearn.tasks.fit.ladder import search_context
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.fit.searches import menu_of

UNITS = 240


def unit(rng, colours, scale, size):
    """One unit's rows: a number with gaps, a colour, and a label that depends on both."""
    x = np.where(rng.random(size) < 0.1, np.nan, rng.normal(size=size) * scale)
    colour = rng.choice(colours, size)
    return (
        x,
        rng.normal(size=size),
        colour,
        ((x > 0) | (colour == "red")) ^ (rng.random(size) < 0.1),
    )


def table(kept, stranger, kind):
    """The units in `kept` are always the same. With `stranger`, the others are utterly unlike."""
    rng, units = np.random.default_rng(stranger), []
    for place in range(UNITS):
        own = np.random.default_rng([5, place])
        if kept[place] or not stranger:
            units.append(unit(own, ["red", "blue", "grey"], 1, own.integers(1, 4)))
        else:
            units.append(unit(rng, ["amber", "Blue", "zinc"], -500, rng.integers(1, 9)))
    if kind != "groups":
        units = [tuple(part[:1] for part in parts) for parts in units]
    x, z, colour, y = map(np.concatenate, zip(*units, strict=True))
    columns = {"x": x, "z": z, "colour": colour}
    if kind == "regression":
        return dataset_of(columns, np.clip(y + z / 9, -1, 2), range=(-1, 2))
    groups = np.repeat(np.arange(UNITS), [len(parts[0]) for parts in units])
    return dataset_of(columns, y, groups=groups if kind == "groups" else None)


def code_of(rows, options, rung):
    spec = options.spec(options.method, rows.schema, risk=options.task == "risk")
    pinned = replace(spec, split_seed=options.seed)
    context, _ = search_context(rows, options, Workers(1), pinned)
    return menu_of(context, rung)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("plain", FitOptions()),
        ("plain", FitOptions(method="holdout")),
        ("plain", FitOptions(family="tree", min_sensitivity=0.8)),
        ("plain", FitOptions(family="linear", cost=4.0)),
        ("groups", FitOptions(family="rules")),
        ("regression", FitOptions()),
        ("plain", FitOptions(task="risk", family="auto", increasing="x", min_precision=0.7)),
        ("plain", FitOptions(task="risk", prevalence=0.05, require="z")),
        ("groups", FitOptions(task="risk")),
    ],
)
def test_replacing_the_counted_rows_leaves_the_code_identical(kind, options):
    options = replace(options, seed=3)
    rungs = FORMATS[VERSION].rungs(options.method, UNITS, options.task)
    for rung in [rung for rung in rungs if rung.share][:3:2]:
        design = rung.designs(unit_hashes(options.seed, np.arange(UNITS)))
        code = code_of(table(design, 0, kind), options, rung)
        assert code_of(table(design, 1, kind), options, rung) == code
        assert code_of(table(~design, 1, kind), options, rung) != code
