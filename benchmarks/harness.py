"""What every suite shares: a result, and a stopwatch."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Result:
    """One measurement of ours, beside the peer's on the same work. With a peer, less is better."""

    work: str
    case: str
    ours: float
    peer: float | None
    unit: str = "ms"

    @property
    def ratio(self) -> float | None:
        """How many times faster, or smaller, ours is."""
        return None if self.peer is None else self.peer / self.ours


def timed(work: Callable[[], Answer], repeats: int = 5, budget: float = 0.6) -> tuple[float, Answer]:
    """The best time in ms, and the answer. No new run starts once `budget` seconds are spent."""
    times: list[float] = []
    while not times or (len(times) < repeats and sum(times) < budget):
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return 1000 * min(times), answer
