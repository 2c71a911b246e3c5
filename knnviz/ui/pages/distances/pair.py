"""Two points on a grid."""

from typing import Any

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.metrics import METRICS
from knnviz.figures import rulers, worked
from knnviz.figures.marks import Axis, Frame, Window, fit_view
from knnviz.figures.rulers import Ruler
from knnviz.scene import read_keys
from knnviz.ui.parts import pointing
from knnviz.ui.rendering import Actions, Rendering
from knnviz.ui.session import Session

_P_STOPS = (*(n / 20 for n in range(5, 60)), *(n / 4 for n in range(12, 24)), 6, 7, 8, 10, 12, 15, 20, 30, 50, 100)


def _window(session: Session) -> Window:
    """It stays still during a drag."""
    size, pair = session.size("pair"), session.pointer.grip[1] if session.pointer.grip else session.shown.scene.pair
    return Window(fit_view(rulers.extent(pair), size, np.ones(2)), size)


def draw(out: Rendering) -> dict[str, Any]:
    scene = out.session.shown.scene
    ruler = Ruler.between(scene.pair, scene.ruler, scene.ruler_p, scene.angle)
    unturned = Ruler.between(scene.pair, scene.ruler, scene.ruler_p) if scene.angle else ruler
    if "pair" in out.session.sizes:
        window = _window(out.session)
        out.frame("pair", Frame(window.view, (Axis("x", whole=True), Axis("y", whole=True))))
        out.draw("pair", "overlay", ruler.marks(window))
    distances = np.array([ruler.distance, unturned.distance])
    distance, before = worked.shown_distances(ruler.engine, distances)
    return {
        "scene": scene,
        "ruler": ruler,
        "formula": worked.formula(ruler.engine, ruler.b, ruler.a),
        "distance": distance,
        "before": before,
        "p_stops": _P_STOPS,
        "p_stop": int(np.abs(np.array(_P_STOPS) - min(ruler.engine.space.norm.p, _P_STOPS[-1])).argmin()),
    }


def _press(session: Session, x: float, y: float) -> None:
    pair = session.shown.scene.pair
    session.pointer.grip = int(np.hypot(*(np.reshape(pair, (2, 2)) - (x, y)).T).argmin()), pair
    _drag(session, x, y)


def _drag(session: Session, x: float, y: float) -> None:
    if session.pointer.grip:
        low, high = _window(session).view.T
        _put(session, session.pointer.grip[0], np.clip(np.rint([x, y]), np.ceil(low + 0.3), np.floor(high - 0.3)))


def _arrow(session: Session, step: list[int], far: bool) -> None:
    """Arrows move B, and with Shift, A."""
    _put(session, int(not far), np.reshape(session.shown.scene.pair, (2, 2))[int(not far)] + step)


def _put(session: Session, point: int, at: Floats) -> None:
    pair = np.reshape(session.shown.scene.pair, (2, 2))
    pair[point] = np.clip(at, -rulers.REACH, rulers.REACH)
    session.change(pair=tuple(pair.ravel().tolist()))


def _morph(session: Session, value: str) -> None:
    """The p slider leads to the metric that takes any p."""
    session.change(
        ruler=next(name for name, each in METRICS.items() if each.p is None), **read_keys({"ruler_p": value})
    )


ACTIONS: Actions = {"press": _press, "drag": _drag, "release": pointing.release, "arrow": _arrow, "morph": _morph}
