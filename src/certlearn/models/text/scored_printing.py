"""The text of a points card by column, and of what is read off any score."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

from rich.cells import cell_len

from certlearn.data.columns import Field, Schema, text_key
from certlearn.models.card import Bin, Card
from certlearn.models.condition import Condition
from certlearn.models.forms import REFER, Scored, terms
from certlearn.models.text.values import (
    answer_text,
    label_text,
    name_text,
    number_text,
    percent_text,
    ranks_of,
    value_text,
)
from certlearn.support.errors import inert, quoted

WIDTH = 100
GAP = " " * 4
_MOST_AMONG_OTHER = 4


def score_name(card: Card | None) -> str:
    return "points" if card and card.columns else "score"


def points_text(points: Decimal) -> str:
    return "+" * (points > 0) + number_text(points)


def card_lines(card: Card, schema: Schema) -> Iterator[str]:
    """One column a line, which runs on, indented, if it is long."""
    fields = {field.name: field for field in schema.columns}
    names = [name_text(column.name) for column in card.columns]
    margin = max(map(cell_len, names))
    for name, column in zip(names, card.columns, strict=True):
        line = name + " " * (margin - cell_len(name))
        for place, one in enumerate(column.bins):
            cell = f"{GAP}{bin_text(one, fields[column.name])}: {points_text(one.points)}"
            if place and cell_len(line + cell) > WIDTH:
                yield line
                line = " " * margin
            line += cell
        yield line
    if card.start:
        yield f"start at {number_text(card.start)}"


def bin_text(one: Bin, field: Field) -> str:
    """The values in a bin, such as `over 2 to 6` or `"car", "home"`."""
    first = one.when[0]
    if first.cut is not None:
        return _range_text(one.when, field)
    if first.asks_if_missing:
        return "missing" if first.missing else "any value"
    ranks, names = ranks_of(first.categories, field), first.categories
    if first.op == "not in":
        if ranks is None or len(ranks) == len(field.order):
            return ", ".join([*map(quoted, _seen_among_other(names, field)), "other"])
        return f"{quoted(field.order[len(ranks)])} or more"
    if ranks is not None and len(ranks) > 2:
        return f"{quoted(names[0])} to {quoted(names[-1])}"
    return ", ".join(map(quoted, names))


def band_texts(form: Scored, card: Card | None) -> list[str]:
    """The scores in each band. A card's are given by the totals that it can reach."""
    edges = form.edges
    if card and card.columns and all(card.start < e <= card.most for e in edges):
        step = card.step
        if all(step.as_integer_ratio()[1] % edge.as_integer_ratio()[1] == 0 for edge in edges):
            ends = zip((card.start, *edges), (*(e - step for e in edges), card.most), strict=True)
            return [" to ".join(dict.fromkeys(map(number_text, pair))) for pair in ends]
    if not edges:
        return ["any value"]
    texts = list(map(number_text, edges))
    inner = (f"{low} to under {high}" for low, high in pairwise(texts))
    return [f"under {texts[0]}", *inner, f"{texts[-1]} or more"]


def link_text(form: Scored, name: str) -> str:
    """How a score becomes a risk, or failing that which way it points."""
    label = label_text(form.positive)
    if form.link == "none":
        return f"{'more points mean' if name == 'points' else 'a higher score means'} {label}"
    if form.link == "logistic":
        first = f"{number_text(form.intercept.copy_negate())} - " if form.intercept else "-"
        slope = "" if form.slope == 1 else f"{number_text(form.slope)} * "
        return f"risk of {label} = 1 / (1 + exp({first}{slope}{name}))"
    if form.link == "bands":
        return f"risk of {label} by band"
    is_formula = any(term.when is None for term in terms(form)) or name == "points"
    return f"risk of {label} = {name}" + "  # kept between 0 and 1" * is_formula


def reading_paragraphs(
    form: Scored, schema: Schema, card: Card | None, beside: Sequence[Sequence[str]] = ()
) -> Iterator[list[str]]:
    """The link, the bands and the threshold. `beside` has more cells for each row of the table."""
    name = score_name(card)
    if form.link != "none" or form.threshold is None:
        yield [link_text(form, name)]
    if form.edges or form.risks or beside:
        table = [[name, *band_texts(form, card)]]
        table += [["risk", *map(percent_text, form.risks)]] * bool(form.risks)
        yield _aligned([*table, *zip(*beside, strict=True)])
    if form.threshold is not None:
        lines = [f"if {name} >= {number_text(form.threshold)}:  {label_text(form.positive)}"]
        if form.refer_from is not None:
            refer = answer_text(REFER, schema)
            lines.append(f"elif {name} >= {number_text(form.refer_from)}:  {refer}")
        yield [*lines, f"else:  {label_text(form.otherwise)}"]


def _seen_among_other(named: Sequence[str], field: Field) -> list[str]:
    """The categories of the model's own table that its last bin holds, if they are few."""
    keys = {text_key(name, field.exact_case) for name in named}
    seen = field.seen.categories if field.seen and not field.order else None
    rest = sorted(name for name in seen or () if text_key(name, field.exact_case) not in keys)
    return rest if len(rest) <= _MOST_AMONG_OTHER else []


def _range_text(when: Sequence[Condition], field: Field) -> str:
    ends = {c.op: value_text(c.cut or Decimal(0), field) for c in when}
    low, high = ends.get(">") or ends.get(">="), ends.get("<") or ends.get("<=")
    if low is None:
        return f"{'under' if '<' in ends else 'up to'} {high}"
    if high is None:
        return f"over {low}" if ">" in ends else f"{low} or more"
    if low == high:
        return low
    return f"{'over ' * ('>' in ends)}{low} to {'under ' * ('<' in ends)}{high}"


def _aligned(columns: Sequence[Sequence[str]]) -> list[str]:
    """The first column is set left, and the others right."""
    first, *rest = ([inert(cell) for cell in column] for column in columns)
    padded = [[cell.ljust(max(map(len, first))) for cell in first]]
    padded += [[cell.rjust(max(map(len, column))) for cell in column] for column in rest]
    return ["   ".join(row).rstrip() for row in zip(*padded, strict=True)]
