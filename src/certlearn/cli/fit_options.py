"""The options that `fit` and `audit` share."""

from typing import Annotated

from cyclopts import Parameter

from certlearn.families.registry import FAMILIES

Family = Annotated[str, Parameter(help=f"auto, or one of: {', '.join(FAMILIES)}.")]
MaxDepth = Annotated[int | None, Parameter(help="The deepest tree allowed. Default: 8.")]
MaxConditions = Annotated[int, Parameter(help="The most conditions or terms allowed.")]
Positive = Annotated[str | None, Parameter(help="The label that sensitivity is about.")]
MinSensitivity = Annotated[
    str | None, Parameter(help="Certify that this share of positives is found.")
]
MinSpecificity = Annotated[
    str | None, Parameter(help="Certify that this share of the rest is cleared.")
]
MinPrecision = Annotated[str | None, Parameter(help="Certify that this share of alarms is right.")]
Cost = Annotated[float | None, Parameter(help="What a missed positive costs, in false alarms.")]
Task = Annotated[str, Parameter(help="classification or regression.")]
Range = Annotated[
    tuple[float, float] | None,
    Parameter(
        help="For regression: the least and greatest target possible.", allow_leading_hyphen=True
    ),
]
Tried = Annotated[int, Parameter(help="Pay for this many runs of fit on the same rows.")]
TimeLimit = Annotated[float | None, Parameter(help="Stop searching after this many seconds.")]
