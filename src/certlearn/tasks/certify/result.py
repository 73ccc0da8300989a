"""The outcome of `certify`."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from certlearn.certificate.contents import Saved
from certlearn.tasks.certified.result import Certified
from certlearn.tasks.certify.drift import Drift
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
    drift: Drift | None = None
    sequential: Sequential | None = None

    @property
    def ok(self) -> bool:
        """False if `max_error` was not shown, or an old ceiling was refuted."""
        return super().ok and not (self.drift is not None and self.drift.refuted)

    def to_dict(self) -> dict[str, Any]:
        drift, test = self.drift, self.sequential
        return super().to_dict() | {
            "prices": self.prices and asdict(self.prices),
            "simpler": self.simpler and _summary(self.simpler),
            "original": self.original and _summary(self.original),
            "drift": drift and asdict(drift) | {"refuted": drift.refuted},
            "sequential": test
            and asdict(test) | {"max_error": float(test.max_error), "delta": float(test.delta)},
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
