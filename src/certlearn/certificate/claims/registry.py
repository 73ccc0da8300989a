"""Every kind of claim, in the order in which a file lists them."""

from typing import get_args

from certlearn.certificate.claims.base import Claim
from certlearn.certificate.claims.classes import ClassClaim, PrecisionClaim, RestClaim
from certlearn.certificate.claims.error import ErrorClaim, LossFloorClaim
from certlearn.certificate.claims.figure import FigureClaim
from certlearn.certificate.claims.floor import FloorClaim
from certlearn.certificate.claims.risk.auc import AucClaim
from certlearn.certificate.claims.risk.band import BandClaim
from certlearn.certificate.claims.risk.brier import BrierClaim
from certlearn.certificate.claims.rule import RuleClaim
from certlearn.certificate.claims.sequential import SequentialClaim
from certlearn.certificate.claims.subgroup import SubgroupClaim
from certlearn.certificate.claims.target import TargetClaim

AnyClaim = (
    ErrorClaim
    | LossFloorClaim
    | ClassClaim
    | RestClaim
    | PrecisionClaim
    | RuleClaim
    | SubgroupClaim
    | FigureClaim
    | TargetClaim
    | AucClaim
    | BrierClaim
    | BandClaim
    | FloorClaim
    | SequentialClaim
)
KINDS: tuple[type[Claim], ...] = get_args(AnyClaim)
