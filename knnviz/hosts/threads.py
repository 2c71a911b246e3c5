"""Jobs on threads, for the hosts that have them. Each job has its own, which waits whenever it is not chosen."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from knnviz.ui.jobs import Job, Scheduler

_SLICE = 0.02  # seconds between choices
_CLICK = 0.02  # seconds for which jobs pause while a visitor is answered: threads that share the GIL all slow down


class ThreadScheduler(Scheduler):
    patience = 0.045

    def __init__(self) -> None:
        super().__init__()
        self._clicks: dict[object, float] = {}  # -> until when it has the right of way
        self._protected_until = 0.0  # until when no click may pause jobs again

    def choose(self) -> Job | None:
        with self.lock:
            before, job = self.chosen, super().choose()
            if job and job.work:
                threading.Thread(target=self.run, args=(job, job.work), name="knnviz job", daemon=True).start()
                job.work = None
            if job is not before:
                self.lock.notify_all()
            return job

    def give_way(self, job: Job) -> None:
        if (start := time.monotonic()) > self._protected_until:
            deadline = max(list(self._clicks.values()), default=0)
            while self._clicks and time.monotonic() < deadline:
                time.sleep(0.002)
            self._protected_until = 2 * time.monotonic() - start  # so jobs get at least half of the time
        with self.lock:
            while job.askers:
                if time.monotonic() - self.chosen_at > _SLICE:
                    self.choose()
                if self.chosen is job:
                    return
                self.lock.wait(5 * _SLICE)

    def wait_briefly(self, jobs: Sequence[Job], seconds: float) -> None:
        with self.lock:
            self.lock.wait_for(lambda: not any(job.outcome.running for job in jobs), seconds)

    @contextmanager
    def right_of_way(self) -> Iterator[None]:
        self._clicks[click := object()] = time.monotonic() + _CLICK
        try:
            yield
        finally:
            del self._clicks[click]


SCHEDULER = ThreadScheduler()
