"""A model as one SELECT statement."""

from collections.abc import Iterable, Mapping

from certlearn.tasks.export.plan import ExportPlan
from certlearn.tasks.export.sql.literals import identifier, indented
from certlearn.tasks.export.sql.portable import Portable
from certlearn.tasks.export.sql.query import Query

_RENAME_TWINS = (None, "sqlite", "duckdb")
"""These take a view with two columns of one name, and give the old column for the new one."""


def sql_text(plan: ExportPlan, table_name: str, dialect: str | None = None) -> str:
    """A query for the table's columns, then any working columns, then the added ones."""
    header = "".join(f"-- {line}".rstrip() + "\n" for line in plan.model.text.split("\n"))
    if dialect is None:
        query = Query(plan, Portable())
        return f"{header}{_with_steps(query, identifier(table_name), table_name, None, False)};\n"
    from certlearn.tasks.export.sql.dialects import Typed

    typed = Typed(dialect)
    query, layout = Query(plan, typed), typed.dialect.layout
    table = ".".join(map(identifier, parts := table_name.split(".")))
    if layout == "lateral":
        statement = _with_laterals(query, table)
    else:
        statement = _with_steps(query, table, parts[-1], typed.name, layout == "except")
    return f"{header}\n{typed.translated(statement)};\n"


def _with_steps(query: Query, source: str, stem: str, engine: str | None, hides: bool) -> str:
    def select(kept: str, columns: Mapping[str, str]) -> str:
        return (
            indented(",\n".join([f"SELECT {kept}", *_aliased(columns)])) + f"\nFROM {source} AS t"
        )

    steps = []
    for number, step in enumerate(query.steps, start=1):
        name = identifier(f"{stem}_step_{number}")
        once = "MATERIALIZED " * (step.reused and engine in (None, "sqlite"))
        steps.append(indented(f"{name} AS {once}(\n{select('*', step.columns)}") + "\n)")
        source = name
    working = ", ".join(name for step in query.steps for name in step.columns)
    text = select(f"t.* EXCEPT ({working})" if hides and working else "t.*", query.added)
    if engine in _RENAME_TWINS:
        names = ", ".join(_aliased(dict.fromkeys(query.added, "NULL")))
        text += f"\nCROSS JOIN (SELECT {names}) AS new_columns"
        text += " /* An error if the table already has one of these. */"
        text += f"\nWHERE COALESCE({', '.join(query.added)}, 1) = 1"
    return f"WITH {', '.join(steps)}\n{text}" if steps else text


def _with_laterals(query: Query, table: str) -> str:
    joins = (
        f"CROSS JOIN LATERAL (SELECT {', '.join(_aliased(step.columns))}"
        f"{' OFFSET 0' * step.reused}) AS step_{number}"
        for number, step in enumerate(query.steps, start=1)
    )
    return " ".join([f"SELECT t.*, {', '.join(_aliased(query.added))} FROM {table} AS t", *joins])


def _aliased(columns: Mapping[str, str]) -> Iterable[str]:
    return (f"{value} AS {name}" for name, value in columns.items())
