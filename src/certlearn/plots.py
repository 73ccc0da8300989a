"""Pictures of results. Each is a matplotlib `Figure`: a notebook shows it, or call `savefig`."""

from certlearn.lectures.plots.covers import cover
from certlearn.lectures.plots.rectangles import closure_box, closure_strips
from certlearn.lectures.plots.tradeoffs import bound_against_rows, errors_against_bits
from certlearn.tasks.audit.result import plot_audit as audit
from certlearn.tasks.complexity.growth_plot import growth
from certlearn.tasks.complexity.labellings_plot import labellings

__all__ = [
    "audit",
    "bound_against_rows",
    "closure_box",
    "closure_strips",
    "cover",
    "errors_against_bits",
    "growth",
    "labellings",
]
