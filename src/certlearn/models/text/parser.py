"""Rules text in, a model out. The text is parsed and never evaluated; docs/rules.md has the syntax.

It reads what `printing` prints, and the looser ways in which people type the same thing.

The parser is written by hand. Where a bare name ends depends on the table's own names, and what a
value is depends on its column's kind, so lark must build a parser for each table. That takes 90 ms
where this reads a usual file in 3 ms, needs more code than this, and can report a later fault
in place of the first.
"""

from typing import NamedTuple

from certlearn.data.columns import Schema
from certlearn.models.forms import Branch, Form, Leaf, Node
from certlearn.models.model import Model, cheapest_model
from certlearn.models.text.conditions import Alternatives, RulesReader
from certlearn.models.text.sums import SUM_START, read_classifier, read_regression
from certlearn.models.validity import MAX_DEPTH
from certlearn.support.errors import InputError

MAX_CHARACTERS = 1_000_000

_ELIF = r"(elif|else\s*if|if)\b"
_ELSE = r"(else|otherwise)\b\s*:?"


class _Subtree(NamedTuple):
    """A decision structure, with the sizes that the limits apply to."""

    node: Node
    depth: int = 0
    conditions: int = 0


def parse_rules(text: str, schema: Schema, source: str = "The rules") -> Model:
    """The model that `text` spells, in the family where it is cheapest.

    An error names `source`, the line and the column.
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{source}: more than {MAX_CHARACTERS:,} characters. Is it a rules file?")
    reader = RulesReader(text, source, schema)
    form: Form
    if reader.finished:
        reader.expected('a rule such as "if age > 60:  yes"')
    if schema.is_regression:
        form = read_regression(reader)
    elif reader.sees(SUM_START):
        form = read_classifier(reader)
    else:
        form = _block(reader, -1, 0).node
    if not reader.finished:
        reader.fail(
            'the model is complete before this line. Check the indentation and each "else".'
        )
    return cheapest_model(form, schema)


def _block(reader: RulesReader, outer: int, nesting: int) -> _Subtree:
    """A label, or a chain of `if`, `elif` and `else` that is indented further than `outer`."""
    if not reader.sees(r"if\b"):
        if reader.sees(rf"{_ELIF}|{_ELSE}") and not reader.labels.find(reader.line.strip()):
            reader.expected('"if" or a label')
        leaf = Leaf(reader.label())
        if reader.at_line_end:
            reader.next_line()
        return _Subtree(leaf)
    if nesting >= MAX_DEPTH:
        reader.fail(f"the rules nest more than {MAX_DEPTH} deep. Shorten them.")
    first, rules, conditions = reader.number, [], 0
    while reader.take(_ELIF):
        test = reader.test()
        reader.need(r":|then\b:?|->|→", '":", "and" or "or"')
        body, inner = _body(reader, nesting)
        rules.append((test, body))
        conditions += sum(len(when) + body.conditions for when in test)
        reader.check_size(conditions)
        if not outer < reader.indent < inner:
            reader.fail(
                f'the "if" of line {first} needs its "else" here, at the same indentation, '
                "so that every row has an answer."
            )
    reader.need(_ELSE, '"elif" or "else"')
    last, _ = _body(reader, nesting)
    return _chained(reader, rules, last._replace(conditions=conditions + last.conditions))


def _body(reader: RulesReader, nesting: int) -> tuple[_Subtree, float]:
    """What follows a colon, and the indentation that the next line of its chain must stay below."""
    indent = reader.indent
    if not reader.at_line_end:
        if reader.sees(r"if\b"):
            reader.fail('a nested "if" starts on its own line, indented.')
        return _block(reader, indent, nesting + 1), float("inf")
    reader.next_line()
    inner = reader.indent
    if inner <= indent:
        reader.expected("a label or an indented rule after the colon")
    return _block(reader, indent, nesting + 1), inner


def _chained(
    reader: RulesReader, rules: list[tuple[Alternatives, _Subtree]], last: _Subtree
) -> _Subtree:
    """The first rule that holds answers. An `or` is several rules with one answer."""
    reader.check_size(last.conditions)
    node, depth = last.node, last.depth
    for test, body in reversed(rules):
        for when in reversed(test):
            node = Branch(tuple(dict.fromkeys(when)), body.node, node)
            depth = 1 + max(depth, body.depth)
            if depth > MAX_DEPTH:
                reader.fail(f"a row can meet more than {MAX_DEPTH} rules in turn. Shorten them.")
    return _Subtree(node, depth, last.conditions)
