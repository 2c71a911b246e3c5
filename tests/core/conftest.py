import pytest

from knnviz.core.fast import search, shortlists, warm_up


def tree_wherever_it_can(points, norm, *_):
    return shortlists.BruteForce if norm.categorical.any() or points.shape[1] > 16 else shortlists.KDTree


@pytest.fixture(params=["SciPy", "NumPy alone"])
def with_and_without_scipy(request, monkeypatch):
    """Left to itself, the search would seldom choose SciPy's tree for tables as small as the tests'."""
    warm_up()
    if request.param == "SciPy":
        monkeypatch.setattr(search, "best_algorithm", tree_wherever_it_can)
    else:
        monkeypatch.setattr(shortlists, "scipy_tree", lambda: None)
