"""A model as one SELECT statement that runs unchanged on SQLite and DuckDB."""

from collections.abc import Sequence
from itertools import count, zip_longest

from certlearn.data.columns import text_key
from certlearn.data.labels import label_values
from certlearn.models.condition import Condition
from certlearn.models.forms import Branch, Leaf, Node, Score, Scored, Sum, conditions, used_columns
from certlearn.models.model import Model
from certlearn.support.errors import InputError, quoted
from certlearn.tasks.export.sql import cells as sql_cells
from certlearn.tasks.export.sql.literals import double, identifier, string


def sql_text(model: Model, table_name: str) -> str:
    """A query for the table's columns, then its working columns, then `prediction`."""
    query = _Query(model)
    form = model.form
    assert not isinstance(form, Scored)
    answer = query.sum_answer(form) if isinstance(form, Sum) else query.node_answer(form, "  ")
    source, steps = identifier(table_name), []
    for number, step in enumerate(query.steps, start=1):
        name = identifier(f"{table_name}_step_{number}")
        added = ",\n".join(f"    {value} AS {column}" for column, value in step)
        steps.append(f"{name} AS (\n  SELECT *,\n{added}\n  FROM {source} AS t\n)")
        source = name
    header = "".join(f"-- {line}\n" for line in model.text.split("\n"))
    prelude = "WITH " + ", ".join(steps) + "\n" if steps else ""
    return f"{header}{prelude}SELECT *,\n  {answer} AS prediction\nFROM {source} AS t;\n"


class _Query:
    """The working columns that a model needs, in steps, and expressions over them.

    Cells are always written `t."name"`: SQLite would take an unknown bare name for text.
    """

    def __init__(self, model: Model) -> None:
        schema = model.schema
        self._schema = schema
        self._fields = {field.name: field for field in schema.columns}
        self._taken = {name.lower() for name in (*self._fields, schema.target.name)}
        self._labels = dict(zip(schema.labels, label_values(schema).tolist(), strict=True))
        self._cells: dict[str, str] = {}
        chains = [self._chain(name, model) for name in used_columns(model.form)]
        self.steps = [[link for link in step if link] for step in zip_longest(*chains)]

    def node_answer(self, node: Node, indent: str) -> str:
        if isinstance(node, Leaf):
            return self._label(node.label)
        lines = ["CASE"]
        while isinstance(node, Branch):
            test = " AND ".join(map(self._test, node.when))
            lines.append(f"  WHEN {test} THEN {self.node_answer(node.then, indent + '  ')}")
            node = node.otherwise
        return f"\n{indent}".join([*lines, f"  ELSE {self._label(node.label)}", "END"])

    def sum_answer(self, form: Sum) -> str:
        names = [self._new_column("score") for _ in form.scores]
        self.steps.append(list(zip(names, map(self._total, form.scores), strict=True)))
        if self._schema.range is not None:
            low, high = map(double, self._schema.range)
            (score,) = names
            within = f"WHEN {score} > {low} THEN {score}"
            return f"CASE WHEN {score} > {high} THEN {high} {within} ELSE {low} END"
        lines = ["CASE"]
        for place, (name, each) in enumerate(zip(names, form.scores, strict=True)):
            wins = [f"{name} > 0", *(f"{name} >= {later}" for later in names[place + 1 :])]
            lines.append(f"  WHEN {' AND '.join(wins)} THEN {self._label(str(each.label))}")
        return "\n  ".join([*lines, f"  ELSE {self._label(str(form.otherwise))}", "END"])

    def _chain(self, name: str, model: Model) -> list[tuple[str, str]]:
        field, cell = self._fields[name], f"t.{identifier(name)}"
        if twins := [n for n in self._fields if n != name and n.lower() == name.lower()]:
            raise InputError(
                f"SQL cannot tell the columns {quoted(name)} and {quoted(twins[0])} apart. "
                "Rename one and fit again, or export to python."
            )
        if field.kind == "text":
            keys = {k for c in conditions(model.form) if c.column == name for k in self._keys(c)}
            values = sql_cells.text_steps(cell, keys, field.exact_case)
        else:
            values = (sql_cells.date_steps if field.kind == "date" else sql_cells.number_steps)(
                cell
            )
        chain = []
        for value in values:
            column = self._new_column(name if name.isprintable() else "cell")
            chain.append((column, value.replace(sql_cells.PREVIOUS, cell)))
            cell = self._cells[name] = f"t.{column}"
        return chain

    def _new_column(self, stem: str) -> str:
        name = next(n for n in (f"_{stem}_{i}" for i in count(1)) if n.lower() not in self._taken)
        self._taken.add(name.lower())
        return identifier(name)

    def _keys(self, condition: Condition) -> Sequence[str]:
        exact = self._fields[condition.column].exact_case
        return [sql_cells.folded(text_key(c, exact), exact) for c in condition.categories]

    def _test(self, condition: Condition) -> str:
        cell = self._cells[condition.column]
        if condition.asks_if_missing:
            return f"{cell} IS {'' if condition.missing else 'NOT '}NULL"
        if condition.cut is not None:
            test = f"{cell} {condition.op} {double(condition.cut)}"
        else:
            listed = ", ".join(map(string, self._keys(condition)))
            test = f"{cell} {condition.op.upper()} ({listed})"
        return f"({test} OR {cell} IS NULL)" if condition.missing else test

    def _total(self, score: Score) -> str:
        parts = [double(score.intercept)]
        for term in score.terms:
            weight = double(term.weight)
            if term.when is not None:
                parts.append(f"CASE WHEN {self._test(term.when)} THEN {weight} ELSE 0e0 END")
            else:
                cell = self._cells[str(term.column)]
                parts.append(f"{weight} * COALESCE({cell}, {double(term.fill)})")
        return "\n      + ".join(parts)

    def _label(self, label: str) -> str:
        value = self._labels[label]
        if isinstance(value, str):
            return string(value)
        return double(value) if isinstance(value, float) else str(value).upper()
