"""95% intervals for a ratio, when the items of one family are not independent."""

from collections.abc import Sequence

import numpy as np

from rmath_agent.evaluation.rows import Tally

_RESAMPLES = 2000
_Z = 1.96


def interval(families: Sequence[Tally], seed: int) -> tuple[float, float]:
    """A percentile bootstrap over families.

    Where they all score alike, resampling would claim certainty, so this gives Wilson's interval with each
    family as one trial.
    """
    hits, totals = np.array(families).T
    share, count = float(hits.sum() / totals.sum()), len(families)
    if np.ptp(hits / totals) == 0:
        centre = (share + _Z**2 / (2 * count)) / (1 + _Z**2 / count)
        half = _Z * (share * (1 - share) / count + _Z**2 / (4 * count**2)) ** 0.5 / (1 + _Z**2 / count)
        return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))
    # Families with the same tally are drawn together, which keeps a large set cheap.
    kinds, sizes = np.unique(np.array(families), axis=0, return_counts=True)
    sums = np.random.default_rng(seed).multinomial(count, sizes / count, _RESAMPLES) @ kinds
    low, high = np.quantile(sums[:, 0] / sums[:, 1], [0.025, 0.975])
    return float(low), float(high)
