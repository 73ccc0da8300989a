"""Reading trees and rule lists."""

from collections.abc import Callable
from typing import NamedTuple

from certlearn.models.forms import Branch, Leaf, Node
from certlearn.models.text.conditions import Alternatives, RulesReader
from certlearn.models.validity import MAX_DEPTH

LeafReader = Callable[[], Leaf]

_ELIF = r"(elif|else\s*if|if)\b"
_ELSE = r"(else|otherwise)\b\s*:?"


class _Subtree(NamedTuple):
    """A decision structure, with the sizes that the limits apply to."""

    node: Node
    depth: int = 0
    conditions: int = 0


def read_tree(reader: RulesReader, leaf: LeafReader) -> Node:
    return _block(reader, leaf, -1, 0).node


def _block(reader: RulesReader, leaf: LeafReader, outer: int, nesting: int) -> _Subtree:
    """A label, or a chain of `if`, `elif` and `else` that is indented further than `outer`."""
    if not reader.sees(r"if\b"):
        if reader.sees(rf"{_ELIF}|{_ELSE}") and not reader.labels.find(reader.line.strip()):
            reader.expected('"if" or a label')
        found = leaf()
        if reader.at_line_end:
            reader.next_line()
        return _Subtree(found)
    if nesting >= MAX_DEPTH:
        reader.fail(f"the rules nest more than {MAX_DEPTH} deep. Shorten them.")
    first, rules, conditions = reader.number, [], 0
    while reader.take(_ELIF):
        test = reader.test()
        reader.need(r":|then\b:?|->|→", '":", "and" or "or"')
        body, inner = _body(reader, leaf, nesting)
        rules.append((test, body))
        conditions += sum(len(when) + body.conditions for when in test)
        reader.check_size(conditions)
        if not outer < reader.indent < inner:
            reader.fail(
                f'the "if" of line {first} needs its "else" here, at the same indentation, '
                "so that every row has an answer."
            )
    reader.need(_ELSE, '"elif" or "else"')
    last, _ = _body(reader, leaf, nesting)
    return _chained(reader, rules, last._replace(conditions=conditions + last.conditions))


def _body(reader: RulesReader, leaf: LeafReader, nesting: int) -> tuple[_Subtree, float]:
    """What follows a colon, and the indentation that the next line of its chain must stay below."""
    indent = reader.indent
    if not reader.at_line_end:
        if reader.sees(r"if\b"):
            reader.fail('a nested "if" starts on its own line, indented.')
        return _block(reader, leaf, indent, nesting + 1), float("inf")
    reader.next_line()
    inner = reader.indent
    if inner <= indent:
        reader.expected("a label or an indented rule after the colon")
    return _block(reader, leaf, indent, nesting + 1), inner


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
