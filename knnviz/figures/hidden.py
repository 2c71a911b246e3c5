"""What a plane leaves out, and how its picture tells of that."""

import numpy as np

from knnviz.core.arrays import Floats, Ints
from knnviz.core.explanation import Explanation
from knnviz.core.norms import lp_length
from knnviz.core.plane import Plane
from knnviz.figures.picture import Picture
from knnviz.text.phrases import counted

_FAINTEST = 0.22


def slice_note(plane: Plane) -> str:
    hidden = counted(len(plane.hidden), "other direction" if plane.is_projected else "hidden feature")
    return f"A slice: {hidden} held fixed. " if plane.hidden else ""


def opacities(picture: Picture, rows: Ints) -> Floats:
    """Rows fade with their distance in the hidden features."""
    plane, space = picture.plane, picture.plane.engine.space
    if plane.is_projected:  # the rows look the same wherever the query is
        return np.full(len(rows), 0.75)
    if not plane.hidden or not len(rows):
        return np.ones(len(rows))
    blocks = np.array_split(rows, len(rows) * len(plane.through) // 2**20 + 1)
    gaps = (space.gaps(picture.examples.rows[block], plane.through)[:, plane.hidden] for block in blocks)
    hidden = np.concatenate([lp_length(block, space.norm.p) for block in gaps])
    beyond = hidden - hidden.min()
    ranges = np.where(
        space.norm.categorical[: len(plane.through)], 1, (space.scaler.high - space.scaler.low) / space.scaler.scale
    )
    plotted = ranges[plane.axes]
    typical = max(np.median(beyond), 0.1 * plotted.max()) or 1.0  # what is tiny beside the plot's range hardly fades
    return np.asarray(_FAINTEST + (1 - _FAINTEST) * np.exp(-1.4 * np.minimum(beyond / typical, 9) ** 2))


def kept_out_by(picture: Picture, explanation: Explanation, row: int) -> str | None:
    """For a training row that looks near enough to be a neighbour but is not: the hidden feature most to blame."""
    plane, space = picture.plane, picture.plane.engine.space
    if not plane.hidden or picture.held_out[row] or row in picture.table_rows(explanation.neighbours):
        return None
    actual = space.scaler.fill(picture.examples.rows[row : row + 1])
    if space.distances(plane.queries(plane.project(actual)), explanation.query)[0] > explanation.radius:
        return None
    if plane.is_projected:
        return "distance from this plane"
    blamed = plane.hidden[int(space.gaps(actual, explanation.query)[0, plane.hidden].argmax())]
    return picture.examples.schema.names[blamed]


def closest_impostor(picture: Picture, explanation: Explanation) -> tuple[int, str] | None:
    """The row that looks nearest of those that are kept out, and the feature that keeps it out."""
    plane = picture.plane
    if not plane.hidden or len(picture.examples) > 20_000:
        return None
    positions = picture.positions()[:, : len(plane.axes)]
    offsets = (positions - plane.project(explanation.query[None])) / plane.unit
    apparent = np.where(picture.held_out, np.inf, np.hypot.reduce(np.abs(offsets), axis=1))
    apparent[picture.table_rows(explanation.neighbours)] = np.inf
    row = int(apparent.argmin())
    feature = kept_out_by(picture, explanation, row)
    return (row, feature) if feature else None
