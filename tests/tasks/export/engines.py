"""Ways to run an export on a frame. Each gives the added columns, one dictionary a row."""

import os
import sqlite3
from contextlib import closing
from datetime import date
from functools import cache, partial

import duckdb
import polars as pl
import psycopg
import pytest

from certlearn.models.predictor import Predictor
from certlearn.tasks.export.plan import plan_of
from certlearn.tasks.export.python.module import python_text
from certlearn.tasks.export.sql.literals import identifier
from certlearn.tasks.export.sql.statement import sql_text

TABLE = 'my "rows"'
REFUSALS = (ValueError, sqlite3.Error, duckdb.Error, psycopg.Error)
POSTGRES_TYPES = {
    pl.Float64: "double precision",
    pl.Float32: "real",
    pl.Decimal: "numeric",
    pl.Int64: "bigint",
    pl.Boolean: "boolean",
    pl.String: "text",
    pl.Null: "text",
    pl.Date: "date",
    pl.Datetime: "timestamp",
}


def by_predict(model, frame):
    predictor = Predictor(model, frame)
    added = [name for usual, name in predictor.names.items() if usual != "rule"]
    return pl.concat(predictor.frames()).select(added).to_dicts()


def module_of(model):
    exec(python_text(plan_of(model)).encode(), namespace := {})
    return namespace


def by_python(model, frame):
    module, rows = module_of(model), frame.to_dicts()
    for name in frame.select(pl.col(pl.Float32)).columns:  # Only NumPy keeps the narrow type.
        for row, cell in zip(rows, frame[name].to_numpy(), strict=True):
            row[name] = cell
    found = list(map(module["outputs"], rows))
    assert [next(iter(each.values())) for each in found] == list(map(module["predict"], rows))
    return found


def queried(engine, model, frame, dialect):
    cursor = engine.execute(sql_text(plan_of(model), TABLE, dialect))
    names = [column[0] for column in cursor.description][frame.width :]
    hides_its_work = dialect in ("postgres", "duckdb")
    rows = (zip(names, row[frame.width :], strict=True) for row in cursor.fetchall())
    return [{k: v for k, v in row if hides_its_work or not k.startswith("_")} for row in rows]


def by_sqlite(model, frame, dialect=None):
    narrow = pl.col(pl.Float32, pl.Decimal).cast(pl.String).cast(pl.Float64)
    rows = frame.with_columns(narrow).iter_rows()
    rows = [[str(c) if isinstance(c, date) else c for c in row] for row in rows]
    with closing(sqlite3.connect(":memory:")) as engine:
        table = identifier(TABLE)
        engine.execute(f"CREATE TABLE {table} ({', '.join(map(identifier, frame.columns))})")
        engine.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * frame.width)})", rows)
        return queried(engine, model, frame, dialect)


@cache
def duckdb_engine():
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def by_duckdb(model, frame, dialect=None):
    duckdb_engine().register(TABLE, frame.to_arrow())
    return queried(duckdb_engine(), model, frame, dialect)


@cache
def postgres_engine():
    """The server that .ci/with-postgres started. Its zone is not UTC, and must not matter."""
    address = os.environ["CERTLEARN_TEST_POSTGRES"]
    return psycopg.connect(address, options="-c TimeZone=Asia/Kolkata")


def by_postgres(model, frame):
    def declared(name, dtype):
        zone = "tz" * bool(getattr(dtype, "time_zone", None))
        return f"{identifier(name)} {POSTGRES_TYPES[dtype.base_type()]}{zone}"

    engine, table = postgres_engine(), identifier(TABLE)
    with engine.transaction(force_rollback=True):
        columns = ", ".join(declared(*column) for column in frame.schema.items())
        engine.execute(f"CREATE TABLE {table} ({columns})")
        with engine.cursor().copy(f"COPY {table} FROM STDIN") as copy:
            for row in frame.iter_rows():
                copy.write_row(row)
        engine.execute(f"CREATE VIEW scored AS {sql_text(plan_of(model), TABLE, 'postgres')}")
        return queried(engine, model, frame, "postgres")


ANY_CELLS = {"python": by_python, "default on sqlite": by_sqlite, "default on duckdb": by_duckdb}
ENGINES = ANY_CELLS | {
    "sqlite": partial(by_sqlite, dialect="sqlite"),
    "duckdb": partial(by_duckdb, dialect="duckdb"),
    "postgres": by_postgres,
}
on_every_engine = pytest.mark.parametrize(
    "engine",
    [pytest.param(name, marks=[pytest.mark.postgres] * (name == "postgres")) for name in ENGINES],
)


def agreed(engine, model, frame):
    """The predictions, once every added column is seen to be that of `predict`."""
    expected, found = by_predict(model, frame), ENGINES[engine](model, frame)
    for row in expected:  # Libraries round exp differently.
        row |= {k: pytest.approx(v, rel=1e-14) for k, v in row.items() if k.startswith("risk")}
    assert found == expected, model.text
    return [next(iter(row.values())) for row in expected]
