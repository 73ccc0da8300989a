"""Rules text in, a model out. The text is parsed and never evaluated; docs/rules.md has the syntax.

It reads what `printing` prints, and the looser ways in which people type the same thing.

The parser is written by hand. Where a bare name ends depends on the table's own names, and what a
value is depends on its column's kind, so lark must build a parser for each table. That takes 90 ms
where this reads a usual file in 3 ms, needs more code than this, and can report a later fault
in place of the first.
"""

from dataclasses import replace

from certlearn.data.columns import Schema
from certlearn.models.forms import Form, Leaf, Scored
from certlearn.models.model import Model, cheapest_model
from certlearn.models.text.conditions import RulesReader
from certlearn.models.text.scored import at_score, read_scored
from certlearn.models.text.sums import (
    FOR_LABEL,
    read_half_width,
    read_regression,
    read_scores_by_label,
)
from certlearn.models.text.trees import read_tree
from certlearn.support.errors import InputError

MAX_CHARACTERS = 1_000_000


def parse_rules(
    text: str, schema: Schema, source: str = "The rules", positive: str | None = None
) -> Model:
    """The model that `text` spells, in the family where it is cheapest.

    A higher score means the label `positive`, unless the text names one. An error names `source`,
    the line and the column.
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{source}: more than {MAX_CHARACTERS:,} characters. Is it a rules file?")
    reader = RulesReader(text, source, schema)
    form: Form | Scored
    half_width = None
    if reader.finished:
        reader.expected('a rule such as "if age > 60:  yes"')
    if schema.is_regression:
        form, half_width = read_regression(reader), read_half_width(reader)
    elif reader.sees(FOR_LABEL):
        form = read_scores_by_label(reader)
    elif at_score(reader):
        form = read_scored(reader, positive)
    else:
        form = read_tree(reader, lambda: Leaf(reader.answer()))
    if not reader.finished:
        reader.fail(
            'the model is complete before this line. Check the indentation and each "else".'
        )
    return replace(cheapest_model(form, schema), half_width=half_width)
