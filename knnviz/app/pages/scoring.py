"""Cross-validation for the pages, in the background. Pages that ask for the same score share one search."""

from collections.abc import Sequence

from knnviz.app.jobs import Job
from knnviz.app.stage.screen import Screen
from knnviz.core.arrays import Floats
from knnviz.core.validation import Validation
from knnviz.errors import InputError


def ask_validation(screen: Screen, ks: Sequence[int]) -> Job[Validation]:
    world = screen.world
    return screen.ask(world.validation_key(ks), lambda progress: world.validation(ks, progress=progress), long=True)


def ask_training_scores(screen: Screen, found: Validation) -> Job[Floats]:
    return screen.ask((*screen.world.validation_key(found.ks.tolist()), "training"), found.training_scores, long=True)


def at_k(job: Job[Validation], k: int) -> Job[Validation]:
    """The job, or in its place the reason why it has no score at k."""
    try:
        if job.value:
            job.value.score(k)
    except InputError as error:
        return Job(error=str(error))
    return job


def ask_score(screen: Screen) -> Job[Validation]:
    return at_k(ask_validation(screen, screen.world.score_ks), screen.world.score_k)
