"""Rows that are images: the pad to draw a query on, its shift, and the neighbours and a distance as pictures."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.errors import InputError
from knnviz.figures import worked
from knnviz.figures.thumbnails import PARTS, thumbnail
from knnviz.lazy import lazy
from knnviz.scene import Resolved
from knnviz.scene.images import Images
from knnviz.scene.scene import MOST_SHIFT
from knnviz.ui.rendering import Actions
from knnviz.ui.session import Session

_MOST_POINTS = 20_000


class Shift(NamedTuple):
    """How far a shift has taken the query from itself."""

    distance: str
    nearer: int  # training rows that are nearer to the unshifted query than that
    others: int  # of those, the rows of another class than it was given


@dataclass(frozen=True)
class Gallery:
    shown: Resolved
    images: Images

    def of(self, values: Floats) -> str:
        return thumbnail(self.images.inked(values))

    def row(self, number: int) -> str:
        """Rows count from 1."""
        return self.of(self.shown.rows.examples.rows[number - 1])

    @lazy
    def query(self) -> str:
        return self.of(self.shown.explanation.query)

    @property
    def subject(self) -> int:
        """It changes with the query, but for a shift. The browser then wipes its strokes, unless they changed it."""
        scene = self.shown.scene
        return zlib.crc32(f"{scene.data} {scene.q if scene.row is None else scene.row}".encode())

    @property
    def is_blank(self) -> bool:
        return not self.images.inked(self.shown.query).any()

    def parts(self, number: int) -> tuple[str, int]:
        """The map of each pixel's part in the distance to a row, and how few pixels make half of it."""
        shown, side = self.shown, self.images.hand.side
        row = shown.rows.examples.rows[number - 1 : number]
        shares = shown.model.engine.space.portions(row, shown.explanation.query)[0, self.images.pixels]
        half = np.searchsorted(np.sort(shares)[::-1].cumsum(), shares.sum() / 2 * (1 - 1e-12)) + shares.any()
        return thumbnail((shares / (shares.max() or 1)).reshape(side, side), PARTS), int(half)

    @lazy
    def shift(self) -> Shift | None:
        shown, engine = self.shown, self.shown.model.engine
        if not any(shown.scene.shift):
            return None
        still = shown.changed(shift=(0, 0)).explanation
        away = engine.space.distances(shown.query[None], still.query)
        nearer = engine.space.distances(engine.examples.rows, still.query) < away[0]
        labels = engine.examples.decode(engine.examples.targets[nearer])
        others = 0 if engine.examples.classes is None else int((labels != still.prediction).sum())
        return Shift(worked.shown_distances(engine, away)[0], int(nearer.sum()), others)


def gallery_of(shown: Resolved) -> Gallery | None:
    return Gallery(shown, shown.images) if shown.images else None


def _pen(session: Session, strokes: list[list[list[float]]], is_moving: bool = False) -> None:
    """Each stroke is a list of places on the pad, from (0, 0) at its top left to (1, 1)."""
    shown = session.shown
    if not (images := shown.images):
        return
    if sum(map(len, strokes)) > _MOST_POINTS:
        raise InputError("The drawing is too long. Clear it, and start again.")
    paths = [np.clip(np.nan_to_num(np.array(stroke, float).reshape(-1, 2)), 0, 1) for stroke in strokes if stroke]
    session.change(q=shown.cells_of(images.with_pixels(shown.query, images.hand.written(paths))))
    if is_moving:
        session.pointer.gesture = "pen"


def _lift(session: Session) -> None:
    session.pointer.gesture = None


def _shift(session: Session, step: list[int]) -> None:
    right, down = np.clip(np.add(session.shown.scene.shift, step), -MOST_SHIFT, MOST_SHIFT).tolist()
    session.change(shift=(int(right), int(down)))


def _another(session: Session) -> None:
    """A row from further down the table. The stride is prime, so that a table in order of class gives others."""
    row, rows = session.shown.scene.row, len(session.shown.rows)
    session.change(row=0 if row is None else (row + (7919 if rows % 7919 else 1)) % rows)


ACTIONS: Actions = {"pen": _pen, "lift": _lift, "shift": _shift, "another": _another}
