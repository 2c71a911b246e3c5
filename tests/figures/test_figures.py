import base64
import io

import numpy as np
import pytest
from PIL import Image as Pillow

import knnviz
from knnviz.app.opening import open_link
from knnviz.app.sources import File
from knnviz.figures import working
from knnviz.figures.marks import Dots, Image, Labels, Pies
from knnviz.figures.palette import class_styles, to_rgb
from knnviz.figures.points import points
from knnviz.figures.solid import wireframe
from knnviz.figures.surface import surface

SIZE = (300, 200)


def world_of(text=None, **keys):
    file = text and File("table.csv", text.encode())
    return open_link({"data": "upload" if text else "iris"} | keys, file, [])


def pixels_of(image):
    return np.array(Pillow.open(io.BytesIO(base64.b64decode(image.source.split(",")[1]))).convert("RGBA"))[::-1]


@pytest.mark.parametrize("labels", [[-3, 40], list(range(12))])
@pytest.mark.parametrize("shade", [False, True])
def test_each_point_lies_on_a_region_of_its_own_colour(labels, shade):
    rows = "".join(
        f"{i % 4 * 3 + j * 0.1},{i // 4 * 2.5 + j * 0.1},{label}\n" for i, label in enumerate(labels) for j in range(3)
    )
    world = world_of("a,b,class\n" + rows, k="1", read='{"task":"classification","features":["a","b"]}')
    window = world.window(SIZE)
    pixels = pixels_of(surface(world.picture, window, 1, shade)[0])
    dots = [mark for mark in points(world.picture, window) if isinstance(mark, Dots)]
    assert len({mark.colour for mark in dots}) == len(labels)
    for mark in dots:
        x, y = ((mark.at - window.view[:, 0]) / window.pixel).astype(int).T
        assert (pixels[y, x, :3] == to_rgb([mark.colour])).all()


def test_two_hundred_classes_are_all_told_apart():
    assert len({(style.colour, style.shape) for style in class_styles(range(200))}) == 200


def test_the_image_shows_the_prediction_at_each_pixels_middle():
    world = world_of(features="*", row="71", metric="manhattan")
    window, iris = world.window((60, 40)), knnviz.load("iris")
    model = knnviz.KNNClassifier(metric="manhattan").fit(iris.X.drop(70), iris.y.drop(70))
    queries = [[*iris.X.iloc[70, :2], x, y] for y in window.centres(1) for x in window.centres(0)]
    colours = {style.label: style.colour for style in world.picture.styles}
    expected = to_rgb([colours[label] for label in model.predict(queries)])
    assert np.array_equal(pixels_of(surface(world.picture, window, 5)[0])[:, :, :3].reshape(-1, 3), expected)


def test_stacked_rows_are_counted_and_mixed_stacks_are_split():
    world = world_of()
    marks = points(world.picture, world.window(SIZE))
    (pies,), (badges,) = ([mark for mark in marks if isinstance(mark, kind)] for kind in (Pies, Labels))
    assert sum(len(mark.at) for mark in marks if isinstance(mark, Dots | Pies)) == 102
    assert (pies.at.tolist(), pies.shares.tolist()) == ([[4.8, 1.8]], [[0, 0.333, 0.667]])
    assert sum(int(text[1:]) - 1 for text in badges.texts) == 150 - 102


def test_held_out_rows_are_hollow():
    world = world_of(data="mpg", row="3", replay="1")
    hollow = [mark for mark in points(world.picture, world.window(SIZE)) if isinstance(mark, Dots) and mark.hollow]
    assert sum(len(mark.at) for mark in hollow) == len(world.examples) - len(world.engine.examples) >= 39


def test_many_rows_become_a_density_until_the_view_holds_few():
    world = world_of(data="blobs", n="20000")
    assert isinstance(points(world.picture, world.window(SIZE))[0], Image)
    zoomed = world.changed({"view": "0,0.5,0,0.5"})
    assert isinstance(points(zoomed.picture, zoomed.window(SIZE))[0], Dots)


def test_a_unit_of_distance_is_equally_long_on_both_axes_unless_that_squashes_the_data():
    world = world_of()
    assert np.ptp(world.window(SIZE).pixel / [5.9, 2.4]) < 1e-12
    world = world_of(data="dating")
    assert np.array_equal(world.window(SIZE).view, world.extent)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "mahalanobis"])
def test_the_wireframe_lies_at_the_kth_distance(metric):
    world = world_of(data="dating", scaling="zscore", metric=metric)
    corners = np.vstack(wireframe(world.picture, world.explanation, [0, 1, 2]))
    assert working.distances(world.engine.space, corners, world.query) == pytest.approx(world.explanation.radius)


def test_a_distance_is_worked_out_with_the_real_numbers():
    world = world_of(data="toy", q="1.3,0.5")
    row = world.examples.rows[0]
    assert working.formula(world.engine, row, world.query) == "√((1 − 1.3)² + (0.9 − 0.5)²)"
    assert [term.share for term in working.terms(world.engine, row, world.query)] == pytest.approx([0.36, 0.64])


def test_the_notebook_figure_has_the_same_picture():
    toy = knnviz.load("toy")
    figure = knnviz.plot(knnviz.KNNClassifier(3, scaling="none").fit(toy.X, toy.y), [1.2, 1.1])
    (rings,) = [trace for trace in figure.data if trace.marker.symbol == "circle-open"]
    assert sorted(zip(rings.x, rings.y, strict=True)) == [(1, 1), (1, 1.1), (1.2, 1)]
    assert figure.layout.title.text == "B: 2 of its 3 nearest agree"
    assert len(figure.layout.images) == 1


@pytest.mark.parametrize("name", ["mpg", "car", "penguins"])
@pytest.mark.parametrize("columns", [1, 3])
def test_the_notebook_figure_takes_any_model(name, columns):
    data = knnviz.load(name)
    model = (knnviz.KNNRegressor if name == "mpg" else knnviz.KNNClassifier)().fit(data.X.iloc[:, :columns], data.y)
    assert knnviz.plot(model, data.X.iloc[3]).layout.xaxis.title.text == data.X.columns[0]
    assert len(knnviz.plot(model).data) > 1
