"""Students: WebSocket clients that speak to Streamlit and to the stage as a browser does, each with its own window."""

import asyncio
import json
import random
import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect


class _Student:
    def __init__(self, stage: Any, link: str, seed: int) -> None:
        self.stage, self.rng = stage, random.Random(seed)
        self.hello: dict[str, Any] | None = {"link": link, "resumes": False, "kept": {}}
        self.size, self.view = [self.rng.randint(600, 900), self.rng.randint(450, 650)], [[0, 1], [0, 1]]

    async def act(self, *actions: dict[str, Any], until_drawn: bool = False) -> float:
        """Milliseconds to the reply, or until nothing is left to draw."""
        start = time.perf_counter()
        message = {"id": str(start), "page": "explore", "sizes": {"main": self.size}, "actions": actions}
        await self.stage.send(json.dumps(message | {"hello": self.hello}))
        self.hello = None
        while True:
            news = json.loads(await self.stage.recv())
            self.view = news["parts"].get("main.frame", {"view": self.view})["view"]
            if "knn-notice" in news["parts"].get("html", ""):
                raise RuntimeError("A student was shown an error.")
            if news["answers"] == message["id"] and not (until_drawn and news["busy"]):
                return 1000 * (time.perf_counter() - start)

    async def click(self) -> float:
        x, y = (self.rng.uniform(*bounds) for bounds in self.view)
        return await self.act({"do": "press", "x": x, "y": y})


async def _run_script(script: Any, link: str) -> str:
    """Returns the tab's token."""
    await script.send(BackMsg(rerun_script={"query_string": link}).SerializeToString())
    data = ""
    while not (message := ForwardMsg.FromString(await script.recv())).HasField("script_finished"):
        data = max(data, message.delta.new_element.bidi_component.json, key=len)
        if message.delta.new_element.HasField("exception"):
            raise RuntimeError("A student's script failed.")
    return str(json.loads(data)["token"])


@asynccontextmanager
async def _joined(address: str, link: str, seed: int) -> AsyncIterator[_Student]:
    options: dict[str, Any] = {"proxy": None, "max_size": None, "open_timeout": 120, "ping_interval": None}
    base = address.replace("http", "ws")
    async with connect(f"{base}/_stcore/stream", subprotocols=["streamlit"], **options) as script:  # type: ignore[list-item]
        token = await _run_script(script, link)
        async with connect(f"{base}/_knnviz/stage", **options) as stage:
            await stage.send(token)
            student = _Student(stage, link, seed)
            await student.act()
            await _run_script(script, link)  # for the sidebar
            yield student


async def hold_class(address: str, link: str, students: int, seconds: int) -> tuple[float, list[float]]:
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


async def wander(address: str, steps: int, seed: int) -> None:
    """Clicks, with a new k, metric or zoom at every tenth step."""
    async with _joined(address, "data=wine", seed) as student:
        rng = student.rng
        for step in range(steps):
            if step % 10:
                await student.click()
            else:
                keys = {"k": str(rng.randint(1, 60)), "metric": rng.choice(["euclidean", "manhattan", "chebyshev"])}
                await student.act({"do": "set", "keys": keys | {"view": f"{rng.random()},5,1,{9 + rng.random()}"}})


async def beside(address: str, links: list[str], work: Callable[[], Awaitable[Any]]) -> Any:
    """The result of `work`, while a tab is open on each of the links."""

    async def listen(student: _Student) -> None:
        async for _ in student.stage:
            pass

    async with AsyncExitStack() as tabs:
        for seed, link in enumerate(links):
            tabs.callback(
                asyncio.create_task(listen(await tabs.enter_async_context(_joined(address, link, seed)))).cancel
            )
        await asyncio.sleep(3 * bool(links))
        return await work()


async def new_regions(address: str, seed: int) -> float:
    """The median ms for Iris to get the regions of a new k, which a visitor asks for every half second."""
    async with _joined(address, "data=iris", seed) as student:
        times = [await student.act(until_drawn=True)]
        for k in range(7, 47, 3):
            await asyncio.sleep(0.5)
            times.append(await student.act({"do": "set", "keys": {"k": str(k)}}, until_drawn=True))
        return statistics.median(times[1:])
