"""A model as users hold it: a form, the family that it is spelled in, and its columns."""

from dataclasses import dataclass
from decimal import Decimal

from certlearn.data.columns import Schema
from certlearn.models.code import SpelledCode
from certlearn.models.forms import AnyForm, BlackBox, Form, Scored, Sum, core_of, size
from certlearn.models.validity import belongs
from certlearn.support.notebook import show_as_text


@dataclass(frozen=True, slots=True)
class Model:
    """A readable model. `text` is the whole of it: `certify --rules` reads that text back."""

    family: str
    form: Form | Scored
    schema: Schema
    half_width: Decimal | None = None

    @property
    def threshold(self) -> float | None:
        """The score at or above which it answers the positive label, if it has one."""
        return threshold_of(self.form)

    @property
    def conditions(self) -> int:
        """The number of conditions; a linear term counts as one."""
        return size(self.form)

    @property
    def text(self) -> str:
        from certlearn.models.text.printing import model_text

        return model_text(self.form, self.schema, half_width=self.half_width)

    _repr_pretty_ = show_as_text

    def __str__(self) -> str:
        return self.text


def threshold_of(form: AnyForm) -> float | None:
    if isinstance(form, Scored) and form.threshold is not None:
        return float(form.threshold)
    return None


def cheapest_model(form: Form | Scored, schema: Schema) -> Model:
    """`form` in the family that spells it in the fewest bits. One code prices them all."""
    core = core_of(form)
    if isinstance(core, BlackBox):
        return Model("black box", form, schema)
    names = ("score", "linear") if isinstance(core, Sum) else ("tree", "rules")
    fitting = [name for name in names if belongs(name, core)]
    if isinstance(form, Scored):
        return Model(fitting[0], form, schema)
    code = SpelledCode(schema)
    return Model(max(fitting, key=lambda name: code.mass(name, form)), form, schema)
