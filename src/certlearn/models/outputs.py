"""The columns that a model adds to a table. `predict` and the exports share their definition."""

from collections.abc import Collection, Iterable
from itertools import count

import numpy as np
import polars as pl

from certlearn.data.read.raw import match_name
from certlearn.models.card import Card, card_of
from certlearn.models.forms import BlackBox, Columns, Scored, Sum, scores_of
from certlearn.models.model import Model
from certlearn.support.arrays import Floats

MOST_REASONS = 4


def scored_card(model: Model) -> Card | None:
    """The card behind a model's score. A sum of no terms is a card with no columns."""
    form = model.form
    if not isinstance(form, Scored) or not isinstance(form.scorer, Sum):
        return None
    score = form.scorer.scores[0]
    if not score.terms and score.intercept == int(score.intercept):
        return Card(score.intercept, ())
    return card_of(form, model.schema)


def reason_names(card: Card) -> list[str]:
    most = min(max(len(card.columns), 1), MOST_REASONS)
    return [f"reason_{place}" for place in range(1, most + 1)]


def detail_names(model: Model) -> list[str]:
    """The usual names of the columns that a model adds beside its answer, in order."""
    form = model.form
    if not isinstance(form, Scored):
        return [] if model.half_width is None else ["lower", "upper"]
    names = ["risk"] * (form.link != "none") + ["band"] * bool(form.edges or form.risks)
    if card := scored_card(model):
        return [*names, "points", *reason_names(card)]
    return names + ["score"] * (not form.has_answers and not isinstance(form.scorer, BlackBox))


def free_names(usual: Iterable[str], taken: Collection[str]) -> dict[str, str]:
    """For each usual name, itself, or else the first of `name_2`, `name_3`... that is free."""
    names: dict[str, str] = {}
    used = {name.lower() for name in taken}
    for name in (usual := list(usual)):
        others = used | (set(usual) - {name})
        options = (name if n == 1 else f"{name}_{n}" for n in count(1))
        names[name] = next(option for option in options if not match_name(option, others))
    return names


def details(model: Model, columns: Columns, answers: Floats) -> dict[str, pl.Series]:
    """The columns of `detail_names`, for rows with these cells and these `answers`."""
    form, names = model.form, detail_names(model)
    if not names:
        return {}
    if not isinstance(form, Scored):
        reach = float(model.half_width or 0)
        return {"lower": pl.Series(answers - reach), "upper": pl.Series(answers + reach)}
    scores = scores_of(form.scorer, columns, len(answers))
    found = {"score": pl.Series(scores)}
    if "risk" in names:
        found["risk"] = pl.Series(form.risks_at(scores))
    if "band" in names:
        found["band"] = pl.Series(form.bands_at(scores) + 1, dtype=pl.Int32)
    if card := scored_card(model):
        found["points"] = found["score"].cast(pl.Int64 if card.step == 1 else pl.Float64)
        found |= _reasons(card, columns, len(answers))
    return {name: found[name] for name in names}


def _reasons(card: Card, columns: Columns, rows: int) -> dict[str, pl.Series]:
    """The columns that add most points, with ties in the card's order. One that adds 0 is none."""
    texts = pl.Series([None, *(column.name for column in card.columns)], dtype=pl.String)
    points = np.column_stack([np.zeros(rows), *(c.points(columns) for c in card.columns)])
    found = {}
    for name in reason_names(card):
        most = points.argmax(axis=1)
        points[np.arange(rows), most] = 0
        found[name] = texts.gather(most)
    return found
