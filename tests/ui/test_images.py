import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

from knnviz.core.metrics import METRICS
from knnviz.core.principal import PRINCIPAL
from knnviz.ui.parts.images import gallery_of
from tests.strokes import DIGITS, drawn
from tests.tables import test_images as files
from tests.ui.tab import Tab

IRIS = "data=iris&features=*&axes=component 1,component 2"


def draw(tab, digit):
    return tab.do("pen", strokes=[stroke.tolist() for stroke in drawn(DIGITS[digit][0], 0.6, 0.2, 0.2)])


def upload_of(pixels):
    return Tab().upload(files.csv(np.column_stack([files.DIGITS.target[: len(pixels)], pixels])))


def test_the_digits_open_on_their_components_and_a_drawing_survives_its_link():
    tab = Tab("data=digits")
    assert tab.shown.explanation.prediction == 3 and tab.shown.scene.axes == PRINCIPAL
    assert [axis["title"] for axis in tab.parts["main.frame"]["axes"]] == [
        "component 1: 14.9% of variance",
        "component 2: 13.6% of variance",
    ]
    draw(tab, 2).do("shift", step=[1, 0])
    again = Tab(tab.parts["link"])
    assert again.link["shift"] == "1,0" and np.array_equal(again.shown.query, tab.shown.query) and not again.notices
    assert again.set(shift="").shown.explanation.prediction == 2


def test_a_shift_is_measured_against_the_unshifted_query():
    tab, images = Tab("data=digits&row=1&shift=1,0"), files.DIGITS.images
    away = np.linalg.norm(np.pad(images[0], ((0, 0), (1, 0)))[:, :8] - images[0])
    nearer = np.linalg.norm(images[1:] - images[0], axis=(1, 2)) < away
    others = (files.DIGITS.target[1:][nearer] != 0).sum()
    assert gallery_of(tab.shown).shift == (f"{away:.3g}", nearer.sum(), others)
    assert f"{nearer.sum():,} are nearer than that" in tab.text
    assert "shift" not in draw(tab, 1).link
    assert Tab("data=digits&shift=0.5,0").notices and "shift" not in Tab("data=iris&shift=1,0").link


@pytest.mark.parametrize("what", ["knnviz", "sklearn", "numpy"])
def test_scripts_measure_from_the_shifted_query(what, capsys, tmp_path, monkeypatch):
    tab = Tab("data=digits&row=1&shift=2,0")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "points.csv").write_text(tab.download(what="csv"))
    exec(tab.download(what=what), {})
    assert tab.shown.explanation.prediction != 0
    assert capsys.readouterr().out.splitlines()[0].split()[-1] == str(tab.shown.explanation.prediction)


def test_dragging_morphs_the_digit_and_keeps_the_regions():
    tab = Tab("data=digits")
    before, key = tab.shown.query, tab.shown.plane_key
    for x, y in [(20, -3), (-15, 12), (0, 25)]:
        tab.do("press", x=x, y=y)
        assert tab.shown.plane.at == pytest.approx((x, y), abs=0.01) and tab.shown.plane_key == key
    assert not np.array_equal(tab.shown.query, before) and draw(tab, 7).shown.plane_key != key


@pytest.mark.parametrize("metric", METRICS)
def test_everything_on_explore_works_on_the_principal_plane(metric):
    tab = Tab(f"{IRIS}&metric={metric}&k=1&voronoi=1&shade=1&mistakes=1&worked=1")
    tab.do("press", x=0.1, y=0.2).do("arrow", step=[1, 0], far=True).do("near").do("value", feature=0, value="6")
    tab.do("hover", at=tab.shown.plane.project(tab.shown.rows.examples.rows)[7].tolist())
    assert "Row 8:" in tab.text and not tab.notices and tab.parts["main.regions"] and tab.parts["main.voronoi"]
    assert "% of variance" in tab.download(what="html")
    assert tab.set(tool="add", depth="sepal width").shown.scene.tool is None and not tab.shown.scene.depth


@pytest.mark.parametrize("other", ["vs_scaling=none", "vs_metric=manhattan", "vs_metric=cosine&vs_scaling=zscore"])
def test_compare_finds_a_real_disagreement(other):
    tab = Tab(f"{IRIS}&compare=1&{other}", page="distances").do("find")
    theirs = tab.shown.changed(**vars(tab.shown.scene.rival))
    assert not tab.notices and theirs.explanation.prediction != tab.shown.explanation.prediction


def test_across_and_up_lead_to_the_components_and_back():
    tab = Tab("data=wine").control("up", PRINCIPAL[1])
    assert tab.shown.is_principal
    assert tab.control("across", "alcohol").shown.scene.axes[0] == "alcohol" and not tab.notices
    tab.control("across", PRINCIPAL[0]).control("features", ["alcohol", "hue"])
    assert set(tab.shown.scene.axes) == {"alcohol", "hue"} and not tab.notices


def test_a_wide_table_opens_on_its_components_but_noise_does_not_make_one():
    data = load_breast_cancer()
    tab = Tab().upload(files.csv(np.column_stack([data.data, data.target]), [*data.feature_names, "class"]))
    assert tab.shown.is_principal and tab.shown.scene.scaling == "minmax" and "data-pad" not in tab.html
    assert not Tab("data=wine&junk=50").shown.is_principal


def test_an_upload_of_large_images_gets_it_all_and_can_be_overruled():
    tab = upload_of(files.large(400))
    assert tab.shown.scene.scaling == "none" and "images of 28 × 28 pixels" in tab.text
    assert draw(tab, 0).shown.explanation.prediction == 0
    tab.do("press", x=111.1, y=222.2)
    assert "q" in tab.link and len(tab.parts["link"]) < 6000
    assert 'class="thumb"' in tab.go("data").html
    assert 'class="thumb"' not in tab.do("read", field="images", value="0").html
    assert len(tab.do("read", field="images", value="1").shown.rows.features) == 784 and not tab.notices


def test_a_link_says_when_it_cannot_carry_the_query(monkeypatch):
    monkeypatch.setattr("knnviz.scene.links.MOST_QUERY_CHARACTERS", 5_000)
    tab = upload_of(np.kron(files.DIGITS.images[:60], np.ones((4, 4))).reshape(60, -1) / 17).do("press", x=1.1, y=2.2)
    assert "q" not in tab.link and "too many values for a link" in tab.text


def test_the_worked_distance_and_the_mistakes_are_images():
    tab = Tab("data=digits&worked=1")
    assert "each pixel’s part" in tab.text and 'triptych\\">' in tab.download(what="html")
    assert tab.go("choose-k").html.count('class="thumb"') == 21


def test_a_model_without_every_pixel_is_a_plain_table():
    tab = Tab("data=digits&shift=1,0").control("features", ["r3c3", "r4c4", "r5c5"])
    assert "data-pad" not in tab.html and "shift" not in tab.link and not tab.notices
    assert "data-pad" in draw(Tab("data=digits&junk=3"), 4).html


def test_it_all_runs_without_scipy_or_threads():
    script = """
import sys, threading
sys.modules.update(dict.fromkeys(["scipy", "pandas", "pyarrow", "PIL", "plotly", "threadpoolctl"]))
def refuse(thread): raise RuntimeError
threading.Thread.start = refuse
from knnviz.figures.regions import region_marks
from knnviz.scene import Scene, resolve
from knnviz.ui.parts.images import gallery_of
from knnviz.ui.parts.viewing import picture_of, window_of
for metric in ("euclidean", "manhattan", "cosine"):
    shown = resolve(Scene.opening("digits")).changed(metric=metric)
    assert region_marks(picture_of(shown), window_of(shown, (90, 60)), 3) and gallery_of(shown).query
    assert shown.explanation.prediction == 3
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_link_may_leave_out_constant_pixels_or_give_two_values():
    tab = upload_of(pixels := files.DIGITS.data[:300])
    varying = pixels[7, np.ptp(pixels, axis=0) > 0]
    assert np.array_equal(tab.set(q=",".join(map(str, varying))).shown.query, pixels[7])
    assert not Tab("data=digits&features=*&axes=component 1,component 2").notices
    tab = tab.reloaded("data=upload&q=3,4")
    assert not tab.notices and list(tab.shown.plane.at) == [3, 4]


def test_a_replay_is_never_shifted():
    assert Tab("data=digits&row=5&replay=1&shift=1,0").shown.scene.shift == (0, 0)


def test_a_named_label_is_the_target_however_noisy_a_corner_pixel_is():
    random = np.random.default_rng(0)
    pixels = files.DIGITS.data[:300].astype(int) + random.integers(3, size=(300, 64))
    lines = [",".join(map(str, [*row, "ab"[n % 10 == 0]])) for n, row in enumerate(pixels)]
    header = ",".join([*(f"p{n}" for n in range(64)), "label"])
    assert Tab().upload("\n".join([header, *lines])).shown.source.dataset.target.name == "label"


def test_trying_a_table_as_images_and_back_leaves_its_model():
    tab = Tab("", "data").upload(
        files.csv(np.column_stack([load_breast_cancer().target, load_breast_cancer().data[:, :25]]))
    )
    before = tab.shown.scene
    assert tab.do("read", field="images", value="1").shown.images
    after = tab.do("read", field="images", value="0").shown.scene
    assert (after.scaling, after.axes) == (before.scaling, before.axes)


def test_the_worked_formula_shows_the_largest_terms():
    assert "(0 − 0)" not in Tab("data=digits&worked=1").text


def test_the_tree_does_not_offer_two_pixels():
    assert "fit-tree" not in Tab("data=digits&topic=tree", "distances").html


def test_a_label_that_is_no_longer_the_target_is_no_pixel():
    rows = np.column_stack([files.DIGITS.target, files.DIGITS.data])[:300].astype(int)
    lines = [["label", *(f"p{n}" for n in range(64))], *rows]
    tab = Tab().upload("\n".join(",".join(map(str, line)) for line in lines))
    assert tab.shown.images and not tab.control("target", "p20").shown.images


def test_the_png_says_that_it_lacks_the_image():
    page = Tab("data=digits").html
    assert "The plot alone" in page and "The image itself is not drawn" in page
    assert "The plot alone" not in Tab("data=iris").html


def test_the_regions_wait_until_the_pen_is_lifted_and_the_answer_does_not():
    tab, strokes = Tab("data=digits"), [stroke.tolist() for stroke in drawn(DIGITS[2][0], 0.6, 0.2, 0.2)]
    tab.send({"do": "pen", "strokes": strokes, "is_moving": True})
    assert tab.shown.explanation.prediction == 2 and tab.parts["main.regions"] is None and not tab.reply["busy"]
    assert tab.do("lift").parts["main.regions"]


def test_a_pen_that_is_never_lifted_holds_back_no_later_picture():
    tab = Tab("data=digits")
    tab.send({"do": "pen", "strokes": [[[0.2, 0.2], [0.7, 0.7]]], "is_moving": True})
    assert tab.control("metric", "cosine").parts["main.regions"]
