"""One server under load, over loopback: a class of 100, a million rows, and memory over time.

The students are WebSocket clients that speak to Streamlit and to the stage as a browser does, each with a window of
its own size. They share the two cores with the server. Uploads go through Chromium. Memory is the server's RSS.
"""

import asyncio
import json
import random
import statistics
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Page, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.browser import click_to_paint
from benchmarks.harness import Result
from benchmarks.inputs import table
from knnviz.app.stage.channel import GRACE
from tests.browser import rig


class _Student:
    def __init__(self, stage: Any, seed: int) -> None:
        self.stage, self.rng = stage, random.Random(seed)
        self.size, self.view = [self.rng.randint(600, 900), self.rng.randint(450, 650)], [[0, 1], [0, 1]]

    async def act(self, *actions: dict[str, Any]) -> float:
        """Milliseconds to the reply."""
        start = time.perf_counter()
        await self.stage.send(json.dumps({"page": "explore", "sizes": {"main": self.size}, "actions": actions}))
        while True:
            news = json.loads(await self.stage.recv())
            self.view = news["parts"].get("main.frame", {"view": self.view})["view"]
            if "knn-notice" in news["parts"].get("html", ""):
                raise RuntimeError("A student was shown an error.")
            if news["answers"]:
                return 1000 * (time.perf_counter() - start)

    async def click(self) -> float:
        x, y = (self.rng.uniform(*bounds) for bounds in self.view)
        return await self.act({"do": "press", "x": x, "y": y})


@asynccontextmanager
async def _joined(address: str, link: str, seed: int) -> AsyncIterator[_Student]:
    options: dict[str, Any] = {"proxy": None, "max_size": None, "open_timeout": 120, "ping_interval": None}
    base = address.replace("http", "ws")
    async with connect(f"{base}/_stcore/stream", subprotocols=["streamlit"], **options) as script:  # type: ignore[list-item]
        await script.send(BackMsg(rerun_script={"query_string": link}).SerializeToString())
        data = ""
        while not (message := ForwardMsg.FromString(await script.recv())).HasField("script_finished"):  # type: ignore[arg-type]
            data = data or message.delta.new_element.bidi_component.json
            if message.delta.new_element.HasField("exception"):
                raise RuntimeError("A student's script failed.")
        async with connect(f"{base}/_knnviz/stage", **options) as stage:
            await stage.send(json.loads(data)["token"])
            student = _Student(stage, seed)
            await student.act()
            yield student


async def _class(address: str, link: str, students: int, seconds: int) -> tuple[float, list[float]]:
    """All join at once; then each clicks once a second. Returns the ms until all had an answer, and the replies'."""
    everyone, start, joined = asyncio.Barrier(students), time.perf_counter(), []

    async def attend(seed: int) -> list[float]:
        async with _joined(address, link, seed) as student:
            joined.append(1000 * (time.perf_counter() - start))
            await everyone.wait()
            first, replies = time.perf_counter() + student.rng.random(), []
            for second in range(seconds):
                await asyncio.sleep(first + second - time.perf_counter())
                replies.append(await student.click())
            return replies

    replies = await asyncio.gather(*map(attend, range(students)))
    return max(joined), [reply for student in replies for reply in student]


async def _wander(address: str, steps: int, seed: int) -> None:
    """Clicks, with a new k, metric or zoom at every tenth step."""
    async with _joined(address, "data=wine", seed) as student:
        rng = student.rng
        for step in range(steps):
            if step % 10:
                await student.click()
            else:
                keys = {"k": str(rng.randint(1, 60)), "metric": rng.choice(["euclidean", "manhattan", "chebyshev"])}
                await student.act({"do": "set", "keys": keys | {"view": f"{rng.random()},5,1,{9 + rng.random()}"}})


def _percentile(replies: list[float]) -> float:
    return statistics.quantiles(replies, n=20)[-1]


def _megabytes(process: Any) -> float:
    return float(psutil.Process(process.pid).memory_info().rss / 2**20)


def _peak_megabytes(process: Any) -> float:
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def _upload(page: Page, path: Path) -> None:
    field = page.locator(".st-key-upload-box input[type=file]").element_handle()
    field.set_input_files(path)
    page.wait_for_function("field => !field.isConnected", arg=field)
    page.wait_for_function("document.querySelector('.hint').textContent.includes('nearest rows')")


def _file(folder: str, rows: int) -> Path:
    X, y = table(rows, 8)
    X.round(5).assign(label=y).to_csv(path := Path(folder) / f"{rows}.csv", index=False)
    return path


def run(quick: bool) -> Iterator[Result]:
    seconds = 5 if quick else 20
    for name, link in [("Iris", "data=iris"), ("Wine", "data=wine")][: 1 if quick else 2]:
        with rig.serve() as (address, process):
            joined, replies = asyncio.run(_class(address, link, 100, seconds))
            yield Result("A class of 100", f"{name}: all join a cold server", joined, None)
            yield Result("A class of 100", f"{name}: 95% of replies", _percentile(replies), None)
            yield Result("A class of 100", f"{name}: peak memory", _peak_megabytes(process), None, "MB")
    if quick:
        return
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright, ThreadPoolExecutor(1) as apart:
        browser, million, large = rig.launch(playwright), _file(folder, 1_000_000), _file(folder, 200_000)
        with rig.serve() as (address, process):
            page = browser.new_page(viewport={"width": 1400, "height": 900})
            page.set_default_timeout(300_000)
            page.goto(address)
            page.wait_for_selector('.knn[data-busy="false"]')
            others = apart.submit(asyncio.run, _class(address, "data=iris", 30, seconds))
            page.wait_for_timeout(3000)
            start = time.perf_counter()
            _upload(page, million)
            yield Result("1,000,000 × 8", "upload to first answer", 1000 * (time.perf_counter() - start), None)
            yield Result("1,000,000 × 8", "95% of 30 other students' replies", _percentile(others.result()[1]), None)
            page.wait_for_selector('.knn[data-busy="false"]')
            yield Result("1,000,000 × 8", "click to paint", click_to_paint(page, million), None)
            yield Result("1,000,000 × 8", "peak memory", _peak_megabytes(process), None, "MB")
            page.close()
        with rig.serve() as (address, process):
            for half in (1, 2):
                apart.submit(asyncio.run, _wander(address, 5_000, half)).result()
                yield Result("Memory", f"after {5_000 * half:,} interactions", _megabytes(process), None, "MB")
            page = browser.new_page()
            page.set_default_timeout(300_000)
            page.goto(address)
            for count in range(1, 51):
                _upload(page, large)
                page.wait_for_timeout(700)
                if count in (10, 30, 50):
                    yield Result("Memory", f"and {count} uploads of 200,000 × 8", _megabytes(process), None, "MB")
            page.close()
            time.sleep(GRACE + 10)
            yield Result("Memory", "after the visitor has left", _megabytes(process), None, "MB")
