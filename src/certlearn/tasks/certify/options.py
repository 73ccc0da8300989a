"""What `certify` is asked to do. The command line reads it, so it imports nothing slow."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from certlearn.support.errors import InputError
from certlearn.support.options import whole
from certlearn.tasks.options import ClaimOptions, option, switch

if TYPE_CHECKING:
    from certlearn.certificate.rungs import Method
    from certlearn.certificate.spec import ClaimSpec
    from certlearn.data.columns import Schema


@dataclass(frozen=True, kw_only=True)
class CertifyOptions(ClaimOptions):
    """All that a certificate of someone else's model depends on, apart from it and the rows."""

    tried: int = option(
        1,
        int,
        partial(whole, least=1),
        "Pay for picking the best of this many models, all fixed before these rows were seen. "
        "It does not cover tuning against them.",
    )
    lot_size: int | None = option(
        None, int, partial(whole, least=1), "The size of the lot that the rows were drawn from."
    )
    sequential: bool = option(
        False, bool, switch, "Test --max-error after each row in turn. Rerun as rows arrive."
    )
    fixed: bool = option(
        False, bool, switch, "The --rules were fixed before these rows were seen, and cost no bits."
    )
    simplify: bool = option(
        False, bool, switch, "With --rules, certify simpler ones if their ceiling is lower."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sequential and self.max_error is None:
            raise InputError("A sequential test needs its target. Add --max-error, as in 0.02.")

    def spec(self, method: "Method", schema: "Schema | None", *, risk: bool = False) -> "ClaimSpec":
        from certlearn.certificate.scope import refusal

        spec = super().spec("sequential" if self.sequential else method, schema, risk=risk)
        spec = replace(spec, lot_size=self.lot_size)
        if message := refusal(spec, schema):
            raise InputError(message)
        return spec
