"""The explorer in a notebook: `arguments` makes a session of what was passed, `widget` shows it, and `model`
hands it back.
"""

from importlib.util import find_spec
from numbers import Integral
from typing import TYPE_CHECKING, Any

from knnviz.errors import InputError
from knnviz.hosts.notebook.arguments import open_session

if TYPE_CHECKING:
    from knnviz.hosts.notebook.widget import ExplorerWidget

_LOWEST = 400  # pixels


def explore(X: Any = "iris", y: Any = None, *, height: int = 640, **settings: Any) -> "ExplorerWidget":
    """The live explorer, as a widget whose `model` and `query` follow its controls.

    X is an array or a DataFrame with its y, a fitted knnviz model, a built-in's name or a path. The settings are the
    model's (k, metric, p, weights, scaling, aggregate, ties), and features, axes, query and task. A name or a path
    also takes the overrides of `load`. The height is in pixels.
    """
    if not find_spec("anywidget"):
        raise ImportError('knnviz.explore needs anywidget. Run pip install ".[notebook]" in a clone of knnviz.')
    from knnviz.hosts.notebook.widget import ExplorerWidget

    if not isinstance(height, Integral) or height < _LOWEST:
        raise InputError(f"height must be a whole number of pixels from {_LOWEST} up, not {height!r}.")
    return ExplorerWidget(open_session(X, y, settings), int(height))
