"""A model with its certificate: what `fit`, `certify` and `load` return."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from certlearn.certificate.contents import Certificate, Saved
from certlearn.certificate.format.files import as_json, read_saved, write_saved
from certlearn.display.result import Result
from certlearn.models.forms import BlackBox
from certlearn.models.model import Model
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike
from certlearn.tasks.certified.advice import advice
from certlearn.tasks.certified.text import certificate_text, front_of

if TYPE_CHECKING:
    from certlearn.data.reading import Source
    from certlearn.display.html.page import Page


@dataclass(frozen=True, repr=False)
class Certified(Result):
    """`saved` is the content of the saved file; docs/format.md names its parts."""

    saved: Saved

    @property
    def certificate(self) -> Certificate:
        return self.saved.certificate

    @property
    def model(self) -> Model:
        form, schema = self.saved.model.form, self.saved.schema
        if isinstance(form, BlackBox) or schema is None:
            raise InputError(
                "This certificate is about a black box, and does not hold the model itself. "
                "Use a file that fit or certify --rules saved."
            )
        return Model(self.saved.model.family, form, schema, self.saved.model.half_width)

    @property
    def front(self) -> list[tuple[int, float]]:
        """The conditions and ceiling of each model that `shrink` can give. All hold at once."""
        return front_of(self.saved)

    @property
    def notices(self) -> tuple[str, ...]:
        return self.saved.notices

    @property
    def ok(self) -> bool:
        return all(target.met for target in self.saved.targets) and not self.certificate.warnings

    def predict(self, table: "Source") -> NDArray[Any]:
        """One answer for each row of `table`, whose columns are matched by name.

        Labels have their own spelling and type. A row that the model refers gets None.
        """
        from certlearn.models.predictor import predictions

        return predictions(self.model, table)

    def save(self, path: PathLike) -> None:
        write_saved(path, self.saved)

    def to_dict(self) -> dict[str, Any]:
        return as_json(self.saved) | {"advice": advice(self.saved)}

    def text(self, verbose: bool = False) -> str:
        return certificate_text(self.saved, verbose)

    def _page(self) -> "Page":
        from certlearn.tasks.certified.page.certificate import certificate_page

        return certificate_page(self.saved)

    def __repr__(self) -> str:
        model, certificate = self.saved.model, self.certificate
        names = ("auc_lower", "half_width", "error_upper", "brier_upper")
        name = next((n for n in names if getattr(certificate, n) is not None), "error_upper")
        figure = f"{name}={getattr(certificate, name)}"
        return f"<Certified {model.family}, {model.conditions} conditions, {figure}>"


def load(path: PathLike) -> Certified:
    """Open the saved file at `path`. It is not verified: `verify` does that."""
    return Certified(read_saved(path))


def opened(model: PathLike | Certified) -> Certified:
    return model if isinstance(model, Certified) else load(model)
