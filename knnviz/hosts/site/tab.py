"""An explorer and its jobs on one thread."""

import time
from collections.abc import Callable, Sequence

from knnviz.ui.course import Course
from knnviz.ui.explorer import Explorer
from knnviz.ui.jobs import Job, Scheduler

_SLICE = 0.002  # seconds of work between pauses
_TO_PAINT = 0.015  # seconds for which a job rests after a reply, as the page may have no other core to paint it on
_FIRST_PATIENCE = 0.4  # the first reply replaces the opening picture, whose regions should not blink

Pause = Callable[[float], object]  # for at least that many seconds


class Tab(Scheduler):
    """A job that must give way runs the more urgent one inside its own report of progress."""

    patience = 0.02

    def __init__(self, course: Course, post: Callable[[list[str]], object], pause: Pause = lambda _: None):
        """`post` takes replies that belong in one frame. During a `pause`, the host may call `hear`."""
        super().__init__()
        self.explorer = Explorer(course, self, shell=True)
        self._post, self._pause, self._paused_at = post, pause, 0.0
        self._replies: list[str] = []
        self._has_heard = False  # during the latest pause
        self._quick: Sequence[Job] = ()  # the replies wait for these, until they are due
        self._due, self._least_patience = 0.0, _FIRST_PATIENCE

    def hear(self, message: str) -> None:
        self._replies.append(self.explorer.turn([message]))
        self._least_patience, self._has_heard = 0, True
        self._send()

    def work(self) -> bool:
        """Run the job whose turn it is. False if there is none that has yet to begin."""
        job = self.choose()
        if not (job and job.work):
            return False
        work, job.work = job.work, None
        self.run(job, work)
        self._send()
        return True

    def give_way(self, job: Job) -> None:
        if time.monotonic() - self._paused_at > _SLICE:
            self._send()
            self._has_heard = False
            self._pause(0)
            if self._has_heard and job.askers and not self._replies:
                self._pause(_TO_PAINT)
            self._paused_at = time.monotonic()
            while job.askers and self.work():
                pass

    def wait_briefly(self, jobs: Sequence[Job], seconds: float) -> None:
        if not self._replies:
            self._quick, self._due = jobs, time.monotonic() + max(seconds, self._least_patience)

    def _send(self) -> None:
        if time.monotonic() < self._due and any(job.askers and job.outcome.running for job in self._quick):
            return
        if self.explorer.jobs.has_news:
            self._replies.append(self.explorer.turn([]))
        self._quick = ()
        if self._replies:
            self._post(self._replies)
            self._replies = []
