"""The statements asked for, over all trials."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from certlearn.lectures.classes.base import OutOfReach
from certlearn.lectures.classes.boxes import ClosedBox
from certlearn.lectures.covers.listed import Distances
from certlearn.support.errors import InputError
from certlearn.tasks.audit.checks import Check
from certlearn.tasks.audit.quantities import Trial
from certlearn.tasks.audit.sources import Population
from certlearn.tasks.audit.statements.arizona import ARIZONA
from certlearn.tasks.audit.statements.case import StatementTrial
from certlearn.tasks.audit.statements.cornell import CORNELL
from certlearn.tasks.audit.text import CONTROLS
from certlearn.tasks.audit.truth import ClassOnSource

STATEMENTS = ARIZONA | CORNELL


@dataclass
class Statements:
    """The statements `asked` for, on one class. What no sample changes is worked out once."""

    source: ClassOnSource
    population: Population
    asked: Iterable[str]

    def __post_init__(self) -> None:
        self.asked = list(self.asked)
        if unknown := [name for name in self.asked if name not in ("all", *STATEMENTS)]:
            known = ", ".join(name for name in STATEMENTS if ":" not in name)
            raise InputError(f"Unknown statement {unknown[0]!r}. Choose from: all, {known}.")
        self.names = [n for n in STATEMENTS if {"all", n, n.split(":")[0]} & set(self.asked)]
        self.notices: list[str] = []
        self.oracles: dict[float, float] = {}
        self._started = False

    def __call__(self, trial: Trial) -> dict[str, Check]:
        """The first trial settles which statements apply."""
        is_first, self._started = not self._started, True
        case, found = StatementTrial(self, trial), {}
        for name in self.names:
            try:
                found[name] = STATEMENTS[name](case)._replace(certified=name not in CONTROLS)
            except OutOfReach as reason:
                if is_first and name in self.asked:
                    raise InputError(f"Cannot audit {name} here. {reason}") from None
        if is_first:
            if skipped := [name for name in self.names if name not in found]:
                self.notices = [f"Left out (ask for one to see why): {', '.join(skipped)}."]
            self.names = list(found)
        return found

    @cached_property
    def covers(self) -> list[tuple[float, int]]:
        """(γ, size) of covers on every row of the source, and so covers in the lecture's sense."""
        return Distances.of(self.source.listed, self.source.data).sizes()

    @cached_property
    def some_box_fits(self) -> bool:
        data = self.population.data
        try:
            box = ClosedBox.around_positives(data) if data.columns else None
        except InputError:
            return False
        return bool(box and (box.answers(data.by_name, data.count) == data.target.values).all())
