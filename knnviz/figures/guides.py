"""Boundaries drawn over the regions: the best possible one, those of other samples, and the Voronoi cells."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from knnviz.core.arrays import Array
from knnviz.core.engine import Engine, Examples
from knnviz.core.progress import Progress
from knnviz.core.regions import paint
from knnviz.figures.marks import Image, LegendEntry, Mark, Window
from knnviz.figures.palette import GREY
from knnviz.figures.picture import Picture
from knnviz.figures.regions import edges_of, grid

BAYES = LegendEntry("best possible boundary", "#e0218a", "line")
RESAMPLED = LegendEntry("boundaries from other samples", "#7a6ff0", "line")
VORONOI = LegendEntry("Voronoi cells", GREY, "line")


def bayes_boundary(likeliest: Array, window: Window) -> list[Mark]:
    edges = edges_of(likeliest)
    edges[1:] |= edges[:-1]
    edges[:, 1:] |= edges[:, :-1]
    return [Image.tint(edges, window.view, BAYES.colour)]


def resampled_boundaries(predictions: Iterable[Array], window: Window) -> list[Mark]:
    """The more of the samples' boundaries pass through a pixel, the stronger it is."""
    crossings = np.sum([edges_of(each) for each in predictions], axis=0)
    return [Image.tint(1 - 0.76**crossings, window.view, RESAMPLED.colour)]


def voronoi_cells(picture: Picture, window: Window, progress: Progress) -> list[Mark]:
    """Where the nearest row changes: the regions at k = 1 of a model that predicts each row's own number."""
    engine, rows = picture.plane.engine, picture.plane.engine.examples
    numbered = Engine(Examples(rows.schema, rows.rows, np.arange(float(len(rows))), None), engine.settings)
    plane = replace(picture.plane, engine=numbered)
    nearest = paint(plane, *grid(picture, window), 1, progress).round(6)
    changes = np.zeros(nearest.shape)
    changes[:, 1:][nearest[:, 1:] != nearest[:, :-1]] = changes[1:][nearest[1:] != nearest[:-1]] = 0.8
    return [Image.tint(changes, window.view, VORONOI.colour)]
