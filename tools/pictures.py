"""An IPython extension that draws each figure twice more for the site: sharp, and for a phone."""

import base64
import io
import math
from typing import Any

from IPython.core.formatters import JSONFormatter
from matplotlib.figure import Figure

KIND = "application/vnd.latentbounds.pictures+json"
_COLUMN, _PHONE = 7.2, 4.0  # the inches of figure that fill the text's width on each


def pictures(figure: Figure) -> dict[str, object]:
    share = min(100, round(100 * figure.get_figwidth() / _COLUMN))
    wide = _png(figure, dpi=200)
    stack_for_a_phone(figure)
    return {"share": share, "wide": wide, "phone": _png(figure, dpi=220)}


def stack_for_a_phone(figure: Figure) -> None:
    """Deal the panels into fewer columns, so that their text need not shrink."""
    places = {ax: place for ax in figure.axes if (place := ax.get_subplotspec()) is not None}
    rows, columns, *_ = next(iter(places.values())).get_geometry()
    width, height = figure.get_size_inches()
    fitting = max(1, int(1.05 * _PHONE * columns / width))
    if fitting >= columns:
        figure.set_size_inches(min(width, _PHONE), height)
        return
    lines = math.ceil(len(places) / fitting)
    grid = figure.add_gridspec(lines, fitting)
    for k, (ax, place) in enumerate(places.items()):
        first = list(places)[k - place.colspan.start]
        if fitting == 1 and ax.axison and not ax.get_ylabel():
            ax.set_ylabel(first.get_ylabel())
            ax.tick_params(labelleft=True)
        ax.set_subplotspec(grid[k])
    figure.set_size_inches(_PHONE, 0.9 * lines * height / rows)


def _png(figure: Figure, dpi: int) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight")
    return base64.b64encode(file.getvalue()).decode()


def load_ipython_extension(shell: Any) -> None:  # noqa: ANN401
    formatter = JSONFormatter(format_type=KIND, print_method="_repr_pictures_")
    formatter.for_type(Figure, pictures)  # type: ignore[no-untyped-call]
    shell.display_formatter.formatters[KIND] = formatter  # last, for it rearranges the figure
    shell.display_formatter.active_types = [*shell.display_formatter.active_types, KIND]
