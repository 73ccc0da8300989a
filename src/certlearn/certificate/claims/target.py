"""The figures that the user asked for (`threshold`). They hold together, and share δ equally.

With subgroups, a target is about the worst of them. A wrong claim then needs that one subgroup's
bound to fail, so each is made at the target's whole level.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Literal, Self

from msgspec.structs import replace

from certlearn.bounds.power import allowed_errors
from certlearn.certificate.candidate import CUT_TOTAL, Candidate
from certlearn.certificate.claims.base import Claim, Issuing
from certlearn.certificate.claims.figure import NAMES, figure_count
from certlearn.certificate.spec import MONOTONE, Figure
from certlearn.certificate.statistic import Statistic
from certlearn.certificate.tally import Tally
from certlearn.models.forms import Scored
from certlearn.models.losses import is_binomial

Mode = Literal["limit", "test", "rank"]
TEST_SHARE = Fraction(15, 16)
"""The part of a target's δ that its test gets. The rest pays for a limit, should the test fail."""


class TargetClaim(Claim, frozen=True, kw_only=True, tag="target"):
    """A ceiling on the loss behind `figure`, reached in one of three ways.

    - `limit`: the bound that its counts give, paying for the threshold if these rows chose it.
    - `test`: the ceiling is the target itself, which was preset, and nothing is paid for the
      threshold. A figure that is monotone in the threshold passes wrongly only if the one
      threshold at the edge does. Another is tested along the preset cuts: each cut adds its
      weight to the level, and a failure takes the level back to 0. `run` cuts in a row passed,
      the last being the model's.
    - `rank`: a lone monotone target allows a preset number of `errors`, and the threshold lies
      just past that many scores of its class. Ties may make the errors seen fewer.
    """

    figure: Figure
    mode: Mode = "limit"
    run: int = 0

    @property
    def about(self) -> str:
        return f"{NAMES[self.figure]} (target)"

    @classmethod
    def planned(cls, issuing: Issuing) -> Iterator[Self]:
        for figure in issuing.spec.tested:
            for name in issuing.scopes:
                yield cls(together="targets", model=0, figure=figure, subgroup=name)

    def statistic(self, tally: Tally, issuing: Issuing) -> Statistic:
        return figure_count(self.figure, tally, issuing)

    def share(self, issuing: Issuing) -> Fraction:
        share = Fraction(1, len(issuing.spec.tested))
        if self.mode == "rank" or self.figure == "cover" or not is_testable(self.figure, issuing):
            return share
        return share * (TEST_SHARE if self.mode == "test" else 1 - TEST_SHARE)

    def mass(self, issuing: Issuing) -> Fraction:
        model = issuing.model
        if self.mode == "limit":
            return super().mass(issuing)
        if not self.run:
            return model.mass
        order = cut_order(self.figure, model)
        end = order.index(model.cut_index) + 1
        weights = (model.cuts[place].weight for place in order[end - self.run : end])
        return model.mass * Fraction(sum(weights), CUT_TOTAL)

    def bounded(self, count: Statistic, issuing: Issuing, bits: float) -> Self:
        claim = super().bounded(count, issuing, bits)
        if self.mode == "limit":
            return claim
        upper = claim.upper if self.mode == "rank" else issuing.spec.allowed(self.figure)
        return replace(claim, theorem="threshold", upper=upper)

    @classmethod
    def all_issued(cls, issuing: Issuing) -> list[Self]:
        claims = []
        ways = {figure: _way(figure, issuing) for figure in issuing.spec.tested}
        for claim in cls.planned(issuing):
            mode, run = ways[claim.figure]
            claim = replace(claim, mode=mode, run=run)
            count = claim.count(issuing)
            if mode == "rank":
                count = Statistic(count.rows, allowed_rank(issuing, count.rows))
            claims.append(claim.issued(issuing, count))
        return claims


def is_testable(figure: Figure, issuing: Issuing) -> bool:
    """A run of cuts is for binomial counts only, since other bounds need a witness at each."""
    model, spec = issuing.model, issuing.spec
    is_plain = is_binomial(issuing.schema) and spec.weight is None
    return model.tuned and (figure in MONOTONE or (is_plain and bool(model.cuts)))


def ranked_label(issuing: Issuing) -> str | None:
    """The class whose scores alone set the threshold, if there is one."""
    model, spec = issuing.model, issuing.spec
    is_plain = is_binomial(issuing.schema) and spec.weight is None and spec.by is None
    if not (isinstance(model.form, Scored) and model.tuned and is_plain) or model.cuts:
        return None
    by_target = {("sensitivity",): model.form.positive, ("specificity",): model.form.otherwise}
    return by_target.get(spec.tested)  # type: ignore[arg-type]


def allowed_rank(issuing: Issuing, rows: int) -> int:
    """The most errors on so many rows that meet the lone target; 0 if none would."""
    (figure,), spec = issuing.spec.tested, issuing.spec
    _, bits = TargetClaim(figure=figure, mode="rank").price(issuing)
    return (allowed_errors(rows, spec.allowed(figure), spec.delta, bits) or 0) if rows else 0


def passes(figure: Figure, issuing: Issuing, run: int = 0) -> bool:
    """Whether the model, as it stands, passes a target's test on all rows and in each subgroup."""
    claim, spec = TargetClaim(figure=figure, mode="test", run=run), issuing.spec
    bits = claim.price(issuing)[1]
    counts = (replace(claim, subgroup=name).count(issuing) for name in issuing.scopes)
    return all(count.passes(spec.allowed(figure), spec.delta, bits) for count in counts)


def cut_order(figure: Figure, model: Candidate) -> list[int]:
    """The order of testing. Cuts are listed strictest first, which for the NPV is the wrong end."""
    return list(range(len(model.cuts)))[:: -1 if figure == "npv" else 1]


def runs(figure: Figure, issuing: Issuing) -> Iterator[tuple[int, int]]:
    """Each preset cut in the order of testing, and how many in a row have passed with it."""
    run = carried = 0
    for place in cut_order(figure, issuing.model):
        carried += issuing.model.cuts[place].weight
        at_cut = issuing.with_model(issuing.model.at(issuing.model.cuts[place]))
        run, carried = (run + 1, carried) if carried and passes(figure, at_cut, run + 1) else (0, 0)
        yield place, run


def _way(figure: Figure, issuing: Issuing) -> tuple[Mode, int]:
    if ranked_label(issuing) is not None:
        return "rank", 0
    if not is_testable(figure, issuing):
        return "limit", 0
    if figure in MONOTONE:
        return "test" if passes(figure, issuing) else "limit", 0
    run = next(run for place, run in runs(figure, issuing) if place == issuing.model.cut_index)
    return "test" if run else "limit", run
