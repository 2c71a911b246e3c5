"""All that only adds speed: `knn`'s answers, for many queries and many values of k at once.

`search.Index` finds neighbours from `shortlists` and `lower_bounds`, `voting` counts a batch of votes, and
`tiles.fill_grid` shares work between the pixels of a picture, as far as `tile_bounds` allow. `threads` spreads work
over the cores. SciPy and threads are used where they exist.
"""

from importlib import import_module

from knnviz.core.fast.shortlists import scipy_tree
from knnviz.core.fast.threads import blas_pools


def warm_up() -> None:
    """Import now what would otherwise load during the first large job."""
    for module in ("numpy.ma", "numpy.random", "numpy.linalg"):
        import_module(module)
    scipy_tree()
    blas_pools()
