"""Things to take away."""

from collections.abc import Callable

from knnviz import tables
from knnviz.core.progress import Progress
from knnviz.figures.layers import layers, legend
from knnviz.scene import Resolved
from knnviz.tables import BUILTINS
from knnviz.tables.generators import GENERATORS
from knnviz.text import results
from knnviz.text.phrases import counted
from knnviz.ui import web
from knnviz.ui.markup import render
from knnviz.ui.pages.explore import scratch, snippets
from knnviz.ui.parts.answer import Answer
from knnviz.ui.parts.dial import Dial, ribbon
from knnviz.ui.parts.guides import chosen_guides
from knnviz.ui.parts.viewing import picture_of, window_of
from knnviz.ui.rendering import to_json
from knnviz.ui.session import Download, Session

_MOST_NAMED = 20  # features in a caption
_PAGE_SIZE = (680, 460)
_PAGE_KS = (*range(1, 22), 25, 31, 41, 51, 75, 101, 150, 201, 301)
_PAGE_WORK = 3_000_000  # rows × k; a large table's page stops at a smaller k, and has coarser regions


def caption(shown: Resolved) -> list[str]:
    """The answer, and then all that it depends on."""
    scene, rows, answer = shown.scene, shown.rows, Answer(shown)
    if shown.images:
        side, (right, down) = shown.images.hand.side, scene.shift
        values = [f"an image of {side} × {side} pixels", *[f"shifted {right} right and {down} down"] * any(scene.shift)]
    else:
        named = zip(rows.features[:_MOST_NAMED], answer.query, strict=False)
        values = [f"{name} = {cell or 'empty'}" for name, cell in named]
        values += [f"and {len(rows.features) - _MOST_NAMED:,} more features"] * (len(rows.features) > _MOST_NAMED)
    title = BUILTINS[scene.data].title if scene.data in BUILTINS else rows.dataset.name
    data = [title, counted(len(rows), "row"), *[counted(len(scene.edits), "edit")] * bool(scene.edits)]
    data += [f"noise {scene.noise:g}, imbalance {scene.imbalance:g}, seed {scene.draw}"] * (scene.data in GENERATORS)
    data += [f"{scene.units[0]} × {scene.units[1]:g}"] if scene.units else []
    held = "" if scene.row is None else f" (row {scene.row + 1:,}, held out{' with its fold' * scene.replay})"
    return [
        f"{answer.prediction}: {results.verdict(shown.explanation)}",
        f"Query{held}: {', '.join(values)}.",
        f"{results.model_name(scene.settings, shown.k)}. {', '.join(data)}.",
        *results.tie_notes(shown.explanation),
    ]


def points_csv(shown: Resolved, _progress: Progress) -> str:
    dataset = shown.rows.dataset
    return tables.to_csv({column.name: column.cells() for column in (*dataset.features.values(), dataset.target)})


def saved_page(shown: Resolved, progress: Progress) -> str:
    """One HTML file that needs no server: it holds the picture and the answer at each stop of its k slider."""
    scene, picture, window, rows = shown.scene, picture_of(shown), window_of(shown, _PAGE_SIZE), len(shown.model)
    stops = sorted({*(k for k in _PAGE_KS if k <= rows and (k <= 10 or k * rows <= _PAGE_WORK)), shown.k})
    guides = chosen_guides(shown)
    cells, found = ribbon(shown, stops), None
    is_slow = rows > 2_000 or shown.model.engine.space.norm.categorical.any()
    step = 6 if shown.plane.coarseness > 1 else 3 if is_slow else 1
    if scene.mistakes and picture.styles:
        found = shown.scoring(stops).result(progress)

    def picture_at(k: int) -> dict[str, object]:
        at_k, mistakes = shown.changed(k=k), found.mistakes(k) if found and k <= found.largest_k else None
        made = layers(
            picture, at_k.explanation, window, k,
            shade=scene.shade, mistakes=mistakes, inset=scene.inset, step=step if k <= 50 else 2 * step,
        )  # fmt: skip
        marks = {
            f"main.{name}": made[name](progress) if name in made else [] for name in ("regions", "mistakes", "overlay")
        }
        marks |= {
            f"main.{name}": guide.make(at_k, window, progress) if k == shown.k or name == "bayes" else []
            for name, guide in guides.items()
        }
        answer, dial = Answer(at_k), Dial(k, stops, cells)
        html = render("saved_stop", answer=answer, caption=caption(at_k), dial=dial, step=step, first=shown.k)
        return {"html": html, **marks}

    saved = {
        "size": _PAGE_SIZE,
        "first": stops.index(shown.k),
        "shared": {
            "main.frame": picture.frame(
                window, [*legend(picture, scene.shade, scene.mistakes), *(each.entry for each in guides.values())]
            ),
            "main.points": layers(picture, None, window, shown.k)["points"](progress),
        },
        "stops": [picture_at(k) for k in stops],
    }
    data = to_json(saved).replace("<", "\\u003c")  # so that no text can close the script element
    script = web.script(web.JS / "saved.js")
    return render("saved", title=shown.rows.dataset.name, data=data, script=script, styles=web.styles())


EXPORTS: dict[str, tuple[str, Callable[[Resolved, Progress], str]]] = {
    "csv": (snippets.POINTS_FILE, points_csv),
    "html": ("knnviz.html", saved_page),
    "numpy": ("scene_numpy.py", lambda shown, _: scratch.for_numpy(shown)),
    "knnviz": ("scene_knnviz.py", lambda shown, _: snippets.for_knnviz(shown)),
    "sklearn": ("scene_sklearn.py", lambda shown, _: snippets.for_sklearn(shown)),
}


def download(session: Session, what: str) -> None:
    shown, (name, write) = session.shown, EXPORTS[what]
    session.downloads[name] = Download((*shown.rows.key, shown.scene, what), lambda progress: write(shown, progress))
