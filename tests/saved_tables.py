"""Helpers for tests of the readers: write a file, and see typed columns as plain lists."""

import math

from certlearn.data.reading import in_memory, read_columns


def written(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def cells(column):
    """A column's values as a list: text by its spelling, and None where missing."""
    if column.kind == "text":
        return [column.categories[code] if code >= 0 else None for code in column.values]
    return [None if math.isnan(value) else value for value in column.values.tolist()]


def contents(rows):
    """Everything that a fingerprint covers."""
    data = in_memory(rows)
    columns = [(c.name, c.kind, cells(c.compacted())) for c in data.columns]
    groups = None if data.groups is None else data.groups.tolist()
    return columns, data.target.values.tolist(), groups


def one_column(folder, values, separator=";", **options):
    """Read `values` as the column x of a file, and return it with the notices."""
    lines = [f"x{separator}n", *(f'"{value}"{separator}1' for value in values)]
    table = read_columns(written(folder, "\n".join(lines)), ["x"], **options)
    return table.columns["x"], " ".join(table.notices)
