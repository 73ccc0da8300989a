"""Files of Stata, SPSS and SAS, with their value labels and missing codes. They are read whole."""

import re
from dataclasses import replace
from typing import Any

import polars as pl

from certlearn.data import limits
from certlearn.data.notices import Notices
from certlearn.data.read.files import File
from certlearn.data.read.frames import open_frame
from certlearn.data.read.raw import RawTable
from certlearn.support.errors import InputError, quoted

_FORMATS = {
    "dta": ("Stata", rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01"),
    "sav": ("SPSS", rb"\$FL[23]@"),
    "sas7bdat": ("SAS", rb"\0{12}\xc2\xea\x81\x60"),
    "xport": ("SAS", rb"HEADER RECORD\*{7}LIB"),
}
"""For each of pyreadstat's readers: whose format it is, and how such a file starts."""


def statistical_format(file: File) -> str | None:
    head = file.read(0, 32)
    return next((name for name, (_, start) in _FORMATS.items() if re.match(start, head)), None)


def open_statistical(file: File, name: str, encoding: str | None) -> RawTable:
    """Open a file in the format `name`. A column whose values all have labels is read as those."""
    program = _FORMATS[name][0]
    try:
        import pyreadstat
    except ImportError as error:
        raise InputError(
            f"{file.title} is a {program} file, which needs an extra. "
            'Install it with: pip install "certlearn[stats]"'
        ) from error
    limits.check_held(file.size, file.title)
    try:
        read = getattr(pyreadstat, f"read_{name}")
        frame, about = read(str(file.path), encoding=encoding, output_format="polars")
        labels = about.variable_value_labels
        catalogs = (file.path.with_suffix(".sas7bcat"), file.path.with_name("formats.sas7bcat"))
        if name == "sas7bdat" and (found := [path for path in catalogs if path.is_file()]):
            sets = pyreadstat.read_sas7bcat(str(found[0]), output_format="polars")[1].value_labels
            labels = {c: sets[set_] for c, set_ in about.variable_to_label.items() if set_ in sets}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as why:
        raise InputError(
            f"Cannot read {file.title} as a {program} file ({why}). Get a whole copy, or if its "
            "text is in an old code page, name its --encoding."
        ) from why
    notices = Notices()
    columns = {c.name: _labelled(c, labels.get(c.name, {}), notices) for c in frame}
    raw = open_frame(columns, file.title)
    return replace(raw, notices=tuple(notices))


def _labelled(values: pl.Series, labels: dict[Any, str], notices: Notices) -> pl.Series:
    if not labels:
        return values
    held = values.drop_nulls().unique().to_list()
    if held and all(value in labels for value in held):
        texts = [labels[value] for value in held]
        return values.replace_strict(held, texts, default=None).cast(pl.Categorical)
    if coded := sorted(value for value in held if value in labels):
        notices.add(
            "Only some values of {columns} have labels, so all were read as they are stored: "
            "{code} is {label}. If that is no answer, name it with --missing-value.",
            values.name,
            code=f"{coded[-1]:g}" if isinstance(coded[-1], float) else quoted(str(coded[-1])),
            label=quoted(labels[coded[-1]]),
        )
    return values
