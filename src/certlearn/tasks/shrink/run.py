"""`shrink`: a smaller model from a certificate's front, without refitting."""

from msgspec.structs import replace

from certlearn.certificate.contents import Saved
from certlearn.certificate.shrink import shrunk
from certlearn.support.errors import InputError
from certlearn.support.files import PathLike, check_output
from certlearn.support.options import whole
from certlearn.tasks.certified.result import Certified, opened
from certlearn.tasks.certified.stated import name_of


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
    saved, most = opened(model).saved, whole(max_conditions, "max_conditions")
    result = Certified(saved if saved.model.conditions <= most else _smaller(saved, most))
    if out is not None:
        result.save(out)
    return result


def _smaller(saved: Saved, most: int) -> Saved:
    """Of its smaller models, a file certifies the error and nothing else."""
    certificate = saved.certificate
    needs = {
        "bands, AUC and Brier score": certificate.task == "risk",
        "interval": saved.model.half_width is not None,
        "figures at this prevalence": certificate.prevalence is not None,
        "error among the rows answered": certificate.answered_error_upper is not None,
    }
    if lacking := [name for name in needs if needs[name]]:
        raise InputError(
            f"This file certifies the {lacking[0]} of its own model only. For a smaller one, run "
            f"fit with --max-conditions {most}, and pay for that run with "
            f"--tried {certificate.tried + 1}."
        )
    smaller = shrunk(saved, most)
    lost = [name_of(target.figure) for target in saved.targets]
    lost += ["cost"] * (certificate.cost is not None)
    notice = f"The larger model's goals ({', '.join(lost)}) are not tested for this one."
    return replace(
        smaller,
        certificate=replace(smaller.certificate, warnings=certificate.warnings),
        notices=(*smaller.notices, *[notice] * bool(lost)),
    )
