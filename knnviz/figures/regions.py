"""Decision regions as an image: one prediction of the real model for each pixel."""

from collections.abc import Sequence

import numpy as np

from knnviz.core.arrays import Array, Bools, Floats
from knnviz.core.progress import Progress, ignore_progress
from knnviz.core.regions import paint_margins, paint_with_ties
from knnviz.figures.marks import Image, Labels, Lines, Mark, Window
from knnviz.figures.palette import NO_ANSWER, ramp_rgb, to_rgb
from knnviz.figures.picture import Picture

_WASH, _EDGE, _TIED, _HATCH = 54, 150, 12, 125  # opacities out of 255
_HATCH_GAP = 8  # pixels
_KEYED = 260  # pixels; a narrower picture has no room for a key


def grid(picture: Picture, window: Window, step: float = 1) -> tuple[Floats, Floats]:
    """The queries that clicks on the pixels would make."""
    plane = picture.plane
    step = max(step, plane.coarseness * max(step, 1) ** 0.5) if plane.coarseness > 1 else step
    x = plane.snap(0, window.centres(0, step))
    return x, np.zeros(1) if picture.is_flat else plane.snap(1, window.centres(1, step))


def region_marks(
    picture: Picture, window: Window, k: int, shade: bool = False, step: float = 1, progress: Progress = ignore_progress
) -> list[Mark]:
    """`shade` pales the regions where the vote is close. `step` is the size of a cell in pixels.

    Where the vote is tied they are hatched in grey, over the faintest wash of the class that the tie rule picks.
    """
    x, y = grid(picture, window, step)
    values, tied = paint_with_ties(picture.plane, x, y, k, progress)
    if not picture.styles:
        if picture.is_flat:
            return [Lines([window.rounded(np.column_stack([window.centres(0, step), values[0]]))], "ink", 2, 0.85)]
        palette = np.column_stack([ramp_rgb(np.linspace(0, 1, 256)), np.full(256, 105)])
        return [Image.of(np.rint(255 * picture.ramp_shares(values)), window.view, palette)]
    colours, has_ties = to_rgb([style.colour for style in (*picture.styles, NO_ANSWER)]), tied.any()
    grey = len(colours) - 1
    if has_ties and picture.is_flat:
        values, tied = (part.repeat(len(window.centres(1, step)), axis=0) for part in (values, tied))
    areas = np.where(tied, grey, values) if has_ties else values
    if has_ties:
        stripes = tied & _stripes(tied.shape, window.size[0] / len(x))
        values = np.where(stripes, grey, values)
    has_area = has_ties and (tied[1:, 1:] & tied[1:, :-1] & tied[:-1, 1:] & tied[:-1, :-1]).any()  # not a mere line
    key = _key(picture, window) if has_area and window.size[0] >= _KEYED else []
    if shade:
        coarse = paint_margins(picture.plane, x[::2], y[::2], k, progress)
        leads = coarse.repeat(2, axis=0).repeat(2, axis=1)[: len(y), : len(x)]
        alpha = np.where(edges_of(areas), _EDGE, 10 + 100 * leads)
        if has_ties:
            alpha[tied], alpha[stripes] = _TIED, _HATCH
        return [Image.of(np.dstack([colours.astype(np.uint8)[values], alpha.astype(np.uint8)]), window.view), *key]
    opacities, looks = [_WASH], np.zeros(values.shape, np.uint8)
    is_fine = max(step, picture.plane.coarseness) <= 1
    if is_fine and (edges := edges_of(areas)).mean() < 0.15:  # outlines help until they are all there is
        opacities, looks = [_WASH, _EDGE], edges.view(np.uint8)
    if has_ties:
        looks[tied], looks[stripes] = len(opacities), len(opacities) + 1
        opacities += [_TIED, _HATCH]
    palette = np.vstack([np.column_stack([colours, np.full(len(colours), opacity)]) for opacity in opacities])
    indices = values + looks * np.min_scalar_type(len(palette)).type(len(colours))
    return [Image.of(indices, window.view, palette), *key]


def _stripes(shape: tuple[int, ...], cell: float) -> Bools:
    """Diagonal lines over cells of that many pixels."""
    gap = max(round(_HATCH_GAP / cell), 3)
    tile = (np.arange(gap) - np.arange(gap)[:, None]) % gap < max(gap // 4, 1)
    return np.tile(tile, (shape[0] // gap + 1, shape[1] // gap + 1))[: shape[0], : shape[1]]


def _key(picture: Picture, window: Window) -> list[Mark]:
    """The hatching's legend entry. It lies in the picture, as only the finished regions know whether it is needed.

    It takes the place along the top or the bottom where it covers the fewest rows.
    """
    (width, height), origin, half = window.size, window.view[:, 0], np.array([52, 11])
    places = np.array([(x, y) for x in (width / 2, 56, width - 56) for y in (height - 15, 15)])
    rows = (picture.positions(slice(None, None, len(picture.examples) // 2000 + 1)) - origin) / window.pixel
    middle = places[(np.abs(rows - places[:, None]) < half + 6).all(axis=2).sum(axis=1).argmin()]

    def at(*pixels: Sequence[float]) -> Floats:
        return np.asarray(origin + (middle + np.array(pixels)) * window.pixel)

    return [
        Lines([at(*half * [(-1, 1), (1, 1), (1, -1), (-1, -1), (-1, 1)])], "paper", 1, fill=0.92),
        Lines([at((left, -5), (left + 10, 5)) for left in (-46, -40, -34)], NO_ANSWER.colour),
        Labels(at((-18, 0)), ["tied vote"], align="left", size=14),
    ]


def edges_of(values: Array) -> Bools:
    """The pixels beside a boundary. Each keeps its own class's colour."""
    edges = np.zeros(values.shape, bool)
    across, upward = values[:, 1:] != values[:, :-1], values[1:] != values[:-1]
    edges[:, 1:] |= across
    edges[:, :-1] |= across
    edges[1:] |= upward
    edges[:-1] |= upward
    return edges
