"""A model drawn, with the rows and the ceiling of each rule."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec.structs import replace

from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.rule import RuleClaim
from certlearn.certificate.contents import Saved
from certlearn.data.columns import Schema
from certlearn.display.html.blocks import (
    Bar,
    Block,
    Chip,
    DataTable,
    Listing,
    Scorecard,
    Section,
    Step,
    Text,
)
from certlearn.display.words import exact_percent
from certlearn.models.card import Bin, Card, card_of
from certlearn.models.forms import (
    REFER,
    BlackBox,
    Branch,
    Leaf,
    Node,
    Score,
    Scored,
    Sum,
    rule_labels,
)
from certlearn.models.text.printing import (
    adds_whole_points,
    condition_text,
    model_text,
    rule_texts,
    scorer_lines,
)
from certlearn.models.text.scored_printing import (
    bin_text,
    points_text,
    reading_paragraphs,
)
from certlearn.models.text.values import answer_text, number_text
from certlearn.support.errors import quoted
from certlearn.tasks.certified.page.claims import ClaimCells

_REFERS = -1
"""The last of the colours, which is grey."""

_BLACK_BOXES = {
    "predictions": "its predictions, in the column {column}",
    "losses": "its loss on each row, in the column {target}",
    "counts": "a count of its errors, which came with no table",
}


def model_section(saved: Saved) -> Section:
    form, schema = saved.model.form, saved.schema
    if isinstance(form, BlackBox):
        names = {"column": form.column or "", "target": schema.target.name if schema else ""}
        known = _BLACK_BOXES[form.known_by].format_map({k: quoted(v) for k, v in names.items()})
        return Section(
            "The model", [Text(f"The model was made elsewhere. It is known by {known}.")]
        )
    assert schema is not None
    if isinstance(form, Scored):
        return Section("The model", _scored_blocks(form, schema))
    claims = saved.certificate.of_kind(RuleClaim)
    if isinstance(form, Sum):
        blocks = _sum_blocks(form, schema, saved.model.half_width)
        answers = zip(rule_texts(form, schema), rule_labels(form), strict=False)
        steps = [Step("if", [text], label, schema.labels.index(label)) for text, label in answers]
    else:
        blocks, steps = [], list(_steps(form, schema))
    if steps:
        blocks.append(_rule_grid(steps, claims, saved))
    if claims:
        confidence = exact_percent(saved.certificate.confidence)
        order = "" if isinstance(form, Sum) else "At each level, follow the first line that holds. "
        caption = (
            f"{order}A dot is the error seen among the rows that a rule answers; its bar runs to "
            f"the ceiling on that rule's true error. These ceilings hold all at once, with "
            f"{confidence} confidence, as a separate claim."
        )
        blocks.append(Text(caption, "quiet"))
    return Section("The model", blocks)


def _rule_grid(steps: list[Step], claims: Sequence[Claim], saved: Saved) -> DataTable:
    if not claims:
        return DataTable(["Rule"], [[step] for step in steps])
    cells = ClaimCells(saved, claims)
    figures = map(cells.of, claims)
    rows = [[step, *(next(figures) if step.answer is not None else ())] for step in steps]
    for step, row in zip(steps, rows, strict=True):
        if step.colour == _REFERS:  # It gives no answer, so it has no error to show.
            row[2:] = "–", "–", Bar(0, 0)
    return DataTable(["Rule", *cells.header], rows)


def _steps(node: Node, schema: Schema, depth: int = 0) -> Iterator[Step]:
    """The lines of the printed model, in its order."""
    first = True
    while isinstance(node, Branch):
        conditions = [condition_text(condition, schema) for condition in node.when]
        step = Step("if" if first else "else if", conditions, depth=depth, first=first, last=False)
        if isinstance(node.then, Leaf):
            yield _answering(step, node.then, schema)
        else:
            yield step
            yield from _steps(node.then, schema, depth + 1)
        node, first = node.otherwise, False
    yield _answering(Step("always" if first else "else", depth=depth, first=first), node, schema)


def _answering(step: Step, leaf: Leaf, schema: Schema) -> Step:
    if leaf.label == REFER:
        return step._replace(answer=answer_text(REFER, schema), colour=_REFERS)
    return step._replace(answer=leaf.label, colour=schema.labels.index(leaf.label))


def _scored_blocks(form: Scored, schema: Schema) -> list[Block]:
    """The bands have a section of their own."""
    card, blocks = card_of(form, schema), list[Block]()
    if card and card.columns:
        start = f"Start at {number_text(card.start)}. " * bool(card.start)
        blocks += [
            Text(f"{start}Add up the points of one box in each line."),
            _by_column(card, schema),
        ]
    elif isinstance(form.scorer, BlackBox):
        column = quoted(str(form.scorer.column))
        blocks.append(Text(f"The model was made elsewhere. Its score is the column {column}."))
    else:
        blocks.append(Listing("\n".join(scorer_lines(form, schema))))
    reading = reading_paragraphs(replace(form, edges=(), risks=()), schema, card)
    return [*blocks, Listing("\n\n".join(map("\n".join, reading)))]


def _by_column(card: Card, schema: Schema) -> Scorecard:
    fields = {field.name: field for field in schema.columns}
    most = max(one.points for column in card.columns for one in column.bins)

    def chip(one: Bin, name: str) -> Chip:
        return Chip(bin_text(one, fields[name]), points_text(one.points), float(one.points / most))

    return Scorecard([(c.name, [chip(one, c.name) for one in c.bins]) for c in card.columns])


def _sum_blocks(form: Sum, schema: Schema, half_width: Decimal | None) -> list[Block]:
    """A points card is a table. Other sums are formulas, and read best as printed."""
    if not schema.is_regression and len(form.scores) == 1 and adds_whole_points(form.scores[0]):
        return [Text("Add up the points of each line that holds."), _card(form.scores[0], schema)]
    return [Listing(model_text(form, schema, half_width=half_width))]


def _card(score: Score, schema: Schema) -> DataTable:
    points = [float(term.weight) for term in score.terms]
    low, high = min(0, *points), max(0, *points)
    zero = -low / (high - low or 1)
    rows: list[list[str | Bar | Step]] = []
    for term, point in zip(score.terms, points, strict=True):
        assert term.when is not None
        end = (point - low) / (high - low or 1)
        rows.append(
            [
                Step("", [condition_text(term.when, schema)]),
                f"{'+' if point >= 0 else '−'}{number_text(term.weight.copy_abs())}",
                Bar(min(zero, end), max(zero, end), line=zero),
            ]
        )
    return DataTable(["Condition", "Points", ""], rows)
