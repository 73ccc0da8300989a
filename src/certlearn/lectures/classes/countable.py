"""A class that the user lists in order of code length, perhaps without end."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from certlearn.data.columns import Dataset
from certlearn.lectures.classes.listed import (
    Finite,
    Listed,
    ListedModel,
    check_kraft,
    check_model,
    checked_bits,
    checked_loss,
)
from certlearn.lectures.classes.losses import Loss
from certlearn.support.errors import InputError
from certlearn.support.options import whole


class Countable(Listed):
    """`models` gives pairs (model, bits) in order of bits, perhaps endlessly, with Σ 2^−bits <= 1.

    Pairs are drawn only as needed, and at most `limit` models are tried. The order and the sum are
    checked on the pairs drawn; for the rest they are the user's promise. `loss` is as for `Finite`.
    """

    in_order = True

    def __init__(
        self,
        models: Iterable[tuple[Any, float]],
        *,
        loss: Loss | None = None,
        limit: int = 10_000,
    ) -> None:
        if not isinstance(models, Iterable):
            raise InputError("Countable needs an iterator of (model, bits). Call your generator.")
        self.loss, self._limit = checked_loss(loss), whole(limit, "limit", 1)
        self._pairs, self._mass = iter(models), 0.0
        self._drawn: list[ListedModel] = []
        self._fault: InputError | None = None

    def entries(self, data: Dataset) -> Iterator[ListedModel]:
        for place in count():
            if place == len(self._drawn) and not self._draw():
                return
            entry = self._drawn[place]
            yield entry if place < self._limit else ListedModel(entry.name, None, entry.bits)
            if place == self._limit:
                return

    def first(self, data: Dataset) -> Finite:
        """The class of its first `limit` models, with their bits."""
        listed = [entry for entry in self.entries(data) if entry.model is not None]
        models = {entry.name: entry.model for entry in listed}
        return Finite(models, loss=self.loss, bits=[entry.bits for entry in listed])

    def _draw(self) -> bool:
        if self._fault:  # The faulty pair is gone from the iterator, and must not be forgotten.
            raise self._fault
        try:
            for pair in self._pairs:
                self._drawn.append(self._entry(pair))
                return True
            if not self._drawn:
                raise InputError("The class is empty. Give at least one (model, bits).")
        except InputError as fault:
            self._fault = fault
            raise
        return False

    def _entry(self, pair: Any) -> ListedModel:
        name = f"model {len(self._drawn)}"
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"Countable needs pairs (model, bits), but {name} is {pair!r}.")
        check_model(name, pair[0])
        bits = checked_bits(name, pair[1])
        if self._drawn and bits < self._drawn[-1].bits:
            raise InputError(
                f"Models must come in order of bits, but {name} has {bits:g} after "
                f"{self._drawn[-1].bits:g}. Otherwise no stopping rule can prove the optimum."
            )
        self._mass += 2.0**-bits
        check_kraft(self._mass)
        return ListedModel(name, pair[0], bits)

    def __getstate__(self) -> dict[str, Any]:
        """A generator cannot travel to another process, so what may be needed of it is drawn."""
        while len(self._drawn) <= self._limit and self._draw():
            pass
        return vars(self) | {"_pairs": iter(())}
