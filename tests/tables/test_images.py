import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits

import knnviz
from knnviz import tables
from knnviz.errors import InputError
from knnviz.tables.infer.images import may_be_images

DIGITS = load_digits()


def csv(rows, header=None):
    lines = [",".join(f"{value:g}" for value in row) for row in rows]
    return "\n".join([",".join(header), *lines] if header else lines).encode()


def large(count=200):
    """The digits as 28 × 28 images from 0 to 255, with an empty rim."""
    images = np.kron(DIGITS.images[:count], np.ones((3, 3)))
    return (np.pad(images, ((0, 0), (2, 2), (2, 2))) * 255 / 16).round().reshape(count, -1)


def test_the_built_in_digits_are_scikit_learns_with_their_constant_corners():
    digits = knnviz.load("digits")
    assert digits.side == 8 and np.array_equal(digits.X, DIGITS.data) and np.array_equal(digits.y, DIGITS.target)


@pytest.mark.parametrize("pixels", [DIGITS.data[:200], large(), 255 - large(), large() / 255])
@pytest.mark.parametrize("label_first", [True, False])
@pytest.mark.parametrize("named", [True, False])
def test_square_images_are_found_with_the_label_at_either_end(pixels, label_first, named):
    parts, names = [DIGITS.target[:200], pixels], [["label"], [f"pixel{j}" for j in range(pixels.shape[1])]]
    order = slice(None, None, 1 if label_first else -1)
    header = [name for part in names[order] for name in part] if named else None
    dataset = tables.read(csv(np.column_stack(parts[order]), header), "t.csv")
    assert dataset.side**2 == len(dataset.features) == pixels.shape[1] and not dataset.doubts
    assert dataset.task == "classification" and np.array_equal(dataset.y, DIGITS.target[:200])
    assert f"images of {dataset.side} × {dataset.side} pixels" in tables.headline(dataset)


def test_an_identifier_beside_the_pixels_is_set_aside():
    rows = np.column_stack([np.arange(200), DIGITS.target[:200], DIGITS.data[:200]])
    assert tables.read(csv(rows, ["id", "label", *(f"p{j}" for j in range(64))]), "t.csv").side == 8


RANDOM = np.random.default_rng(0)
NO_IMAGES = {
    **{f"{count} measurements": load_breast_cancer().data[:200, :count] for count in (4, 9, 16, 25)},
    "noise": RANDOM.integers(0, 256, (200, 64)),
    "spectra": 100 + RANDOM.normal(size=(200, 100)).cumsum(axis=1),
    "a survey": (RANDOM.normal(3, 1, (200, 1)) + RANDOM.normal(0, 1, (200, 64))).clip(1, 5).round(),
    "shuffled pixels": DIGITS.data[:200, RANDOM.permutation(64)],
}


@pytest.mark.parametrize("kind", NO_IMAGES)
def test_other_square_tables_are_no_images_until_the_user_says_so(kind):
    values = NO_IMAGES[kind]
    content = csv(np.column_stack([values, np.arange(200) % 2]), [*(f"v{j}" for j in range(values.shape[1])), "class"])
    assert not tables.read(content, "t.csv").pixels
    assert tables.read(content, "t.csv", tables.Overrides(images=True)).side ** 2 == values.shape[1]


def test_the_guess_can_be_overruled():
    plain = knnviz.load("digits", images=False)
    assert not plain.pixels and len(plain.features) == 61
    with pytest.raises(InputError, match="the table has 13"):
        knnviz.load("wine", images=True)


def test_the_choice_of_images_is_offered_where_it_can_be_taken():
    names = list(knnviz.load("wine").features)
    assert may_be_images(knnviz.load("digits", images=False)) and may_be_images(knnviz.load("wine", features=names[:9]))
    assert knnviz.load("wine", features=names[:9], images=True).side == 3
    assert not may_be_images(knnviz.load("wine")) and not may_be_images(knnviz.load("iris"))
