"""Queries for one engine's typed columns. sqlglot writes them from standard SQL."""

import re
from dataclasses import dataclass
from typing import Literal

import sqlglot
from sqlglot import exp

from certlearn.support.errors import InputError
from certlearn.support.options import one_of
from certlearn.tasks.export.plan import Reading
from certlearn.tasks.export.sql import cells
from certlearn.tasks.export.sql.cells import PREVIOUS
from certlearn.tasks.export.sql.literals import plain_string

_PADDING = " \t\n\r\xa0"


@dataclass(frozen=True, slots=True)
class Dialect:
    """What sqlglot cannot translate. Each template is in the engine's own SQL, on the cell `x`.

    Attributes:
        number: A float64, with NULL for NaN. Through text, a float32 is read by its digits.
        micros: The microseconds since 1970 UTC of a date or a time.
        text: A cell as text that compares letter by letter.
        trimmed: Text without padding, where TRIM takes no set of characters.
        type_name: The name of a cell's type.
        character: The character whose code is `{}`.
        failure: An error whose message has `problem`, where the engine allows one.
        layout: How working columns are kept out of the result, if they can be.
    """

    number: str
    micros: str
    text: str = ""
    trimmed: str = ""
    type_name: str = ""
    character: str = "CHR({})"
    failure: str = "CAST(CONCAT(problem, ': ', x) AS DOUBLE PRECISION)"
    layout: Literal["lateral", "except", "shown"] = "shown"


DIALECTS = {
    "postgres": Dialect(
        "NULLIF(CAST(CAST(x AS TEXT) AS DOUBLE PRECISION), 'NaN')",
        "EXTRACT(EPOCH FROM x) * 1000000",
        type_name="CAST(PG_TYPEOF(x) AS TEXT)",
        layout="lateral",
    ),
    "sqlite": Dialect(
        "CASE WHEN TYPEOF(x) IN ('integer', 'real', 'null') THEN CAST(x AS REAL) "
        f"ELSE {cells.json_failure('not a number', 'x')} END",
        f"CASE WHEN NOT ({cells.is_iso('x')}) THEN {cells.json_failure('not an ISO date', 'x')} "
        "ELSE UNIXEPOCH(SUBSTR(x, 1, 19) || LTRIM(SUBSTR(x, 20), '.0123456789')) * 1000000 "
        "+ CAST(ROUND(CAST('0' || SUBSTR(x, 20) AS REAL) * 1000000) AS INTEGER) END",
        type_name="TYPEOF(x)",
        character="CHAR({})",
        failure="CAST('{}' ->> ('$ ' || problem || ': ' || x) AS REAL)",
    ),
    "duckdb": Dialect(
        "NULLIF(CAST(CAST(x AS TEXT) AS DOUBLE), 'NaN')",
        "EPOCH_US(x)",
        type_name="TYPEOF(x)",
        layout="except",
    ),
    "mysql": Dialect(
        "CAST(x AS DOUBLE)",
        "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', x)",
        text="CAST(x AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_bin",
        trimmed="REGEXP_REPLACE(x, '^[[:space:]]+|[[:space:]]+$', '')",
        character="CONVERT(CHAR({} USING utf32) USING utf8mb4)",
        failure="EXP(1000 + ABS(x))",
    ),
    "tsql": Dialect(
        "CAST(x AS FLOAT)",
        "DATEDIFF_BIG(MICROSECOND, '1970-01-01', x)",
        text="CAST(x AS NVARCHAR(MAX)) COLLATE Latin1_General_100_BIN2",
        character="NCHAR({})",
    ),
    "bigquery": Dialect(
        "IF(IS_NAN(x), NULL, CAST(x AS FLOAT64))",
        "UNIX_MICROS(TIMESTAMP(x))",
        failure="ERROR(CONCAT(problem, ': ', CAST(x AS STRING)))",
        layout="except",
    ),
    "snowflake": Dialect(
        "NULLIF(CAST(x AS DOUBLE), 'NaN')",
        "DATE_PART(EPOCH_MICROSECOND, TO_TIMESTAMP(x))",
        layout="except",
    ),
    "spark": Dialect(
        "NANVL(CAST(CAST(x AS STRING) AS DOUBLE), NULL)",
        "UNIX_MICROS(CAST(x AS TIMESTAMP))",
        failure="RAISE_ERROR(CONCAT(problem, ': ', x))",
    ),
}
_OTHER_NAMES = {"postgresql": "postgres", "sqlserver": "tsql", "mssql": "tsql"}


class Typed:
    """Numbers and dates have types of their own, and text may need trimming or another case.

    A call such as `CELL_NUMBER(x)` stands for a template of the `Dialect` until `translated`.
    """

    def __init__(self, name: str) -> None:
        self.name = _OTHER_NAMES.get(name.lower(), name.lower())
        one_of(self.name, "SQL dialect", tuple(DIALECTS))
        self.dialect = DIALECTS[self.name]

    def string(self, text: str) -> str:
        """Control characters and the no-break space are spelled by their codes."""
        parts = [
            f"CHR({ord(part)})" if place % 2 else plain_string(part)
            for place, part in enumerate(re.split("([\x01-\x1f\x7f-\xa0])", text))
            if part
        ]
        return " || ".join(parts) or "''"

    def steps(self, cell: str, reading: Reading) -> list[str]:
        if reading.field.kind == "text":
            return self._text_steps(cell, reading)
        if reading.field.kind == "date":
            days = f"CAST(CELL_MICROS({cell}) AS DOUBLE) / 86400000000"
            if marks := ", ".join(map(self.string, cells.marks_of(reading))):
                days = f"CASE WHEN LOWER(CAST({cell} AS TEXT)) NOT IN ({marks}) THEN {days} END"
            return [days]
        if reading.comma and self.name != "sqlite":
            cell = f"-(-{cell})"  # An error for text, in which 25.500 would be ambiguous.
        value = f"CELL_NUMBER({cell})"
        if reading.flags:
            words = f"CASE LOWER(CAST({cell} AS TEXT)) WHEN 'true' THEN 1 WHEN 'false' THEN 0"
            value = f"CAST({words} ELSE {value} END AS DOUBLE)"
        return [value, *cells.checked_number(reading, lambda x: f"CELL_FAILURE({PREVIOUS}, '{x}')")]

    def _text_steps(self, cell: str, reading: Reading) -> list[str]:
        dialect, text = self.dialect, f"CELL_TEXT({cell})" if self.dialect.text else ""
        if dialect.type_name:
            text = cells.stored_text(cell, reading, f"CELL_TYPE_NAME({cell})")

        def trimmed(text: str) -> str:
            return (
                f"CELL_TRIMMED({text})"
                if dialect.trimmed
                else f"TRIM({text}, {self.string(_PADDING)})"
            )

        inner = f"SUBSTRING({PREVIOUS}, 2, LENGTH({PREVIOUS}) - 2)"
        steps = [
            trimmed(text or f"CAST({cell} AS TEXT)"),
            f"NULLIF(CASE WHEN {cells.is_quoted(PREVIOUS)} THEN TRIM({inner}) "
            f"ELSE {PREVIOUS} END, '')",
            *cells.replacing(cells.swaps(reading, ["\xa0"], self.string)),
        ]
        if not reading.field.exact_case:
            steps[-1] = f"LOWER({steps[-1]})"
        return steps + cells.respelled(reading, self.string)

    def translated(self, statement: str) -> str:
        try:
            tree = sqlglot.parse_one(statement)
            for call in reversed(list(tree.find_all(exp.Anonymous))):
                if call.name.startswith("CELL_"):
                    call.replace(self._filled(call))
            for code in list(tree.find_all(exp.Chr)):
                code.replace(exp.var(self.dialect.character.format(code.expressions[0].name)))
            if self.name == "tsql":
                tree = tree.transform(_for_sql_server)
            return tree.sql(self.name, pretty=True, unsupported_level=sqlglot.ErrorLevel.RAISE)
        except (RecursionError, sqlglot.ParseError) as error:
            if not isinstance(error.__context__ or error, RecursionError):
                raise
            raise InputError(
                "These rules are nested too deeply for --dialect. Export to python or rules."
            ) from None

    def _filled(self, call: exp.Anonymous) -> exp.Expr:
        template = getattr(self.dialect, call.name.removeprefix("CELL_").lower())
        given = dict(zip(("x", "problem"), call.expressions, strict=False))
        tree = sqlglot.parse_one(template, read=self.name)
        for column in list(tree.find_all(exp.Column)):
            if column.name in given:
                column.replace(given[column.name].copy())
        return tree


def _for_sql_server(node: exp.Expr) -> exp.Expr:
    """It has no truth values, and a literal with no N loses the letters outside its code page."""
    if isinstance(node, exp.Boolean):
        return exp.cast(exp.Literal.number(int(node.this)), "BIT", dialect="tsql")
    if node.is_string and not node.name.isascii():
        return exp.National(this=node.name)
    return node
