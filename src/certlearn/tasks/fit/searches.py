"""The searches of one fit. Each has its own budget and one thread, and can run on any worker."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from certlearn.bounds import binomial_upper
from certlearn.bounds.estimates import near_kl_upper
from certlearn.certificate.candidate import Candidate, spelled
from certlearn.certificate.claims.floor import FLOOR_DEPTHS, FLOOR_ROWS
from certlearn.certificate.menu import MenuEntry
from certlearn.certificate.rungs import Rung
from certlearn.certificate.sample import Sample
from certlearn.certificate.statistic import Statistic
from certlearn.families.family import Family, Proposal
from certlearn.families.hull import Point, walk_hull
from certlearn.families.ordered import as_searched, stated
from certlearn.families.problem import Budget, Price, Problem
from certlearn.families.registry import FAMILIES
from certlearn.families.simplify.evaluator import Evaluator
from certlearn.families.simplify.search import simplified
from certlearn.models.code import SpelledCode
from certlearn.models.forms import Form, respelled
from certlearn.models.losses import is_binomial
from certlearn.models.model import Model
from certlearn.support.rounding import rounded_down
from certlearn.tasks.fit.menus.build import build_menu
from certlearn.tasks.fit.menus.risk import risk_menu
from certlearn.tasks.fit.menus.scores import cut_at_even_risk, risk_problem
from certlearn.tasks.fit.menus.screening import screened
from certlearn.tasks.fit.menus.targets import target_menu
from certlearn.tasks.fit.objective import FitObjective
from certlearn.tasks.fit.operating import operating_points
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.fit.weights import class_weightings, group_weights, problem_of

_SEARCH_ROWS = 40_000
_SIMPLIFIED = 2


@dataclass(frozen=True, slots=True, eq=False)
class SearchContext:
    """What every search is given. `budget` carries the signal to stop; no work is shared."""

    sample: Sample
    options: FitOptions
    objective: FitObjective
    budget: Budget

    def work_budget(self, per_row: int, least: int, most: int) -> Budget:
        """`per_row` work for each row of the table, kept between `least` and `most`."""
        return replace(self.budget, work=min(max(self.sample.rows * per_row, least), most))


@dataclass(frozen=True, slots=True, eq=False)
class SearchResult:
    """What one search found.

    Attributes:
        candidates: Models that may be certified.
        menu: The index of a rung, and its menu's weights.
        optimal: False if the search may have missed a model with a lower ceiling.
        floor: A depth, and a count of errors that no tree of that depth gets below.
    """

    candidates: tuple[Candidate, ...] = ()
    menu: tuple[int, tuple[int, ...]] | None = None
    optimal: bool = True
    floor: tuple[int, Statistic] | None = None


def menu_of(context: SearchContext, rung: Rung) -> list[MenuEntry]:
    """A rung's menu. It depends on the design rows and on the number of counted units alone."""
    sample, options, spec = context.sample, context.options, context.objective.spec
    schema, counted, budget = sample.data.schema, sample.counted_units(rung), context.budget
    needed = {spec.weight, *options.constraints(schema).required}
    design, families = screened(sample.design(rung), needed, budget), options.families(schema)
    can_rank = any("risk" in FAMILIES[name].tasks for name in families)
    has_scores = can_rank and len(design.schema.labels) == 2
    if spec.task == "risk" or (spec.has_threshold and has_scores):
        return risk_menu(design, options, spec, counted, budget)
    if spec.has_threshold:
        return target_menu(design, options, spec, counted, budget)
    more: Iterable[Proposal] = ()
    # Beside the other families' models these gain nothing, and they take as long as all of those.
    is_one_sum = has_scores and families in (("score",), ("linear",))
    if is_one_sum and (risks := risk_problem(design, options, spec)):
        more = cut_at_even_risk(risks, families[0], budget)
    menu = build_menu(problem_of(design, options, spec), families, counted, budget, more)
    return [replace(entry, tuned="cover" in spec.goals) for entry in menu]


def search_rung(context: SearchContext, index: int, rung: Rung) -> SearchResult:
    """The models of a rung's menu. A menu that was stopped before its end is discarded."""
    menu = [] if context.budget.stop.is_set() else menu_of(context, rung)
    if context.budget.stop.is_set() or not menu:
        return SearchResult()

    def candidate(entry: MenuEntry, mass: Fraction, place: int | None) -> Candidate:
        form = respelled(entry.form, context.sample.data.by_name)
        return Candidate(entry.family, form, mass, index, place, form, (), entry.tuned, entry.cuts)

    if rung.code == "single":
        return SearchResult((candidate(menu[0], Fraction(1), None),), (index, ()))
    candidates = tuple(candidate(entry, entry.mass, place) for place, entry in enumerate(menu))
    return SearchResult(candidates, (index, tuple(entry.weight for entry in menu)))


def search_spelled(context: SearchContext, family: Family) -> SearchResult:
    """Search one family for the lowest ceiling under the spelled code (the MDL rule).

    That code is fixed in advance, so the search may read every row. In a ladder it seldom wins,
    and only its shortest models are searched.
    """
    sample, options, spec = context.sample, context.options, context.objective.spec
    in_full, code = options.method == "occam", family.code
    data = sample.thinned(_SEARCH_ROWS)
    candidates, optimal = [], in_full and data.count == sample.rows
    for class_weights in class_weightings(data, spec):
        problem = problem_of(data, options, spec, class_weights)
        forms, proven = _hull(context, family, problem if in_full else _shallow(problem))
        if in_full and (problem.constraints or not proven):
            forms += _proposed(context, family, problem)
        if spec.has_threshold:
            forms = [point for form in forms for point in operating_points(code, form, data, spec)]
        candidates += [spelled(code, form, sample) for form in dict.fromkeys(forms)]
        optimal = optimal and proven and not spec.is_decision
    # A pointer to a category changes which rows are counted, and a ceiling on fractional losses
    # depends on more than their sum. The best model of the search then need not have the lowest.
    plain = is_binomial(data.schema) and all(column.kind != "text" for column in data.columns)
    plain = plain and options.weight is None
    return SearchResult(tuple(candidates), optimal=optimal and plain)


def _shallow(problem: Problem) -> Problem:
    return replace(
        problem, max_depth=min(problem.max_depth, 2), max_conditions=min(problem.max_conditions, 3)
    )


def _hull(context: SearchContext, family: Family, problem: Problem) -> tuple[list[Form], bool]:
    """The best models at several prices of a bit, and whether the family's best is among them."""
    sample, schema, ranked = context.sample, problem.data.schema, as_searched(problem)
    search = family.prepared(ranked.data)
    delta = context.options.delta / context.options.tried
    code = SpelledCode(schema, 0 if schema.group else sample.rows)
    total, units = float(problem.row_weights.sum()), sample.units
    in_full = context.options.method == "occam"
    budget = context.work_budget(*((200_000, 10**7, 10**9) if in_full else (10_000, 10**6, 10**8)))

    def ceiling(errors: float, bits: float) -> float:
        rate = min(errors / total, 1.0)
        if is_binomial(schema):
            return binomial_upper(round(rate * units), units, delta, bits)
        return float(near_kl_upper(rate, units, delta, bits))

    def point(form: Form, optimal: bool) -> Point[Form]:
        return Point(form, problem.errors(form), code.bits(family.code, form), optimal)

    def solve(per_bit: float) -> Point[Form]:
        found = search(ranked, Price(per_bit, code), budget)
        return point(stated(found.model, problem.data), found.optimal)

    simplest = solve(total) if schema.is_regression else point(problem.constant(), optimal=True)
    hull = walk_hull(solve, simplest, ceiling, 10 if in_full else 2)
    return [visited.model for visited in hull.points], hull.proven


def _proposed(context: SearchContext, family: Family, problem: Problem) -> list[Form]:
    """Larger models than the exact search reaches, and shorter spellings of the best of them."""
    budget = context.work_budget(100_000, 10**7, 10**9)
    proposed = family.propose(as_searched(problem), budget)
    forms = [stated(form, problem.data) for form in proposed]
    is_plain = not context.objective.spec.is_decision and context.options.weight is None
    if not is_plain or budget.stop.is_set() or not forms:
        return forms
    largest = Model(family.code, forms[-1], problem.data.schema)
    evaluator = Evaluator(largest, context.sample, context.options.delta)
    best = sorted(
        forms, key=lambda form: evaluator.ceiling(evaluator.errors(form), evaluator.bits(form))
    )
    return forms + [
        simplified(form, evaluator) for form in dict.fromkeys((*best[:_SIMPLIFIED], forms[-1]))
    ]


def search_floor(context: SearchContext) -> SearchResult:
    """The floor of the deepest trees for which the budget gives a useful lower bound."""
    return SearchResult(floor=max(search_floors(context).items(), default=None))


def search_floors(context: SearchContext, *, thorough: bool = False) -> dict[int, Statistic]:
    """By depth, a count of errors that no tree gets below.

    Each depth takes tens of times the work of the one before, and an unfinished search seldom
    proves anything. So a depth that is not quick is the last, unless the search is `thorough`.
    """
    if context.budget.stop.is_set():
        return {}
    options, data = context.options, context.sample.thinned(FLOOR_ROWS)
    if data.groups is not None and data.count < context.sample.rows:
        return {}  # Thinning by row would break groups up.
    weights, unit = (None, 1) if data.groups is None else group_weights(data.groups)
    units, floors = data.group_count or data.count, dict[int, Statistic]()
    family = FAMILIES[options.families(data.schema)[0]]
    deepest = min(FLOOR_DEPTHS, family.max_depth or options.depth_limit)
    search = FAMILIES["tree"].prepared(data)
    for depth in range(1, deepest + 1):
        problem = Problem(data, weights, depth, 2**depth - 1)
        found = search(problem, None, context.work_budget(4_000, 10**6, 5 * 10**7))
        if not (was_quick := found.optimal):
            found = search(problem, None, context.work_budget(150_000, 10**7, 2 * 10**9))
        least = max(math.floor(found.lower_bound), 0)
        if context.budget.stop.is_set() or (floors and least <= found.cost / 2):
            break
        errors = least if weights is None else rounded_down(Fraction(least, unit))
        floors[depth] = Statistic(units, errors)
        if not (found.optimal if thorough else was_quick):
            break
    return floors
