"""The stand-alone checker for certlearn's saved files, format 1. It needs only Python 3.11.

    python checker_v1.py MODEL.json [ROWS.csv]

ROWS.csv is plain UTF-8 CSV; `certlearn export MODEL TABLE --to rows` writes it from any table.
Exit status: 0 valid, 1 rejected, 2 unreadable. docs/format-1.md specifies all that it redoes.

It shares no code with the package and trusts no figure in the file. In order below: models and
their predictions, their lengths in bits, the split, the pass over the rows, the tail
inequalities, and the judgement of each claim.
"""

import csv
import hashlib
import json
import math
import operator
import struct
import sys
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction as F
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Row = dict[str, Any]  # By column name: a float, the key of a text, or None when missing.


class Rejected(Exception):
    """The file claims something that does not follow from its rows."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Rejected(otherwise)


def same(what: str, saved: object, found: object) -> None:
    require(saved == found, f"the file gives {saved!r} as {what}, but it is {found!r}")


def parse(raw: bytes) -> Any:
    """Strict JSON: no key twice, since readers differ on which counts, and no NaN or infinity."""

    def unique(pairs: list[tuple[str, Any]]) -> Json:
        if len(dict(pairs)) < len(pairs):
            raise ValueError("a key is repeated")
        return dict(pairs)

    def finite(text: str) -> float:
        if not math.isfinite(float(text)):
            raise ValueError(f"{text[:20]} is not a finite number")
        return float(text)

    return json.loads(raw, object_pairs_hook=unique, parse_float=finite, parse_constant=finite)


# ---- Models and their predictions ----

COMPARE = {"<=": operator.le, ">": operator.gt, "<": operator.lt, ">=": operator.ge}


@dataclass(frozen=True)
class Condition:
    column: str
    op: str
    cut: Decimal | None
    categories: tuple[str, ...]
    keys: frozenset[str]
    missing: bool

    def holds(self, row: Row) -> bool:
        if (value := row[self.column]) is None:
            return self.missing
        if self.cut is not None:
            return COMPARE[self.op](value, float(self.cut))
        return (value in self.keys) == (self.op == "in")


@dataclass(frozen=True)
class Branch:
    """A leaf is just its label."""

    when: tuple[Condition, ...]
    then: "Branch | str"
    otherwise: "Branch | str"


@dataclass(frozen=True)
class Term:
    weight: Decimal
    column: str
    fill: Decimal
    when: Condition | None

    def value(self, row: Row) -> float:
        value = row[self.column] if self.when is None else self.when.holds(row)
        return float(self.weight) * float(self.fill if value is None else value)


@dataclass(frozen=True)
class Sum:
    """Each score is an intercept and terms. `labels` has one more, for when none is above 0."""

    scores: tuple[tuple[Decimal, tuple[Term, ...]], ...]
    labels: tuple[str, ...]

    def values(self, row: Row) -> Iterator[float]:
        for intercept, terms in self.scores:
            total = float(intercept)
            for term in terms:  # From left to right, since float addition depends on order.
                total += term.value(row)
            yield total


@dataclass(frozen=True)
class BlackBox:
    known_by: str
    column: str | None


Node = Branch | str
Form = Branch | str | Sum | BlackBox


class Problem:
    """The schema: the columns, their kinds and the labels, which a certificate takes as given."""

    def __init__(self, schema: Json) -> None:
        self.target: str = schema["target"]["name"]
        self.fields = {entry["name"]: entry for entry in (*schema["columns"], schema["target"])}
        self.width = len(schema["columns"])
        self.kinds: dict[str, str] = {entry["name"]: entry["kind"] for entry in schema["columns"]}
        self.labels: list[str] = schema.get("labels", [])
        self.range: list[float] | None = schema.get("range")
        self.group: str | None = schema.get("group")
        self.label_index = {self.key(self.target, text): i for i, text in enumerate(self.labels)}
        require(len(self.fields) == self.width + 1, "two columns have one name")
        require(len(self.label_index) == len(self.labels), "two labels are the same")
        require(bool(self.labels) == (self.range is None), "it needs either labels or a range")
        require(self.range is None or 0 < self.range[1] - self.range[0] < math.inf, "bad range")

    def key(self, column: str, text: str) -> str:
        return text if self.fields.get(column, {}).get("exact_case") else text.lower()

    def form(self, saved: Json) -> Form:
        """Read a model, and refuse one that its code was not made for."""
        if saved["form"] == "black box":
            known_by, column = saved["known_by"], saved["column"]
            suits = {
                "predictions": self.kinds.get(column) == ("text" if self.labels else "number"),
                "losses": column is None and self.range is not None,
                "counts": column is None and not self.target,
            }
            require(suits[known_by], "its black box does not suit its table")
            return BlackBox(known_by, column)
        if saved["form"] != "sum":
            return self.node(saved)
        scores = tuple(
            (number(score["intercept"]), tuple(map(self.term, score["terms"])))
            for score in saved["scores"]
        )
        if self.range is not None:
            require(len(scores) == 1, "a regression model has one sum")
            return Sum(scores, ())
        labels = (*(score["label"] for score in saved["scores"]), saved["otherwise"])
        require(scores and len(set(labels) & set(self.labels)) == len(labels), "bad labels")
        return Sum(scores, labels)

    def node(self, saved: Json) -> Node:
        if saved["form"] == "leaf":
            require(saved["label"] in self.labels, "a leaf answers an unknown label")
            return str(saved["label"])
        require(saved["form"] == "branch" and saved["when"], "a branch has no condition")
        when = tuple(map(self.condition, saved["when"]))
        return Branch(when, self.node(saved["then"]), self.node(saved["otherwise"]))

    def term(self, saved: Json) -> Term:
        weight = number(saved["weight"])
        if "when" in saved:
            when = self.condition(saved["when"])
            return Term(weight, when.column, Decimal(0), when)
        require(self.kinds[saved["column"]] in ("number", "date"), "a term is not on a number")
        return Term(weight, saved["column"], number(saved.get("fill", "0")), None)

    def condition(self, saved: Json) -> Condition:
        column, op, missing = saved["column"], saved["op"], saved.get("missing", False)
        cut = number(saved["cut"]) if "cut" in saved else None
        categories = tuple(saved.get("categories", ()))
        keys = frozenset(self.key(column, category) for category in categories)
        kind = self.kinds[column]
        if cut is not None:
            suits = op in COMPARE and kind in ("number", "date") and not keys
        elif keys:
            suits = (
                op in ("in", "not in") and kind == "text" and len(keys - {""}) == len(categories)
            )
        else:
            suits = (op, missing) in (("in", True), ("not in", False)) and kind != "dropped"
        require(suits and type(missing) is bool, f"a condition does not suit column {column!r}")
        return Condition(column, op, cut, categories, keys, missing)

    def rule(self, form: Form, row: Row) -> int:
        """Which of `answers(form)` a classifier gives."""
        if isinstance(form, BlackBox):
            text = row[str(form.column)] or ""
            return self.label_index.get(self.key(self.target, text), len(self.labels))
        if isinstance(form, Sum):
            above = [(value, -index) for index, value in enumerate(form.values(row)) if value > 0]
            return -max(above)[1] if above else len(form.scores)
        skipped = 0
        while isinstance(form, Branch):
            taken = all(condition.holds(row) for condition in form.when)
            skipped += 0 if taken else len(leaves(form.then))
            form = form.then if taken else form.otherwise
        return skipped

    def answers(self, form: Form) -> list[str | None]:
        if isinstance(form, BlackBox):
            return [*self.labels, None]
        return [*(form.labels if isinstance(form, Sum) else leaves(form))]

    def loss(self, form: Form, row: Row) -> float:
        """With a range: the absolute error over its width, or the target itself as a loss."""
        assert self.range is not None and isinstance(form, Sum | BlackBox)
        (low, high), truth = self.range, row[self.target]
        require(low <= truth <= high, "a target lies outside the declared range")
        if isinstance(form, Sum):
            answer = next(form.values(row))
        elif form.known_by == "losses":
            answer = low
        elif (answer := row[str(form.column)]) is None:
            return 1.0
        return abs((min(answer, high) if answer > low else low) - truth) / (high - low)


def number(text: str) -> Decimal:
    value = Decimal(text)
    short = len(value.as_tuple().digits) <= 800 and abs(value.adjusted()) <= 800
    require(isinstance(text, str) and short and math.isfinite(value), "a number is out of range")
    return value


def leaves(node: Node) -> list[str]:
    return [node] if isinstance(node, str) else leaves(node.then) + leaves(node.otherwise)


def conditions(form: Form) -> list[Condition]:
    if isinstance(form, Branch):
        return [*form.when, *conditions(form.then), *conditions(form.otherwise)]
    scores = form.scores if isinstance(form, Sum) else ()
    return [term.when for _, terms in scores for term in terms if term.when is not None]


def size(form: Form) -> int:
    return sum(len(t) for _, t in form.scores) if isinstance(form, Sum) else len(conditions(form))


def is_tree(form: Form, depth: int) -> bool:
    """Whether a form is a tree of the class that a floor speaks of."""
    if not isinstance(form, Branch):
        return isinstance(form, str)
    is_split = depth > 0 and len(form.when) == 1 and len(form.when[0].keys) <= 1
    return is_split and is_tree(form.then, depth - 1) and is_tree(form.otherwise, depth - 1)


def families(form: Form) -> list[str]:
    if isinstance(form, BlackBox):
        return ["black box"]
    if isinstance(form, Sum):
        return ["score", "linear"]
    count = len(leaves(form))
    return ["tree", "rules"] + ["stump", "box"] * (count <= 2) + ["score", "linear"] * (count == 1)


# ---- Lengths. A mass is 2^-bits; in each code, the masses of all models sum to at most 1. ----

HALF = F(1, 2)
PLAIN_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789 -_."


def count_mass(count: int) -> F:
    return F(1, count * (count + 1))


def number_mass(value: Decimal) -> F:
    if not value:
        return F(1, 16)
    length = len("".join(map(str, value.as_tuple().digits)).rstrip("0"))
    place = abs(value.adjusted())
    spellings = 9 if length == 1 else 81 * 10 ** (length - 2)
    sign = F(11, 16) if value > 0 else F(4, 16)
    return sign * F(6, 5 * (place + 2) * (place + 3)) / 2**length / spellings


def text_mass(key: str) -> F:
    bytes_mass = math.prod(F(1, 48 if byte in PLAIN_BYTES else 1296) for byte in key.encode())
    return count_mass(len(key.encode())) * bytes_mass


def orders(conditions: Iterable[Condition]) -> int:
    """Distinct conditions collect the mass of every order in which they can be listed."""
    meanings = [
        (c.column, c.op, c.cut, frozenset(map(str.lower, c.keys)), c.missing) for c in conditions
    ]
    return math.factorial(len(meanings)) if len(set(meanings)) == len(meanings) else 1


@dataclass
class Code:
    """Prices models, given the mass of each cut and each category of a column."""

    problem: Problem
    cut: Callable[[str, Decimal], F]
    category: Callable[[str, str], F]

    def condition(self, c: Condition) -> F:
        """A condition, given its direction."""
        if c.cut is None and not c.keys:
            return F(1, 16) / self.problem.width
        mass = F(2 if c.missing else 13, 16) / self.problem.width
        if c.cut is not None:
            return mass * F(15 if c.op in ("<=", ">") else 1, 16) * self.cut(c.column, c.cut)
        mass *= count_mass(len(c.keys)) * math.factorial(len(c.keys))
        return mass * math.prod(self.category(c.column, text) for text in c.categories)

    def split(self, c: Condition) -> F:
        """A tree's split is priced as `<=`, `<` or `in`: its negation only swaps the sides."""
        return self.condition(replace(c, missing=c.missing != (c.op in (">", ">=", "not in"))))

    def tree(self, node: Node) -> F:
        if isinstance(node, str):
            return HALF / len(self.problem.labels)
        if len(node.when) > 1:
            return F(0)
        return HALF * self.split(node.when[0]) * self.tree(node.then) * self.tree(node.otherwise)

    def paths(self, node: Node) -> list[F]:
        """Each leaf of a tree, by its own path and label alone."""
        if isinstance(node, str):
            return [HALF / len(self.problem.labels)]
        step = self.split(node.when[0]) / 4
        return [step * mass for mass in self.paths(node.then) + self.paths(node.otherwise)]

    def rules(self, node: Node, leaf: F = HALF) -> F:
        if isinstance(node, str):
            return leaf / len(self.problem.labels)
        when = orders(node.when) * math.prod(self.condition(c) / 4 for c in node.when)
        return (1 - leaf) * when * self.rules(node.then, F(7, 8)) * self.rules(node.otherwise)

    def card(self, intercept: Decimal, terms: tuple[Term, ...]) -> F:
        points = [abs(int(term.weight)) for term in terms]
        when = [term.when for term in terms if term.when is not None]
        whole = all(x == int(x) for x in (intercept, *(term.weight for term in terms)))
        small = all(0 < point <= 10**6 for point in points) and abs(intercept) <= sum(points)
        require(terms and len(when) == len(terms) and whole and small, "it is not a points card")
        mass = count_mass(len(terms)) * orders(when) / (2 * sum(points) + 1)
        return (
            mass
            * math.prod(map(count_mass, points))
            * math.prod(self.condition(c) / 4 for c in when)
        )

    def line(self, intercept: Decimal, terms: tuple[Term, ...]) -> F:
        places = [list(self.problem.kinds).index(term.column) for term in terms]
        mass = count_mass(len(terms) + 1) * number_mass(intercept) * HALF
        for term in terms:
            fill = number_mass(term.fill) / 8 if term.fill else F(7, 8)
            use = (
                self.condition(term.when) / 8 if term.when else fill * F(3, 4) / self.problem.width
            )
            mass *= number_mass(term.weight) * use
        return mass * (math.factorial(len(terms)) if places == sorted(set(places)) else 1)

    def model(self, family: str, form: Node | Sum) -> F:
        """The family's weight times the model's mass in it. A quarter is kept in reserve."""
        if not isinstance(form, Sum):
            is_list = family in ("rules", "box")
            return F(3, 16) * self.rules(form) if is_list else F(5, 16) * self.tree(form)
        price = {"score": self.card, "linear": self.line}[family]
        mass = F(2, 16) * math.prod(price(*score) for score in form.scores)
        if labels := len(self.problem.labels):
            mass /= (labels - 1) * math.perm(labels, len(form.labels))
        return mass


def spelled_code(problem: Problem, rows: int, pointed: set[tuple[str, str]]) -> Code:
    """The code that reads no row: a category costs its text, or the position of a row."""

    def category(column: str, text: str) -> F:
        by_row = (column, text) in pointed
        return F(3, 4 * rows) if by_row else text_mass(problem.key(column, text)) / 4

    return Code(problem, lambda _, cut: number_mass(cut), category)


GRID_LEVELS = 6
EDITED, MOVE = F(1, 64), F(1, 8)
KEEP_LEAF, RELABEL, GROW = F(29, 32), F(1, 32), F(2, 32)
KEEP_BRANCH, PRUNE, LIFT = F(30, 32), F(1, 32), F(1, 64)


def shortest_cut(low: float, high: float) -> Decimal:
    """The roundest decimal in [low, high); among equals the nearest the middle, then the lower."""
    if low <= 0 < high:
        return Decimal(0)
    middle = (F(low) + F(high)) / 2
    power = Decimal(high / 2 - low / 2 or 5e-324).adjusted() + 2
    while True:
        scaled = middle / F(10) ** power
        near = math.ceil(scaled - HALF)
        for digits in (near, near - 1 if near > scaled else near + 1):
            if low <= float(cut := Decimal(f"{digits}e{power}")) < high:
                return cut
        power -= 1


class Edits:
    """Prices a model as an edit of a menu model, on the grid that the design rows give."""

    def __init__(self, problem: Problem, design: Callable[[str], list[Any]]) -> None:
        self.problem, self.design, self.labels = problem, design, len(problem.labels)
        self.cuts, self.node = cache(self._cuts), cache(self._node)
        self.fresh = Code(problem, lambda name, cut: self.cuts(name).get(cut, F(0)), self.category)

    def _cuts(self, column: str) -> dict[Decimal, F]:
        values, cuts = sorted(self.design(column)), defaultdict[Decimal, F](F)
        for step in range(1, 2**GRID_LEVELS if values else 0):
            low = values[(len(values) - 1) * step // 2**GRID_LEVELS]
            if (above := bisect_right(values, low)) < len(values):
                mass = F(step & -step, GRID_LEVELS * 2 ** (GRID_LEVELS - 1))
                cuts[shortest_cut(low, values[above])] += mass
        return dict(cuts)

    def category(self, column: str, text: str) -> F:
        known = set(self.design(column))
        return F(1, len(known)) if self.problem.key(column, text) in known else F(0)

    def condition(self, new: Condition, old: Condition) -> F:
        if new.cut is None or old.cut is None or replace(new, cut=old.cut) != old:
            return F(new == old)
        if new.cut == old.cut:
            return 1 - MOVE
        if new.cut not in (cuts := self.cuts(new.column)):
            return F(0)
        steps = sum(old.cut < cut <= new.cut or new.cut <= cut < old.cut for cut in cuts)
        return MOVE * (cuts[new.cut] / 2 + count_mass(steps) / 4)

    def _node(self, new: Node, old: Node) -> F:
        if isinstance(old, str):
            if isinstance(new, Branch):
                return GROW * 2 * self.fresh.tree(new)
            return KEEP_LEAF if new == old else RELABEL / (self.labels - 1)
        ways = [LIFT * self.node(new, old.then), LIFT * self.node(new, old.otherwise)]
        if isinstance(new, str):
            ways.append(PRUNE / self.labels)
        elif len(new.when) == len(old.when):
            sides = self.node(new.then, old.then) * self.node(new.otherwise, old.otherwise)
            ways.append(KEEP_BRANCH * sides * math.prod(map(self.condition, new.when, old.when)))
        return max(ways)

    def model(self, new: Form, old: Form) -> F:
        if not (isinstance(new, Node) and isinstance(old, Node)):
            return F(new == old)
        return 1 - EDITED if new == old else EDITED * self.node(new, old)


# ---- The split ----

# Below so many units: the spelled code's weight, then each rung's share (%) and weight (64ths).
LADDERS = (
    (30, 48, ((40, 16),)),
    (150, 4, ((35, 30), (50, 30))),
    (600, 1, ((33, 21), (33, 21), (33, 21))),
    (2_000, 1, ((33, 21), (33, 21), (50, 21))),
    (20_000, 1, ((33, 23), (50, 22), (65, 18))),
    (100_000, 1, ((20, 21), (33, 22), (55, 20))),
    (math.inf, 1, ((10, 21), (40, 42))),
)
HOLDOUT_SHARE, DESIGN_UNITS, DESIGN_ROWS = F(1, 2), 100_000, 131_072
MENU_TOTAL, FLOOR_DEPTHS = 4096, 4
FLOOR_ROWS = 40_000  # The floor of a longer table is searched on a random part of about this size.


def preset_rungs(method: str, units: int) -> list[tuple[str, F, F]]:
    """Each rung's code, share of design rows and part of δ."""
    scale = F(DESIGN_UNITS, max(units, DESIGN_UNITS))
    spelled, steps = next(ladder[1:] for ladder in LADDERS if units < ladder[0])
    menus = [("menu", F(share, 100) * scale, F(weight, 64)) for share, weight in steps]
    return {
        "ladder": [("spelled", F(0), F(spelled, 64)), *menus],
        "occam": [("spelled", F(0), F(1))],
        "holdout": [("single", HOLDOUT_SHARE * scale, F(1))],
        "fixed": [("single", F(0), F(1))],
        "sequential": [("single", F(0), F(1))],
    }[method]


def unit_hash(seed: int, position: int) -> int:
    """SplitMix64. A unit is among a rung's design rows if this falls in the rung's arc."""

    def mixed(state: int) -> int:
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
        return state ^ state >> 31

    return mixed((mixed(seed) + (position + 1) * 0x9E3779B97F4A7C15) % 2**64)


# ---- The pass over the rows ----

BLOCK_ROWS, LOSS_SCALE = 65_536, 2**30


@dataclass
class Evidence:
    """All that the judgement needs to know of the rows."""

    columns: list[str]
    rows: int = 0
    groups: int | None = None
    fingerprint: str = ""
    label_rows: Counter[str] = field(default_factory=Counter)
    subgroups: set[str | None] = field(default_factory=set)
    design: list[list[int]] = field(default_factory=list)  # A rung's rows, and their position sum.
    design_rows: list[list[Row]] = field(default_factory=list)
    pointed: dict[int, Row] = field(default_factory=dict)
    counts: list[tuple[int, float] | None] = field(default_factory=list)  # One for each claim.


def typed_rows(problem: Problem, header: list[str], records: Iterable[list[str]]) -> Iterator[Row]:
    """The labelled rows. An unreadable number is missing: the fingerprint has the last word."""
    names = [n for n, f in problem.fields.items() if f["kind"] != "dropped" or n == problem.group]
    if absent := [name for name in names if header.count(name) != 1]:
        raise Rejected(f"the table does not have exactly one column {absent[0]!r}")
    places = {name: header.index(name) for name in names}

    def typed(name: str, cell: str) -> float | str | None:
        if problem.fields[name]["kind"] not in ("number", "date"):
            return problem.key(name, cell) or None
        try:
            return float(cell) + 0.0 if math.isfinite(float(cell)) else None
        except ValueError:
            return None

    for record in filter(any, records):
        require(len(record) == len(header), "a row of the table has too few or too many cells")
        row = {name: typed(name, record[place]) for name, place in places.items()}
        if row[problem.target] is not None:
            require(problem.range or row[problem.target] in problem.label_index, "unknown label")
            yield row


def block_digest(problem: Problem, block: list[Row], groups: list[int]) -> bytes:
    digest = hashlib.sha256()
    for name, entry in problem.fields.items():
        values: list[Any] = [row.get(name) for row in block]
        if name == problem.target and problem.labels:
            digest.update(struct.pack(f"<{len(block)}i", *map(problem.label_index.get, values)))
        elif entry["kind"] == "text":
            keys = {key: index for index, key in enumerate(sorted(set(filter(None, values))))}
            digest.update(struct.pack("<i", len(keys)))
            for key in keys:
                digest.update(struct.pack("<i", len(key.encode())) + key.encode())
            digest.update(struct.pack(f"<{len(block)}i", *(keys.get(v, -1) for v in values)))
        elif entry["kind"] != "dropped":
            numbers = (math.inf if value is None else value for value in values)
            digest.update(struct.pack(f"<{len(block)}d", *numbers))
    digest.update(struct.pack(f"<{len(groups)}q", *groups))
    return digest.digest()


REQUEST_KEYS = {"method", "rows", "groups", "positive", "by", "tried", "seed", "fingerprint"}
REQUEST_KEYS |= {"claims", "assumptions"}
CLAIM_KEYS = ("kind", "together", "theorem", "rows", "errors", "delta", "weight", "bits")
OWN_KEYS = {
    **dict.fromkeys(("error", "subgroup"), ("model", "upper")),
    **dict.fromkeys(("class", "rest", "precision"), ("model", "upper", "label")),
    "rule": ("model", "upper", "rule"),
    "sequential": ("model", "upper", "max_error", "verdict"),
    "floor": ("lower", "depth"),
}


class Checker:
    """`gather` reads the rows; `judge` raises `Rejected` unless every claim follows from them."""

    def __init__(self, saved: Json) -> None:
        require((saved["format"], saved["version"]) == ("certlearn", 1), "it is not in format 1")
        self.saved, self.certificate = saved, saved["certificate"]
        self.claims: list[Json] = self.certificate["claims"]
        self.subjects: list[Json] = [saved["model"], *saved["front"]]
        # Bare counts come with no table. They stand for some black box and two classes.
        bare = {"columns": [], "target": {"name": "", "kind": "text"}, "labels": ["0", "1"]}
        self.problem = Problem(saved["schema"] or bare)
        self.forms = [self.problem.form(subject["form"]) for subject in self.subjects]
        self.units = self.certificate["groups" if self.problem.group else "rows"]
        self.rungs = preset_rungs(self.certificate["method"], self.units)
        self.seed = self.certificate["seed"] or 0
        self.is_binomial = self.problem.range is None and self.problem.group is None
        require(type(self.seed) is int and 0 <= self.seed < 2**64, "the seed is out of range")
        require(all(s["rung"] in range(len(self.rungs)) for s in self.subjects), "unknown rung")

    def gather(self, header: list[str], records: Iterable[list[str]]) -> Evidence:
        problem, found = self.problem, Evidence(header)
        found.design = [[0, 0] for _ in self.rungs]
        found.design_rows = [[] for _ in self.rungs]
        cells: list[dict[tuple[Any, ...], list[int]]] = [{} for _ in self.subjects]
        groups: dict[str, int] = {}
        rows, digests = typed_rows(problem, header, records), b""
        while block := list(islice(rows, BLOCK_ROWS)):
            names = [row[problem.group] for row in block] if problem.group else []
            numbers = [groups.setdefault(name, len(groups)) for name in names]
            digests += block_digest(problem, block, numbers)
            for place, row in enumerate(block):
                self._count_row(row, numbers[place] if numbers else None, found, cells)
        found.groups = len(groups) if problem.group else None
        found.fingerprint = hashlib.sha256(digests).hexdigest()
        found.counts = [
            self._count_claim(claim, cells[claim["model"]]) if "model" in claim else None
            for claim in self.claims
        ]
        return found

    def _count_row(
        self, row: Row, group: int | None, found: Evidence, cells: list[dict[Any, list[int]]]
    ) -> None:
        problem, position = self.problem, found.rows
        found.rows += 1
        label = None
        if problem.labels:
            label = problem.labels[problem.label_index[row[problem.target]]]
            found.label_rows[label] += 1
        subgroup = row[self.certificate["by"]] if self.certificate["by"] is not None else None
        if isinstance(subgroup, float):
            subgroup = repr(subgroup).removesuffix(".0")
        found.subgroups.add(subgroup)
        draw = unit_hash(self.seed, position if group is None else group)
        menus = len(self.rungs) - 1  # Their arcs start evenly round the circle of hashes.
        starts = [0, *(place * 2**64 // menus for place in range(menus))]
        designs = [
            (draw - start) % 2**64 < share.numerator * 2**64 // share.denominator
            for start, (_, share, _) in zip(starts, self.rungs, strict=True)
        ]
        for rung in (rung for rung, is_design in enumerate(designs) if is_design):
            found.design[rung][0] += 1
            found.design[rung][1] += position
            if self.rungs[rung][0] == "menu" and len(found.design_rows[rung]) < DESIGN_ROWS:
                found.design_rows[rung].append(row)
        stopped = self.claims[0]["kind"] == "sequential" and position >= self.claims[0]["rows"]
        for subject, form, tally in zip(self.subjects, self.forms, cells, strict=True):
            if any(pointer["row"] == position for pointer in subject.get("pointers", ())):
                found.pointed[position] = row
            elif not designs[subject["rung"]] and not stopped:
                rule = problem.rule(form, row) if problem.labels else 0
                cell = tally.setdefault((group, subgroup, rule, label), [0, 0])
                cell[0] += 1
                cell[1] += 0 if problem.labels else math.ceil(problem.loss(form, row) * LOSS_SCALE)

    def _count_claim(self, claim: Json, cells: dict[Any, list[int]]) -> tuple[int, float]:
        """The units that a claim is about, and their summed loss."""
        kind, about = claim["kind"], claim.get("label")
        named = claim.get("subgroup") and self.problem.key(
            self.certificate["by"], claim["subgroup"]
        )
        answers = (
            self.problem.answers(self.forms[claim["model"]]) if self.problem.labels else [None]
        )
        by_group: dict[int | None, list[int]] = defaultdict(lambda: [0, 0])
        for (group, subgroup, rule, label), (rows, loss) in cells.items():
            inside = {
                "error": True,
                "sequential": True,
                "class": label == about,
                "rest": label != about,
                "precision": answers[rule] == about,
                "rule": rule == claim.get("rule"),
                "subgroup": subgroup == named,
            }[kind]
            wrong = answers[rule] == about if kind == "rest" else answers[rule] != label
            if inside:
                by_group[group][0] += rows
                by_group[group][1] += loss + wrong * rows * LOSS_SCALE
        units, total = by_group.pop(None, (0, 0))
        for rows, loss in by_group.values():  # A group counts once, by its mean loss.
            units, total = units + 1, total + math.ceil(F(loss, rows))
        return units, float_above(F(total, LOSS_SCALE))

    # ---- The judgement ----

    def judge(self, found: Evidence | None) -> None:
        """`found` is None only for bare counts."""
        if self.saved["schema"] is None:
            counts = (self.certificate["rows"], self.certificate["errors"])
            found = Evidence([], counts[0], design=[[0, 0]], counts=[counts])
            require(self.forms == [BlackBox("counts", None)], "a model needs a table")
            require([c["kind"] for c in self.claims] == ["error"], "counts allow one claim")
            same("the fingerprint", self.certificate["fingerprint"], None)
        else:
            assert found is not None
            same("the number of labelled rows", self.certificate["rows"], found.rows)
            is_same = self.certificate["fingerprint"] == found.fingerprint
            require(
                is_same, "these are not the rows that it was issued for: the fingerprint differs"
            )
        same("the number of groups", self.certificate["groups"], found.groups)
        self._judge_rungs(found)
        masses = [self._mass(index, found) for index in range(len(self.subjects))]
        for claim, count in zip(self.claims, found.counts, strict=True):
            self._judge_claim(claim, count, masses, found)
        self._judge_summary(found)
        self._judge_list(found)
        self._judge_assumptions()

    def _judge_list(self, found: Evidence) -> None:
        """Readers match claims to rules and labels by position, so none may be copied or lost."""
        problem, by = self.problem, self.certificate["by"]
        listed = defaultdict(list)
        for claim in self.claims:
            name = claim.get("subgroup") and problem.key(by, claim["subgroup"])
            own = claim.get("rule", claim.get("label", claim.get("model")))
            listed[claim["kind"]].append(name if claim["kind"] == "subgroup" else own)
        due: dict[str, list[Any]] = {
            "error": list(range(len(self.subjects))),
            "class": problem.labels,
            "rest": [self.certificate["positive"]],
            "precision": problem.labels,
            "rule": list(range(len(problem.answers(self.forms[0])))),
            "floor": [None],
            "sequential": [0],
        }
        for kind, subjects in listed.items():
            is_whole = Counter(subjects) == Counter(due.get(kind, found.subgroups))
            in_order = kind not in ("error", "rule") or subjects == due[kind]
            require(is_whole and in_order, f"one of its {kind} claims is copied, moved or missing")
        for floor in (claim for claim in self.claims if claim["kind"] == "floor"):
            for claim in (claim for claim in self.claims if claim["kind"] == "error"):
                is_inside = is_tree(self.forms[claim["model"]], floor["depth"])
                crosses = is_inside and floor["lower"] > claim["upper"]
                require(not crosses, "its floor is above the ceiling of such a tree")

    def _judge_assumptions(self) -> None:
        method, tried = self.certificate["method"], self.certificate["tried"]
        is_fixed, has_split = method in ("fixed", "sequential"), method in ("ladder", "holdout")
        units = "groups" if self.problem.group else "rows"
        due = {
            f"These {units} and future ones are independent draws from one source.": True,
            "The model was fixed before these rows were seen.": is_fixed and tried == 1,
            f"All {tried:,} models tried were fixed before these rows": is_fixed and tried > 1,
            "The columns, their kinds and the labels were set without looking": not is_fixed,
            "This result was picked from one run": has_split and tried == 1,
            f"This result was picked from at most {tried:,} runs": has_split and tried > 1,
            "The rows are in the order in which they were labelled.": method == "sequential",
            "The declared range was set in advance": self.problem.range is not None,
            ("The list of subgroups in" if self.problem.group else "The subgroups of"): (
                self.certificate["by"] is not None
            ),
        }
        for start in filter(due.get, due):
            is_said = any(text.startswith(start) for text in self.certificate["assumptions"])
            require(is_said, f"it lacks the assumption {start!r}")

    def _judge_rungs(self, found: Evidence) -> None:
        same("the number of rungs", len(self.saved["rungs"]), len(self.rungs))
        for saved, preset, design in zip(
            self.saved["rungs"], self.rungs, found.design, strict=True
        ):
            code, share, weight = preset
            same(
                "a rung",
                (saved["code"], saved["share"], saved["weight"]),
                (code, str(share), str(weight)),
            )
            same(
                "a rung's design rows and their position sum",
                [saved["design_rows"], saved["position_sum"]],
                design,
            )
            whole = all(type(part) is int and part > 0 for part in saved["menu"])
            require(
                whole and sum(saved["menu"]) in (0, MENU_TOTAL), "a menu's weights do not sum to 1"
            )
        if not any(share for _, share, _ in self.rungs):
            same("the seed", self.certificate["seed"], None)

    def _mass(self, index: int, found: Evidence) -> F:
        """A model's mass in the code of its rung."""
        subject, form = self.subjects[index], self.forms[index]
        rung, pointers = subject["rung"], subject.get("pointers", ())
        code, share, _ = self.rungs[rung]
        same("the number of conditions", subject["conditions"], size(form))
        require(subject["family"] in families(form), "the model is not of the family that it names")
        require(code == "menu" or "entry" not in subject, "only a menu has entries")
        require(code == "spelled" or not pointers, "only the spelled code has pointers")
        if code == "single":
            require(len(self.subjects) == 1, "this method allows only one model")
            require(not share or self.problem.form(subject["base"]) == form, "the model was edited")
            return F(1)
        require(not isinstance(form, BlackBox), "a black box has no length")
        assert not isinstance(form, BlackBox)
        if code == "spelled":
            unpaid = [name for name in found.columns if name not in self.problem.fields]
            require(not (unpaid and size(form)), f"its code does not pay for columns {unpaid[:5]}")
            spelled = spelled_code(self.problem, found.rows, self._pointed(subject, form, found))
            mass = spelled.model(subject["family"], form)
        else:
            menu, entry = self.saved["rungs"][rung]["menu"], subject["entry"]
            require(entry in range(len(menu)), "a model names an entry that is not on its menu")
            alike = [
                s["base"] for s in self.subjects if (s["rung"], s.get("entry")) == (rung, entry)
            ]
            require(all(base == subject["base"] for base in alike), "one entry holds two models")
            rows = found.design_rows[rung]
            edits = Edits(self.problem, lambda name: [r[name] for r in rows if r[name] is not None])
            mass = F(menu[entry], MENU_TOTAL) * edits.model(
                form, self.problem.form(subject["base"])
            )
        require(mass > 0, "its code has no word for this model")
        return mass

    def _pointed(self, subject: Json, form: Form, found: Evidence) -> set[tuple[str, str]]:
        """The categories named by a row. Each such row is left out, so each must be paid for."""
        pointers, problem = subject.get("pointers", ()), self.problem
        for pointer in pointers:
            column, text = pointer["column"], pointer["category"]
            holds = found.pointed.get(pointer["row"], {}).get(column) == problem.key(column, text)
            require(holds and problem.group is None, "a pointer's row does not hold its category")
        used = {(c.column, text) for c in conditions(form) for text in c.categories}
        pointed = used & {(pointer["column"], pointer["category"]) for pointer in pointers}
        require(len(pointed) == len(pointers), "a pointer leaves out a row without paying for it")
        return pointed

    def _price(self, claim: Json, masses: list[F], found: Evidence) -> tuple[F, F]:
        """A claim's preset weight and its mass. In each set, their products sum to at most 1."""
        kind, labels = claim["kind"], self.problem.labels
        sets = {"class": ["classes"], "rest": ["classes"], "precision": ["classes", "precision"]}
        sets |= {"rule": ["rules"], "subgroup": ["subgroups"]}
        require(claim["together"] in sets.get(kind, [kind]), "a claim is in the wrong set")
        kinds = {other["kind"] for other in self.claims if other["together"] == claim["together"]}
        weight = F(1, len(kinds) * self.certificate["tried"])
        if kind == "floor":
            require(claim["depth"] in range(1, FLOOR_DEPTHS + 1), "a floor has an unpaid depth")
            return weight / FLOOR_DEPTHS, F(1)
        require(claim["model"] in range(len(masses) if kind == "error" else 1), "unknown model")
        index: int = claim["model"]
        subject, form, mass = self.subjects[index], self.forms[index], masses[index]
        code, _, rung_weight = self.rungs[subject["rung"]]
        if kind in ("class", "rest", "precision"):
            require(claim["label"] in labels, "a claim is about an unknown label")
            weight /= len(labels)
        elif kind == "subgroup":
            weight /= len(found.subgroups)
        elif kind == "rule":
            rules = len(self.problem.answers(form))
            require(labels and claim["rule"] in range(rules), "a claim is about an unknown rule")
            mass /= rules * (2 if code == "spelled" else 1)
            is_tree = subject["family"] in ("tree", "stump") and not subject.get("pointers")
            if code == "spelled" and is_tree and isinstance(form, Node):
                mass = spelled_code(self.problem, 0, set()).paths(form)[claim["rule"]] / 2
        return weight * rung_weight, mass

    def _judge_claim(
        self, claim: Json, count: tuple[int, float] | None, masses: list[F], found: Evidence
    ) -> None:
        kind, rows, errors = claim["kind"], claim["rows"], claim["errors"]
        name, keys = (
            f"its {kind} claim",
            claim.keys() - ({"subgroup"} if kind == "subgroup" else set()),
        )
        require(keys == {*CLAIM_KEYS, *OWN_KEYS[kind]}, f"{name} has the wrong keys")
        whole = type(rows) is int and (type(errors) is int or not self.is_binomial)
        require(whole and 0 <= errors <= rows <= self.units, f"{name} has impossible counts")
        if kind != "floor":
            same(f"the rows and errors of {name}", (rows, errors), count)
        else:
            fewest = self.units if self.units <= FLOOR_ROWS else 0.95 * FLOOR_ROWS
            require(rows >= fewest, f"{name} counts too few rows")
        same(f"the theorem of {name}", claim["theorem"], self._theorem(kind))
        weight, mass = self._price(claim, masses, found)
        same(f"the weight of {name}", claim["weight"], str(weight))
        bits = -log(weight * mass, up=False) / log(F(2), up=False)
        is_exact = (
            weight * mass == HALF ** min(int(claim["bits"]), 10**5) and claim["bits"] % 1 == 0
        )
        require(
            is_exact or bits <= claim["bits"] <= bits * (1 + SLACK),
            f"{name} pays {claim['bits']} bits, but its price is {float(bits)}",
        )
        delta = F(repr(claim["delta"]))
        require(0 < delta <= HALF and claim["delta"] == self.claims[0]["delta"], "δ is not valid")
        level = log(delta, up=False) - F(claim["bits"]) * log(F(2), up=True)
        self._judge_bound(claim, level)

    def _judge_bound(self, claim: Json, level: F) -> None:
        """`level` is at most the logarithm of the chance of failure that the claim may use."""
        kind, rows, errors = claim["kind"], claim["rows"], claim["errors"]
        name, tail = f"its {kind} claim", binomial_tail if self.is_binomial else kl_tail
        if kind == "sequential":
            alone = self.is_binomial and len(self.claims) == 1 and 0 < claim["max_error"] < 1
            require(alone and self.certificate["method"] == kind, f"{name} is out of place")
            tail, target = betting_tail, F(repr(claim["max_error"]))
            shown = betting_tail(F(errors), rows, target) <= level
            refuted = betting_tail(F(errors), rows, target, against=True) <= level
            verdict = "shown" if shown else "refuted" if refuted else "keep going"
            same("the verdict", claim["verdict"], verdict)
        if kind == "floor":  # A floor on being wrong is a ceiling on being right.
            lower = F(claim["lower"])
            errors, bound, inside = rows - F(errors), 1 - lower, 1 - lower * (1 + SLACK) - TINY
        else:
            bound, inside = F(claim["upper"]), F(claim["upper"]) * (1 - SLACK)
        holds = bound == 1 or (0 < bound < 1 and tail(F(errors), rows, bound) <= level)
        require(holds, f"the bound of {name} does not follow from its counts")
        is_tight = not 0 < inside < 1 or tail(F(errors), rows, inside) > level
        require(is_tight, f"the bound of {name} is not the one that its counts give")

    def _theorem(self, kind: str) -> str:
        if not self.is_binomial:
            return "occam-kl" if self.problem.group is None else "grouped"
        names = {"error": "occam-binomial", "class": "per-class", "rest": "per-class"}
        return (names | {"floor": "best-in-class", "sequential": "sequential"}).get(
            kind, "per-leaf"
        )

    def _judge_summary(self, found: Evidence) -> None:
        """The figures at the top of the file are those of its claims."""
        certificate, head, problem = self.certificate, self.claims[0], self.problem
        require(head["kind"] in ("error", "sequential") and head["model"] == 0, "no headline claim")
        require(type(certificate["tried"]) is int and certificate["tried"] >= 1, "bad tried")
        low, high = problem.range or (0, 1)
        offset = low if self.forms[0] == BlackBox("losses", None) else 0
        positive, two = certificate["positive"], len(problem.labels) <= 2
        require(positive is None or positive in problem.labels, "the positive label is unknown")
        other = next((label for label in problem.labels if label != positive), None)

        def floor(kind: str, label: str | None) -> float | None:
            uppers = [
                c["upper"] for c in self.claims if (c["kind"], c.get("label")) == (kind, label)
            ]
            return 0.0 - float_above(F(uppers[0]) - 1) if uppers and positive is not None else None

        figures = {
            "confidence": float(1 - F(repr(head["delta"]))),
            "rows_counted": head["rows"],
            "errors": head["errors"],
            "bits": head["bits"],
            "error_upper": float_above(F(offset) + F(head["upper"]) * F(high - low)),
            "error_floor": next((c["lower"] for c in self.claims if c["kind"] == "floor"), None),
            "sensitivity_lower": floor("class", positive),
            "specificity_lower": floor("class", other) if two else floor("rest", positive),
            "precision_lower": floor("precision", positive),
        }
        unknown = certificate.keys() - figures.keys() - REQUEST_KEYS
        require(not unknown, f"no claim of format 1 stands behind {sorted(unknown)[:5]}")
        for name, figure in figures.items():
            same(name, certificate[name], figure)
        for target in self.saved["targets"]:
            is_error = target["figure"] == "error"
            reached = figures["error_upper" if is_error else target["figure"] + "_lower"] or 0.0
            met = reached <= target["wanted"] if is_error else reached >= target["wanted"]
            same(
                "a target's figure and outcome", (target["reached"], target["met"]), (reached, met)
            )
        if baseline := self.saved["baseline"]:
            same(
                "the baseline", baseline["errors"], found.rows - found.label_rows[baseline["label"]]
            )

    def trusted(self) -> list[str]:
        """What nobody can check from the file and the rows."""
        method, tried = self.certificate["method"], self.certificate["tried"]
        items = [f"that the {'groups' if self.problem.group else 'rows'} are independent draws"]
        if method in ("fixed", "sequential"):
            models = "the model was" if tried == 1 else f"at most {tried} models were tried, all"
            items.append(f"that {models} fixed before these rows were seen")
        else:
            items.append("that the columns, their kinds and the labels were set without a look")
        if method in ("ladder", "holdout"):
            runs = "the only run" if tried == 1 else f"the best of at most {tried} runs"
            items.append(f"that this was {runs} on these rows")
        if method == "sequential":
            items.append("that the rows are in the order in which they were labelled")
        return items

    def account(self) -> tuple[list[str], list[str]]:
        """What a successful judgement has checked, and what it has not."""
        codes = {self.rungs[subject["rung"]][0] for subject in self.subjects}
        checked = ["each claim's weight and bits", "each inequality, with directed rounding"]
        left = []
        if self.saved["schema"] is None:
            left.append("the counts themselves: they came with no table")
        else:
            checked[:0] = ["the fingerprint of the rows", "every prediction and every count"]
        if any(share for _, share, _ in self.rungs):
            checked.insert(1, "the split into design rows and counted rows")
        if "menu" in codes or self.certificate["method"] == "holdout":
            left.append(MENU_NOT_CHECKED)
        if any(claim["kind"] == "floor" for claim in self.claims):
            left.append(FLOOR_NOT_CHECKED)
        if (self.saved["search"] or {}).get("optimal"):
            left.append(OPTIMUM_NOT_CHECKED)
        if not isinstance(self.forms[0], BlackBox):
            left.append(TEXT_NOT_CHECKED)
        return checked, left


MENU_NOT_CHECKED = "that the models put forward came from the design rows alone"
FLOOR_NOT_CHECKED = "that no tree of the floor's class makes fewer errors than its count"
OPTIMUM_NOT_CHECKED = "that no model has a lower ceiling"
TEXT_NOT_CHECKED = "that the printed text says the same as the saved form"

# ---- Tail inequalities. Each function gives an upper bound on a logarithm. ----

SLACK, TINY = F(1, 10**9), F(1, 10**300)  # Only for refusing figures that are needlessly loose.
UP = Context(prec=60, rounding=ROUND_CEILING, Emin=-(10**9), Emax=10**9)
DOWN = Context(prec=60, rounding=ROUND_FLOOR, Emin=-(10**9), Emax=10**9)
PI_BELOW = F("3.141592653589793238462643383279502884197")
PI_ABOVE = F("3.141592653589793238462643383279502884198")


def float_above(value: F) -> float:
    return float(value) if float(value) >= value else math.nextafter(float(value), math.inf)


@cache
def log(value: F, *, up: bool) -> F:
    """ln(value), from above or below. Decimal's ln rounds to nearest, so take one more step."""
    context = UP if up else DOWN
    near = context.ln(context.divide(value.numerator, value.denominator))
    return F(near and (context.next_plus(near) if up else context.next_minus(near)))


def log_factorial(n: int, *, up: bool) -> F:
    """Stirling's series is above ln n! after a positive term, and below after a negative one."""
    if n < 300:
        return log(F(math.factorial(n)), up=up)
    series = F(1, 12 * n) - F(1, 360 * n**3) + F(1, 1260 * n**5) - F(1, 1680 * n**7)
    series += F(1, 1188 * n**9) if up else 0
    pi = PI_ABOVE if up else PI_BELOW
    return n * log(F(n), up=up) - n + log(2 * pi * n, up=up) / 2 + series


def binomial_tail(errors: F, n: int, p: F) -> F:
    """ln P(Binomial(n, p) <= errors): its last term, times the sum of each term's ratio to it."""
    k = int(errors)
    if k >= n * p:
        return F(0)
    last = log_factorial(n, up=True) - log_factorial(k, up=False) - log_factorial(n - k, up=False)
    last += k * log(p, up=True) + (n - k) * log(1 - p, up=True)
    odds = UP.divide(p.denominator - p.numerator, p.numerator)
    total = term = Decimal(1)
    for j in range(k, 0, -1):
        term = UP.multiply(term, UP.divide(UP.multiply(odds, j), n - j + 1))
        if term < Decimal("1e-50"):  # The j terms from here on are each smaller still.
            total = UP.fma(term, j, total)
            break
        total = UP.add(total, term)
    return last + log(F(total), up=True)


def kl_tail(loss: F, n: int, p: F) -> F:
    """-n kl(loss / n, p): Chernoff's bound on the same tail, for any losses in [0, 1]."""
    if loss >= n * p:
        return F(0)
    low = loss * log(n * p / loss, up=True) if loss else 0
    return low + (n - loss) * log(n * (1 - p) / (n - loss), up=True)


def betting_tail(errors: F, n: int, p: F, against: bool = False) -> F:
    """-ln of the wealth of 16 preset bets that the error is below p (or above it: `against`)."""
    wealth = Decimal(0)
    for j in range(1, 32, 2):
        factor = (1 - F(j, 32) ** 2) ** (-1 if against else 1)
        gain = errors * log(factor, up=False) - n * log(1 - p + p * factor, up=True)
        gain = min(gain + log(F(j, 256), up=False), F(10**4))
        if gain > -(10**4):
            near = DOWN.exp(DOWN.divide(gain.numerator, gain.denominator))
            wealth = DOWN.add(wealth, DOWN.next_minus(near))
    return -log(F(wealth), up=False) if wealth else F(0)


MALFORMED = (LookupError, TypeError, ValueError, ArithmeticError, AttributeError, AssertionError)


def main(paths: list[str]) -> int:
    if len(paths) not in (1, 2):
        print(__doc__, file=sys.stderr)
        return 2
    try:
        checker, found = Checker(parse(Path(paths[0]).read_bytes())), None
        if checker.saved["schema"] is not None:
            if len(paths) < 2:
                raise OSError("give the rows too, as a plain CSV")
            csv.field_size_limit(2**30)
            with Path(paths[1]).open(encoding="utf-8-sig", newline="") as stream:
                records = ([cell.strip() for cell in record] for record in csv.reader(stream))
                found = checker.gather(next(records, []), records)
        checker.judge(found)
    except Rejected as reason:
        print(f"Rejected: {reason}.")
        return 1
    except (*MALFORMED, RecursionError, OSError, csv.Error) as error:
        print(f"Cannot read these files: {error!r}", file=sys.stderr)
        return 2
    checked, left = checker.account()
    ceiling, confidence = (checker.certificate[key] for key in ("error_upper", "confidence"))
    what = "true error" if checker.problem.labels else "true mean loss"
    what += ", averaged over groups," if checker.problem.group else ""
    print(f"Valid: {what} is at most {ceiling}, with confidence {confidence}.")
    for heading, items in (("Checked", checked), ("Not checked", left + checker.trusted())):
        print(f"{heading}:", *items, sep="\n  ")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
