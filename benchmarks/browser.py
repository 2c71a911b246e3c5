"""Input to paint in headless Chromium, beside the baseline app on the same file.

The clock runs inside the page, from the input event to the first task after the frame that shows the new state.
Figures are medians. Every k and metric is new to the server, so no cache helps either side.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Result
from knnviz.tables.generators import generate
from tests.browser import rig

_TIME_IT = """([type, state]) => {
  const read = new Function(`return ${state}`), before = read();
  window.timing = new Promise(done => addEventListener(type, event => {
    const poll = () => {
      if (!read() || read() === before) return requestAnimationFrame(poll);
      const channel = new MessageChannel();
      channel.port1.onmessage = () => done(performance.now() - event.timeStamp);
      channel.port2.postMessage(0);
    };
    requestAnimationFrame(poll);
    setTimeout(() => done(null), 30000);
  }, {once: true, capture: true}));
}"""
# Remembers the last regions that were drawn at full resolution; a draft does not count.
_WATCH_REGIONS = """const drawImage = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (image, ...place) {
  if (image.naturalWidth > 400 && !image.counted) window.regions = image.counted = (window.regions ?? 0) + 1;
  return drawImage.call(this, image, ...place);
}"""
_COUNT_UPDATES = """() => {
  const query = () => document.querySelector('[data-testid=knn-result]').dataset.query;
  let last = query();
  window.updates = 0;
  const poll = () => { window.updates += last !== (last = query()); requestAnimationFrame(poll); };
  poll();
}"""
_BASELINE = "JSON.stringify(document.querySelector('.st-key-plot .js-plotly-plot')?._fullLayout?.meta)"
_IDLE = "document.querySelector('.knn')?.dataset.busy === 'false'"


@dataclass(frozen=True)
class Contender:
    """How to start an app, and JavaScript expressions that change once something new is on screen."""

    command: list[Any]
    plot: str
    click_event: str
    query: str
    regions: str
    regions_and_score: str
    idle: str


def _ours(file: Path) -> Contender:
    return Contender(
        [*rig.KNNVIZ, file, "--scaling", "none"],
        "[data-testid=knn-plot]",
        "pointerdown",
        "document.querySelector('[data-testid=knn-result]')?.dataset.query",
        "window.regions",
        f"{_IDLE} && document.querySelector('[data-testid=knn-score]').dataset.k",
        _IDLE,
    )


def _baseline() -> Contender:
    flags = "--server.port {port} --server.address 127.0.0.1 --server.headless true --browser.gatherUsageStats false"
    command = [sys.executable, "-m", "streamlit", "run", "app.py", *flags.split()]
    return Contender(command, ".st-key-plot .nsewdrag", "pointerup", _BASELINE, _BASELINE, _BASELINE, "true")


class _Session:
    def __init__(self, page: Page, app: Contender) -> None:
        self.page, self.app = page, app

    def settle(self) -> None:
        self.page.wait_for_timeout(100)
        self.page.wait_for_selector('[data-test-script-state="notRunning"]')
        self.page.wait_for_function(self.app.idle)
        self.page.wait_for_timeout(200)

    @contextmanager
    def timing(self, event: str, state: str, times: list[float]) -> Iterator[None]:
        self.page.evaluate(_TIME_IT, [event, state])
        yield
        if (elapsed := self.page.evaluate("window.timing")) is not None:
            times.append(elapsed)
        self.settle()

    def somewhere(self, rng: random.Random) -> tuple[float, float]:
        box = self.page.locator(self.app.plot).bounding_box()
        assert box
        return box["x"] + box["width"] * rng.uniform(0.2, 0.85), box["y"] + box["height"] * rng.uniform(0.15, 0.8)

    def clicks(self, count: int) -> float:
        rng, times = random.Random(0), []
        for _ in range(count + 1):
            self.page.mouse.move(*self.somewhere(rng))
            self.page.wait_for_timeout(150)  # Plotly resolves a click from its throttled hover state
            with self.timing(self.app.click_event, self.app.query, times):
                self.page.mouse.down()
                self.page.mouse.up()
        return statistics.median(times[1:])

    def new_ks(self, count: int) -> float:
        times: list[float] = []
        self.page.get_by_role("slider").first.focus()
        for _ in range(count):
            with self.timing("keydown", self.app.regions_and_score, times):
                self.page.keyboard.press("ArrowRight")
        return statistics.median(times)

    def new_metrics(self) -> float:
        times: list[float] = []
        for metric in ("manhattan", "chebyshev"):
            self.page.get_by_role("combobox", name="Metric").click()
            with self.timing("pointerup", self.app.regions, times):
                self.page.get_by_role("option", name=metric).click()
        return statistics.median(times)

    def drag(self) -> float:
        """Milliseconds per new answer on screen, while the pointer moves in every frame."""
        x, y = self.somewhere(random.Random(1))
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.evaluate(_COUNT_UPDATES)
        start = time.perf_counter()
        self.page.mouse.move(x + 250, y - 90, steps=150)
        elapsed, updates = time.perf_counter() - start, self.page.evaluate("window.updates")
        self.page.mouse.up()
        self.settle()
        return float(1000 * elapsed / updates)


@contextmanager
def _started(browser: Any, app: Contender, file: Path) -> Iterator[tuple[_Session, float]]:
    """Yields the milliseconds from launching the server to the first picture, too."""
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.set_default_timeout(180_000)
    page.add_init_script(_WATCH_REGIONS)
    start = time.perf_counter()
    # Away from the checkout's .streamlit folder, so that the baseline runs on stock settings.
    place = {"cwd": Path(__file__).parent / "baseline", "env": os.environ | {"KNN_DATA": str(file)}}
    with rig.serve(app.command, **place) as (address, _):
        page.goto(address, wait_until="commit")
        page.wait_for_function(app.regions)
        launch, session = 1000 * (time.perf_counter() - start), _Session(page, app)
        session.settle()
        yield session, launch
        page.close()


def click_to_paint(page: Page, file: Path) -> float:
    return _Session(page, _ours(file)).clicks(11)


def _blobs_file(folder: str, rows: int) -> Path:
    data, path = generate("blobs", rows, 0.4, 0, 0), Path(folder) / f"{rows}.csv"
    pd.concat([data.X, data.y], axis=1).to_csv(path, index=False)
    return path


def run(quick: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = rig.launch(playwright)
        for rows in [150] if quick else [150, 10_000, 100_000]:
            file, figures = _blobs_file(folder, rows), []
            for app in (_baseline(), _ours(file)):
                with _started(browser, app, file) as (session, launch):
                    figures.append(
                        [launch, session.clicks(5 if quick else 11), session.new_ks(5), session.new_metrics()]
                    )
                    frame = session.drag() if app.idle == _IDLE else 0.0
            works = ["Launch to first picture", "Click to paint", "New k to regions and score", "New metric to regions"]
            for work, peer, ours in zip(works, *figures, strict=True):
                yield Result(work, f"{rows:,} rows", ours, peer)
            yield Result("Dragging", f"{rows:,} rows", 1000 / frame, None, "updates/s")
