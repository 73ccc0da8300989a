"""The module's own functions: `predict` and `outputs`."""

from collections.abc import Iterable, Iterator

from certlearn.data.columns import text_key
from certlearn.models.card import Card
from certlearn.models.condition import Condition
from certlearn.models.forms import BlackBox, Branch, Form, Node, Score, Scored, Sum
from certlearn.models.outputs import reason_names, scored_card
from certlearn.support.errors import InputError
from certlearn.tasks.export.plan import ExportPlan
from certlearn.tasks.export.python import cells

_MAX_INDENT = 95  # Python allows 100 levels.
_TAB = "    "
_PREDICT = '"""The answer for one row, given as a mapping from column names to cells."""'
_OUTPUTS = '"""The columns that the model adds to one row, by name."""'


def python_text(plan: ExportPlan) -> str:
    """A module whose `predict(row)` and `outputs(row)` take a mapping from names to cells."""
    writer, form, readings = _Writer(plan), plan.model.form, plan.readings.values()
    reads = [f"{_TAB}{each.field.name!r}: {cells.read_call(each)}," for each in readings]
    reading = ["cells = {", *reads, "}"]
    returned = [f"{_TAB}{name!r}: {usual}," for usual, name in plan.names.items()]
    if isinstance(form, Scored):
        answer = [f"return outputs(row)[{plan.names['prediction']!r}]"]
        outputs = [*reading, *writer.scored_lines(form)]
    else:
        answer = [*reading, *writer.answer_lines(form)]
        outputs = ["prediction = predict(row)"]
        if plan.model.half_width is not None:
            reach = float(plan.model.half_width)
            outputs.append(f"lower, upper = prediction - {reach!r}, prediction + {reach!r}")
    # Python would obey "coding: name" in a comment on either of the first two lines.
    comments = ["Exported by certlearn.", "", *plan.model.text.split("\n")]
    parts = [
        "\n".join([*(f"# {line}".rstrip() for line in comments), "", *cells.imports(readings)]),
        _function("predict(row)", [_PREDICT, *answer]),
        _function("outputs(row)", [_OUTPUTS, *outputs, "return {", *returned, "}"]),
    ]
    if isinstance(form, Scored) and not scored_card(plan.model):
        parts.append(_function("_score(cells)", writer.scorer_lines(form.scorer)))
    return "\n\n\n".join([*parts, *cells.helpers(readings)]) + "\n"


def _function(signature: str, body: Iterable[str]) -> str:
    return "\n".join([f"def {signature}:", *(_TAB + line for line in body)])


class _Writer:
    """Lines that work on `cells`. Each added column is a variable of its usual name."""

    def __init__(self, plan: ExportPlan) -> None:
        self._plan, self._labels = plan, plan.labels

    def answer_lines(self, form: Form) -> Iterator[str]:
        schema = self._plan.model.schema
        if not isinstance(form, Sum):
            yield from self._node_lines(form, 0)
        elif schema.range is not None:
            low, high = map(float, schema.range)
            yield from self._total_lines(form.scores[0])
            yield f"return min(score, {high!r}) if score > {low!r} else {low!r}"
        elif schema.is_regression:
            yield from self.scorer_lines(form)
        else:
            yield f"answer, best = {self._labels[str(form.otherwise)]!r}, 0.0"
            for score in form.scores:
                yield from self._total_lines(score)
                yield "if score > best:"
                yield f"{_TAB}answer, best = {self._labels[str(score.label)]!r}, score"
            yield "return answer"

    def scorer_lines(self, scorer: Form | BlackBox) -> Iterator[str]:
        if isinstance(scorer, BlackBox):
            yield f"score = cells[{scorer.column!r}]"
            yield "return -math.inf if score is None else score"
        elif isinstance(scorer, Sum):
            yield from self._total_lines(scorer.scores[0])
            yield "return -math.inf if math.isnan(score) else score"
        else:
            yield from self._node_lines(scorer, 0)

    def scored_lines(self, form: Scored) -> Iterator[str]:
        card = scored_card(self._plan.model)
        yield from self._card_lines(card) if card else ["score = _score(cells)"]
        if "band" in self._plan.names:
            yield f"band = 1 + sum(score >= edge for edge in {list(map(float, form.edges))!r})"
        if form.link == "bands":
            yield f"risk = {list(map(float, form.risks))!r}[band - 1]"
        elif form.link == "identity":
            yield "risk = min(max(float(score), 0.0), 1.0)"
        elif form.link == "logistic":
            yield f"log_odds = {float(form.intercept)!r} + {float(form.slope)!r} * score"
            yield "risk = 1 / (1 + math.exp(-min(max(log_odds, -700), 700)))"
        positive, otherwise = self._labels[form.positive], self._labels[form.otherwise]
        if not form.has_answers:
            yield "prediction = None"
        elif form.threshold is None:
            yield f"prediction = {positive!r} if risk > 0.5 else {otherwise!r}"
        else:
            threshold = float(form.threshold)
            yield f"prediction = {positive!r} if score >= {threshold!r} else {otherwise!r}"
            if form.refer_from is not None:
                yield f"if {float(form.refer_from)!r} <= score < {threshold!r}:"
                yield f"{_TAB}prediction = None  # Refer the row to a person."

    def _card_lines(self, card: Card) -> Iterator[str]:
        number = int if card.step == 1 else float
        yield f"added = dict.fromkeys({[c.name for c in card.columns]!r}, {number(0)!r})"
        for column in card.columns:
            for one in (one for one in column.bins if one.points):
                yield f"if {self._all(one.when)}:"
                yield f"{_TAB}added[{column.name!r}] = {number(one.points)!r}"
        yield f"score = points = {number(card.start)!r} + sum(added.values())"
        yield "reasons = sorted(filter(added.get, added), key=added.get, reverse=True)"
        names = reason_names(card)
        yield f"{', '.join(names)}, *_ = reasons + [None] * {len(names)}"

    def _node_lines(self, node: Node, level: int) -> Iterator[str]:
        if level > _MAX_INDENT:
            raise InputError(
                f"Python cannot nest rules more than {_MAX_INDENT} deep. Use --to rules."
            )
        while isinstance(node, Branch):
            yield f"{_TAB * level}if {self._all(node.when)}:"
            yield from self._node_lines(node.then, level + 1)
            node = node.otherwise
        value = self._labels[node.label] if node.value is None else float(node.value)
        yield f"{_TAB * level}return {value!r}{'  # Refer the row to a person.' * (value is None)}"

    def _total_lines(self, score: Score) -> Iterator[str]:
        yield f"score = {float(score.intercept)!r}"
        for term in score.terms:
            weight, cell = float(term.weight), f"cells[{term.column!r}]"
            if term.when is not None:
                yield from (f"if {self._test(term.when)}:", f"{_TAB}score += {weight!r}")
            else:
                yield f"score += {weight!r} * ({float(term.fill)!r} if {cell} is None else {cell})"

    def _all(self, when: tuple[Condition, ...]) -> str:
        return " and ".join(f"({test})" if when[1:] else test for test in map(self._test, when))

    def _test(self, condition: Condition) -> str:
        cell = f"cells[{condition.column!r}]"
        absent, present = f"{cell} is None", f"{cell} is not None"
        if condition.asks_if_missing:
            return absent if condition.missing else present
        if condition.cut is not None:
            value = repr(float(condition.cut))
        else:
            exact_case = self._plan.readings[condition.column].field.exact_case
            value = repr(tuple(text_key(c, exact_case) for c in condition.categories))
        guard = f"{absent} or" if condition.missing else f"{present} and"
        return f"{guard} {cell} {condition.op} {value}"
