"""Pictures of results, as PNG."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib.figure import Figure

from engine.arrays import Ints


def confusion_png(cells: Ints, classes: Sequence[str], title: str) -> bytes:
    """Draws a confusion matrix, shaded by share of the row, since "none" far outnumbers the marks."""
    shares = cells / np.maximum(cells.sum(axis=1, keepdims=True), 1)
    figure = Figure((5.6, 5.4), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares):
        label = f"{cells[row, column]:,}\n{share:.0%}"
        axes.text(column, row, label, ha="center", va="center", color="white" if share > 0.55 else "black")
    axes.set_xticks(range(len(classes)), classes)
    axes.set_yticks(range(len(classes)), classes)
    axes.set(xlabel="Restored (count, and share of the row)", ylabel="Reference")
    axes.set_title(title, parse_math=False)
    return png(figure)


def png(figure: Figure) -> bytes:
    content = BytesIO()
    figure.savefig(content, format="png", dpi=120)
    return content.getvalue()
