"""How a small value is shown in a notebook."""

from typing import Any


def show_as_text(self: object, printer: Any, _cycle: bool) -> None:
    """Set it as a class's `_repr_pretty_`, and IPython shows what `print` would.

    It cannot be inherited: IPython would prefer a dataclass's own `__repr__`.
    """
    printer.text(str(self))
