import numpy as np
import pytest

from knnviz.core.estimates import best_estimate
from knnviz.core.norms import Norm


@pytest.mark.parametrize("p", [0.25, 0.7, 1, 1.5, 2, 3, 12, 40, np.inf])
@pytest.mark.parametrize("unit", [1e-60, 1e-9, 1, 1e9, 1e60])
@pytest.mark.parametrize("categories", [0, 2, 6])
def test_an_estimate_is_never_longer_than_the_length(categories, unit, p):
    rng = np.random.default_rng(0)
    points = rng.standard_cauchy((80, 6)) * unit
    queries = np.vstack([points[:5], points[:5] * (1 + 1e-7), points[:5] * 1e25, points[:20] + unit])
    points[:, :categories], queries[:, :categories] = rng.integers(600, size=(80, categories)), 7
    norm = Norm(p, np.arange(6) < categories)
    estimate = best_estimate(points, norm)
    powers = np.maximum(estimate.powers(queries), 0).astype(float) * (1 - 2e-7)
    assert (
        (powers if estimate.p == np.inf else powers ** (1 / estimate.p)) <= norm.lengths(points[None], queries)
    ).all()
