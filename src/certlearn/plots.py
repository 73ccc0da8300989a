"""Pictures of results. Each returns a matplotlib `Figure`: call its `savefig`, or show it."""

from certlearn.render.plots import (
    audit,
    bound_against_rows,
    closure_box,
    errors_against_bits,
    labellings,
)

__all__ = ["audit", "bound_against_rows", "closure_box", "errors_against_bits", "labellings"]
