import numpy as np
import pytest

from knnviz.core.fast.lower_bounds import lower_bound
from knnviz.core.norms import Norm, lp_length


@pytest.mark.parametrize("p", [0.25, 0.5, 0.7, 1, 1.5, 2, 3, 12, 40, np.inf])
@pytest.mark.parametrize("unit", [1e-300, 1e-60, 1e-9, 1, 1e9, 1e60])
@pytest.mark.parametrize("apart", [0, 1e9])
@pytest.mark.parametrize("categories", [0, 2, 6])
def test_a_lower_bound_is_never_longer_than_the_length(categories, apart, unit, p):
    rng = np.random.default_rng(0)
    points = (rng.standard_cauchy((80, 6)) + apart * rng.integers(2, size=(80, 1))) * unit
    queries = np.vstack([points[:5], points[:5] * (1 + 1e-7), points[:5] * 1e25, points[:20] + unit])
    points[:, :categories], queries[:, :categories] = rng.integers(600, size=(80, categories)), 7
    norm = Norm(p, np.arange(6) < categories)
    bound = lower_bound(points, norm)
    powers = np.maximum(bound.powers(queries), 0).astype(float) * (1 - 2e-7)
    roots = powers if bound.p == np.inf else powers ** (1 / bound.p)
    assert (roots * bound.unit <= lp_length(norm.gaps(points, queries[:, None]), p)).all()


@pytest.mark.parametrize(("p", "apart"), [(2, 1e5), (1, 1e9)])
def test_a_lower_bound_stays_tight_within_clusters_that_lie_far_apart(p, apart):
    rng = np.random.default_rng(1)
    points, norm = rng.normal(size=(200, 20)) + apart * rng.integers(2, size=(200, 1)), Norm(p, np.zeros(20, bool))
    bound, queries = lower_bound(points, norm), points[:30] + 1
    assert (bound.length(bound.powers(queries)) > 0.99 * lp_length(norm.gaps(points, queries[:, None]), p)).all()
