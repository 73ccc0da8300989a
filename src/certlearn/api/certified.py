"""A model with its certificate: what `fit`, `certify` and `load` return."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from certlearn.api.result import Result
from certlearn.certificate.saved import BlackBox, Certificate, Saved
from certlearn.certificate.shrink import shrunk
from certlearn.certificate.storage import as_json, read_saved, write_saved
from certlearn.families.model import Model
from certlearn.render.advice import advice
from certlearn.render.certificate import certificate_text, front_of
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import whole

if TYPE_CHECKING:
    from certlearn.table.reading import Source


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
        return Model(self.saved.model.family, form, schema)

    @property
    def front(self) -> list[tuple[int, float]]:
        """The conditions and ceiling of each model that `shrink` can give. All hold at once."""
        return front_of(self.saved)

    @property
    def notices(self) -> tuple[str, ...]:
        return self.saved.notices

    @property
    def ok(self) -> bool:
        return all(target.met for target in self.saved.targets)

    def predict(self, table: "Source") -> NDArray[Any]:
        """One answer a row, in the labels' own spelling and type. Columns are matched by name."""
        from certlearn.jobs.predict import predictions

        return predictions(self.model, table)

    def save(self, path: PathLike) -> None:
        write_saved(path, self.saved)

    def to_dict(self) -> dict[str, Any]:
        return as_json(self.saved) | {"advice": advice(self.saved)}

    def text(self, verbose: bool = False) -> str:
        return certificate_text(self.saved, verbose)

    def __repr__(self) -> str:
        model, ceiling = self.saved.model, self.certificate.error_upper
        return f"<Certified {model.family}, {model.conditions} conditions, error_upper={ceiling}>"


def load(path: PathLike) -> Certified:
    """Open a file that `fit` or `certify` saved. It is not verified: `verify` does that."""
    return Certified(read_saved(path))


def opened(model: PathLike | Certified) -> Certified:
    return model if isinstance(model, Certified) else load(model)


def shrink(
    model: PathLike | Certified, max_conditions: int, *, out: PathLike | None = None
) -> Certified:
    """The best model of at most so many conditions on a result's front, without refitting."""
    check_output(out, model)
    result = Certified(shrunk(opened(model).saved, whole(max_conditions, "max_conditions")))
    if out is not None:
        result.save(out)
    return result
