"""A model drawn, with the rows and the ceiling of each rule."""

from collections.abc import Iterator, Sequence

from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.rule import RuleClaim
from certlearn.certificate.contents import Saved
from certlearn.data.columns import Schema
from certlearn.display.html.blocks import Bar, Block, DataTable, Listing, Section, Step, Text
from certlearn.display.words import exact_percent
from certlearn.models.forms import BlackBox, Branch, Leaf, Node, Score, Scored, Sum, rule_labels
from certlearn.models.text.printing import adds_whole_points, condition_text, model_text, rule_texts
from certlearn.models.text.values import number_text
from certlearn.support.errors import quoted
from certlearn.tasks.certified.page.claims import ClaimCells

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
    assert not isinstance(form, Scored)
    claims = saved.certificate.of_kind(RuleClaim)
    if isinstance(form, Sum):
        blocks = _sum_blocks(form, schema)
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
    return step._replace(answer=leaf.label, colour=schema.labels.index(leaf.label))


def _sum_blocks(form: Sum, schema: Schema) -> list[Block]:
    """A points card is a table. Other sums are formulas, and read best as printed."""
    if schema.range is None and len(form.scores) == 1 and adds_whole_points(form.scores[0]):
        return [Text("Add up the points of each line that holds."), _card(form.scores[0], schema)]
    return [Listing(model_text(form, schema))]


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
