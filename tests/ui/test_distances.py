"""The views of Distances: turned axes, many dimensions, the k-d tree and its cost."""

import re

import numpy as np
import pytest

from knnviz.core.metrics import METRICS
from knnviz.figures.rulers import Ruler, staircases
from knnviz.scene import distances, open_link, split_link
from knnviz.tables import BUILTINS
from tests.ui.tab import Tab


def opened(link):
    tab = Tab(link, "distances", wait=False)
    tab.sizes = {"main": (500, 400), "pair": (500, 400)}
    tab.send()
    return tab.settle()


def shown(link):
    return open_link({"data": "iris", **split_link(link)}, None, [])


def attribute(tab, name):
    return re.search(f'data-{name}="(.*?)"', tab.html)[1]


@pytest.mark.parametrize("angle", [0, 17, -45, 90])
@pytest.mark.parametrize("pair", [(1, 4, 5, 1), (-3, 0, 9, 2), (2, 2, 1, 1)])
def test_every_staircase_is_as_long_as_manhattan_says(pair, angle):
    ruler = Ruler.between(pair, "manhattan", 3, angle)
    for path in staircases(ruler.a, ruler.b):
        moves = np.diff(path, axis=0)
        assert path[[0, -1]] == pytest.approx(np.array([ruler.a, ruler.b]))
        assert not moves.prod(axis=1).any()
        assert np.abs(moves).sum() == pytest.approx(ruler.distance)
    assert len(staircases(np.array([1.0, 4]), np.array([5.0, 1]))) == 2


def test_turning_the_axes_changes_only_the_metrics_that_follow_them():
    def changes(metric):
        return len({round(Ruler.between((1, 4, 5, 0), metric, 3, angle).distance, 9) for angle in (0, 45)}) > 1

    assert [name for name in METRICS if changes(name)] == ["manhattan", "chebyshev", "minkowski", "hamming"]
    assert Ruler.between((0, 0, 3, 3), "manhattan", 3, 45).distance == pytest.approx(18**0.5)
    assert "before the turn it was 7" in opened("ruler=manhattan&angle=30").text
    assert "it is still 5" in opened("angle=30").text


@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_has_every_view_without_a_dataset(metric):
    tab = opened(f"ruler={metric}&angle=-33")
    assert "pair.overlay" in tab.parts
    ratios = [float(attribute(tab.set(topic="dimensions", dims=dims), "ratio")) for dims in (2, 50, 1000)]
    assert ratios == sorted(ratios)
    assert ratios[0] < 0.1 and ratios[-1] > 0.75
    assert sum(tab.parts["spread.chart"]["data"][0]["y"]) == 500
    assert sum(tab.set(dims=1).parts["spread.chart"]["data"][0]["y"]) == 500
    tab.send({"do": "set", "keys": {"topic": "cost", "dims": "6"}})
    while attribute(tab, "measured") == "None":  # the chosen count comes before the rest of the curve
        tab.wait_for_news()
        tab.send()
    assert int(attribute(tab, "measured")) < 1500
    tab.explorer.close()


@pytest.mark.parametrize(
    ("metric", "distance", "general"),
    [
        ("euclidean", "3.464", "√((a₁ − b₁)² + … + (aₙ − bₙ)²)"),
        ("manhattan", "6", "|a₁ − b₁| + … + |aₙ − bₙ|"),
        ("chebyshev", "2", "max(|a₁ − b₁|, …, |aₙ − bₙ|)"),
        ("minkowski", "2.884", "(|a₁ − b₁| p + … + |aₙ − bₙ| p ) 1/p"),
        ("cosine", "0", "/ (‖a‖ × ‖b‖)"),
        ("dot", "24", "a₁ × b₁ + … + aₙ × bₙ"),
        ("hamming", "3", "[a₁ ≠ b₁]"),
        ("mahalanobis", "3.464", "no correlation to undo"),
    ],
)
def test_two_typed_points_are_worked_out(metric, distance, general):
    tab = opened(f"topic=dimensions&ruler={metric}").do("point", point="a", value="(2,2,2)")
    assert attribute(tab.do("point", point="b", value="(4, 4, 4)"), "distance") == distance
    assert general in tab.text


@pytest.mark.parametrize(
    "text", ["(1.5, -2, 3)", "1.5,-2,3", " [1.5  −2\t3] ", "A = (1,5; -2; 3)", "1.5, -2, +3,", "15e-1 , -2 , 3"]
)
def test_a_point_is_read_as_people_type_it(text):
    assert opened("topic=dimensions").do("point", point="a", value=text).link["a"] == "1.5,-2,3"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "Type the coordinates of A"),
        ("1, 2", "A has 2 coordinates and B has 3"),
        ("1, <b>two</b>, 3", "Coordinate 2 of A"),
        ("1, nan, 3", "Coordinate 2 of A is no number"),
        ("1, , 3", "Coordinate 2 of A is no number"),
        ("1, 1e999, 3", "Coordinate 2 of A"),
        ("1,5 2,5 3", "could be part of a number"),
        (" ".join("1" * 1001), "1,000 is the most"),
    ],
)
def test_a_point_that_cannot_be_measured_is_kept_with_the_reason(text, reason):
    tab = opened("topic=dimensions").do("point", point="a", value=text)
    assert reason in tab.text
    assert ", ".join(tab.shown.scene.a).strip()[:50] == text[:50]
    assert "<b>two" not in tab.html and "data-distance" not in tab.html


def test_points_of_many_dimensions_and_right_angles():
    assert distances.typed(shown(f"a={'0,' * 899}0&b={'1,' * 899}1")).distance == 30
    assert distances.typed(shown("a=1,3,0.1&b=3,-1,0&ruler=dot")).distance == 0
    assert distances.typed(shown("a=1,2&b=-3,0&ruler=dot")).distance == pytest.approx(-3)


def test_the_six_point_example_step_by_step():
    tab = opened("topic=tree").do("example")
    tree = distances.walk(tab.shown).tree
    assert tree.values[tree.root.row].tolist() == [7, 2]
    assert "4 of 6 distances measured. The nearest is (2, 3), at 1.803" in tab.text
    assert opened(tab.parts["link"]).text == tab.text
    story = [re.search(r'knn-step".*?<b>(\w+)', tab.do("walk").html, re.DOTALL)[1] for _ in range(15)]
    search = "Descend Descend Measure Backtrack Cross Measure Backtrack Prune Done"
    assert story == ["Build"] * 6 + search.split()
    assert "The cut at x = 7 is 4 away" in tab.do("walk", step=-1).text
    assert "(7, 2), is the root" in tab.set(search=1).do("walk", step=-1).text
    assert "The nearest is (8, 1)" in tab.set(search=999).do("press", x=8.5, y=1).text


def test_the_example_gives_a_drawing_back():
    tab = Tab("data=blank&topic=tree").do("press", x=1, y=1).do("press", x=2, y=8)
    drawn = tab.shown.scene.edits
    assert len(tab.go("distances").do("example").shown.rows) == 6
    assert "Back to my own drawing" in tab.text
    assert tab.do("drawing").shown.scene.edits == drawn
    tab.do("example").go("explore")
    for _ in range(7):
        tab.do("undo")
    assert tab.shown.scene.edits == drawn


@pytest.mark.parametrize(
    "link",
    [
        "data=iris",
        "data=iris&axes=petal width,petal length&metric=chebyshev&scaling=zscore&k=9",
        "data=iris&metric=minkowski&p=0.5&row=60",
        "data=iris&k=150",
        "data=toy",
        "data=mpg&metric=manhattan&units=weight,1000",
        "data=car&features=buying,safety&q=high,med",
        "data=moons&n=5000&k=40",
    ],
)
def test_each_step_is_told_and_the_walk_ends_at_the_models_neighbours(link):
    tab = opened(f"{link}&topic=tree")
    walk, expected = distances.walk(tab.shown), tab.shown.explanation
    rows, lengths = walk.at(0).nearest
    assert sorted(rows) == sorted(expected.neighbours)
    assert lengths == pytest.approx(expected.distances)
    for cell in walk.at(0).pruned:  # no neighbour lies inside one
        (left, right), (bottom, top) = cell.bounds
        assert not any(left < x < right and bottom < y < top for x, y in walk.tree.values[rows])
    for number in (*range(1, walk.building + 2), *range(walk.building + 2, walk.last, walk.last // 25 + 1)):
        assert attribute(tab.set(search=number), "step") == str(number)
        assert tab.parts["main.overlay"] and tab.html.count("<circle") < 130


@pytest.mark.parametrize(
    ("link", "reason"),
    [
        ("data=penguins", "many features"),
        ("data=iris&junk=2", "many features"),
        ("data=wine&metric=cosine", "many features"),
        ("data=iris&features=petal width", "one feature"),
        ("data=penguins&features=island,bill length", "category"),
        ("data=iris&metric=hamming", "discrete"),
        *((f"data=iris&metric={name}", "mixing") for name in ("cosine", "dot", "mahalanobis")),
        ("data=blank", "no rows"),
        ("data=moons&n=100000", "many rows"),
    ],
)
def test_where_no_tree_can_be_drawn_one_click_leads_to_one(link, reason):
    tab = opened(f"{link}&topic=tree").do("walk")
    assert attribute(tab, "reason") == reason
    assert "Done, with" in tab.do(re.search(r'class="primary" data-do="(.*?)"', tab.html)[1]).text


@pytest.mark.parametrize("data", [name for name in BUILTINS if name != "digits"])
def test_every_built_in_table_of_measurements_has_a_tree(data):
    assert "Done, with" in opened(f"data={data}&topic=tree").do("fit-tree").text


def test_the_tree_stops_helping():
    scene = shown("")
    plane, many = distances.tree_costs(scene, 2), distances.tree_costs(scene, 1000)
    assert plane[-1] < 2 * plane[2] < 30  # thirty times the rows
    assert many.tolist() == [10, 30, 100, 300, 1000, 3000]
    assert distances.stops_helping({n: distances.tree_costs(scene, n) for n in distances.COST_DIMENSIONS}) == 16
    assert "From 16 dimensions on" in opened("topic=cost&dims=77").text


def test_an_old_link_to_a_comparison_wins_over_the_topic():
    assert "knn-ours" in opened("compare=1&topic=tree").html
