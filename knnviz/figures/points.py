"""The rows as markers that can be counted, or as a density where there are too many."""

import numpy as np

from knnviz.core.arrays import Array, Floats, Ints
from knnviz.figures.hidden import opacities
from knnviz.figures.marks import Dots, Image, Labels, Mark, Pies, Window
from knnviz.figures.palette import ramp_colours, ramp_rgb, to_rgb
from knnviz.figures.picture import LARGEST_DOT, Picture

MOST_MARKERS = 4_000
_CELL = 3  # pixels


def stacks(positions: Floats) -> tuple[Floats, Ints]:
    """The distinct positions, and which of them each row is at."""
    places, stack = np.unique(positions[:, 0] + 1j * positions[:, 1], return_inverse=True)
    return np.column_stack([places.real, places.imag]), stack


def points(picture: Picture, window: Window) -> list[Mark]:
    """Held-out rows are hollow, and rows fade with their distance in the hidden features."""
    rows, positions = np.arange(len(picture.examples)), picture.positions()
    if len(rows) > MOST_MARKERS:
        rows = np.flatnonzero(window.holds(positions))
    opacity, positions, held = opacities(picture, rows), positions[rows], picture.held_out[rows]
    if len(rows) > MOST_MARKERS and _has_many_places(positions):
        return [_density(picture, window, rows[~held], positions[~held], opacity[~held])]
    filled = markers(picture, rows[~held], positions[~held], picture.dot_radius, opacity[~held])
    hollow = markers(picture, rows[held], positions[held], picture.dot_radius + 1, opacity[held], hollow=True)
    return [*filled, *hollow, badges(picture, positions[~held])]


def _has_many_places(positions: Floats) -> bool:
    """The first rows usually settle it, which saves sorting them all."""
    return len(stacks(positions[:20_000])[0]) > MOST_MARKERS // 2 or len(stacks(positions)[0]) > MOST_MARKERS // 2


def sketch(picture: Picture) -> list[Mark]:
    """An even sample of the rows as small dots, for a thumbnail."""
    rows = np.arange(0, len(picture.examples), len(picture.examples) // 400 + 1)
    return markers(picture, rows, picture.positions(rows), 1.7 if len(rows) > 30 else 3.5)


def markers(
    picture: Picture, rows: Ints, positions: Floats, radius: float, opacity: Floats | None = None, hollow: bool = False
) -> list[Mark]:
    """One marker for each stack of rows, split where it holds several classes."""
    if not len(rows):
        return []
    at, stack = stacks(positions)
    targets, strongest = picture.examples.targets[rows], np.zeros(len(at))
    np.maximum.at(strongest, stack, 1.0 if opacity is None else opacity.round(2))

    def dots(chosen: Array, colour: str | list[str], shape: str) -> Dots:
        strength = 1.0 if strongest.min() == 1 else strongest[chosen]
        return Dots(at[chosen], colour, radius, shape, strength, hollow, 1.6 if hollow else 0.8, is_data=True)

    if not picture.styles:
        means = np.bincount(stack, targets) / np.bincount(stack)
        return [dots(np.arange(len(at)), ramp_colours(picture.ramp_shares(means)), "circle")]
    classes = len(picture.styles)
    counts = np.bincount(stack * classes + targets, minlength=len(at) * classes).reshape(-1, classes)
    mixed = (np.count_nonzero(counts, axis=1) > 1) & (not hollow)
    present = [((counts[:, label] > 0) & ~mixed, style) for label, style in enumerate(picture.styles)]
    marks: list[Mark] = [dots(chosen, style.colour, style.shape) for chosen, style in present if chosen.any()]
    if mixed.any():
        shares = (counts[mixed] / counts[mixed].sum(axis=1, keepdims=True)).round(3)
        marks.append(
            Pies(at[mixed], shares, [style.colour for style in picture.styles], radius * 1.2, strongest[mixed])
        )
    return marks


def badges(picture: Picture, positions: Floats, of_neighbours: bool = False) -> Labels:
    """The count above each stack, the largest first. A count of neighbours is always drawn, over the stack's own."""
    at, stack = stacks(positions)
    counts, radius = np.bincount(stack), picture.dot_radius
    stacked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts > 1)]
    texts = [f"×{count:,}" for count in counts[stacked]]
    if radius > LARGEST_DOT and not of_neighbours:  # a large stack has room for both
        return Labels(at[stacked], texts, (0, 1.2 * radius + 12))
    optional = not of_neighbours or len(at) > 20
    if of_neighbours and picture.plane.hidden:  # only some of a stack may be neighbours, so both counts show
        texts = [f"{text[1:]} near" for text in texts]
        return Labels(at[stacked], texts, (-radius - 6, -radius - 5), "right", size=12, optional=optional)
    return Labels(at[stacked], texts, (0, -radius - 4), size=12 if of_neighbours else 10.5, optional=optional)


def _density(picture: Picture, window: Window, rows: Ints, positions: Floats, opacity: Floats) -> Image:
    """Each cell has the mean colour of its rows, and is the more opaque the more of them there are."""
    shape = np.maximum(np.array(window.size) // _CELL, 1)
    x, y = np.minimum((positions - window.view[:, 0]) / np.diff(window.view)[:, 0] * shape, shape - 1).astype(int).T
    cell, cells = y * shape[0] + x, int(shape.prod())
    weight, targets = np.bincount(cell, opacity, cells), picture.examples.targets[rows]

    def mean(values: Array) -> Floats:
        return np.asarray(np.bincount(cell, opacity * values, cells) / np.maximum(weight, 1e-9))

    if picture.styles:
        rgb = np.column_stack([mean(channel[targets]) for channel in to_rgb([s.colour for s in picture.styles]).T])
    else:
        rgb = ramp_rgb(picture.ramp_shares(mean(targets)))
    alpha = np.minimum(weight, 1) * (0.7 + 0.3 * np.log1p(weight) / np.log1p(max(weight.max(), 1)))
    return Image.of(np.column_stack([rgb, 255 * alpha]).reshape(shape[1], shape[0], 4), window.view, smooth=False)


def crosses(picture: Picture, rows: Ints, window: Window) -> list[Mark]:
    """A cross on each misclassified row in view, or on an even sample of them."""
    positions = picture.positions(rows)
    at = stacks(positions[window.holds(positions)])[0]
    return [Dots(at[:: len(at) // MOST_MARKERS + 1], "ink", picture.dot_radius * 0.8, "x")]
