"""What the answer of an analysis rests on, in sentences."""

from collections.abc import Iterator

import numpy as np

from latentbounds.information.samples import Coded


def about_table(coded: Coded, rows: int, cells: int) -> Iterator[str]:
    """Constant, duplicated and over-fine columns are named: a table holds them all too readily."""
    yield "The table takes the observed frequencies as the probabilities."
    seen: dict[bytes, str] = {}
    for name, (values, codes) in coded.items():
        first = np.unique(codes, return_index=True)[1][codes]  # the same under relabelling
        if len(values) == 1:
            yield f"Column {name!r} is constant, so it shares nothing with the others."
        elif 2 * len(values) > rows:
            yield f"Column {name!r} has {len(values)} values: is it an ID or a measurement?"
        elif (twin := seen.setdefault(first.tobytes(), name)) != name:
            yield f"Column {name!r} duplicates {twin!r}."
    yield _about_bias(rows / cells, "cell", enough=10)


def about_gaussian(rows: int, columns: int, *, copula: bool) -> Iterator[str]:
    if copula:
        yield "The copula fit sees steadily rising or falling trends only."
    else:
        yield "The Gaussian fit sees linear dependence only."
    yield _about_bias(rows / columns, "column", enough=50)


def about_estimates(*, intervals: bool, converged: bool) -> Iterator[str]:
    if intervals:
        yield "The bootstrap assumes independent rows, which a time series rarely has."
    else:
        yield (
            "There are no intervals, because too many bootstrap replicates were singular: "
            "there are too few rows, or a column is nearly constant."
        )
    if not converged:
        yield "The search for the best latent had not converged when it stopped."


def _about_bias(rows_each: float, unit: str, enough: int) -> str:
    share = f"{rows_each:,.{1 if rows_each < 10 else 0}f} rows per {unit}"
    if rows_each < enough:
        return f"There are only {share}. So few rows bias the estimates, mostly upwards."
    return f"With {share}, the bias that comes from having few rows should be small."
