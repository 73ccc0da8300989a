"""The stand-alone checker for certlearn's saved files. It needs only Python 3.11.

    python checker.py MODEL.json [ROWS.csv]

ROWS.csv is plain UTF-8 CSV; `certlearn export MODEL TABLE --to rows` writes it from any table.
Exit status: 0 valid, 1 rejected, 2 unreadable. Keep checker_v1.py beside this file: it judges
files of format 1. Neither shares any code with the package.

THE THEOREM. Take a list of statements "the true mean loss of this model, on these units, is at
most B", fixed before the counted rows are seen. Give each a chance of failure, so that the chances
sum to at most δ, and let each B be a valid bound at its chance. Then with probability 1 − δ all of
them hold at once, and so does whichever one is picked after looking at the rows. Here

    chance = δ × (the rung's weight) × (the model's mass) × (the claim's share) / (runs tried).

So, under the assumptions that it lists, a file is true if it meets these obligations:

1. The rows are those that it was issued for.                                   `check_table`
2. The split is the preset one, and the rungs' weights sum to 1.                `check_split`
3. Each model has a mass in a code of total mass 1 that no counted row shaped.  `model_mass`
4. The claims are the preset ones, and the shares of each set sum to at most 1. `planned`, `KINDS`
5. Each claim's counts are the model's on the counted rows.                     `check_claim`
6. Each bound follows from its counts at its chance.                            `check_bound`
7. Its figures and verdicts are the claims', and it says what it must assume.   `check_summary`

Of 3, this file cannot see whether a menu came from its design rows alone. It says so under "Not
checked"; `certlearn verify --replay` redoes that search. Nor can it see where a declaration came
from, such as an order of categories. It prints each such *proviso* before the figures.

HOW TO READ IT. Start at `Checker.judge` in part 9, which takes the obligations in turn. Parts 4 to
6 are the argument: the split, the bounds and the kinds of claim. Part 3 prices models, part 7 lists
the claims that are due, and part 8 redoes the summary. Parts 1 and 2 only read and count. Each part
names its sections of docs/format.md.
"""

import csv
import hashlib
import importlib
import json
import math
import operator
import re
import struct
import sys
from bisect import bisect_left, bisect_right
from cmath import exp as complex_exp
from cmath import log as complex_log
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction as F
from functools import cached_property, lru_cache, partial
from itertools import count, islice, pairwise, product
from pathlib import Path
from typing import Any, NamedTuple

if not __package__:
    sys.path.insert(0, str(Path(__file__).parent))
format_1 = importlib.import_module(f"{__package__ or ''}.checker_v1".lstrip("."))

Json = dict[str, Any]
Row = dict[str, Any]  # By column name: a float, the key of a text, or None when missing.
Rejected: type[Exception] = format_1.Rejected  # A claim does not follow from the rows.
MALFORMED = (LookupError, TypeError, ValueError, ArithmeticError, AttributeError, AssertionError)
REFER = ""  # In place of a label: no answer.
HALF = F(1, 2)


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Rejected(otherwise)


def same(what: str, saved: object, found: object) -> None:
    if saved != found:
        raise Rejected(f"the file gives {saved!r} as {what}, but it is {found!r}")


def float_above(value: F) -> float:
    return float(value) if float(value) >= value else math.nextafter(float(value), math.inf)


def float_below(value: F) -> float:
    return 0.0 - float_above(-value)


# ======== 1. Reading the file ("The object", "Models", "Scores") ========

COMPARE = {"<=": operator.le, ">": operator.gt, "<": operator.lt, ">=": operator.ge}
COLUMN_KINDS = {"number", "date", "text", "dropped"}
MOST_DIGITS = 800
MOST_LOG_ODDS = 700
# Bare counts come with no table. They stand for some black box and two classes.
BARE: Json = {"columns": [], "target": {"name": "", "kind": "text"}, "labels": ["0", "1"]}

# The keys that each kind of object may have. Another might change what the object means.
KEYS = {
    "model": "family conditions text threshold half_width form rung entry base pointers tuned cuts",
    "cut": "threshold refer_from weight",
    "leaf": "form label value",
    "branch": "form when then otherwise",
    "sum": "form scores otherwise",
    "black box": "form known_by column",
    "scored": "form scorer positive otherwise threshold refer_from link intercept slope edges "
    "risks",
    "score": "intercept terms label",
    "term": "weight column fill when",
    "condition": "column op cut categories missing",
    "claim": "kind together theorem model subgroup side rows errors weighted_mean delta weight "
    "bits upper lower witness label rule figure band",
}
OWN_CLAIM_KEYS = {
    "target": "mode run",
    "auc": "auc_seen",
    "floor": "depth",
    "sequential": "max_error verdict contradicted",
}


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


def known_keys(saved: Json, kind: str, more: str = "") -> Json:
    unknown = saved.keys() - f"{KEYS[kind]} {more}".split()
    require(not unknown, f"a {kind} has the unknown keys {sorted(unknown)}")
    return saved


def number(text: str) -> Decimal:
    value = Decimal(text)
    short = len(value.as_tuple().digits) <= MOST_DIGITS and abs(value.adjusted()) <= MOST_DIGITS
    require(isinstance(text, str) and short and math.isfinite(value), "a number is out of range")
    return value


def optional_number(saved: Json, key: str) -> Decimal | None:
    return number(saved[key]) if key in saved else None


def whole(value: Any, least: int = 0) -> int:
    require(type(value) is int and value >= least, f"{value!r} is not a possible count")
    return int(value)


def texts(value: Any) -> list[str]:
    """A bare string would pass for the list of its letters."""
    is_list = type(value) is list and all(type(text) is str for text in value)
    require(is_list, f"{value!r:.60} is not a list of texts")
    return list(value)


def as_written(value: float) -> F:
    """A rate that the user gave stands for its shortest decimal."""
    require(type(value) in (int, float), f"{value!r} is not a number")
    return F(repr(value))


class Schema:
    """The columns, their kinds and the labels, which a certificate takes as given."""

    def __init__(self, given: Json | None) -> None:
        self.is_bare, saved = given is None, BARE if given is None else given
        self.target: str = saved["target"]["name"]
        self.fields = {entry["name"]: entry for entry in (*saved["columns"], saved["target"])}
        self.kinds: dict[str, str] = {entry["name"]: entry["kind"] for entry in saved["columns"]}
        self.labels = texts(saved.get("labels", []))
        self.range: list[float] | None = saved.get("range")
        self.group: str | None = saved.get("group")
        self.label_of = {self.key(self.target, label): label for label in self.labels}
        require(len(self.fields) == len(saved["columns"]) + 1, "two columns have one name")
        require(set(self.kinds.values()) <= COLUMN_KINDS, "a column is of an unknown kind")
        require(len(self.label_of.keys() - {REFER}) == len(self.labels), "two labels are the same")
        same("the target's kind", saved["target"]["kind"], "text" if self.labels else "number")
        if self.group is not None:
            require(self.group and self.kinds[self.group] == "dropped", "its group is not usable")
        if self.range is not None:
            low, high = self.range
            require(0 < high - low < math.inf and not self.labels, "its range is not usable")

    def key(self, column: str, text: str) -> str:
        return text if self.fields[column].get("exact_case") else text.lower()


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
class Leaf:
    rule: int
    label: str
    value: Decimal | None


@dataclass(frozen=True)
class Branch:
    when: tuple[Condition, ...]
    then: "Branch | Leaf"
    otherwise: "Branch | Leaf"


@dataclass(frozen=True)
class Term:
    weight: Decimal
    column: str
    fill: Decimal
    when: Condition | None


@dataclass(frozen=True)
class Score:
    intercept: Decimal
    terms: tuple[Term, ...]

    def value(self, row: Row) -> float:
        total = float(self.intercept)
        for term in self.terms:  # From left to right, since float addition depends on order.
            cell = row[term.column] if term.when is None else term.when.holds(row)
            total += float(term.weight) * float(term.fill if cell is None else cell)
        return -math.inf if math.isnan(total) else total


@dataclass(frozen=True)
class Sum:
    """With `labels`, there is one for each score and one more for when none is above 0."""

    scores: tuple[Score, ...]
    labels: tuple[str, ...]


@dataclass(frozen=True)
class BlackBox:
    known_by: str
    column: str | None


Node = Leaf | Branch
Form = Leaf | Branch | Sum | BlackBox


@dataclass(frozen=True)
class Scale:
    """What a scored model reads off its score, its cut apart."""

    positive: str
    otherwise: str
    link: str
    intercept: Decimal
    slope: Decimal
    edges: tuple[Decimal, ...]
    risks: tuple[Decimal, ...]

    def band(self, score: float) -> int:
        return bisect_right(self.edges, score, key=float)

    def risk(self, score: float) -> float:
        if self.link == "bands":
            return float(self.risks[self.band(score)])
        if self.link == "identity":
            return min(max(score, 0.0), 1.0)
        log_odds = float(self.intercept) + float(self.slope) * score
        return 1 / (1 + math.exp(-min(max(log_odds, -MOST_LOG_ODDS), MOST_LOG_ODDS)))


class Cut(NamedTuple):
    threshold: Decimal | None = None
    refer_from: Decimal | None = None


@dataclass(frozen=True, eq=False)
class Model:
    """A form, and its place in a code. `tuned`: the counted rows chose its cut or half-width."""

    schema: Schema
    family: str
    form: Form
    scale: Scale | None
    cut: Cut
    half_width: Decimal | None
    rung: int
    entry: int | None
    base: tuple[Form, Scale | None, Cut] | None
    pointers: list[Json]
    tuned: bool
    cuts: list[Cut]
    cut_weights: list[int]

    @cached_property
    def rule_labels(self) -> list[str]:
        if isinstance(self.form, BlackBox):
            return [*self.schema.labels, REFER]
        if isinstance(self.form, Sum):
            return list(self.form.labels)
        return [node.label for node in nodes(self.form) if isinstance(node, Leaf)]

    @property
    def has_answers(self) -> bool:
        is_ranking = self.scale and self.scale.link == "none" and self.cut.threshold is None
        return bool(self.schema.labels) and not is_ranking

    @property
    def refers(self) -> bool:
        if self.scale or isinstance(self.form, BlackBox):
            return self.cut.refer_from is not None
        return REFER in self.rule_labels

    def output(self, row: Row) -> float:
        """The score, the number predicted (NaN if there is none), or the index of the rule."""
        form, schema = self.form, self.schema
        if isinstance(form, BlackBox):
            cell = row[schema.target if form.column is None else form.column]
            if self.scale or not schema.labels:
                return (-math.inf if self.scale else math.nan) if cell is None else float(cell)
            label = schema.label_of.get(schema.key(schema.target, cell or ""), REFER)
            return self.rule_labels.index(label)
        if isinstance(form, Sum):
            values = [score.value(row) for score in form.scores]
            if form.labels:
                return values.index(max(values)) if max(values) > 0 else len(values)
            low, high = schema.range or (-math.inf, math.inf)
            return min(max(values[0], low), high)
        while isinstance(form, Branch):
            form = form.then if all(c.holds(row) for c in form.when) else form.otherwise
        return form.rule if form.value is None else float(form.value)

    def answer(self, output: float) -> str:
        """The label that goes with an output, or REFER."""
        scale, (threshold, refer_from) = self.scale, self.cut
        if scale is None:
            return self.rule_labels[int(output)] if self.schema.labels else REFER
        if scale.risk(output) > HALF if threshold is None else output >= float(threshold):
            return scale.positive
        return REFER if refer_from is not None and output >= float(refer_from) else scale.otherwise


def nodes(form: Form) -> Iterator[Node]:
    """Each branch before its sides, and `then` before `otherwise`."""
    stack = [form] if isinstance(form, Node) else []
    while stack:
        yield (node := stack.pop())
        stack += (node.otherwise, node.then) if isinstance(node, Branch) else ()


def terms_of(form: Form) -> list[Term]:
    return [term for score in form.scores for term in score.terms] if isinstance(form, Sum) else []


def conditions(form: Form) -> list[Condition]:
    in_branches = [c for node in nodes(form) if isinstance(node, Branch) for c in node.when]
    return in_branches + [term.when for term in terms_of(form) if term.when]


def size(form: Form) -> int:
    return len(terms_of(form)) if isinstance(form, Sum) else len(conditions(form))


def read_condition(saved: Json, schema: Schema) -> Condition:
    column, op = known_keys(saved, "condition")["column"], saved["op"]
    cut, missing = optional_number(saved, "cut"), saved.get("missing", False)
    categories, kind = tuple(texts(saved.get("categories", []))), schema.kinds[column]
    keys = frozenset(schema.key(column, category) for category in categories)
    if cut is not None:
        suits = op in COMPARE and kind in ("number", "date") and not keys
    elif keys:
        suits = op in ("in", "not in") and kind == "text" and len(keys - {""}) == len(categories)
    else:
        suits = (op, missing) in (("in", True), ("not in", False)) and kind != "dropped"
    require(suits and type(missing) is bool, f"a condition does not suit column {column!r}")
    return Condition(column, op, cut, categories, keys, missing)


def read_term(saved: Json, schema: Schema) -> Term:
    weight = number(known_keys(saved, "term")["weight"])
    if "when" in saved:
        require(saved.keys() == {"weight", "when"}, "a term has both a condition and a column")
        when = read_condition(saved["when"], schema)
        return Term(weight, when.column, Decimal(0), when)
    require(schema.kinds[saved["column"]] in ("number", "date"), "a term is not on a number")
    return Term(weight, saved["column"], number(saved.get("fill", "0")), None)


def read_node(saved: Json, schema: Schema, rules: Iterator[int], is_scorer: bool) -> Node:
    if saved["form"] == "leaf":
        label, value = known_keys(saved, "leaf").get("label"), optional_number(saved, "value")
        labels = [None] if is_scorer else [None, *schema.labels]
        suits = schema.labels and label in labels and is_scorer == (value is not None)
        require(suits, "a leaf does not suit its model")
        return Leaf(next(rules), label or REFER, value)
    require(saved["form"] == "branch" and saved["when"], "a branch has no condition")
    when = tuple(read_condition(each, schema) for each in known_keys(saved, "branch")["when"])
    then = read_node(saved["then"], schema, rules, is_scorer)
    return Branch(when, then, read_node(saved["otherwise"], schema, rules, is_scorer))


def read_form(saved: Json, schema: Schema, is_scorer: bool = False) -> Form:
    if saved["form"] == "black box":
        box = BlackBox(known_keys(saved, "black box")["known_by"], saved["column"])
        kind = None if box.column is None else schema.kinds[box.column]
        suits = {
            "predictions": kind == ("text" if schema.labels else "number"),
            "scores": kind == "number",
            "losses": box.column is None and schema.range is not None,
            "counts": box.column is None and schema.is_bare,
        }[box.known_by]
        require(suits and is_scorer == (box.known_by == "scores"), "its black box is out of place")
        return box
    if saved["form"] != "sum":
        return read_node(saved, schema, count(), is_scorer)
    parts = [known_keys(part, "score") for part in known_keys(saved, "sum")["scores"]]
    scores = tuple(
        Score(number(part["intercept"]), tuple(read_term(term, schema) for term in part["terms"]))
        for part in parts
    )
    labels = (*(part.get("label") for part in parts), saved.get("otherwise"))
    if is_scorer or not schema.labels:
        require(labels == (None, None), "a score or a regression is one sum, with no label")
        return Sum(scores, ())
    are_distinct = len(set(labels) & set(schema.labels)) == len(labels)
    require(scores and are_distinct, "each sum needs a label of its own")
    return Sum(scores, tuple(map(str, labels)))


def read_cut(saved: Json) -> Cut:
    high, low = optional_number(saved, "threshold"), optional_number(saved, "refer_from")
    require(low is None or (high is not None and low <= high), "it refers above its threshold")
    return Cut(high, low)


def read_whole_form(saved: Json, schema: Schema) -> tuple[Form, Scale | None, Cut]:
    if saved["form"] != "scored":
        return read_form(saved, schema), None, Cut()
    scale = Scale(
        known_keys(saved, "scored")["positive"],
        saved["otherwise"],
        saved.get("link", "none"),
        number(saved.get("intercept", "0")),
        number(saved.get("slope", "1")),
        tuple(map(number, texts(saved.get("edges", [])))),
        tuple(map(number, texts(saved.get("risks", [])))),
    )
    bands = len(scale.edges) + 1
    risks = {"none": [0], "identity": [0, bands], "logistic": [0, bands], "bands": [bands]}
    rises = all(low < high for low, high in pairwise(map(float, scale.edges))) and scale.slope > 0
    same("the labels of a score", sorted((scale.positive, scale.otherwise)), sorted(schema.labels))
    require(rises and len(scale.risks) in risks[scale.link], "its bands or its link are not usable")
    require(all(0 <= risk <= 1 for risk in scale.risks), "a risk is not from 0 to 1")
    return read_form(saved["scorer"], schema, is_scorer=True), scale, read_cut(saved)


def families(form: Form) -> list[str]:
    if not isinstance(form, Node):
        return ["score", "linear"] if isinstance(form, Sum) else ["black box"]
    branches = sum(isinstance(node, Branch) for node in nodes(form))
    return (
        ["tree", "rules"] + ["stump", "box"] * (branches < 2) + ["score", "linear"] * (not branches)
    )


def read_model(saved: Json, schema: Schema) -> Model:
    form, scale, cut = read_whole_form(known_keys(saved, "model")["form"], schema)
    cuts = [known_keys(each, "cut") for each in saved.get("cuts", ())]
    same("the number of conditions", saved["conditions"], size(form))
    same("the threshold", saved["threshold"], None if cut[0] is None else float(cut[0]))
    require(saved["family"] in families(form), "the model is not of the family that it names")
    predicts_numbers = not schema.labels and form != BlackBox("losses", None)
    require("half_width" not in saved or predicts_numbers, "only a number has an interval")
    return Model(
        schema,
        saved["family"],
        form,
        scale,
        cut,
        optional_number(saved, "half_width"),
        whole(saved["rung"]),
        whole(saved["entry"]) if "entry" in saved else None,
        read_whole_form(saved["base"], schema) if "base" in saved else None,
        saved.get("pointers", []),
        saved.get("tuned", False),
        list(map(read_cut, cuts)),
        [whole(each.get("weight", 0)) for each in cuts],
    )


class About(NamedTuple):
    """What a claim is about. Its `subgroup` is None for all rows, and "" for a missing value."""

    kind: str
    model: int | None = 0
    subgroup: str | None = None
    side: str = "upper"
    label: str | None = None
    rule: int | None = None
    figure: str | None = None
    band: int | None = None


@dataclass(frozen=True)
class Claim:
    """The claim at `place` in the file. `bound` is its `upper` or `lower`; `says` is all of it."""

    place: int
    about: About
    rows: int
    bound: float
    says: Json

    def __str__(self) -> str:
        return f"claim {self.place + 1} ({self.about.kind})"


def read_claim(place: int, saved: Json) -> Claim:
    kind, side = saved["kind"], saved.get("side", "upper")
    known_keys(saved, "claim", OWN_CLAIM_KEYS.get(kind, ""))
    about = About._make(map(saved.get, About._fields))._replace(side=side)
    if kind == "subgroup":
        about = about._replace(subgroup=about.subgroup or "")
    (bound,) = saved.keys() & {"upper", "lower"}
    same("the side of a bound", bound, "lower" if kind == "floor" else side)
    require(0 <= as_written(saved[bound]) <= 1, "a bound is not from 0 to 1")
    return Claim(place, about, whole(saved["rows"]), saved[bound], saved)


class File:
    """A saved file: its models, its claims, and what they were asked to be."""

    def __init__(self, saved: Json) -> None:
        require((saved["format"], saved["version"]) == ("certlearn", 2), "it is not in format 2")
        self.saved, self.certificate = saved, (certificate := saved["certificate"])
        self.schema = Schema(saved["schema"])
        self.models = [read_model(each, self.schema) for each in (saved["model"], *saved["front"])]
        self.model = self.models[0]
        self.claims = [read_claim(*each) for each in enumerate(certificate["claims"])]
        self.method: str = certificate["method"]
        self.task: str = certificate["task"]
        self.delta = as_written(self.claims[0].says["delta"])
        self.tried = whole(certificate["tried"], 1)
        self.units = whole(certificate["groups" if self.schema.group else "rows"])
        self.positive: str | None = certificate["positive"]
        self.by: str | None = certificate["by"]
        self.weight: str | None = certificate["weight"]
        self.max_weight: float | None = certificate["max_weight"]
        self.lot_size: int | None = certificate["lot_size"]
        self.cost, self.prevalence = (
            None if certificate[key] is None else as_written(certificate[key])
            for key in ("cost", "prevalence")
        )
        self.goals = {target["figure"]: as_written(target["wanted"]) for target in saved["targets"]}
        own = [claim for claim in self.claims if claim.about.kind == "target"]
        self.claims_of_goal = {x: [c for c in own if c.about.figure == x] for x in self.goals}
        self.is_plain = self.schema.group is None and self.weight is None
        self.is_fixed = self.method in ("fixed", "sequential", "reserved")
        self.is_seeded = self.method in ("ladder", "holdout", "reserved") or self.task == "risk"


# ======== 2. Reading the rows, and counting ("Rows", "Counting") ========

BLOCK_ROWS = 65_536
STEPS = 2**30  # A loss is rounded up to a whole number of 1/STEPS, so that losses add exactly.
SIGNIFICANT_BITS = 12  # For its bound, a unit's loss is rounded up again, to so many bits.

# From a row's true value, the model's answer and its output: whether a claim is about that row,
# and the row's loss.
Loss = Callable[[Any, str, float], tuple[bool, float]]


class Losses(NamedTuple):
    """So many units, their summed loss, and how many have each rounded loss and weight."""

    rows: int
    total: float
    histogram: dict[tuple[float, float], int]


@dataclass
class Evidence:
    """All that the argument needs to know of the rows."""

    columns: list[str]
    rows: int
    # A claim's units, by the given model and loss; with the flag, without the reserved rows.
    losses: Callable[[Claim, Model, Loss, bool], Losses]
    # The counted scores of one label in one subgroup, in the order of the rows' hashes.
    scores: Callable[[str, str | None], list[float]] = lambda _label, _subgroup: []
    groups: int | None = None
    fingerprint: str | None = None
    split_seed: int | None = None
    design: list[list[int]] = field(default_factory=lambda: [[0, 0]])  # Rows, and position sum.
    label_rows: dict[str, int] = field(default_factory=dict)
    subgroups: set[str] = field(default_factory=set)  # By key.
    pointed: dict[int, Row] = field(default_factory=dict)


class Case(NamedTuple):
    """What any claim can tell of a counted row."""

    truth: Any
    output: float
    group: int | None
    weight: float
    reserved: bool


def coarse(steps: int) -> float:
    spare = max(steps.bit_length() - SIGNIFICANT_BITS, 0)
    return (-(-steps >> spare) << spare) / STEPS


def losses_from(units: dict[tuple[int, float], int]) -> Losses:
    """From the number of units that have each loss, in steps, and each weight."""
    histogram: Counter[tuple[float, float]] = Counter()
    for (steps, weight), repeats in units.items():
        histogram[coarse(steps), weight] += repeats
    total = F(sum(steps * repeats for (steps, _), repeats in units.items()), STEPS)
    return Losses(sum(units.values()), float_above(total), +histogram)


def mistakes(errors: int, rows: int) -> Losses:
    require(whole(errors) <= rows, "there are more errors than rows")
    return losses_from({(STEPS, 1.0): errors, (0, 1.0): rows - errors})


def typed_rows(schema: Schema, header: list[str], records: Iterable[list[str]]) -> Iterator[Row]:
    """The labelled rows. An unreadable number is missing: the fingerprint has the last word."""
    names = [n for n, f in schema.fields.items() if f["kind"] != "dropped" or n == schema.group]
    if absent := [name for name in names if header.count(name) != 1]:
        raise Rejected(f"the table does not have exactly one column {absent[0]!r}")
    places = {name: header.index(name) for name in names}

    def typed(name: str, cell: str) -> float | str | None:
        if schema.fields[name]["kind"] not in ("number", "date"):
            return schema.key(name, cell) or None
        try:
            return float(cell) + 0.0 if math.isfinite(float(cell)) else None
        except ValueError:
            return None

    for record in filter(any, records):
        require(len(record) == len(header), "a row of the table has too few or too many cells")
        row = {name: typed(name, record[place]) for name, place in places.items()}
        if row[schema.target] is not None:
            require(not schema.labels or row[schema.target] in schema.label_of, "unknown label")
            yield row


def encoded_columns(schema: Schema, block: list[Row], groups: list[int]) -> Iterator[bytes]:
    for name, entry in schema.fields.items():
        values: list[Any] = [row.get(name) for row in block]
        if name == schema.target and schema.labels:
            index = {key: place for place, key in enumerate(schema.label_of)}
            yield struct.pack(f"<{len(block)}i", *map(index.get, values))
        elif entry["kind"] == "text":
            index = {key: place for place, key in enumerate(sorted(set(filter(None, values))))}
            keys = b"".join(struct.pack("<i", len(key.encode())) + key.encode() for key in index)
            places = struct.pack(f"<{len(block)}i", *(index.get(value, -1) for value in values))
            yield struct.pack("<i", len(index)) + keys + places
        elif entry["kind"] != "dropped":
            yield struct.pack(f"<{len(block)}d", *(math.inf if v is None else v for v in values))
    if schema.group is not None:
        yield struct.pack(f"<{len(groups)}q", *groups)


def sha256(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


class Table:
    """One pass over the rows, which keeps of each only what a claim can tell of it."""

    def __init__(self, file: File, header: list[str], records: Iterable[list[str]]) -> None:
        self.file, schema = file, file.schema
        self.found = found = Evidence(header, 0, self.losses, self.scores)
        self.facts: list[tuple[Any, int | None, float]] = []  # True value, group and weight.
        self.subgroups: list[str | None] = []
        self.outputs: list[list[float]] = [[] for _ in file.models]
        self.wanted = {pointer["row"] for model in file.models for pointer in model.pointers}
        numbering: dict[str, int] = {}
        rows, blocks, columns = typed_rows(schema, header, records), [], []
        while block := list(islice(rows, BLOCK_ROWS)):
            names = [row[schema.group] for row in block] if schema.group else []
            groups = [numbering.setdefault(name, len(numbering)) for name in names]
            encoded = list(encoded_columns(schema, block, groups))
            blocks.append(sha256(encoded))
            columns.append([sha256([column]) for column in encoded])
            for place, row in enumerate(block):
                self._keep(row, groups[place] if groups else None)
        found.rows, found.groups = len(self.facts), len(numbering) if schema.group else None
        found.fingerprint = sha256(blocks).hex()
        found.label_rows = Counter(truth for truth, _, _ in self.facts) if schema.labels else {}
        found.subgroups = {name for name in self.subgroups if name is not None}
        if file.is_seeded:
            digests = map(sha256, zip(*columns, strict=True))
            found.split_seed = split_seed(whole(file.certificate["seed"]), digests)
        units = (at if group is None else group for at, (_, group, _) in enumerate(self.facts))
        self.hashes = [unit_hash(found.split_seed or 0, unit) for unit in units]
        self.design = [
            {position for position, draw in enumerate(self.hashes) if rung.designs(draw)}
            for rung in preset_rungs(file.method, ladder_of(file), file.units)
        ]
        found.design = [[len(positions), sum(positions)] for positions in self.design]
        self.cells = [self._cells(index) for index in range(len(file.models))]

    def _keep(self, row: Row, group: int | None) -> None:
        file, schema, position = self.file, self.file.schema, len(self.facts)
        weight = 1.0 if file.weight is None else row[file.weight]
        truth = schema.label_of.get(row[schema.target], row[schema.target])
        subgroup = None if file.by is None else "" if row[file.by] is None else row[file.by]
        if isinstance(subgroup, float):
            subgroup = repr(subgroup).removesuffix(".0")
        self.facts.append((truth, group, weight))
        self.subgroups.append(subgroup)
        for model, outputs in zip(file.models, self.outputs, strict=True):
            outputs.append(model.output(row))
        if position in self.wanted:
            self.found.pointed[position] = row
        if file.max_weight is not None:
            require(weight is not None and 0 <= weight <= file.max_weight, WEIGHT_OUT_OF_RANGE)
        if schema.range is not None:
            (low, high), answer = schema.range, self.outputs[0][-1]
            require(
                low <= row[schema.target] <= high and not (answer < low or answer > high),
                OUT_OF_RANGE,
            )

    def _counted(self, index: int) -> Iterator[tuple[int, Case]]:
        """A model's counted rows, by position. Each claim says whether reserved ones count."""
        model, is_reserved = self.file.models[index], self.file.method == "reserved"
        design, pointed = self.design[model.rung], {pointer["row"] for pointer in model.pointers}
        for at, (truth, group, weight) in enumerate(self.facts):
            if at not in pointed and (is_reserved or at not in design):
                yield at, Case(truth, self.outputs[index][at], group, weight, at in design)

    def _cells(self, index: int) -> dict[str | int | None, Counter[Case]]:
        """The cases of all rows (under None), of each subgroup's key and of each rule's index."""
        cells: dict[str | int | None, Counter[Case]] = defaultdict(Counter)
        for position, case in self._counted(index):
            rule = case.output if isinstance(case.output, int) else None
            for part in {None, self.subgroups[position], rule}:
                cells[part][case] += 1
        return cells

    def _key(self, subgroup: str | None) -> str | None:
        return subgroup and self.file.schema.key(str(self.file.by), subgroup)

    def losses(self, claim: Claim, model: Model, loss: Loss, sets_aside: bool) -> Losses:
        about = claim.about
        part = self._key(about.subgroup) if about.rule is None else about.rule
        cases = self.cells[about.model or 0][part]
        if about.kind == "sequential":
            cases = Counter(case for at, case in self._counted(0) if at < claim.rows)
        units: Counter[tuple[int, float]] = Counter()
        group_rows, group_steps = Counter[int](), Counter[int]()
        for case, rows in cases.items():
            is_about, lost = loss(case.truth, model.answer(case.output), case.output)
            if not is_about or (sets_aside and case.reserved):
                continue
            is_floor = about.side == "lower"  # A floor on a loss is a ceiling on 1 − that loss.
            steps = STEPS - math.floor(lost * STEPS) if is_floor else math.ceil(lost * STEPS)
            if case.group is None:
                units[steps, case.weight] += rows
            else:
                group_rows[case.group] += rows
                group_steps[case.group] += rows * steps
        # A group counts once, by its mean loss.
        units.update((-(-group_steps[group] // rows), 1.0) for group, rows in group_rows.items())
        return losses_from(units)

    def scores(self, label: str, subgroup: str | None) -> list[float]:
        key = self._key(subgroup)
        return [
            score
            for _, score in sorted(
                (self.hashes[at], case.output)
                for at, case in self._counted(0)
                if case.truth == label and key in (None, self.subgroups[at])
            )
        ]


OUT_OF_RANGE = "a target or a prediction lies outside the declared range"
WEIGHT_OUT_OF_RANGE = "a weight is missing, or outside its declared limits"

# ======== 3. The codes ("The spelled code", "Menus", "Tuned models") ========
# A mass is 2^-bits. Each function's masses, over all that it can be given, sum to at most 1.

MENU_TOTAL = CUT_TOTAL = 4096
ZERO, POSITIVE, NEGATIVE = F(1, 16), F(11, 16), F(4, 16)
PLAIN_BYTES, PLAIN_BYTE, OTHER_BYTE = b"abcdefghijklmnopqrstuvwxyz0123456789 -_.", 48, 1296
BY_POINTER, BY_TEXT = F(3, 4), F(1, 4)
ASKS_IF_MISSING, MISSING_HOLDS, MISSING_FAILS = F(1, 16), F(2, 16), F(13, 16)
CUT_GOES_BELOW, CUT_GOES_ABOVE = F(15, 16), F(1, 16)  # `<=` and `>`; `<` and `>=`.
THEN_IS_LEAF, FILL_IS_ZERO = F(7, 8), F(7, 8)
TERM_ON_COLUMN, TERM_ON_CONDITION = F(3, 4), F(1, 4)
TREES, RULES, CARDS, LINES = F(5, 16), F(3, 16), F(2, 16), F(2, 16)
REFERRING, SCORED = F(1, 8), F(1, 8)
# Card or line; the positive label; risks or none; the link; and no threshold, a tuned one, a
# spelled one, or that and a spelled start of referral.
SCALE_CHOICES = 2 * 2 * 2 * 4 * 4
MOST_POINTS = 10**6


def count_mass(count: int) -> F:
    return F(1, count * (count + 1))


def number_mass(value: Decimal) -> F:
    """Its sign, the place of its first digit, how many digits, and which."""
    if not value:
        return ZERO
    length = len("".join(map(str, value.as_tuple().digits)).rstrip("0"))
    place = abs(value.adjusted())
    spellings = 9 if length == 1 else 81 * 10 ** (length - 2)
    sign = POSITIVE if value > 0 else NEGATIVE
    return sign * F(6, 5 * (place + 2) * (place + 3)) / 2**length / spellings


def text_mass(key: str) -> F:
    choices = (PLAIN_BYTE if byte in PLAIN_BYTES else OTHER_BYTE for byte in key.encode())
    return count_mass(len(key.encode())) / math.prod(choices)


@dataclass
class SpelledCode:
    """The code that reads no row. A category costs its text or, if `pointed`, one of `rows`."""

    schema: Schema
    answers: int
    rows: int = 0
    pointed: frozenset[tuple[str, str]] = frozenset()

    def category(self, column: str, text: str) -> F:
        if (column, text) in self.pointed:
            return BY_POINTER / self.rows
        return BY_TEXT * text_mass(self.schema.key(column, text))

    def condition(self, c: Condition) -> F:
        """A condition, given its direction."""
        if c.cut is None and not c.keys:
            return ASKS_IF_MISSING / len(self.schema.kinds)
        mass = (MISSING_HOLDS if c.missing else MISSING_FAILS) / len(self.schema.kinds)
        if c.cut is not None:
            side = CUT_GOES_BELOW if c.op in ("<=", ">") else CUT_GOES_ABOVE
            return mass * side * number_mass(c.cut)
        mass *= count_mass(len(c.keys)) * math.factorial(len(c.keys))
        return mass * math.prod(self.category(c.column, text) for text in c.categories)

    def split(self, c: Condition) -> F:
        """A tree's split is priced as `<=`, `<` or `in`: its negation only swaps the sides."""
        return self.condition(replace(c, missing=c.missing != (c.op in (">", ">=", "not in"))))

    def literals(self, when: list[Condition]) -> F:
        """Conditions and their directions. Distinct ones collect the mass of each order."""
        meanings = {
            (c.column, c.op, c.cut, frozenset(map(str.lower, c.keys)), c.missing) for c in when
        }
        orders = math.factorial(len(when)) if len(meanings) == len(when) else 1
        return F(orders) * math.prod(HALF * self.condition(c) for c in when)

    def tree(self, node: Node) -> F:
        if isinstance(node, Leaf):
            return HALF / self.answers
        require(len(node.when) == 1, "a tree has one condition a branch")
        return HALF * self.split(node.when[0]) * self.tree(node.then) * self.tree(node.otherwise)

    def paths(self, node: Node, above: F) -> list[F]:
        """Each leaf of a tree, by its own path and label alone."""
        if isinstance(node, Leaf):
            return [above * HALF / self.answers]
        above *= HALF * HALF * self.split(node.when[0])  # It goes on, and to which side.
        return self.paths(node.then, above) + self.paths(node.otherwise, above)

    def rules(self, node: Node, is_leaf: F = HALF) -> F:
        if isinstance(node, Leaf):
            return is_leaf / self.answers
        when = HALF ** len(node.when) * self.literals(list(node.when))
        return (
            (1 - is_leaf) * when * self.rules(node.then, THEN_IS_LEAF) * self.rules(node.otherwise)
        )

    def card(self, score: Score) -> F:
        points = [abs(int(term.weight)) for term in score.terms]
        when = [term.when for term in score.terms if term.when is not None]
        is_whole = all(x == int(x) for x in (score.intercept, *(t.weight for t in score.terms)))
        is_small = all(0 < p <= MOST_POINTS for p in points) and abs(score.intercept) <= sum(points)
        require(0 < len(when) == len(points) and is_whole and is_small, "it is not a points card")
        mass = count_mass(len(points)) * self.literals(when) / (2 * sum(points) + 1)
        return mass * math.prod(HALF * count_mass(point) for point in points)

    def line(self, score: Score) -> F:
        columns = list(self.schema.kinds)
        places = [columns.index(term.column) for term in score.terms]
        mass = HALF * count_mass(len(places) + 1) * number_mass(score.intercept)
        for term in score.terms:
            if term.when is not None:
                use = TERM_ON_CONDITION * HALF * self.condition(term.when)
            else:
                fill = (1 - FILL_IS_ZERO) * number_mass(term.fill) if term.fill else FILL_IS_ZERO
                use = TERM_ON_COLUMN * fill / len(columns)
            mass *= number_mass(term.weight) * use
        return mass * (math.factorial(len(places)) if places == sorted(set(places)) else 1)

    def model(self, family: str, form: Form, scale: Scale | None) -> F:
        if isinstance(form, Node) and scale is None:
            is_list = family in ("rules", "box")
            return RULES * self.rules(form) if is_list else TREES * self.tree(form)
        if not isinstance(form, Sum):
            raise Rejected("the spelled code has no word for this model")
        weight, price = (CARDS, self.card) if family == "score" else (LINES, self.line)
        mass = F(math.prod(map(price, form.scores)))
        if scale is not None:
            link = (scale.intercept, scale.slope) if scale.link == "logistic" else ()
            mass *= math.prod(map(number_mass, (*scale.edges, *scale.risks, *link)))
            return SCORED * mass * count_mass(len(scale.edges) + 1) / SCALE_CHOICES
        if form.labels:  # How many scores, and then distinct labels in order.
            mass /= (self.answers - 1) * math.perm(self.answers, len(form.labels))
        return weight * mass


def spelled_mass(model: Model, found: Evidence) -> F:
    """A row that names a category is left out of the count, so each must be paid for."""
    schema, pointers = model.schema, model.pointers
    unpaid = [name for name in found.columns if name not in schema.fields]
    require(not (unpaid and size(model.form)), f"its code does not pay for columns {unpaid[:5]}")
    for pointer in pointers:
        column, row = pointer["column"], found.pointed.get(whole(pointer["row"]), {})
        holds = row.get(column) == schema.key(column, pointer["category"])
        require(holds and schema.group is None, "a pointer's row does not hold its category")
    used = frozenset((c.column, text) for c in conditions(model.form) for text in c.categories)
    pointed = used & {(pointer["column"], pointer["category"]) for pointer in pointers}
    require(len(pointed) == len(pointers), "a pointer leaves out a row without paying for it")
    code = SpelledCode(schema, len(schema.labels) + model.refers, found.rows, pointed)
    mass = code.model(model.family, model.form, model.scale)
    if model.scale is None:
        return mass * (REFERRING if model.refers else 1)
    return mass * math.prod(number_mass(x) for x in model.cut if x is not None and not model.tuned)


def model_mass(file: File, model: Model, rung: "Rung", found: Evidence) -> F:
    """Obligation 3. A tuned model's mass leaves out its cut or half-width: each claim pays that."""
    require((rung.code == "menu") == (model.entry is not None), "just a menu's models have entries")
    require(rung.code == "spelled" or not model.pointers, "only the spelled code has pointers")
    require(
        model.half_width is None or model.tuned or file.is_fixed, "its half-width is not paid for"
    )
    require(sum(model.cut_weights) <= CUT_TOTAL, "the weights of its cuts sum to more than 1")
    if model.cuts:
        require(rung.share, "preset cuts need design rows to come from")
        require(model.tuned and model.cut in model.cuts, "its cut is not one of the preset cuts")
    if model.tuned:
        require((model.cut.threshold, model.half_width) != (None, None), "it has nothing to tune")
        require(model.cuts or not model.refers, "only a preset cut may refer")
    if rung.code == "spelled":
        require(model.base is None, "only a model from design rows has a base")
        return spelled_mass(model, found)
    if not file.is_fixed:
        cut = model.base[2] if model.base and model.tuned else model.cut
        require(model.base == (model.form, model.scale, cut), "the model is not its base")
    if model.entry is None:
        require(len(file.models) == 1, "this method allows only one model")
        return F(1)
    menu = file.saved["rungs"][model.rung]["menu"]
    alike = [m for m in file.models if (m.rung, m.entry) == (model.rung, model.entry)]
    require(model.entry < len(menu) and len(alike) == 1, "a model has no menu entry of its own")
    return F(menu[model.entry], MENU_TOTAL)


def cut_mass(model: Model) -> F:
    """Of a threshold that the counted rows chose: one of the preset cuts, or else spelled."""
    if not model.tuned or model.cut.threshold is None:
        return F(1)
    return F(1, len(model.cuts)) if model.cuts else number_mass(model.cut.threshold)


def rule_masses(model: Model, rung: "Rung", mass: F) -> list[F]:
    """Half of the spelled code for rules names a model and one of its rules; half names a path."""
    rules = len(model.rule_labels)
    if rung.code != "spelled":
        return [mass / rules] * rules
    is_tree = model.family in ("tree", "stump") and not (model.pointers or model.refers)
    if is_tree and isinstance(model.form, Node):
        return SpelledCode(model.schema, len(model.schema.labels)).paths(model.form, HALF)
    return [HALF * mass / rules] * rules


# ======== 4. The split ("The split") ========

# Below so many units: the spelled code's weight, then each menu's share of design rows and weight.
# Shares are in hundredths and weights in 64ths.
LADDERS = (
    (30, 48, ((40, 16),)),
    (150, 4, ((35, 30), (50, 30))),
    (600, 1, ((33, 21), (33, 21), (33, 21))),
    (2_000, 1, ((33, 21), (33, 21), (50, 21))),
    (20_000, 1, ((33, 23), (50, 22), (65, 18))),
    (100_000, 1, ((20, 21), (33, 22), (55, 20))),
    (math.inf, 1, ((10, 21), (40, 42))),
)
RUN_LADDERS = (*LADDERS[:3], (20_000, 1, ((33, 42), (33, 21))), *LADDERS[5:])
RISK_LADDERS = (
    (20_000, 1, ((60, 21), (60, 21), (60, 21))),
    (math.inf, 1, ((50, 63),)),
)
SINGLE_SHARES = {"holdout": F(1, 2), "reserved": F(1, 8), "fixed": F(0), "sequential": F(0)}
DESIGN_UNITS = 100_000  # Shares are of the table, or of so many units if it has more.
CIRCLE = 2**64


@dataclass(frozen=True)
class Rung:
    """A code, and its part of δ. Its design units are those whose hashes lie in an arc."""

    code: str
    share: F
    weight: F
    start: F = F(0)

    @cached_property
    def arc(self) -> tuple[int, int]:
        return int(self.start * CIRCLE), int(self.share * CIRCLE)

    def designs(self, draw: int) -> bool:
        return (draw - self.arc[0]) % CIRCLE < self.arc[1]


def preset_rungs(method: str, ladder_name: str, units: int) -> list[Rung]:
    scale = F(DESIGN_UNITS, max(units, DESIGN_UNITS))
    if method == "occam":
        return [Rung("spelled", F(0), F(1))]
    if method != "ladder":
        return [Rung("single", SINGLE_SHARES[method] * scale, F(1))]
    ladders = {"risk": RISK_LADDERS, "run of cuts": RUN_LADDERS}.get(ladder_name, LADDERS)
    spelled, menus = next(ladder[1:] for ladder in ladders if units < ladder[0])
    return [Rung("spelled", F(0), F(spelled, 64))] + [
        Rung("menu", F(share, 100) * scale, F(weight, 64), F(place, len(menus)))
        for place, (share, weight) in enumerate(menus)
    ]


def split_seed(seed: int, column_digests: Iterable[bytes]) -> int:
    """It depends on every cell, so no order of the rows is tied to the split."""
    digest = sha256([seed.to_bytes(8, "little"), *sorted(column_digests)])
    return int.from_bytes(digest[:8], "little")


def unit_hash(seed: int, position: int) -> int:
    """SplitMix64."""

    def mixed(state: int) -> int:
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % CIRCLE
        state = (state ^ state >> 27) * 0x94D049BB133111EB % CIRCLE
        return state ^ state >> 31

    return mixed((mixed(seed) + (position + 1) * 0x9E3779B97F4A7C15) % CIRCLE)


# ======== 5. The bounds ("Bounds") ========
# A tail is at or above ln P(losses this low), were the true mean loss p. A ceiling p is valid at a
# chance if its tail is at most the logarithm of that chance.

UP = Context(prec=40, rounding=ROUND_CEILING, Emin=-(10**9), Emax=10**9)
DOWN = Context(prec=40, rounding=ROUND_FLOOR, Emin=-(10**9), Emax=10**9)
PI_BELOW, PI_ABOVE = F("3.1415926535897932384626433832795"), F("3.1415926535897932384626433832796")
STIRLING_FROM, NEGLIGIBLE, VAST = 300, Decimal("1e-35"), F(10**9)
BETS = [(F(j, 256), 1 - F(j, 32) ** 2) for j in range(1, 32, 2)]  # A weight, and a factor.
ROUNDING = 2.0**-48  # The unit of the allowances for float64, whose own unit is 2^-53.
FEW_TERMS, MOST_TERMS, MOST_WORK = 64, 20_000, 2**17  # Limits on a witness's K, and K × slopes.
LOOSENESS, ROUNDING_ROOM = F(1, 10**6), F(1, 10**14)  # Only to refuse needlessly loose bounds.


@lru_cache(maxsize=4096)
def log(value: F, *, up: bool) -> F:
    """ln(value), from above or below. Decimal's ln rounds to nearest, so take one more step."""
    context = UP if up else DOWN
    near = context.ln(context.divide(value.numerator, value.denominator))
    return F(near and (context.next_plus(near) if up else context.next_minus(near)))


def log_factorial(n: int, *, up: bool) -> F:
    """Stirling's series is above ln n! after a positive term, and below after a negative one."""
    if n < STIRLING_FROM:
        return log(F(math.factorial(n)), up=up)
    series = F(1, 12 * n) - F(1, 360 * n**3) + F(1, 1260 * n**5) - F(1, 1680 * n**7)
    series += F(1, 1188 * n**9) if up else 0
    root = log(2 * (PI_ABOVE if up else PI_BELOW) * n, up=up) / 2
    return n * log(F(n), up=up) - n + root + series


def log_ways(n: int, k: int, *, up: bool) -> F:
    return log_factorial(n, up=up) - log_factorial(k, up=not up) - log_factorial(n - k, up=not up)


def log_series(k: int, ratio: Callable[[int], tuple[int, int]]) -> F:
    """ln of P(at most k)/P(k), where ratio(j) is P(j − 1)/P(j) and falls as j does."""
    total = term = Decimal(1)
    for j in range(k, 0, -1):
        term = UP.multiply(term, UP.divide(*ratio(j)))
        if term < NEGLIGIBLE:  # The j terms from here on are each smaller still.
            return log(F(UP.fma(term, j, total)), up=True)
        total = UP.add(total, term)
    return log(F(total), up=True)


@lru_cache(maxsize=4096)
def binomial_tail(k: int, n: int, p: F) -> F:
    """`binomial`: k mistakes among n independent rows."""
    if k >= n * p:
        return F(0)
    last = log_ways(n, k, up=True) + k * log(p, up=True) + (n - k) * log(1 - p, up=True)
    right, wrong = p.denominator - p.numerator, p.numerator
    return last + log_series(k, lambda j: (j * right, (n - j + 1) * wrong))


def lot_tail(k: int, n: int, lot: int, p: F) -> F:
    """`lot`: k mistakes among n items drawn from a lot of which more than a share p is wrong."""
    wrong = math.floor(p * lot) + 1
    right = lot - wrong
    if right < n - k:
        return -VAST
    if k * lot >= n * wrong:
        return F(0)
    last = (
        log_ways(wrong, k, up=True) + log_ways(right, n - k, up=True) - log_ways(lot, n, up=False)
    )
    return last + log_series(k, lambda j: (j * (right - n + j), (wrong - j + 1) * (n - j + 1)))


def kl_tail(total: F, n: int, p: F) -> F:
    """Chernoff's bound, −n·kl(total/n, p), for losses of which only the sum is known."""
    if total >= n * p:
        return F(0)
    low = total * log(n * p / total, up=True) if total else 0
    return low + (n - total) * log(n * (1 - p) / (n - total), up=True)


def betting_tail(losses: Losses, p: F, against: bool = False) -> F:
    """`sequential`: −ln of the wealth of preset bets that the mean is below p (or above it).

    By Ville's inequality it is a tail at any stop. Floats give the gain on a fractional loss.
    """
    fractions = [(x, units) for (x, _), units in losses.histogram.items() if 0 < x < 1]
    if against:  # The losses were rounded up, which would favour these bets.
        kept = 1 - 2 / 2**SIGNIFICANT_BITS
        fractions = [(max(x * kept - 1 / STEPS, 0), units) for x, units in fractions]
    wealth, ones = Decimal(0), losses.histogram.get((1.0, 1.0), 0)
    for weight, factor in BETS:
        factor = 1 / factor if against else factor
        stake = float(factor - 1)
        gain = F(
            math.fsum(units * (math.log1p(x * stake) - 4 * ROUNDING) for x, units in fractions)
        )
        gain += ones * log(factor, up=False) - losses.rows * log(1 - p + p * factor, up=True)
        gain = max(min(gain + log(weight, up=False), F(10**4)), F(-(10**4)))
        near = DOWN.exp(DOWN.divide(gain.numerator, gain.denominator))
        wealth = DOWN.add(wealth, DOWN.next_minus(near) if gain > -(10**4) else 0)
    return -log(F(wealth), up=False) if wealth else F(0)


def mean_tail(losses: Losses, max_weight: float, u: float, a: float, h: float, last: int) -> F:
    """`mean` and `ratio`: Gaffke's tail at u, bounded by a short sum that holds for any a, h, K.

    `slack` exceeds the rounding error of every ln M: see "Rounding in the sum" in docs/bounds.md.
    """
    slopes = [(weight * (x - u), c) for (x, weight), c in losses.histogram.items() if weight]
    slopes.append((max_weight * (1 - u), 1))
    most = min(max(FEW_TERMS, MOST_WORK // len(slopes)), MOST_TERMS)
    is_tame = all(2.0**-100 < x < 2.0**100 for x in (a, h)) and 1 <= whole(last) <= most
    require(is_tame and all(1 - a * w >= 2.0**-30 for w, _ in slopes), "a witness is out of range")

    def log_m(t: float) -> complex:
        logs = [c * complex_log(complex(1 - a * w, -t * w)) for w, c in slopes]
        return -complex(math.fsum(x.real for x in logs), math.fsum(x.imag for x in logs))

    peak = log_m(0).real
    terms = [complex_exp(log_m(k * h) - peak) * h / complex(a, k * h) for k in range(last + 1)]
    terms[0] /= 2
    at_end = [(c, 1 - a * w, (last * h * w / (1 - a * w)) ** 2) for w, c in slopes]
    decay = math.fsum(c * z / (1 + z) for c, _, z in at_end)
    cut_off = math.exp(log_m(last * h).real - peak) / decay
    scale = math.fsum(c * (2 + 1 / b + abs(math.log(b)) + math.log1p(z)) for c, b, z in at_end)
    slack = ROUNDING * (scale + 256)
    sizes = math.fsum(map(abs, terms)) + cut_off
    total = math.fsum(x.real for x in terms) + cut_off + math.expm1(slack) * sizes
    return F(peak + math.log(total / math.pi) + slack)


def tail_of(file: File, claim: Claim, losses: Losses) -> Callable[[F], F] | None:
    """The tail that applies. None stands for `mean_tail`, which needs a witness."""
    total, rows = F(losses.total), losses.rows
    if claim.about.kind == "sequential":
        return partial(betting_tail, losses)
    if claim.about.kind == "floor":
        is_grouped, right = file.schema.group is not None, rows - total
        return (
            partial(kl_tail, right, rows)
            if is_grouped
            else partial(binomial_tail, int(right), rows)
        )
    if file.lot_size is not None:
        return partial(lot_tail, int(total), rows, file.lot_size)
    is_binomial = file.weight is None and all(x in (0, 1) for x, _ in losses.histogram)
    return partial(binomial_tail, losses.histogram.get((1, 1), 0), rows) if is_binomial else None


def check_bound(file: File, claim: Claim, losses: Losses, level: F) -> None:
    """Obligation 6. A floor is judged as a ceiling on 1 − the loss."""
    is_floor, is_test = "lower" in claim.says, claim.says.get("mode") == "test"
    ceiling = 1 - F(claim.bound) if is_floor else F(claim.bound)
    tail, witness = tail_of(file, claim, losses), claim.says.get("witness")
    if tail is None and witness is not None:
        u, most = witness[0], file.max_weight or 1.0
        holds = 0 < u <= ceiling and u < 1 and mean_tail(losses, most, *witness) <= level
        is_tight = claim.bound == (float_below(1 - F(u)) if is_floor else u)
    else:
        holds = ceiling == 1 or (tail is not None and tail(ceiling) <= level)
        inside = ceiling - LOOSENESS * min(ceiling, 1 - ceiling) - ROUNDING_ROOM
        is_tight = witness is None and (tail is None or inside <= 0 or tail(inside) > level)
    require(holds, f"the bound of {claim} does not follow from its counts")
    require(is_tight or is_test, f"the bound of {claim} is not the one that its counts give")


# ======== 6. The kinds of claim ("Claims", "Targets") ========

CEILINGS = ("error", "cost", "answered error")  # The figures for which lower is better.
MONOTONE = ("sensitivity", "specificity", "cover")  # They move one way with a cut or half-width.
TEST_SHARE = F(15, 16)  # Of a target's chance. The rest pays for a limit, should the test fail.
FLOOR_DEPTHS = 4
FLOOR_ROWS = 40_000  # The floor of a longer table is searched on a random part of about this size.
BRIER_STEPS = 2**15


class Terms(NamedTuple):
    """A claim's set, its theorem, its share of that set, its mass and its units."""

    together: str
    theorem: str
    share: F
    mass: F
    losses: Losses


def error_claim(check: "Checker", claim: Claim) -> Terms:
    model = check.file.models[claim.about.model or 0]
    theorem = "lot" if check.file.lot_size else "occam-binomial" if model.has_answers else "mean"
    return Terms("error", theorem, F(1), check.mass(model), check.count(claim, own_loss(model)))


def loss_floor_claim(check: "Checker", claim: Claim) -> Terms:
    return error_claim(check, claim)._replace(together="loss floor")


def class_claim(check: "Checker", claim: Claim) -> Terms:
    """A threshold that one class's scores alone have set is a fixed one for the other class."""
    file, label = check.file, claim.about.label
    mass = check.mass(file.model, with_cut=ranked_label(file) in (None, label))
    losses = check.count(claim, lambda truth, answer, _: (truth == label, answer != label))
    share = F(1, len(file.schema.labels) * (1 + has_rest(file)))
    return Terms("classes", "per-class", share, mass, losses)


def rest_claim(check: "Checker", claim: Claim) -> Terms:
    file = check.file
    losses = check.count(claim, figure_loss(file, "specificity"))
    share = F(1, 2 * len(file.schema.labels))
    return Terms("classes", "per-class", share, check.mass(file.model), losses)


def precision_claim(check: "Checker", claim: Claim) -> Terms:
    file, label = check.file, claim.about.label
    losses = check.count(claim, lambda truth, answer, _: (answer == label, truth != label))
    share = F(1, len(file.schema.labels))
    return Terms("precision", "per-leaf", share, check.mass(file.model), losses)


def rule_claim(check: "Checker", claim: Claim) -> Terms:
    rule = claim.about.rule or 0
    losses = check.count(claim, lambda truth, answer, output: (output == rule, answer != truth))
    return Terms("rules", "per-leaf", F(1), check.rule_masses[rule], losses)


def subgroup_claim(check: "Checker", claim: Claim) -> Terms:
    model, share = check.file.model, F(1, len(check.subgroups))
    theorem = "per-leaf" if model.has_answers else "mean"
    return Terms(
        "subgroups", theorem, share, check.mass(model), check.count(claim, own_loss(model))
    )


def figure_claim(check: "Checker", claim: Claim) -> Terms:
    figure = str(claim.about.figure)
    theorem = "mean" if figure == "cost" else "per-leaf"
    losses = check.count(claim, figure_loss(check.file, figure))
    return Terms(figure, theorem, F(1), check.mass(check.file.model), losses)


def target_claim(check: "Checker", claim: Claim) -> Terms:
    """A `limit` pays for its cut. A `test` or a `rank` does not, since its ceiling is preset.

    Subgroups do not divide the share: a target is wrong only if its worst subgroup's claim is.
    """
    file, model, figure = check.file, check.file.model, str(claim.about.figure)
    mode, run = claim.says.get("mode", "limit"), whole(claim.says.get("run", 0))
    loss, share = figure_loss(file, figure), F(1, len(tested(file)))
    losses, mass = check.count(claim, loss), check.mass(model, with_cut=mode == "limit")
    may_test = model.tuned and (figure in MONOTONE or (file.is_plain and bool(model.cuts)))
    if ranked_label(file) is not None:
        shares = {"rank": share}
    elif may_test and figure != "cover":
        shares = {"test": share * TEST_SHARE, "limit": share * (1 - TEST_SHARE)}
    else:
        shares = {"test" if may_test else "limit": share}
    has_run = mode == "test" and figure not in MONOTONE
    require(mode in shares and bool(run) == has_run, f"{claim} cannot be reached in that way")
    ways = {(c.says.get("mode"), c.says.get("run")) for c in file.claims_of_goal[figure]}
    require(len(ways) == 1, f"{claim} is not reached in the same way in each subgroup")
    chance, most = check.chance(model, shares[mode], mass), allowed(file, figure)
    if mode == "test":
        same(f"the preset ceiling of {claim}", claim.bound, most)
    if mode == "rank":
        losses = ranked_losses(check, claim, losses, log(chance, up=False))
    if has_run:
        mass *= run_weight(check, claim, loss, chance)
    theorem = "per-leaf" if mode == "limit" else "threshold"
    return Terms("targets", theorem, shares[mode], mass, losses)


def run_weight(check: "Checker", claim: Claim, loss: Loss, chance: F) -> F:
    """Each cut of a run must pass at the weight of the run so far. The last is the model's."""
    model, run, carried = check.file.model, claim.says["run"], F(0)
    order = range(len(model.cuts))[:: -1 if claim.about.figure == "npv" else 1]
    end = order.index(model.cuts.index(model.cut)) + 1
    require(run <= end and model.cut_weights[order[end - run]], f"the run of {claim} has no start")
    for place in order[end - run : end]:
        carried += F(model.cut_weights[place], CUT_TOTAL)
        losses = check.count(claim, loss, replace(model, cut=model.cuts[place]))
        tail = binomial_tail(int(losses.total), losses.rows, F(claim.bound))
        require(tail <= log(chance * carried, up=False), f"a cut in the run of {claim} fails")
    return carried


def ranked_losses(check: "Checker", claim: Claim, seen: Losses, level: F) -> Losses:
    """The most errors that meet the target (or 0), and a threshold just past that many scores."""
    file, label, k = check.file, str(ranked_label(check.file)), whole(claim.says["errors"])
    most = F(allowed(file, str(claim.about.figure)))
    meets = [binomial_tail(errors, seen.rows, most) <= level for errors in (k, k + 1)]
    require((meets[0] or not k) and not meets[1], f"{claim} does not allow the preset errors")
    scores = sorted(check.found.scores(label, None))
    threshold = ranked_threshold(scores, k, label == file.positive) if scores else 0
    is_set = file.model.cut.threshold == threshold and seen.total <= k
    require(is_set, f"the threshold is not the one that the scores of {label!r} give")
    return mistakes(k, seen.rows)


def ranked_threshold(scores: list[float], k: int, is_positive: bool) -> Decimal:
    """Any rule would do that reads one class's scores alone. This one gives a short decimal."""
    digits = range(3, 18)
    if is_positive:
        edge = scores[k]
        below = max((score for score in scores if score < edge), default=-math.inf)
        rounded = (Context(d, ROUND_FLOOR).plus(Decimal(repr(edge))) for d in digits)
        return next((cut for cut in rounded if float(cut) > below), Decimal("NaN"))
    edge = scores[-1 - k]
    if abs(edge) < 2**52 and all(math.isinf(score) or score.is_integer() for score in scores):
        return Decimal(repr(edge + 1))
    above = min((score for score in scores if score > edge), default=math.inf)
    rounded = (Context(d).next_plus(Decimal(repr(edge))) for d in digits)
    fallback = Decimal(repr(min(above, edge + max(abs(edge), 1.0))))
    return next((cut for cut in rounded if edge < float(cut) <= above), fallback)


def auc_claim(check: "Checker", claim: Claim) -> Terms:
    """Each class is dealt into blocks in hash order. A block loses its wrongly ordered pairs."""
    scale, subgroup = check.scale, claim.about.subgroup
    highs, lows = (check.found.scores(x, subgroup) for x in (scale.positive, scale.otherwise))
    blocks, pairs, halves = min(len(highs), len(lows)), Counter[int](), Counter[int]()
    for place in range(max(len(highs), len(lows)) if blocks else 0):
        high, low = highs[place % len(highs)], lows[place % len(lows)]
        pairs[place % blocks] += 1
        halves[place % blocks] += 2 * (high < low) + (high == low)
    units = Counter((-(-halves[block] * STEPS // (2 * n)), 1.0) for block, n in pairs.items())
    lows.sort()
    right = sum(bisect_left(lows, high) + bisect_right(lows, high) for high in highs)
    seen = float_below(F(right, 2 * len(highs) * len(lows))) if blocks else None
    same(f"the AUC seen by {claim}", claim.says.get("auc_seen"), seen)
    return risk_terms(check, claim, "auc", "auc", 1, losses_from(units))


def brier_claim(check: "Checker", claim: Claim) -> Terms:
    scale, label = check.scale, claim.about.label

    def loss(truth: str, _answer: str, score: float) -> tuple[bool, float]:
        miss = abs(scale.risk(score) - (truth == scale.positive))
        return label in (None, truth), (math.ceil(miss * BRIER_STEPS) / BRIER_STEPS) ** 2

    losses = check.found.losses(claim, check.file.model, loss, scale.link == "bands")
    return risk_terms(check, claim, "brier", "mean", len(strata(check.file)), losses)


def band_claim(check: "Checker", claim: Claim) -> Terms:
    """The share of positives in a band; or, with a label, the share of that class in the band."""
    scale, label = check.scale, claim.about.label

    def loss(truth: str, _answer: str, score: float) -> tuple[bool, float]:
        inside = scale.band(score) == claim.about.band
        return (inside, truth == scale.positive) if label is None else (truth == label, inside)

    parts = 2 * (len(scale.edges) + 1) * len(strata(check.file))
    losses = check.found.losses(claim, check.file.model, loss, True)
    return risk_terms(check, claim, "bands", "per-leaf", parts, losses)


def risk_terms(
    check: "Checker", claim: Claim, name: str, theorem: str, parts: int, losses: Losses
) -> Terms:
    """No cut enters these claims. Those about the subgroups are a set of their own."""
    if claim.about.subgroup is not None:
        name, parts = f"subgroup {name}", parts * len(check.subgroups)
    return Terms(name, theorem, F(1, parts), check.mass(check.file.model, with_cut=False), losses)


def floor_claim(check: "Checker", claim: Claim) -> Terms:
    """Its count is the search's word. It bounds the trees' rate of being right, with no code."""
    file, depth, errors = check.file, whole(claim.says["depth"], 1), claim.says["errors"]
    require(depth <= FLOOR_DEPTHS and 0 <= errors <= claim.rows <= file.units, f"{claim} is unpaid")
    fewest = file.units if file.units <= FLOOR_ROWS else 0.95 * FLOOR_ROWS
    require(claim.rows >= fewest, f"{claim} counts too few rows")
    for other in file.claims:
        if other.about.kind == "error" and is_tree(file.models[other.about.model or 0].form, depth):
            require(claim.bound <= other.bound, "its floor is above the ceiling of such a tree")
    losses = Losses(claim.rows, errors if file.schema.group else whole(errors), {})
    return Terms("floor", "best-in-class", F(1, FLOOR_DEPTHS), F(1), losses)


def sequential_claim(check: "Checker", claim: Claim) -> Terms:
    file, loss, target = check.file, own_loss(check.file.model), as_written(claim.says["max_error"])
    mass = check.mass(file.model)
    level = log(check.chance(file.model, F(1), mass), up=False)

    def rounded(truth: Any, answer: str, output: float) -> tuple[bool, float]:
        return True, coarse(math.ceil(loss(truth, answer, output)[1] * STEPS))

    def verdict(losses: Losses) -> str:
        if betting_tail(losses, target) <= level:
            return "shown"
        return "refuted" if betting_tail(losses, target, against=True) <= level else "keep going"

    is_goal = all(math.isclose(in_units(file, target), goal) for goal in file.goals.values())
    require(0 < target < 1 and is_goal, f"{claim} does not test the target")
    at_stop, at_end = (
        check.count(replace(claim, rows=n), rounded) for n in (claim.rows, file.units)
    )
    same("the verdict", claim.says["verdict"], verdict(at_stop))
    is_contradicted = {verdict(at_stop), verdict(at_end)} == {"shown", "refuted"}
    same("whether all rows contradict it", claim.says.get("contradicted", False), is_contradicted)
    return Terms("sequential", "sequential", F(1), mass, at_stop)


KINDS: dict[str, Callable[["Checker", Claim], Terms]] = {
    "error": error_claim,
    "loss floor": loss_floor_claim,
    "class": class_claim,
    "rest": rest_claim,
    "precision": precision_claim,
    "rule": rule_claim,
    "subgroup": subgroup_claim,
    "figure": figure_claim,
    "target": target_claim,
    "auc": auc_claim,
    "brier": brier_claim,
    "band": band_claim,
    "floor": floor_claim,
    "sequential": sequential_claim,
}

# ======== 7. What was asked for ("Requests", "Losses", "The list of claims") ========

MOST_UNITS = 10**15
GOALS = ("error", "sensitivity", "specificity", "precision", "npv", "answered error", "cover")


def own_loss(model: Model) -> Loss:
    """A mistake; or the absolute error, or the loss that is given, over the width of the range."""
    if model.schema.range is None:
        return lambda truth, answer, _: (True, answer != truth)
    low, high = model.schema.range
    if model.form == BlackBox("losses", None):
        return lambda truth, _answer, _output: (True, (truth - low) / (high - low))
    return lambda truth, _, x: (True, 1.0 if math.isnan(x) else abs(x - truth) / (high - low))


def figure_loss(file: File, figure: str) -> Loss:
    if figure == "cover":
        assert file.model.half_width is not None
        reach = float(file.model.half_width)
        return lambda truth, _, x: (True, not x - reach <= truth <= x + reach)
    yes, cost = file.positive, float(file.cost or 1)
    not_cleared, dearer = (yes, REFER), max(cost, 1.0)
    losses: dict[str, Loss] = {
        "sensitivity": lambda truth, answer, _: (truth == yes, answer != yes),
        "specificity": lambda truth, answer, _: (truth != yes, answer in not_cleared),
        "precision": lambda truth, answer, _: (answer == yes, truth != yes),
        "npv": lambda truth, answer, _: (answer not in not_cleared, truth == yes),
        "f1": lambda truth, answer, _: (truth == yes or answer in not_cleared, answer != truth),
        "coverage": lambda _truth, answer, _: (True, answer == REFER),
        "answered error": lambda truth, answer, _: (answer != REFER, answer != truth),
        "cost": lambda truth, answer, _: (
            True,
            (cost * (answer != yes) if truth == yes else answer in not_cleared) / dearer,
        ),
    }
    return losses[figure]


def tested(file: File) -> list[str]:
    """The goals that get claims of their own. The rest are read off the other claims."""
    is_derived = file.prevalence is not None and not file.goals.keys() <= set(MONOTONE)
    return [] if is_derived else [figure for figure in file.goals if figure != "error"]


def ladder_of(file: File) -> str:
    has_run = file.task != "risk" and {"precision", "npv"} & set(tested(file))
    return "run of cuts" if has_run else file.task


def allowed(file: File, figure: str) -> float:
    """The most loss that meets a goal, whether that is read as a decimal or as a float."""
    readings = file.goals[figure], F(float(file.goals[figure]))
    return float_below(min(readings) if figure in CEILINGS else 1 - max(readings))


def ranked_label(file: File) -> str | None:
    """The class whose scores alone set the threshold, if there is one."""
    model, scale = file.model, file.model.scale
    if scale is None or not (model.tuned and file.is_plain) or model.cuts or file.by is not None:
        return None
    labels = {"sensitivity": scale.positive, "specificity": scale.otherwise}
    return labels.get(tested(file)[0]) if len(tested(file)) == 1 else None


def has_rest(file: File) -> bool:
    return len(file.schema.labels) > 2 and file.positive is not None


def has_mean_loss(file: File, model: Model) -> bool:
    """Whether the rows' mean loss is bounded, and says anything of the population's."""
    return file.prevalence is None and (model.has_answers or file.schema.range is not None)


def strata(file: File) -> list[str | None]:
    return [None] if file.prevalence is None else [*file.schema.labels]


def is_tree(form: Form, depth: int) -> bool:
    """Whether a form's answers are those of a tree in the class that a floor speaks of."""
    if not isinstance(form, Branch):
        return isinstance(form, Leaf)
    is_split = depth > 0 and len(form.when) == 1 and len(form.when[0].keys) <= 1
    return is_split and is_tree(form.then, depth - 1) and is_tree(form.otherwise, depth - 1)


def check_request(file: File) -> None:
    """Refuse what no theorem here covers."""
    schema, model, goals, labels = file.schema, file.model, file.goals, file.schema.labels
    is_sequential, by_classes = file.method == "sequential", file.prevalence is not None
    samplings = (schema.group, file.weight, file.prevalence, file.lot_size, is_sequential or None)
    is_bare = file.by is None and file.cost is None and goals.keys() <= {"error"}
    about_positives = by_classes or file.cost is not None or goals.keys() & set(GOALS[1:5])
    is_classifier = file.task == "classification"
    rules = {
        "δ": 0 < file.delta <= HALF,
        "size": file.units <= MOST_UNITS,
        "task": file.task in (("classification", "risk") if labels else ("regression",))
        and (file.task != "risk" or model.scale),
        "positive label": file.positive in labels
        or not (about_positives or file.positive is not None),
        "score": not (model.scale and (model.tuned or not is_classifier))
        or file.positive in (model.scale.positive, *[None] * is_classifier),
        "targets": goals.keys() <= set(GOALS)
        and len(goals) == len(file.saved["targets"])
        and all(0 < goals[figure] < 1 for figure in goals.keys() - {"error"})
        and (model.has_answers or goals.keys() <= {"error", "cover"})
        and ("cover" not in goals or model.half_width is not None),
        "interval": model.half_width is None or not model.tuned or "cover" in goals,
        "cost": file.cost is None or file.cost > 0,
        "subgroups": file.by is None or schema.kinds[file.by] != "dropped",
        "ways of sampling": sum(way is not None for way in samplings) <= 1,
        "weights": (file.weight, file.max_weight) == (None, None)
        or (schema.kinds[str(file.weight)] == "number" and 1e-12 <= (file.max_weight or 0) <= 1e12),
        "prevalence": file.prevalence is None
        or (
            (0 < file.prevalence < 1 and len(labels) == 2 and file.by is None)
            and "answered error" not in goals
        ),
        "lot": file.lot_size is None
        or (
            (file.method == "fixed" and is_classifier and is_bare)
            and whole(file.lot_size, 1) >= file.units
        ),
        "sequential test": not is_sequential or (is_bare and has_mean_loss(file, model)),
        "bare counts": file.saved["schema"] is not None
        or (file.method == "fixed" and is_bare and model.form == BlackBox("counts", None)),
    }
    for name, holds in rules.items():
        require(holds, f"no theorem covers what it asks for: see its {name}")


def planned(file: File, subgroups: list[str]) -> Iterator[About]:
    """Obligation 4: every claim that the file must make, in order. No count enters the list."""
    model, scopes = file.model, [None, *subgroups]
    if file.method == "sequential":
        yield About("sequential")
        return
    for index, each in enumerate(file.models):
        if has_mean_loss(file, each):
            yield About("error", index)
    if model.form == BlackBox("losses", None):
        yield About("loss floor", side="lower")
    is_shrunk = all(claim.about.kind in ("error", "floor") for claim in file.claims)
    is_shrunk = is_shrunk and not (file.goals or file.cost or subgroups)
    if not (file.lot_size or file.saved["schema"] is None or is_shrunk):
        yield from planned_for_answers(file, subgroups)
        for figure, name in product(tested(file), scopes):
            yield About("target", subgroup=name, figure=figure)
        yield from planned_for_risks(file, scopes)


def planned_for_answers(file: File, subgroups: list[str]) -> Iterator[About]:
    model, labels = file.model, file.schema.labels
    has_mean = has_mean_loss(file, model)
    if model.has_answers:
        yield from (About("class", label=label) for label in labels)
    if has_rest(file):
        yield About("rest", label=file.positive)
    if has_mean:
        yield from (About("precision", label=label) for label in labels)
        if not (model.scale or isinstance(model.form, BlackBox)):
            yield from (About("rule", rule=rule) for rule in range(len(model.rule_labels)))
        yield from (About("subgroup", subgroup=name) for name in subgroups)
    figures = {
        "npv": file.positive is not None,
        "f1": file.positive is not None and file.schema.group is None,
        "cost": file.cost is not None,
        "coverage": model.refers or "answered error" in file.goals,
        "answered error": model.refers and "answered error" not in file.goals,
    }
    if has_mean and labels:
        yield from (About("figure", figure=name) for name in figures if figures[name])
    if model.half_width is not None and not model.tuned and "cover" not in file.goals:
        yield About("figure", figure="cover")


def planned_for_risks(file: File, scopes: list[str | None]) -> Iterator[About]:
    model = file.model
    if file.task == "risk" and model.scale:
        yield from (About("auc", subgroup=name) for name in scopes if file.is_plain)
        for name, label in product(scopes, strata(file) if model.scale.link != "none" else ()):
            yield About("brier", subgroup=name, label=label)
        bands = range(len(model.scale.edges) + 1)
        for name, band, label, side in product(scopes, bands, strata(file), ("lower", "upper")):
            yield About("band", subgroup=name, side=side, label=label, band=band)


# ======== 8. The summary ("The summary", "Assumptions") ========

FLOOR_FIGURES = ("sensitivity", "specificity", "precision", "npv", "f1", "coverage", "cover")
# The keys of `certificate` that are not worked out from its claims.
REQUEST_KEYS = (
    "method task rows groups positive cost by prevalence weight max_weight lot_size tried seed "
    "split_seed fingerprint claims assumptions warnings"
)
CONTRADICTED = (
    "Do not rely on this: all the labels together give the opposite answer, so they look sorted "
    "or drifting."
)
QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')  # A column's name, as a JSON string.


def in_units(file: File, loss: F) -> F:
    low, high = file.schema.range or (0, 1)
    return loss * F(high - low) + (F(low) if file.model.form == BlackBox("losses", None) else 0)


def in_terms(file: File, figure: str, loss: F) -> float:
    """A figure as users know it, from a ceiling on the loss behind it."""
    if figure == "error":
        return float_above(in_units(file, loss))
    if figure == "cost":
        return float_above(loss * max(file.cost or F(1), F(1)))
    if figure == "f1":
        return float_below(2 * (1 - loss) / (2 - loss))
    return float_above(loss) if figure in CEILINGS else float_below(1 - loss)


def part_of(these: F, others: F) -> F:
    return these / (these + others) if others else F(1)


def class_share(file: File, label: str | None) -> F:
    if label is None or file.prevalence is None:
        return F(1)
    return file.prevalence if label == file.positive else 1 - file.prevalence


def figures_of(file: File, overall: list[Claim]) -> dict[str, float]:
    """From the claims about the model on all rows. A later claim overrules an earlier one."""
    losses: dict[str, F] = {}
    for claim in (claim for claim in overall if claim.about.side == "upper"):
        kind, label, ceiling = claim.about.kind, claim.about.label, F(claim.bound)
        if kind in ("error", "sequential", "figure", "target"):
            losses[claim.about.figure or "error"] = ceiling
        elif kind in ("class", "rest") and file.positive is not None:
            is_positive = kind == "class" and label == file.positive
            losses["sensitivity" if is_positive else "specificity"] = ceiling
        elif kind == "precision" and label == file.positive:
            losses["precision"] = ceiling
    classes = {c.about.label == file.positive: c.bound for c in overall if c.about.kind == "class"}
    if file.prevalence is not None and classes:  # Bayes' rule, on limits that hold together.
        share, cost = file.prevalence, file.cost or F(1)
        missed, alarms = share * F(classes[True]), (1 - share) * F(classes[False])
        losses["error"] = missed + alarms
        losses["precision"] = part_of(alarms, share - missed)
        losses["npv"] = part_of(missed, 1 - share - alarms)
        losses["f1"] = part_of(missed + alarms, share - missed)
        if file.cost is not None:
            losses["cost"] = (cost * missed + alarms) / max(cost, F(1))
    return {figure: in_terms(file, figure, loss) for figure, loss in losses.items()}


def bands_of(file: File, claims: list[Claim]) -> Iterator[Json]:
    scale, sides = (
        file.model.scale,
        {(c.about.band, c.about.label, c.about.side): c for c in claims},
    )
    assert scale is not None
    for band in range(len(scale.edges) + 1):
        risk = float(scale.risks[band]) if scale.risks else None
        if file.prevalence is None:
            low, high = sides[band, None, "lower"], sides[band, None, "upper"]
            figures = low.bound, high.bound, high.rows, high.says["errors"]
        else:
            labels = scale.positive, scale.otherwise
            least, most = (
                [F(sides[band, label, side].bound) * class_share(file, label) for label in labels]
                for side in ("lower", "upper")
            )
            rows = [sides[band, label, "upper"].says["errors"] for label in labels]
            lower, upper = 1 - part_of(most[1], least[0]), part_of(most[0], least[1])
            figures = float_below(lower), float_above(upper), sum(rows), rows[0]
        yield dict(zip(("lower", "upper", "rows", "positives"), figures, strict=True), risk=risk)


def summary_of(file: File, overall: list[Claim], figures: dict[str, float]) -> Json:
    of_kind: dict[str, list[Claim]] = {kind: [] for kind in KINDS}
    for claim in overall:
        of_kind[claim.about.kind].append(claim)
    head = next((c.says for c in of_kind["error"] + of_kind["sequential"]), {})
    floors = [float_below(in_units(file, F(c.bound))) for c in of_kind["loss floor"]]
    aucs = [min(float_below(1 - F(c.bound)), c.says.get("auc_seen", 0.0)) for c in of_kind["auc"]]
    briers = [F(c.bound) * class_share(file, c.about.label) for c in of_kind["brier"]]
    parts = of_kind["class"] or of_kind["band"] or of_kind["target"] or of_kind["figure"]
    counted = {c.about.label or c.place: c.rows for c in parts if c.about.side == "upper"}
    half_width = file.model.half_width
    return {
        "confidence": float(1 - file.delta),
        "rows_counted": head.get("rows", sum(counted.values())),
        "errors": head.get("errors"),
        "bits": head.get("bits"),
        "error_lower": floors[0] if floors else None,
        "error_floor": next((c.bound for c in file.claims if c.about.kind == "floor"), None),
        **{f"{name.replace(' ', '_')}_upper": figures.get(name) for name in CEILINGS},
        **{f"{name}_lower": figures.get(name) for name in FLOOR_FIGURES},
        "half_width": None if half_width is None else float(half_width),
        "auc_lower": aucs[0] if aucs else None,
        "brier_upper": float_above(sum(briers, F(0))) if briers else None,
        "bands": list(bands_of(file, of_kind["band"])) if of_kind["band"] else None,
    }


def sampling_of(file: File) -> Iterator[str]:
    units = "groups" if file.schema.group else "rows"
    if file.lot_size is not None:
        yield f"These rows are a simple random sample of a lot of {file.lot_size:,} items."
    elif file.prevalence is not None:
        yield (
            "Each class's rows and future ones are independent draws from that class, and "
            f"positives are a share {float(file.prevalence)!r} of future rows."
        )
    elif file.weight is not None:
        yield (
            "These rows are independent draws from one source, weighting them by "
            f"{json.dumps(file.weight)} gives future rows, and no weight can exceed "
            f"{file.max_weight!r}."
        )
    else:
        yield f"These {units} and future ones are independent draws from one source."


def assumptions_of(file: File) -> Iterator[str]:
    """What a certificate takes on trust, in the words in which it must say so."""
    tried = file.tried
    yield from sampling_of(file)
    if not file.is_fixed:
        yield (
            "The columns, their kinds and the labels were set without looking at these rows: "
            "no column was removed from the file or derived after a look."
        )
    elif tried == 1:
        yield "The model was fixed before these rows were seen."
    else:
        yield (
            f"All {tried:,} models tried were fixed before these rows were seen. "
            "Picking the best is paid for; tuning against these rows is not."
        )
    if file.is_seeded:
        runs = "one run" if tried == 1 else f"at most {tried:,} runs"
        yield f"This result was picked from {runs}: other seeds or options count as runs."
    if file.method == "sequential":
        yield "The rows are in the order in which they were labelled."
    if file.schema.range is not None:
        yield "The declared range was set in advance, and holds for future rows too."
    if file.by is not None and file.schema.group:
        yield f"The list of subgroups in {json.dumps(file.by)} was set in advance."
    elif file.by is not None:
        yield f"The subgroups of {json.dumps(file.by)} were set without looking at the errors."
    if file.is_seeded:
        yield "The digest of the rows, which seeds their split, acts as a random draw."
    if file.method in ("ladder", "holdout"):
        yield "No option, dropped column or order of columns was picked by studying these rows."
    if file.method != "sequential":
        yield "The number of rows was set in advance: a look at fewer counts as another run."
    if file.goals or file.cost is not None or file.positive is not None:
        yield "Any targets, cost and positive label were set before these rows were seen."


def reading_of(file: File) -> Iterator[str]:
    """The file's own word on which rows count, and on what they hold. Typed cells hide it."""
    options, schema = file.saved.get("file") or {}, file.schema
    if place := [f"{key} {options[key]!r}" for key in ("sheet", "header_row") if key in options]:
        yield f"The table is the one at {', '.join(place)}."
    if schema.group is not None:
        yield f"Rows with one value of {json.dumps(schema.group)} are a group."
    if everywhere := options.get("missing_value", []):
        yield f"{names_of(everywhere, ' or ')} in any column means a missing value."
    for name, entry in schema.fields.items():
        if marks := [mark for mark in entry.get("missing", ()) if mark not in everywhere]:
            yield f"{names_of(marks, ' or ')} in {json.dumps(name)} means a missing value."


def unpaid_choices(file: File) -> Iterator[str]:
    """What no code pays for, though it could hold the counted rows' labels."""
    model, options = file.model, (file.saved["search"] or {}).get("options") or {}
    if file.method in ("ladder", "holdout"):
        keys, blind = ("increasing", "decreasing", "require"), "set without looking at these rows"
        if ordered := [name for name, entry in file.schema.fields.items() if entry.get("order")]:
            yield f"The order of the categories in {names_of(ordered)} was {blind}."
        if bound := [name for key in keys for name in options.get(key) or ()]:
            yield f"The constraints on {names_of(bound)} were {blind}."
    if file.is_fixed and model.scale:
        # A replay accepts bands that came with a score if rows were reserved for its cuts.
        given = {
            "bands": model.scale.edges and (file.method != "reserved" or model.cuts),
            "threshold": model.cut.threshold is not None and not model.tuned,
        }
        for part in filter(given.get, given):
            yield f"Any {part} that came with the score did not come from these rows."


def names_of(names: list[str], between: str = ", ") -> str:
    return between.join(map(json.dumps, dict.fromkeys(names)))


def check_summary(file: File, found: Evidence) -> None:
    """Obligation 7."""
    certificate = file.certificate
    overall = [c for c in file.claims if c.about.model == 0 and c.about.subgroup is None]
    figures = figures_of(file, overall)
    summary = summary_of(file, overall, figures)
    for name in certificate.keys() - REQUEST_KEYS.split() | summary.keys():
        same(name, certificate[name], summary[name])
    is_undone = file.claims[0].says.get("contradicted", False)
    for target in file.saved["targets"]:
        figure, wanted = target["figure"], target["wanted"]
        own = [claim.bound for claim in file.claims_of_goal[figure]]
        reached = in_terms(file, figure, F(max(own))) if own else figures[figure]
        met = (reached <= wanted if figure in CEILINGS else reached >= wanted) and not is_undone
        same("a target's figure and outcome", (target["reached"], target["met"]), (reached, met))
    is_warned = CONTRADICTED in texts(certificate["warnings"])
    require(is_warned or not is_undone, "a warning was removed")
    said = (  # A name has several spellings in JSON, so compare it in one.
        QUOTED.sub(lambda name: json.dumps(json.loads(name[0])), text)
        for text in texts(certificate["assumptions"])
    )
    for sentence in assumptions_of(file):  # In order. It may assume more.
        require(sentence in said, f"it must assume: {sentence}"[:-1])
    if baseline := file.saved["baseline"]:
        most = max(found.label_rows.values())
        same("the rows of the commonest label", found.label_rows.get(baseline["label"]), most)
        same("the baseline", baseline["errors"], found.rows - most)


# ======== 9. The judgement ========

OWN_THEOREMS = ("threshold", "auc", "lot", "sequential")

COUNTS_NOT_CHECKED = "the counts themselves: they came with no table"
MENU_NOT_CHECKED = "that the models put forward came from the design rows alone"
RESERVED_NOT_CHECKED = "that the bands and cuts placed for it came from the reserved rows alone"
FLOOR_NOT_CHECKED = "that no tree of the floor's class makes fewer errors than its count"
OPTIMUM_NOT_CHECKED = "that no model has a lower ceiling"
TEXT_NOT_CHECKED = "that the printed text says the same as the saved form"
CEILING_RESTS_ON = (COUNTS_NOT_CHECKED, MENU_NOT_CHECKED, RESERVED_NOT_CHECKED)


class Checker:
    """`gather` reads the rows; `judge` raises `Rejected` unless the file meets every obligation."""

    def __new__(cls, saved: Json) -> Any:
        return format_1.Checker(saved) if saved["version"] == 1 else super().__new__(cls)

    def __init__(self, saved: Json) -> None:
        self.saved, self.file = saved, File(saved)
        check_request(self.file)
        self.rungs = preset_rungs(self.file.method, ladder_of(self.file), self.file.units)
        require(all(model.rung < len(self.rungs) for model in self.file.models), "unknown rung")

    def gather(self, header: list[str], records: Iterable[list[str]]) -> Evidence:
        return Table(self.file, header, records).found

    def judge(self, found: Evidence | None) -> None:
        """`found` is None only for bare counts."""
        file = self.file
        if self.saved["schema"] is None:
            counts = mistakes(file.certificate["errors"], file.units)
            found = Evidence([], file.units, lambda *_: counts)
        assert found is not None
        self.found = found
        self.check_table()
        self.check_split()
        self.masses = {m: model_mass(file, m, self.rungs[m.rung], found) for m in file.models}
        self.check_list()
        for claim in file.claims:
            self.check_claim(claim)
        check_summary(file, found)

    def check_table(self) -> None:
        """Obligation 1."""
        certificate, found = self.file.certificate, self.found
        same("the number of labelled rows", certificate["rows"], found.rows)
        is_same = certificate["fingerprint"] == found.fingerprint
        require(is_same, "these are not the rows that it was issued for: the fingerprint differs")
        same("the number of groups", certificate["groups"], found.groups)

    def check_split(self) -> None:
        """Obligation 2."""
        certificate, seed = self.file.certificate, self.found.split_seed
        same(
            "the split's seed", certificate["split_seed"], None if seed is None else f"{seed:016x}"
        )
        require(seed is not None or certificate["seed"] is None, "it has a seed but no split")
        same("the number of rungs", len(self.saved["rungs"]), len(self.rungs))
        for saved, rung, design in zip(
            self.saved["rungs"], self.rungs, self.found.design, strict=True
        ):
            says = [
                saved[key] for key in ("code", "share", "weight", "design_rows", "position_sum")
            ]
            same("a rung", says, [rung.code, str(rung.share), str(rung.weight), *design])
            totals = (0, MENU_TOTAL) if rung.code == "menu" else (0,)
            weights = [whole(weight, 1) for weight in saved["menu"]]
            require(sum(weights) in totals, "a menu's weights do not sum to 1")

    def check_list(self) -> None:
        """Obligation 4. Subgroups are listed in order as the file spells them, the missing last."""
        file, abouts = self.file, [claim.about for claim in self.file.claims]
        names = [about.subgroup for about in abouts if about.subgroup and file.by is not None]
        spelled = {file.schema.key(str(file.by), name): name for name in names}
        names = [spelled.get(key, key) for key in self.found.subgroups]
        self.subgroups = sorted(names, key=lambda name: (not name, name))
        plan, floor = list(planned(file, self.subgroups)), About("floor", None)
        is_population = file.weight is None and file.prevalence is None
        if abouts[-1] == floor and is_population and file.schema.labels and not file.is_fixed:
            plan.append(floor)
        for place, (about, wanted) in enumerate(zip(abouts, plan, strict=False)):
            require(
                about == wanted, f"claim {place + 1} is not the {wanted.kind} claim that is due"
            )
        same("the number of claims", len(abouts), len(plan))

    def check_claim(self, claim: Claim) -> None:
        """Obligation 5, and the claim's price."""
        file, says = self.file, claim.says
        together, theorem, share, mass, losses = KINDS[claim.about.kind](self, claim)
        if theorem not in OWN_THEOREMS and not file.is_plain:
            theorem = "grouped" if file.schema.group else "ratio"
        is_flipped = claim.about.side == "lower"
        errors = max(float_below(losses.rows - F(losses.total)), 0) if is_flipped else losses.total
        same(f"the rows and errors of {claim}", (claim.rows, says["errors"]), (losses.rows, errors))
        same(
            f"the set and theorem of {claim}",
            (says["together"], says["theorem"]),
            (together, theorem),
        )
        same(f"the δ of {claim}", as_written(says["delta"]), file.delta)
        model = None if claim.about.model is None else file.models[claim.about.model]
        chance = self.chance(model, share, mass)
        same(
            f"the weight of {claim}",
            says["weight"],
            str(self.chance(model, share, F(1)) / file.delta),
        )
        price = chance / file.delta
        bits = math.log2(price.denominator) - math.log2(price.numerator)
        require(math.isclose(says["bits"], bits, abs_tol=1e-9), f"{claim} must pay {bits} bits")
        require(
            ("weighted_mean" in says) == (file.weight is not None), f"{claim} has the wrong keys"
        )
        if file.weight is not None:
            cells = [(x, weight * units) for (x, weight), units in losses.histogram.items()]
            seen = sum(x * weight for x, weight in cells) / (sum(w for _, w in cells) or 1)
            is_seen = math.isclose(says["weighted_mean"], abs(is_flipped - seen), abs_tol=1e-9)
            require(is_seen, f"{claim} has the wrong weighted mean")
        check_bound(file, claim, losses, log(chance, up=False))

    # ---- What the kinds of claim ask for ----

    def chance(self, model: Model | None, share: F, mass: F) -> F:
        """The theorem's chance of failure. A floor is about no model, and is on no rung."""
        weight = 1 if model is None else self.rungs[model.rung].weight
        return self.file.delta * weight * share / self.file.tried * mass

    def mass(self, model: Model, with_cut: bool = True) -> F:
        return self.masses[model] * (cut_mass(model) if with_cut else 1)

    def count(self, claim: Claim, loss: Loss, model: Model | None = None) -> Losses:
        """For a claim about answers. Reserved rows cannot count if they shaped the answers."""
        model = model or self.file.models[claim.about.model or 0]
        by_bands = model.scale and model.scale.link == "bands" and model.cut.threshold is None
        return self.found.losses(claim, model, loss, bool(model.cuts or by_bands))

    @property
    def scale(self) -> Scale:
        assert self.file.model.scale is not None
        return self.file.model.scale

    @cached_property
    def rule_masses(self) -> list[F]:
        model = self.file.model
        return rule_masses(model, self.rungs[model.rung], self.masses[model])

    # ---- What it says of a file that passes ----

    def account(self) -> tuple[list[str], list[str]]:
        """What a successful judgement has checked, and what it has not."""
        file, has_table = self.file, self.saved["schema"] is not None
        is_designed = any(self.rungs[model.rung].share for model in file.models)
        checked = {
            "the fingerprint of the rows": has_table,
            "the split into design rows and counted rows": any(rung.share for rung in self.rungs),
            "every prediction and every count": has_table,
            "each claim's weight and bits": True,
            "each inequality, with directed rounding": True,
        }
        left = {
            COUNTS_NOT_CHECKED: not has_table,
            MENU_NOT_CHECKED: is_designed and file.method != "reserved",
            RESERVED_NOT_CHECKED: file.method == "reserved",
            FLOOR_NOT_CHECKED: file.claims[-1].about.kind == "floor",
            OPTIMUM_NOT_CHECKED: (self.saved["search"] or {}).get("optimal"),
            TEXT_NOT_CHECKED: file.model.scale or not isinstance(file.model.form, BlackBox),
        }
        return [item for item in checked if checked[item]], [item for item in left if left[item]]

    def trusted(self) -> list[str]:
        """Its assumptions, which nobody can check from the file and the rows."""
        return list(map(as_clause, self.file.certificate["assumptions"]))


def provisos(saved: Json) -> list[str]:
    """What this file alone asks a reader to believe, beyond the assumptions of its method."""
    if saved["version"] == 1:
        is_split = saved["certificate"]["method"] in ("ladder", "holdout")
        return ["that the rows were not sorted: format 1 splits them by position"] * is_split
    file = File(saved)
    return list(map(as_clause, (*reading_of(file), *unpaid_choices(file))))


def as_clause(sentence: str) -> str:
    return f"that {sentence[:1].lower()}{sentence[1:]}".removesuffix(".")


def __getattr__(name: str) -> Any:
    """Programs written for format 1 may import its checker's names from here."""
    return getattr(format_1, name)


def main(paths: list[str]) -> int:
    if len(paths) not in (1, 2):
        print(str(__doc__).partition("THE THEOREM")[0].strip(), file=sys.stderr)
        return 2
    try:
        saved = parse(Path(paths[0]).read_bytes())
        if saved["version"] == 1:
            status = int(format_1.main(paths))
            for item in () if status else provisos(saved):
                print(f"  {item}")
            return status
        checker, found = Checker(saved), None
        if saved["schema"] is not None:
            if len(paths) < 2:
                raise OSError("give the rows too, as a plain CSV")
            csv.field_size_limit(2**30)
            with Path(paths[1]).open(encoding="utf-8-sig", newline="") as stream:
                records = ([cell.strip() for cell in record] for record in csv.reader(stream))
                found = checker.gather(next(records, []), records)
        checker.judge(found)
        checked, left = checker.account()
        left, given = left + checker.trusted(), provisos(saved)
    except Rejected as reason:
        print(f"Rejected: {printable(reason)}.")
        return 1
    except (*MALFORMED, RecursionError, OSError, csv.Error) as error:
        print(f"Cannot read these files: {error!r}", file=sys.stderr)
        return 2
    certificate = saved["certificate"]
    figures = [
        f"{key} = {value}"
        for key, value in certificate.items()
        if key.endswith(("_upper", "_lower", "_floor")) and value is not None
    ]
    doubts = [item for item in left if item in CEILING_RESTS_ON]
    valid = "Valid, with provisos." if given else "Valid."
    print(f"Valid, but unconfirmed. Not checked: {doubts[0]}." if doubts else valid)
    sections = {
        "Warnings": certificate["warnings"],
        "Provisos, which nothing can check": given,
        f"Each with confidence {certificate['confidence']}": figures,
        "Checked": checked,
        "Not checked": left,
    }
    for heading in filter(sections.get, sections):
        print(f"{heading}:", *map(printable, sections[heading]), sep="\n  ")
    return 0


def printable(text: object) -> str:
    """A file's own words must not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
