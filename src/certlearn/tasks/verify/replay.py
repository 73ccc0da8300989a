"""`verify --replay`: redo the searches that the stand-alone checker has to take on trust."""

from dataclasses import replace
from functools import partial

from certlearn import __version__, checker
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.contents import Saved, Search
from certlearn.certificate.format.releases import can_replay
from certlearn.certificate.issue import spec_of
from certlearn.data.columns import Rows
from certlearn.models.forms import respelled
from certlearn.support.errors import InputError
from certlearn.support.parallel import Workers
from certlearn.tasks.fit.ladder import fit_rows, search_context
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.fit.searches import menu_of, search_floors


def replayed(saved: Saved, rows: Rows, wanted: list[str], workers: Workers) -> list[str]:
    """Those of the `wanted` checks that a replay confirms. One that fails raises `Rejected`.

    Searches improve from release to release, so a failure on another's file proves nothing.
    """
    if saved.search is None or not can_replay(saved):
        return []
    options = _options_of(saved, saved.search)
    checks = {
        checker.MENU_NOT_CHECKED: _replay_menus,
        checker.FLOOR_NOT_CHECKED: _replay_floor,
        checker.OPTIMUM_NOT_CHECKED: _replay_optimum,
    }
    confirmed = []
    for item in (item for item in wanted if item in checks):
        try:
            checks[item](saved, rows, options, workers)
        except checker.Rejected:
            if saved.release == __version__:
                raise
        else:
            confirmed.append(item)
    return confirmed


def _options_of(saved: Saved, search: Search) -> FitOptions:
    """Format 1 keeps a fit's options partly in its `search` record and partly in its claims."""
    spec = spec_of(saved)
    values = {
        "task": "regression" if saved.schema and saved.schema.is_regression else "classification",
        "family": search.family,
        "max_depth": search.max_depth,
        "max_conditions": search.max_conditions,
        "cost": search.cost,
        "method": spec.method,
        "confidence": str(1 - spec.delta),
        "positive": spec.positive,
        "seed": spec.seed,
        "tried": spec.tried,
        **{f"min_{figure}": str(share) for figure, share in spec.goals.items()},
    }
    try:
        return replace(FitOptions.from_saved(search.options or values), time_limit=None)
    except InputError as error:
        raise checker.Rejected(f"fit cannot have run with its options. {error}") from None


def _replay_menus(saved: Saved, rows: Rows, options: FitOptions, workers: Workers) -> None:
    context, rungs = search_context(rows, options, workers, spec_of(saved))
    columns = context.sample.data.by_name
    used = sorted({subject.rung for subject in saved.subjects if rungs[subject.rung].share})
    menus = workers.map(partial(menu_of, context), [rungs[index] for index in used])
    for index, menu in zip(used, menus, strict=True):
        weights = tuple(entry.weight for entry in menu) if rungs[index].code == "menu" else ()
        agrees = saved.rungs[index].menu == weights and all(
            subject.base is not None
            and respelled(subject.base, columns)
            == respelled(menu[subject.entry or 0].form, columns)
            for subject in saved.subjects
            if subject.rung == index
        )
        checker.require(agrees, "its menu is not the one that the design rows give")


def _replay_floor(saved: Saved, rows: Rows, options: FitOptions, workers: Workers) -> None:
    floors = search_floors(search_context(rows, options, workers, spec_of(saved))[0])
    for claim in saved.certificate.of_kind(FloorClaim):
        found = floors.get(claim.depth or 0)
        proven = found is not None and found.rows == claim.rows and found.errors >= claim.errors
        checker.require(proven, "the search does not prove its floor")


def _replay_optimum(saved: Saved, rows: Rows, options: FitOptions, workers: Workers) -> None:
    again = fit_rows(rows, options, workers, floor=False, spec=spec_of(saved))
    proven = again.search is not None and again.search.optimal
    agrees = again.certificate.error_upper == saved.certificate.error_upper
    checker.require(proven and agrees, "the search does not prove its model the best")
