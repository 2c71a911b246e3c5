"""What can be drawn. Positions are in the data's units, sizes in pixels.

A colour is a hex code, or "ink", "paper" or "accent", which follow the theme.
"""

import base64
import struct
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from knnviz.core.arrays import Array, Floats
from knnviz.figures.palette import to_rgb
from knnviz.lazy import lazy

_MOST_CELLS = 1_500_000


@dataclass(frozen=True)
class Lines:
    paths: Sequence[Floats] | Floats  # each (corners, 2)
    colour: str = "ink"
    width: float = 1.5
    opacity: float = 1.0
    fill: float = 0.0  # the opacity of the inside
    dashed: bool = False


@dataclass(frozen=True)
class Dots:
    at: Floats  # (dots, 2)
    colour: str | list[str] = "ink"
    radius: float = 5
    shape: str = "circle"
    opacity: float | Floats = 1.0
    hollow: bool = False
    width: float = 1.0  # of the outline
    is_data: bool = False  # whether hovering names the rows there


@dataclass(frozen=True)
class Pies:
    """Stacked rows of several classes."""

    at: Floats
    shares: Floats  # (pies, colours)
    colours: list[str]
    radius: float
    opacity: float | Floats = 1.0


@dataclass(frozen=True)
class Labels:
    at: Floats
    texts: list[str]
    offset: tuple[float, float] = (0, 0)
    align: str = "center"
    colour: str = "ink"
    size: float = 13
    optional: bool = False  # left out where it would cover an earlier label


@dataclass(frozen=True)
class Image:
    source: str  # a data URI
    bounds: Floats  # ((left, right), (bottom, top))
    smooth: bool = True

    @classmethod
    def of(cls, pixels: Array, bounds: Floats, palette: Array | None = None, smooth: bool = True) -> "Image":
        """From RGBA bytes (y, x, 4), or indices (y, x) into RGBA `palette`. The first row is the lowest."""
        if palette is not None and len(palette) > 256:
            pixels, palette = palette.astype(np.uint8)[pixels], None
        file = _png(pixels[::-1].astype(np.uint8, copy=False), None if palette is None else palette.astype(np.uint8))
        return cls("data:image/png;base64," + base64.b64encode(file).decode(), bounds, smooth)

    @classmethod
    def tint(cls, strength: Array, bounds: Floats, colour: str, opacity: int = 255) -> "Image":
        """One colour, from clear to its `opacity` out of 255 as `strength` (y, x) runs from 0 to 1."""
        palette = np.column_stack([np.tile(to_rgb([colour]), (256, 1)), np.linspace(0, opacity, 256)])
        return cls.of(np.ceil(255 * strength), bounds, palette)


def _png(pixels: Array, palette: Array | None) -> bytes:
    """Each line is stored as its difference from the line above (filter 2), which leaves long runs of zeros."""
    height, width = pixels.shape[:2]
    lines = np.full((height, 1 + pixels[0].size), 2, np.uint8)
    lines[:, 1:] = pixels.reshape(height, -1)
    lines[1:, 1:] -= pixels[:-1].reshape(height - 1, pixels[0].size)
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, 8, 6 if palette is None else 3, 0, 0, 0)]
    if palette is not None:
        chunks += [b"PLTE" + palette[:, :3].tobytes(), b"tRNS" + palette[:, 3].tobytes()]
    chunks += [b"IDAT" + packer.compress(lines.data) + packer.flush(), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


@dataclass(frozen=True)
class Loupe:
    """Asks the canvas for an enlarged inset of `view`, in one of `corners` (right, top), the emptiest first."""

    view: Floats
    corners: list[tuple[bool, bool]]


Mark = Lines | Dots | Pies | Labels | Image | Loupe


@dataclass(frozen=True)
class Axis:
    title: str
    categories: list[str] = field(default_factory=list)  # labels for 0, 1, 2, …
    suffix: str = ""
    whole: bool = False  # ticks only at whole numbers


@dataclass(frozen=True)
class LegendEntry:
    label: str
    colour: str
    shape: str  # a marker, "dashes" or "area"


@dataclass(frozen=True)
class Frame:
    """What surrounds the marks. Without axes, they fill the canvas."""

    view: Floats  # ((left, right), (bottom, top))
    axes: tuple[Axis, Axis] | None = None
    legend: list[LegendEntry] = field(default_factory=list)
    ramp: tuple[str, str, str, list[str]] | None = None  # a colour bar: title, low, high and its colours


@dataclass(frozen=True, eq=False)
class Window:
    """A view and its size in pixels."""

    view: Floats
    size: tuple[int, int]

    @property
    def key(self) -> tuple[Any, ...]:
        return (self.view.tobytes(), self.size)

    @lazy
    def pixel(self) -> Floats:
        """One pixel's width and height, in the data's units."""
        return np.asarray(np.diff(self.view)[:, 0] / self.size)

    def centres(self, axis: int, step: float = 1) -> Floats:
        """The middles of cells about `step` pixels long; longer on a very large screen."""
        cells = max(round(self.size[axis] / max(step, (self.size[0] * self.size[1] / _MOST_CELLS) ** 0.5)), 1)
        low, high = self.view[axis]
        return np.asarray(low + (np.arange(cells) + 0.5) * ((high - low) / cells))

    def rounded(self, points: Floats) -> Floats:
        """(…, 2) to a hundredth of a pixel, which is shorter to send. Not for rows: hovering finds them by position."""
        digits = 2 - int(np.floor(np.log10(self.pixel.min())))
        return points.round(digits) if abs(digits) < 22 else points  # larger powers of ten are not exact

    def holds(self, points: Floats) -> Array:
        x, y = points[..., 0], points[..., 1]
        (left, right), (bottom, top) = self.view
        return np.asarray((left <= x) & (x <= right) & (bottom <= y) & (y <= top))


def fit_view(extent: Floats, size: tuple[int, int], unit: Floats | None) -> Floats:
    """Widen `extent` until `unit`, a length along each axis, is equally long on both."""
    if unit is None:
        return extent
    needed = np.diff(extent)[:, 0] / unit / size
    if abs(needed[0] / needed[1] - 1) < 1e-4:
        return extent
    return np.asarray(extent.mean(axis=1)[:, None] + (needed.max() * unit * size)[:, None] * [-0.5, 0.5])


def plain(value: Any) -> Any:
    """For `json.dumps(marks, default=plain)`, and for frames."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return {"type": type(value).__name__, **vars(value)}
