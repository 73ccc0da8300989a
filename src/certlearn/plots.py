"""Pictures of results. Each returns a matplotlib `Figure`: call its `savefig`, or show it."""

from certlearn.lectures.plots import bound_against_rows, closure_box, errors_against_bits
from certlearn.tasks.audit.result import plot_audit as audit
from certlearn.tasks.complexity.plot import labellings

__all__ = ["audit", "bound_against_rows", "closure_box", "errors_against_bits", "labellings"]
