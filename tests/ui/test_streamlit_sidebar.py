"""The sidebar as Streamlit sends it to a browser."""

from streamlit.testing.v1 import AppTest


def sidebar():
    from knnviz.hosts.streamlit import sidebar
    from tests.ui.tab import Tab

    sidebar.show(Tab("data=moons&n=500&noise=0.4&metric=minkowski&p=3&features=y").explorer)


def test_a_browser_that_missed_a_run_still_gets_the_values_of_the_scene():
    """It makes each widget from its default, and reports that as a choice if it differs."""
    app = AppTest.from_function(sidebar, default_timeout=60).run().run()
    lists = {box.label: box.options[box.proto.default] for box in app.selectbox}
    assert (lists["Dataset"], lists["Metric"]) == ("Generated: Moons", "Minkowski")
    assert [*app.multiselect[0].proto.default] == [1]
    assert app.select_slider[0].options[int(app.select_slider[0].proto.default[0])] == "500"
    assert {each.label: each.proto.default[0] for each in app.slider}["Noise"] == 0.4
    assert {box.label: box.proto.default for box in app.number_input}["p"] == 3
