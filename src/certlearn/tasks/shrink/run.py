"""`shrink`: a smaller model from a certificate's front, without refitting."""

from certlearn.certificate.shrink import shrunk
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import whole
from certlearn.tasks.certified.result import Certified, opened


def shrink(
    model: PathLike | Certified, max_conditions: int, *, out: PathLike | None = None
) -> Certified:
    """The best model of at most so many conditions on a result's front, without refitting.

    Args:
        model: A saved file, or the result of `fit`, `certify` or `load`.
        max_conditions: The most conditions or terms allowed.
        out: Where to save the smaller model.
    """
    check_output(out, model)
    result = Certified(shrunk(opened(model).saved, whole(max_conditions, "max_conditions")))
    if out is not None:
        result.save(out)
    return result
