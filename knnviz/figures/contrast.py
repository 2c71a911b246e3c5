"""Two settings on one dataset: where they disagree, and which neighbours come and go."""

from dataclasses import dataclass, replace

import numpy as np

from knnviz.core.arrays import Bools, Floats, Ints
from knnviz.core.explanation import Explanation
from knnviz.core.progress import Progress, ignore_progress
from knnviz.core.regions import paint
from knnviz.figures.marks import Image, Mark, Window
from knnviz.figures.overlay import ball_marks, query_marks, rings
from knnviz.figures.palette import GREY, PINK
from knnviz.figures.picture import Picture
from knnviz.figures.regions import grid
from knnviz.lazy import lazy


@dataclass(frozen=True)
class Contrast:
    """Each pair has our setting first, then the other."""

    pictures: tuple[Picture, Picture]
    explanations: tuple[Explanation, Explanation]

    @lazy
    def _on_one_plane(self) -> tuple[Picture, Picture]:
        """Another scaling has other principal components, so the other setting is drawn on ours."""
        ours, theirs = self.pictures
        return ours, replace(theirs, plane=replace(ours.plane, engine=theirs.plane.engine))

    def _grid(self, window: Window, step: float) -> tuple[Floats, Floats]:
        return grid(max(self._on_one_plane, key=lambda picture: picture.plane.coarseness), window, step)

    def neighbours(self) -> tuple[Ints, Ints, Ints]:
        """The rows that both use, those that only ours uses, and those that only the other does."""
        ours, theirs = (self.pictures[0].table_rows(found.neighbours) for found in self.explanations)
        shared = np.isin(ours, theirs)
        return ours[shared], ours[~shared], theirs[~np.isin(theirs, ours)]

    def disagreement(self, window: Window, step: float = 1, progress: Progress = ignore_progress) -> Floats:
        """(y, x): 1 where the classes differ; for values, the difference as a share of the largest."""
        ours, theirs = (
            paint(picture.plane, *self._grid(window, step), found.k, progress)
            for picture, found in zip(self._on_one_plane, self.explanations, strict=True)
        )
        if self.pictures[0].styles:
            return np.asarray(ours != theirs, float)
        gaps = np.abs(ours - theirs)
        gaps[gaps < 1e-9 * np.ptp(self.pictures[0].value_range)] = 0
        return np.asarray(gaps / (gaps.max() or 1))

    def shading(self, window: Window, progress: Progress) -> list[Mark]:
        return [Image.tint(self.disagreement(window, progress=progress), window.view, PINK, 120)]

    def overlay(self, window: Window) -> list[Mark]:
        picture, (ours, theirs) = self.pictures[0], self.explanations
        both, went, came = self.neighbours()
        return [
            *ball_marks(picture, ours, window),
            *ball_marks(self._on_one_plane[1], theirs, window, "accent", dashed=True),
            *rings(picture, both, GREY),
            *rings(picture, went),
            *rings(picture, came, "accent"),
            *query_marks(picture, ours, window),
        ]

    def find_disagreement(self, window: Window) -> Floats | None:
        """The plotted values of a place well inside a disagreement, near the data and away from the query."""
        picture, step = self.pictures[0], 2
        differs = self.disagreement(window, step) > 0.5
        if not differs.any():
            return None
        places = np.stack(np.meshgrid(*self._grid(window, step)), axis=-1)[differs][:, : len(picture.plane.axes)]
        depth = _depths(differs, 4)[differs]
        pixel = window.pixel[: places.shape[1]]
        moved = np.abs((places - picture.plane.at) / pixel).max(axis=1) > 40
        sample = picture.positions(slice(0, None, len(picture.examples) // 200 + 1))[:, : places.shape[1]]
        merit = depth * (1 + 9 * moved)
        deep = np.argsort(-merit, kind="stable")[:4000]
        from_data = np.abs((places[deep, None] - sample) / pixel).max(axis=2).min(axis=1)
        return np.asarray(places[deep[np.argmax(merit[deep] / (30 + from_data))]])


def _depths(inside: Bools, most: int) -> Ints:
    """How many cells deep each cell lies in its area, up to `most`, found by peeling off the rim."""
    depths = np.zeros(inside.shape, np.intp)
    for _ in range(most):
        depths += inside
        around = np.pad(inside, 1)
        inside = inside & around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:]
    return depths
