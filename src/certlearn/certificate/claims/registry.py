"""Every kind of claim, in the order in which a file lists them."""

from typing import get_args

from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.classes import ClassClaim, PrecisionClaim, RestClaim
from certlearn.certificate.claims.error import ErrorClaim
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.claims.rule import RuleClaim
from certlearn.certificate.claims.sequential import SequentialClaim
from certlearn.certificate.claims.subgroup import SubgroupClaim

AnyClaim = (
    ErrorClaim
    | ClassClaim
    | RestClaim
    | PrecisionClaim
    | RuleClaim
    | SubgroupClaim
    | FloorClaim
    | SequentialClaim
)
KINDS: tuple[type[Claim], ...] = get_args(AnyClaim)
