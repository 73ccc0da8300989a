"""The searches of one fit. Each has its own budget and one thread, and can run on any worker."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from certlearn.bounds import binomial_upper
from certlearn.bounds.estimates import near_kl_upper, near_upper
from certlearn.certificate.candidate import Candidate, spelled
from certlearn.certificate.claims.floor import FLOOR_DEPTHS
from certlearn.certificate.edits import EditCode
from certlearn.certificate.grid import Grid
from certlearn.certificate.menu import MENU_TOTAL, Entry
from certlearn.certificate.rungs import Rung
from certlearn.certificate.sample import Sample
from certlearn.certificate.tally import Count
from certlearn.families.base import Family
from certlearn.families.family import Budget, Price, Problem
from certlearn.families.hull import Point, walk_hull
from certlearn.families.registry import FAMILIES
from certlearn.families.simplify.judge import Judge
from certlearn.families.simplify.search import simplified
from certlearn.models.code import SpelledCode
from certlearn.models.forms import Form, Sum, respelled
from certlearn.models.losses import is_binomial
from certlearn.models.model import Model
from certlearn.models.spelling import bits_of
from certlearn.support.rounding import rounded_down
from certlearn.tasks.fit.aim import Aim
from certlearn.tasks.fit.edits import best_edit
from certlearn.tasks.fit.menus.build import build_menu
from certlearn.tasks.fit.operating import operating_points, target_menu, tilts
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.fit.weights import group_weights, problem_of

_SEARCH_ROWS = 40_000
_EDITED_ENTRIES = 1
_SIMPLIFIED = 2


@dataclass(frozen=True, slots=True, eq=False)
class Setting:
    """What every search is given. Of `budget`, only the signal to stop is shared."""

    sample: Sample
    options: FitOptions
    aim: Aim
    budget: Budget

    def allowance(self, a_row: int, least: int, most: int) -> Budget:
        """A budget that depends on the size of the table alone."""
        return replace(self.budget, work=min(max(self.sample.rows * a_row, least), most))


@dataclass(frozen=True, slots=True, eq=False)
class Finding:
    """What a search adds: models, a rung's menu weights, a proof of optimality, or the floor."""

    candidates: tuple[Candidate, ...] = ()
    menu: tuple[int, tuple[int, ...]] | None = None
    optimal: bool = True
    floor: tuple[int, Count] | None = None


def menu_of(setting: Setting, rung: Rung) -> list[Entry]:
    """A rung's menu. All that it sees of the counted rows is how many units they are."""
    sample, options = setting.sample, setting.options
    design, counted = sample.design(rung), sample.counted_units(rung)
    if options.aims_at_classes:
        return target_menu(design, setting.aim, options, counted, setting.budget)
    families = options.families(design.schema)
    return build_menu(problem_of(design, options), families, counted, setting.budget)


def search_rung(setting: Setting, index: int, rung: Rung) -> Finding:
    """The models of a rung's menu, and the best edits of the best. An unfinished menu is lost."""
    menu = menu_of(setting, rung)
    if setting.budget.stop.is_set():
        return Finding()
    columns = setting.sample.data.by_name

    def candidate(place: int, form: Form, mass: Fraction) -> Candidate:
        shown, base = respelled(form, columns), respelled(menu[place].form, columns)
        entry = place if rung.code == "menu" else None
        return Candidate(menu[place].family, shown, mass, index, entry, base)

    if rung.code == "single":
        return Finding((candidate(0, menu[0].form, Fraction(1)),), (index, ()))
    code = EditCode(Grid(setting.sample.design(rung)))
    edits = [(place, entry.form) for place, entry in enumerate(menu)]
    if not setting.options.aims_at_classes:
        edits += _edits(setting, rung, menu, code)
    candidates = []
    for place, form in edits:
        if mass := Fraction(menu[place].weight, MENU_TOTAL) * code.mass(form, menu[place].form):
            candidates.append(candidate(place, form, mass))
    return Finding(tuple(candidates), (index, tuple(entry.weight for entry in menu)))


def _edits(
    setting: Setting, rung: Rung, menu: list[Entry], code: EditCode
) -> list[tuple[int, Form]]:
    sample = setting.sample
    places = [place for place, entry in enumerate(menu) if not isinstance(entry.form, Sum)]
    counted = np.flatnonzero(~sample.designs(rung))
    if not places or not len(counted):
        return []
    problem = problem_of(
        sample.data.take(counted[:: len(counted) // _SEARCH_ROWS + 1]), setting.options
    )
    total, units = float(problem.row_weights.sum()), sample.counted_units(rung)
    rates = np.array([problem.errors(menu[place].form) for place in places]) / total
    bits = np.array([bits_of(rung.weight * menu[place].weight / MENU_TOTAL) for place in places])
    delta = setting.options.delta
    ceilings = near_upper(rates * units, units, delta, bits)
    a_bit = near_upper(rates * units, units, delta, bits + 8) - ceilings
    edits = []
    for best in np.argsort(ceilings, kind="stable")[:_EDITED_ENTRIES]:
        entry, per_bit = menu[places[best]], float(a_bit[best]) / 8 * total
        form = best_edit(entry.form, code, problem, per_bit, family=entry.family)
        if form != entry.form:
            edits.append((places[best], form))
    return edits


def search_spelled(setting: Setting, family: Family) -> Finding:
    """The MDL rule in one family. Any search will do for validity: this code reads no row.

    In a ladder, where the spelled code seldom wins, only its shortest models are worth a look.
    """
    sample, options = setting.sample, setting.options
    in_full, code = options.method == "occam", family.code
    data = sample.thinned(_SEARCH_ROWS)
    candidates, optimal = [], in_full and data.count == sample.rows
    for tilt in tilts(data, setting.aim) if options.aims_at_classes else [None]:
        problem = problem_of(data, options, tilt)
        forms, proven = _hull(setting, family, problem if in_full else _shallow(problem))
        if in_full and not proven:
            forms += _proposed(setting, family, problem)
        if tilt is not None:
            forms = [p for form in forms for p in operating_points(code, form, data, tilt.label)]
        candidates += [spelled(code, form, sample) for form in dict.fromkeys(forms)]
        optimal = optimal and proven and tilt is None
    # A pointer changes which rows are counted, and group weights are rounded.
    plain = data.groups is None and all(column.kind != "text" for column in data.columns)
    return Finding(tuple(candidates), optimal=optimal and plain)


def _shallow(problem: Problem) -> Problem:
    return replace(
        problem, max_depth=min(problem.max_depth, 2), max_conditions=min(problem.max_conditions, 3)
    )


def _hull(setting: Setting, family: Family, problem: Problem) -> tuple[list[Form], bool]:
    sample, schema, search = setting.sample, problem.data.schema, family.prepared(problem.data)
    delta = setting.options.delta / setting.options.tried
    code = SpelledCode(schema, 0 if schema.group else sample.rows)
    total, units = float(problem.row_weights.sum()), sample.units
    in_full = setting.options.method == "occam"
    budget = setting.allowance(*((200_000, 10**7, 10**9) if in_full else (10_000, 10**6, 10**8)))

    def score(errors: float, bits: float) -> float:
        rate = min(errors / total, 1.0)
        if is_binomial(schema):
            return binomial_upper(round(rate * units), units, delta, bits)
        return float(near_kl_upper(rate, units, delta, bits))

    def point(form: Form, optimal: bool) -> Point[Form]:
        return Point(form, problem.errors(form), code.bits(family.code, form), optimal)

    def solve(per_bit: float) -> Point[Form]:
        found = search(problem, Price(per_bit, code), budget)
        return point(found.model, found.optimal)

    simplest = solve(total) if schema.is_regression else point(problem.constant(), optimal=True)
    hull = walk_hull(solve, simplest, score, 10 if in_full else 2)
    return [visited.model for visited in hull.points], hull.proven


def _proposed(setting: Setting, family: Family, problem: Problem) -> list[Form]:
    """Larger models than the exact search reaches, and shorter spellings of the best of them."""
    budget = setting.allowance(100_000, 10**7, 10**9)
    forms = family.propose(problem, budget)
    if setting.options.aims_at_classes or budget.stop.is_set() or not forms:
        return forms
    largest = Model(family.code, forms[-1], problem.data.schema)
    judge = Judge(largest, setting.sample, setting.options.delta)
    best = sorted(forms, key=lambda form: judge.ceiling(judge.errors(form), judge.bits(form)))
    return forms + [
        simplified(form, judge) for form in dict.fromkeys((*best[:_SIMPLIFIED], forms[-1]))
    ]


def search_floor(setting: Setting) -> Finding:
    """The floor of the deepest class of trees that the budget settles or nearly settles."""
    return Finding(floor=max(search_floors(setting).items(), default=None))


def search_floors(setting: Setting) -> dict[int, Count]:
    """By depth, a count of errors that no tree gets below."""
    options, data = setting.options, setting.sample.thinned(_SEARCH_ROWS)
    if data.groups is not None and data.count < setting.sample.rows:
        return {}  # Thinning by row would break groups up.
    weights, unit = (None, 1) if data.groups is None else group_weights(data.groups)
    units, floors = data.group_count or data.count, dict[int, Count]()
    family = FAMILIES[options.families(data.schema)[0]]
    deepest = min(FLOOR_DEPTHS, family.max_depth or options.max_depth)
    search = FAMILIES["tree"].prepared(data)
    for depth in range(1, deepest + 1):
        problem = Problem(data, weights, depth, 2**depth - 1)
        found = search(problem, None, setting.allowance(150_000, 10**7, 2 * 10**9))
        least = max(math.floor(found.lower_bound), 0)
        if setting.budget.stop.is_set() or (floors and least <= found.cost / 2):
            break
        errors = least if weights is None else rounded_down(Fraction(least, unit))
        floors[depth] = Count(units, errors)
        if not found.optimal:
            break
    return floors
