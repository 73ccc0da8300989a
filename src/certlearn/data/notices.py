"""What the reader converted or doubts, said once however many columns it concerns."""

from collections.abc import Iterator, Sequence

from certlearn.support.errors import quoted


class Notices:
    """Collects sentences with `{columns}` in them. The first column's details fill the rest."""

    def __init__(self) -> None:
        self._said: dict[str, tuple[list[str], dict[str, object]]] = {}
        self._doubtful: set[str] = set()

    def doubt(self, template: str, column: str, **details: object) -> None:
        """`add` a sentence about cells that may not mean what they were taken to."""
        self.add(template, column, **details)
        self._doubtful.add(template)

    @property
    def doubts(self) -> list[str]:
        return [said for key, said in zip(self._said, self, strict=True) if key in self._doubtful]

    def add(self, template: str, column: str, **details: object) -> None:
        self._said.setdefault(template, ([], details))[0].append(column)

    def __iter__(self) -> Iterator[str]:
        for template, (columns, details) in self._said.items():
            noun = "column" if len(columns) == 1 else "columns"
            yield template.format(columns=f"{noun} {listed(columns)}", **details)


def listed(names: Sequence[str], most: int = 4) -> str:
    """`"a", "b" and "c"`, or the first few and how many more."""
    words = [quoted(name[:60]) for name in names[:most]]
    if len(names) > most:
        words.append(f"{len(names) - most:,} more")
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"
