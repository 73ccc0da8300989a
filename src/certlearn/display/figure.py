"""The figure that `charts.drawing` gives. Importing this imports matplotlib, which is slow."""

import io

from matplotlib.figure import Figure


class Chart(Figure):
    """A figure that a notebook shows by itself. A plain one is shown only once pyplot has run."""

    def _repr_png_(self) -> bytes:
        self.savefig(stream := io.BytesIO(), format="png")
        return stream.getvalue()
