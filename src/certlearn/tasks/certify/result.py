"""The outcome of `certify`."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from certlearn.certificate.contents import Saved
from certlearn.tasks.certified.result import Certified
from certlearn.tasks.certify.later.retest import Drift, Revalidation
from certlearn.tasks.certify.prices import Prices
from certlearn.tasks.certify.sequential.betting import Sequential
from certlearn.tasks.certify.text import certification_text

if TYPE_CHECKING:
    from certlearn.display.html.page import Page


@dataclass(frozen=True, repr=False)
class Certification(Certified):
    """A certificate, and what else was learned on the way.

    `simpler` certifies a simpler model with a lower ceiling; `original` is the model as given,
    when the simpler one took its place. Their claims hold together with those of `saved`.
    """

    prices: Prices | None = None
    simpler: Saved | None = None
    original: Saved | None = None
    revalidation: Revalidation | None = None
    sequential: Sequential | None = None

    @property
    def drift(self) -> Drift | None:
        """The retest of a saved model's ceiling on its error. `revalidation` has them all."""
        return None if self.revalidation is None else self.revalidation.drift

    @property
    def ok(self) -> bool:
        """False if a target was not shown, or an old claim was refuted."""
        return super().ok and not (self.revalidation is not None and self.revalidation.refuted)

    def to_dict(self) -> dict[str, Any]:
        drift, found, test = self.drift, self.revalidation, self.sequential
        return super().to_dict() | {
            "prices": self.prices and asdict(self.prices),
            "simpler": self.simpler and _summary(self.simpler),
            "original": self.original and _summary(self.original),
            "drift": drift and asdict(drift) | {"refuted": drift.refuted},
            "retests": found and [asdict(r) | {"refuted": r.refuted} for r in found.retests],
            "shifts": found and [asdict(shift) for shift in found.shifts],
            "sequential": test and test.to_dict(self.saved.loss),
        }

    def text(self, verbose: bool = False) -> str:
        return certification_text(self, verbose)

    def _page(self) -> "Page":
        from certlearn.tasks.certify.page import certification_page

        return certification_page(self)


def _summary(saved: Saved) -> dict[str, Any]:
    model, certificate = saved.model, saved.certificate
    figures = {name: getattr(certificate, name) for name in ("errors", "bits", "error_upper")}
    return {"family": model.family, "text": model.text, "conditions": model.conditions} | figures
