"""One visit to every page with a file of one's own, in the app, on the site and in JupyterLab.

Each step is timed until all of its page is finished, scores and tables included. Figures are medians of three visits,
each with a new file. There is no peer: the baseline has only one page.
"""

import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks import browser as clock
from benchmarks.harness import Result
from tests.browser import rig
from tests.notebook.conftest import start

_PAGES = {"Choose k": "choose-k", "Distances": "distances", "Data": "data", "Lessons": "lessons", "Explore": "explore"}
_APP = replace(clock._ours(Path()), plot="[data-testid=knn-plot] >> nth=0")
_FIRST = "document.querySelector('.knn')"


def _file(folder: str, rows: int, seed: int) -> Path:
    """Three overlapping classes in six features, on unlike scales."""
    rng, path = np.random.default_rng(seed), Path(folder) / f"table {seed}.csv"
    kinds = rng.integers(3, size=rows)
    values = (rng.normal(size=(3, 6))[kinds] + rng.normal(size=(rows, 6))) * [1, 2, 5, 10, 50, 100]
    table = pd.DataFrame(values.round(2), columns=list("abcdef")).assign(kind=np.array(["ash", "elm", "oak"])[kinds])
    table.to_csv(path, index=False)
    return path


def _visit(page: Page, file: Path) -> dict[str, float]:
    session = clock._Session(page, _APP)
    session.settle()

    def finished(state: str) -> str:
        return f"{clock._IDLE} && {_FIRST}.querySelector('{state}')"

    def turn(title: str) -> float:
        link = page.get_by_role("link", name=title, exact=True).first
        return session.timed("pointerup", f"{finished('#' + _PAGES[title])} && 1", link.click)

    def choose_metric(metric: str) -> float:
        if not page.locator(".knn-shell").count():
            return session.choose_metric(metric)
        box = page.get_by_role("combobox", name="Metric").first
        return session.timed("change", _APP.regions, lambda: box.select_option(metric))

    def save_page() -> float:
        page.locator("#share-menu > summary").first.click()
        with page.expect_download():
            page.get_by_role("button", name="Web page").first.click()
            began = time.perf_counter()
        return 1000 * (time.perf_counter() - began)

    field, query = page.locator("[data-testid$=idebar] input[type=file]").first, "[data-query]"
    times = {"Upload": session.timed("change", f"{finished(query)}.dataset.query", lambda: field.set_input_files(file))}
    page.locator(_APP.plot).scroll_into_view_if_needed()
    times |= {"Click": session.clicks(7), "Dragging, per update": session.drag()}
    times |= {"A new metric, to regions": choose_metric("manhattan"), "Saving the web page": save_page()}
    page.keyboard.press("Escape")
    page.locator("#k-slider").first.evaluate(clock._FOCUS_UNHEARD)
    times["A new k"] = session.timed("keydown", _APP.regions_and_score, lambda: page.keyboard.press("ArrowRight"))
    times |= {f"Opening {title}": turn(title) for title in _PAGES}
    choose_metric("euclidean")
    return times


def _tour(host: str, page: Page, folder: str, quick: bool) -> Iterator[Result]:
    page.set_default_timeout(180_000)
    page.evaluate(f"() => {{{clock._WATCH_REGIONS}}}")
    for rows in [300] if quick else [300, 10_000]:
        visits = [_visit(page, _file(folder, rows, rows + seed)) for seed in range(1 if quick else 3)]
        for step in visits[0]:
            yield Result(f"{host}, {rows:,} rows", step, statistics.median(each[step] for each in visits), None)


def run(quick: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        with rig.serve() as (app, _), rig.serve_site(folder) as site, rig.launch(playwright) as browser:
            for host, address in (("App", app), ("Site", site)):
                (page := browser.new_page(viewport={"width": 1400, "height": 900})).goto(f"{address}/")
                yield from _tour(host, page, folder, quick)
                page.close()
        with contextmanager(start)(playwright, Path(folder)) as lab:
            yield from _tour("Notebook", lab.page, folder, quick)
