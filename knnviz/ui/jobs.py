"""Slow work in the background. A page asks for it on every render, and what nobody asks for any more is dropped.

One job runs at a time, and at each report of progress it may have to give way: within a tab to the more urgent job,
and between tabs to the one that has had the least time. Tabs that ask for the same thing share one job.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, TypeVar

from knnviz.core.progress import Progress
from knnviz.errors import InputError
from knnviz.scene.cache import CACHE, Key

Value = TypeVar("Value")

_HALF_LIFE = 5.0  # seconds, after which the time that a tab has had counts half
_PAST = 0.1  # how much the time of a tab's earlier jobs counts beside that of its present one
_TURN = 0.06  # seconds; jobs that have had about equally much are served in order
_NEWS_INTERVAL = 0.25  # seconds


class Urgency(IntEnum):
    PICTURE = 0
    SCORE = 1
    EXTRA = 2
    AHEAD = 3  # likely to be asked for next; no page waits for it, and it waits for everyone


@dataclass(frozen=True)
class Outcome(Generic[Value]):
    value: Value | None = None
    error: str | None = None
    share: float = 0.0

    @property
    def running(self) -> bool:
        return self.value is None and self.error is None


@dataclass(eq=False)
class Job:
    key: Key
    work: Callable[[Progress], Any] | None  # None once it has begun, as it holds on to a table
    askers: dict["Jobs", Urgency] = field(default_factory=dict)
    outcome: Outcome[Any] = Outcome()
    time_had: float = 0.0  # seconds


class _Dropped(InputError):
    pass


@contextmanager
def as_input_errors() -> Iterator[None]:
    """A fault of ours goes to the log, and the visitor gets a sentence."""
    try:
        yield
    except InputError:
        raise
    except MemoryError:
        raise InputError("There is not enough memory for that. Keep fewer rows or features.") from None
    except Exception as error:
        logging.getLogger("knnviz").exception("Unexpected failure")
        raise InputError("knnviz could not work this out. Try other settings.") from error


class Scheduler:
    """Knows whose turn it is. A host's subclass calls `run`, and says how a job gives way."""

    patience = 0.0  # seconds for which a reply usually waits for the jobs that it has started

    def __init__(self) -> None:
        self.lock = threading.Condition()
        self.chosen: Job | None = None
        self.chosen_at = time.monotonic()
        self._jobs: dict[Key, Job] = {}  # unfinished, oldest first

    def give_way(self, job: Job) -> None:
        """Called at each report of progress. It returns when the job is chosen again, or dropped."""

    def wait_briefly(self, jobs: Sequence[Job], seconds: float) -> None:
        """Lets quick jobs finish, so that their results arrive with the reply, without flicker."""

    @contextmanager
    def right_of_way(self) -> Iterator[None]:
        """Held while a visitor is being answered."""
        yield

    def choose(self) -> Job | None:
        with self.lock:
            now = time.monotonic()
            if job := self.chosen:
                job.time_had += now - self.chosen_at
                for tab in job.askers:
                    tab.time_had = (tab.recent_time(now) + now - self.chosen_at, now)
            next_of: dict[Jobs, Job] = {}  # each tab's most urgent job, the oldest of those
            for job in self._jobs.values():
                for tab, urgency in job.askers.items():
                    if tab not in next_of or urgency < next_of[tab].askers[tab]:
                        next_of[tab] = job

            def rank(tab: Jobs) -> tuple[bool, float, Urgency]:
                job = next_of[tab]
                time_had = job.time_had + _PAST * tab.recent_time(now)
                return job.askers[tab] == Urgency.AHEAD, time_had // _TURN, job.askers[tab]

            self.chosen, self.chosen_at = next_of[min(next_of, key=rank)] if next_of else None, now
            return self.chosen

    def join(self, tab: "Jobs", key: Key, work: Callable[[Progress], Any], urgency: Urgency) -> Job:
        with self.lock:
            if (value := CACHE.peek(key)) is not None:
                return Job(key, None, outcome=Outcome(value))
            job = self._jobs.setdefault(key, Job(key, work))
            job.askers[tab] = urgency
            return job

    def leave(self, tab: "Jobs", job: Job) -> None:
        with self.lock:
            job.askers.pop(tab, None)
            if not job.askers and self._jobs.get(job.key) is job:
                job.work = None
                del self._jobs[job.key]

    def run(self, job: Job, work: Callable[[Progress], Any]) -> None:
        told = time.monotonic()

        def report(share: float) -> None:
            nonlocal told
            self.give_way(job)
            if not job.askers:
                raise _Dropped
            if share > job.outcome.share and time.monotonic() - told > _NEWS_INTERVAL:
                job.outcome, told = Outcome(share=share), time.monotonic()
                self._tell(job, Urgency.SCORE, Urgency.EXTRA)

        try:
            with as_input_errors():
                outcome = Outcome(CACHE.put(job.key, work(report)))
        except InputError as error:
            outcome = Outcome(error=str(error))
        with self.lock:
            job.outcome = outcome
            if self._jobs.get(job.key) is job:
                del self._jobs[job.key]
            self.choose()
            self._tell(job, Urgency.PICTURE, Urgency.SCORE, Urgency.EXTRA)
            self.lock.notify_all()

    def _tell(self, job: Job, *urgencies: Urgency) -> None:
        for tab, urgency in list(job.askers.items()):
            if urgency in urgencies:
                tab.tell()


class Jobs:
    """One tab's jobs."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self.on_news: Callable[[], object] = lambda: None  # the host's; it may be called on any thread
        self.has_news = False
        self.time_had = (0.0, 0.0)  # seconds, and as of when
        self.awaited: list[Job] = []  # what the latest render had to do without
        self._asked: dict[Key, Job] = {}
        self._earlier: dict[Key, Job] = {}

    def recent_time(self, now: float) -> float:
        seconds, then = self.time_had
        return float(seconds * 0.5 ** ((now - then) / _HALF_LIFE))

    def tell(self) -> None:
        self.has_news = True
        self.on_news()

    @contextmanager
    def rendering(self) -> Iterator[None]:
        """Whatever is not asked for again meanwhile is dropped."""
        self._earlier, self._asked, self.awaited, self.has_news = self._asked, {}, [], False
        try:
            yield
        finally:
            for key in self._earlier.keys() - self._asked.keys():
                self.scheduler.leave(self, self._earlier[key])
            self._earlier = {}
            self.scheduler.choose()

    def ask(self, key: Key, work: Callable[[Progress], Value], urgency: Urgency = Urgency.PICTURE) -> Outcome[Value]:
        """Of two requests in one render, the first sets the urgency."""
        job = self._asked.get(key) or self._earlier.get(key)
        if job is None or (job.outcome.running and key not in self._asked):
            job = self.scheduler.join(self, key, work, urgency)
        self._asked[key], outcome = job, job.outcome
        if outcome.running and urgency != Urgency.AHEAD:
            self.awaited.append(job)
        return outcome

    def drop_all(self) -> None:
        with self.rendering():
            pass
