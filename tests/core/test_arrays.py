import numpy as np
import pytest

from knnviz.core.fast.arrays import accumulate, kth_smallest, pick, smallest


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
@pytest.mark.parametrize(("columns", "count"), [(7, 6), (150, 6), (1025, 300), (5003, 3), (5003, 51)])
def test_nothing_that_smallest_leaves_out_is_under_its_bound(columns, count, dtype, order):
    matrix = np.asarray(np.random.default_rng(0).random((9, columns)) * 200, dtype, order=order)
    found, bound = smallest(matrix, count)
    for row, chosen, least in zip(matrix, found, bound, strict=True):
        assert len(set(chosen)) == count
        assert np.sort(row)[count] * 0.999 <= least <= np.delete(row, chosen).min()


@pytest.mark.parametrize("rows", [1, 30, 3000])
@pytest.mark.parametrize("width", [1, 7, 20])
@pytest.mark.parametrize("lowest", [0, -4])
def test_the_kth_smallest_counts_copies(rows, width, lowest):
    rng = np.random.default_rng(1)
    values, counts = (
        np.asfortranarray(rng.integers(lowest, 9, size=(rows, width)) / 3),
        rng.integers(3, size=(rows, width)),
    )
    for k in range(1, width + 1):
        assert np.array_equal(kth_smallest(values, None, k), np.sort(values)[:, k - 1])
        padded = ([*np.sort(np.repeat(*pair)), *[np.inf] * k] for pair in zip(values[:30], counts, strict=False))
        assert kth_smallest(values, counts, k)[:30].tolist() == [copies[k - 1] for copies in padded]


def test_each_row_may_have_a_k_of_its_own():
    rng = np.random.default_rng(3)
    values, ks = rng.random((50, 12)), rng.integers(1, 15, 50)
    expected = np.sort(np.pad(values, ((0, 0), (0, 2)), constant_values=np.inf))[np.arange(50), ks - 1]
    assert np.array_equal(kth_smallest(values, None, ks), expected)
    assert np.array_equal(kth_smallest(values, np.ones((50, 12), int), ks), expected)


@pytest.mark.parametrize("shape", [(1, 5), (4, 300), (300, 4)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_shortcuts_equal_numpys_own_functions(shape, order):
    rng = np.random.default_rng(2)
    matrix, columns = np.asarray(rng.integers(99, size=shape), order=order), rng.integers(4, size=(shape[0], 3))
    assert np.array_equal(pick(matrix, columns), np.take_along_axis(matrix, columns, 1))
    assert np.array_equal(accumulate(matrix.copy(order)), matrix.cumsum(axis=0))
