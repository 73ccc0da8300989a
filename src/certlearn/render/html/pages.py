"""Which page a result gets."""

from importlib import import_module
from typing import Protocol

from certlearn.render.html.blocks import Code, Section
from certlearn.render.html.page import Page

# By the name of a result's class or of a base, so that showing one result imports no other job.
_PAGES = {
    "Audit": ("audit", "audit_page"),
    "Certification": ("certificate", "certificate_page"),
    "Certified": ("certificate", "saved_page"),
    "Comparison": ("comparison", "comparison_page"),
    "Verification": ("certificate", "verified_page"),
}


class Printable(Protocol):
    def text(self, verbose: bool = False) -> str: ...


def page_of(result: Printable) -> Page:
    """A result with no page of its own is shown as its text."""
    for kind in type(result).__mro__:
        if kind.__name__ in _PAGES:
            module, function = _PAGES[kind.__name__]
            return getattr(import_module(f"certlearn.render.html.{module}"), function)(result)
    return Page("Result", "", "", sections=[Section("", [Code(result.text(verbose=True))])])
