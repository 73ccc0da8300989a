"""`verify --replay`: redo the searches that the stand-alone checker has to take on trust."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import msgspec

from certlearn import __version__, checker
from certlearn.certificate.candidate import Subject, fixed
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.contents import Saved, Search
from certlearn.certificate.format.releases import can_replay
from certlearn.certificate.issue import rungs_for, spec_of
from certlearn.certificate.menu import MenuEntry
from certlearn.certificate.spec import ClaimSpec
from certlearn.data.columns import Rows
from certlearn.models.forms import Columns, Scored, respelled
from certlearn.support.errors import InputError
from certlearn.support.parallel import Workers
from certlearn.tasks.certify.scores import designed
from certlearn.tasks.fit.ladder import fit_rows, search_context
from certlearn.tasks.fit.options import FitOptions
from certlearn.tasks.fit.searches import menu_of, search_floors


def replayed(saved: Saved, rows: Rows, wanted: list[str], workers: Workers) -> list[str]:
    """Those of the `wanted` checks that a replay confirms. One that fails raises `Rejected`.

    Searches improve from release to release, so a failure on another's file proves nothing.
    """
    if not can_replay(saved):
        return []
    checks: dict[str, Callable[[], None]] = {
        checker.RESERVED_NOT_CHECKED: partial(_replay_reserved, saved, rows)
    }
    if saved.search is not None:
        fit = _Fit(saved, rows, _options_of(saved, saved.search), workers)
        checks |= {
            checker.MENU_NOT_CHECKED: fit.replay_menus,
            checker.FLOOR_NOT_CHECKED: fit.replay_floor,
            checker.OPTIMUM_NOT_CHECKED: fit.replay_optimum,
        }
    confirmed = []
    for item in (item for item in wanted if item in checks):
        try:
            checks[item]()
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


@dataclass(frozen=True, eq=False)
class _Fit:
    """The fit that a file records, ready to be run again on the file's own split."""

    saved: Saved
    rows: Rows
    options: FitOptions
    workers: Workers

    @property
    def spec(self) -> ClaimSpec:
        """A shrunk file has lost the targets that shaped its menus, but its options have not."""
        spec = spec_of(self.saved)
        if self.saved.version == 1:
            return spec
        try:
            asked = self.options.spec(spec.method, self.rows.schema, risk=spec.task == "risk")
        except InputError as error:
            raise checker.Rejected(f"fit cannot have run with its options. {error}") from None
        asked = replace(asked, version=spec.version, split_seed=spec.split_seed)
        is_same = rungs_for(self.rows, asked) == rungs_for(self.rows, spec)
        checker.require(is_same, "its search's options give another split than its claims do")
        return asked

    def replay_menus(self) -> None:
        saved = self.saved
        context, rungs = search_context(self.rows, self.options, self.workers, self.spec)
        columns = context.sample.data.by_name
        used = sorted({subject.rung for subject in saved.subjects if rungs[subject.rung].share})
        menus = self.workers.map(partial(menu_of, context), [rungs[index] for index in used])
        for index, menu in zip(used, menus, strict=True):
            weights = tuple(entry.weight for entry in menu) if rungs[index].code == "menu" else ()
            agrees = saved.rungs[index].menu == weights and all(
                _is_entry(subject, menu[subject.entry or 0], columns)
                for subject in saved.subjects
                if subject.rung == index
            )
            checker.require(agrees, "its menu is not the one that the design rows give")

    def replay_floor(self) -> None:
        context, _ = search_context(self.rows, self.options, self.workers, self.spec)
        floors = search_floors(context, thorough=self.saved.release != __version__)
        for claim in self.saved.certificate.of_kind(FloorClaim):
            found = floors.get(claim.depth or 0)
            proven = found is not None and found.rows == claim.rows and found.errors >= claim.errors
            checker.require(proven, "the search does not prove its floor")

    def replay_optimum(self) -> None:
        again = fit_rows(self.rows, self.options, self.workers, floor=False, spec=self.spec)
        proven = again.search is not None and again.search.optimal
        agrees = again.certificate.error_upper == self.saved.certificate.error_upper
        checker.require(proven and agrees, "the search does not prove its model the best")


def _is_entry(subject: Subject, entry: MenuEntry, columns: Columns) -> bool:
    return (
        subject.base is not None
        and respelled(subject.base, columns) == respelled(entry.form, columns)
        and (subject.tuned, subject.cuts) == (entry.tuned, entry.cuts)
    )


def _replay_reserved(saved: Saved, rows: Rows) -> None:
    """Rows that were reserved for its cuts may leave a score the bands that it came with."""
    model, form = saved.model, saved.model.form
    checker.require(isinstance(form, Scored), "only a score has rows reserved for it")
    assert isinstance(form, Scored)
    if model.tuned:
        form = msgspec.structs.replace(form, threshold=None, refer_from=None)
    given = [] if form.link == "bands" else [msgspec.structs.replace(form, edges=(), risks=())]
    if model.cuts:
        given.append(form)
    redone = (designed(rows, fixed(score), spec_of(saved)) for score in given)
    agrees = any((again.form, again.cuts) == (form, model.cuts) for again in redone)
    checker.require(agrees, "its bands or cuts are not those that the reserved rows give")
