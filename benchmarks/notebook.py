"""Click to paint in JupyterLab, on the first widget of the example notebook."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import browser as clock
from benchmarks.harness import Result
from tests.notebook.conftest import start


def run(quick: bool) -> Iterator[Result]:
    widget = clock._ours(Path())
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        contextmanager(start)(playwright, Path(folder)) as lab,
    ):
        session = clock._Session(lab.page, replace(widget, plot=f"{widget.plot} >> nth=0"))
        lab.page.locator(session.app.plot).scroll_into_view_if_needed()
        yield Result("Notebook: click to paint", "344 rows", session.clicks(5 if quick else 21), None)
