"""The static site in headless Chromium, from a file server on this machine. Figures are medians.

Each start is in a new profile, so nothing is cached. Its peer is Pyodide with NumPy's wheel, and nothing else.
"""

import gzip
import shutil
import statistics
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks import browser as clock
from benchmarks.harness import Result
from knnviz.hosts.site import downloads
from tests.browser import rig

_BARE = """<script>
const source = `
  const wheel = fetch("${location}numpy.whl").then((response) => response.arrayBuffer());
  const python = await (await import("${location}package/pyodide.mjs")).loadPyodide();
  python.unpackArchive(await wheel, "wheel");
  python.runPython("import numpy");
  postMessage(0);`;
const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })), { type: "module" });
worker.onmessage = () => (window.live = performance.now());
</script>"""
_NOTE_TIMES = f"""(function watch() {{
  if (window.regions) window.pictured ??= performance.now();
  if ({clock._IDLE}) window.live = performance.now();
  else setTimeout(watch, 10);
}})()"""
_APP = clock._ours(Path())


def _opened(browser: Any, address: str) -> Any:
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.set_default_timeout(180_000)
    page.add_init_script(f"{clock._WATCH_REGIONS};{_NOTE_TIMES}")
    page.goto(address, wait_until="commit")
    return page


def _start(browser: Any, address: str) -> tuple[float, float, float]:
    """The milliseconds to the first picture and until it is live, and the gzipped megabytes by then."""
    page, urls = _opened(browser, "about:blank"), set()
    page.on("request", lambda request: request.url.startswith("http") and urls.add(request.url))
    page.goto(address, wait_until="commit")
    page.wait_for_function("window.live", polling=250)
    pictured, live = page.evaluate("[window.pictured, window.live]")
    size = sum(len(gzip.compress(page.request.get(url).body(), 6)) for url in urls)
    page.close()
    return pictured or 0, live, size / 1e6


def _lay_out_bare(folder: Path) -> None:
    with tarfile.open(downloads.archive(downloads.PYODIDE)) as package:
        package.extractall(folder, filter="data")
    shutil.copy(downloads.archive(downloads.AT_START[0]), folder / "numpy.whl")
    (folder / "index.html").write_text(_BARE)


def _using(browser: Any, address: str, rows: int) -> Iterator[Result]:
    page = _opened(browser, f"{address}/?data=blobs&n={rows}&noise=0.4")
    session, times = clock._Session(page, _APP), []
    session.settle()
    yield Result("Site: click to paint", f"{rows:,} rows", session.clicks(11), None)
    for metric in ("manhattan", "chebyshev", "euclidean") * 3:  # nothing of these is cached, or painted ahead
        page.get_by_role("spinbutton", name="Seed").press("ArrowUp")
        session.settle()
        box = page.get_by_role("combobox", name="Metric")
        times.append(session.timed("change", _APP.regions, lambda box=box, name=metric: box.select_option(name)))
    yield Result("Site: a new metric, to regions", f"{rows:,} rows", statistics.median(times), None)
    page.close()


def _during_jobs(browser: Any, address: str, case: str, link: str) -> Result:
    page = _opened(browser, f"{address}/?{link}")
    page.wait_for_selector("[data-testid=knn-score] progress")
    time = clock._Session(page, replace(_APP, idle="true")).clicks(11)
    assert not page.evaluate(clock._IDLE), "the jobs ended before the clicks did"
    page.close()
    return Result("Site: click to paint", case, time, None)


def run(quick: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, rig.serve_site(folder) as address, sync_playwright() as playwright:
        _lay_out_bare(Path(folder, "bare"))
        browser, addresses = rig.launch(playwright), (f"{address}/", address.replace("/course/knn", "/bare/"))
        starts = [[_start(browser, each) for each in addresses] for _ in range(1 if quick else 5)]
        ours, bare = ([*map(statistics.median, zip(*each, strict=True))] for each in zip(*starts, strict=True))
        yield Result("Site: start", "to the opening picture", ours[0], None)
        yield Result("Site: start", "to live", ours[1], bare[1])
        yield Result("Site: start", "gzipped", ours[2], bare[2], "MB")
        for rows in [2_000] if quick else [150, 2_000, 10_000]:
            yield from _using(browser, address, rows)
        link = "data=blobs&n=10000&junk=50&metric=minkowski&p=3"
        yield _during_jobs(browser, address, "10,000 × 52, during regions and scores", link)
        link = "data=blobs&n=10000&metric=minkowski&p=0.5&k=1000&weights=distance"
        yield _during_jobs(browser, address, "10,000 × 2 at k = 1,000, during regions and scores", link)
        link = "data=blobs&n=100000&junk=20&metric=minkowski&p=3"
        yield _during_jobs(browser, address, "100,000 × 22, during regions and scores", link)
