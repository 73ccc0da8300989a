"""A user's own model as text: its rule where that can be found, and else its name."""

import ast
import inspect
from numbers import Real
from typing import Any

from certlearn.support.errors import inert


def rule_of(model: Any) -> str | None:
    """What the model prints as. A one-line function shows its formula, with its constants."""
    if hasattr(model, "tree_"):
        from sklearn.tree import export_text

        names = getattr(model, "feature_names_in_", None)
        text = export_text(model, feature_names=names, decimals=6).rstrip()
    elif inspect.isfunction(model):
        text = _formula(model) or (None if model.__name__ == "<lambda>" else model.__name__)
    else:
        text = None if " at 0x" in str(model) else str(model)
    return text and inert(text, keep="\n")


def _formula(function: Any) -> str | None:
    try:
        tree = ast.parse("".join(inspect.findsource(function)[0]))
        known = dict(inspect.getclosurevars(function).nonlocals)
    except (OSError, SyntaxError, ValueError):  # As at a bare prompt, which keeps no source.
        return None
    kind = ast.Lambda if function.__name__ == "<lambda>" else ast.FunctionDef
    line = function.__code__.co_firstlineno
    nodes: Any = [n for n in ast.walk(tree) if isinstance(n, kind) and n.lineno == line]
    if len(nodes) != 1:
        return None
    body = nodes[0].body
    if kind is ast.FunctionDef:
        if len(body) != 1 or not isinstance(body[0], ast.Return) or body[0].value is None:
            return None
        body = body[0].value
    known |= {name: p.default for name, p in inspect.signature(function).parameters.items()}

    class Constants(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            value = known.get(node.id)
            return ast.parse(str(value), mode="eval").body if isinstance(value, Real) else node

    return ast.unparse(Constants().visit(body))
