"""A scene as a script in plain NumPy, with only the lines that this scene needs.

Users' text enters it only through `repr`.
"""

from collections.abc import Iterable

import numpy as np

from knnviz.core.arrays import Floats
from knnviz.core.knn import TOLERANCE
from knnviz.errors import InputError
from knnviz.scene import Resolved
from knnviz.text.numbers import spell

_MOST_CELLS = 200_000
_MOST_LINES = 20  # a longer table takes one line

# Lengths from the gaps, by p
_NAMED_LENGTHS = {2: "np.sqrt((gaps**2).sum(axis=1))", 1: "gaps.sum(axis=1)", np.inf: "gaps.max(axis=1)"}
_LENGTH = "(gaps**{p}).sum(axis=1) ** (1 / {p})"
_HIGH_POWER = "(top := gaps.max(axis=1) + 1e-300) * ((gaps / top[:, None]) ** {p}).sum(axis=1) ** (1 / {p})"


def numpy_obstacle(shown: Resolved) -> str | None:
    if not (shown.scene.metric_entry.is_lp or shown.scene.metric_entry.numpy):
        return "This metric has no short formula"
    if shown.rows.cells > _MOST_CELLS:
        return f"The script holds the table, so it takes {_MOST_CELLS:,} values at most"
    return None


def for_numpy(shown: Resolved) -> str:
    if obstacle := numpy_obstacle(shown):
        raise InputError(f"{obstacle}.")
    parts = [
        ["# k-nearest neighbours from scratch. First: pip install numpy", "import numpy as np"],
        _data(shown),
        _prepare(shown),
        [f"# 1. Measure: {shown.scene.metric_entry.title}", *_measure(shown)],
        ["# 2. Sort", 'order = np.argsort(distances, kind="stable")'],
        *(_vote(shown) if shown.explanation.votes else _average(shown)),
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def _numbers(values: Iterable[float]) -> str:
    return f"[{', '.join('np.nan' if np.isnan(value) else spell(value) for value in values)}]"


def _data(shown: Resolved) -> list[str]:
    examples = shown.model.engine.examples
    rows, labels = list(map(_numbers, examples.rows)), examples.decode(examples.targets).tolist()
    table = ", ".join(rows) if len(rows) > _MOST_LINES else "".join(f"\n    {row}," for row in rows) + "\n"
    codes = (feature for feature in examples.schema.features if feature.levels)
    return [
        f"# Columns: {', '.join(map(repr, examples.schema.names))}",
        *(f"# {feature.name!r} is coded as {dict(enumerate(feature.levels))!r}" for feature in codes),
        *["# The query is a row of the table, and X lacks what is held out with it."] * (shown.model.kept is not None),
        f"X = np.array([{table}], dtype=float)",
        f"y = np.array({labels!r})",
        f"query = np.array({_numbers(shown.query)}, dtype=float)",
        f"k = {shown.k}",
    ]


def _prepare(shown: Resolved) -> list[str]:
    engine, lines = shown.model.engine, []
    gappy = [name for name, values in (("query", shown.query), ("X", engine.examples.rows)) if np.isnan(values).any()]
    if gappy:
        lines += ["# A gap takes its column's median", "medians = np.nanmedian(X, axis=0)"]
        if np.isnan(engine.examples.rows).all(axis=0).any():
            lines.append("medians = np.nan_to_num(medians)  # or 0, in an empty column")
        lines += [f"{name} = np.where(np.isnan({name}), medians, {name})" for name in gappy]
    scaling = shown.scene.metric_entry.scaling or shown.scene.scaling
    if scaling != "none":
        start, spread = ("X.min", "np.ptp(X, axis=0)") if scaling == "minmax" else ("X.mean", "X.std(axis=0)")
        lines += ["# Normalize", f"start, spread = {start}(axis=0), {spread}"]
        if len(flat := np.flatnonzero(~engine.space.scaler.varies)):
            lines.append(f"spread[{flat.tolist()}] = 1  # categories and constants keep their size")
        lines.append("X, query = (X - start) / spread, (query - start) / spread")
    return lines


def _measure(shown: Resolved) -> list[str]:
    metric, engine = shown.scene.metric_entry, shown.model.engine
    if not metric.numpy:
        lines = ["gaps = np.abs(X - query)"]
        if categories := np.flatnonzero(engine.examples.schema.categorical).tolist():
            lines += [f"categories = {categories}", "gaps[:, categories] = gaps[:, categories] > 0  # differ by 0 or 1"]
        p = engine.space.norm.p
        formula = _NAMED_LENGTHS.get(p, _HIGH_POWER if p > 10 else _LENGTH)  # where the plain one would overflow
        return [*lines, f"distances = {formula.format(p=spell(p))}"]
    lines = metric.numpy.splitlines()
    if engine.space.origin is not None and not metric.is_similarity:
        directions = engine.space.embed_queries(np.vstack([engine.examples.rows, shown.query]))
        if not directions.any(axis=1).all():
            lines.insert(1, "lengths[lengths <= 1e-12 * max(lengths.max(), 1)] = np.inf  # the origin is at 1 from all")
    return lines


def _rounding(shown: Resolved) -> str:
    """The difference in distance that rounding alone can explain."""
    engine, query = shown.model.engine, shown.query
    floor: Floats = engine.place(query[None])[1]
    if shown.scene.metric_entry.is_similarity:
        floor = engine.space.report(floor, query)
    return f"{float(floor[0]):.1g}"


def _take(shown: Resolved, may_share: bool) -> list[str]:
    """Lines that define `nearest`, and `weights` unless all are equal."""
    found, power, rounding = shown.explanation, shown.model.engine.voter.weighting, _rounding(shown)
    lines, seats = ["nearest = order[:k]"], ""
    if may_share:
        seats = "seats"
        lines = [
            "kth = distances[order[k - 1]]  # rows at this very distance share the last seats",
            f"at_kth = np.isclose(distances, kth, rtol={TOLERANCE}, atol={rounding})",
            "nearest = order[(at_kth | (distances < kth))[order]]",
            "sharing = at_kth[nearest]",
            f"{'seats' if power else 'weights'} = np.where(sharing, (k - (~sharing).sum()) / sharing.sum(), 1)",
        ]
    if power and found.distances[0] <= float(rounding):
        exact = f"{seats or '1.0'} * (distances[nearest] <= {rounding})"
        lines.append(f"weights = {exact}  # an exact match takes all the weight")
    elif power:
        lines.append(f"weights = {seats or 1} / distances[nearest]{' ** 2' * (power == 2)}")
    return lines


def _is_weighted(shown: Resolved) -> bool:
    return bool(shown.model.engine.voter.weighting or shown.explanation.ties.seats)


def _average(shown: Resolved) -> list[list[str]]:
    if not _is_weighted(shown):
        lines = [f"print(np.{shown.scene.aggregate}(y[nearest]))"]
    elif shown.scene.aggregate == "mean":
        lines = ["print(np.average(y[nearest], weights=weights))"]
    else:
        lines = [
            "by_value = np.argsort(y[nearest])  # the median has half of the weight on each side",
            "values, running = y[nearest][by_value], np.cumsum(weights[by_value]) / weights.sum()",
            f"print((values[running >= 0.5 - {TOLERANCE}][0] + values[running > 0.5 + {TOLERANCE}][0]) / 2)",
        ]
    return [["# 3. Take k", *_take(shown, bool(shown.explanation.ties.seats))], ["# 4. Average", *lines]]


def _vote(shown: Resolved) -> list[list[str]]:
    found, rule = shown.explanation, shown.scene.ties
    lowers_k = bool(found.ties.vote) and rule == "smaller-k"
    take = _take(shown, lowers_k or bool(found.ties.seats))
    total = "weights[y[nearest] == c].sum()" if lowers_k or _is_weighted(shown) else "(y[nearest] == c).sum()"
    classes, count = f"classes = np.array({list(found.votes)!r})", f"votes = np.array([{total} for c in classes])"
    if not found.ties.vote:
        return [["# 3. Take k", *take], ["# 4. Vote", classes, count, "print(classes[votes.argmax()])"]]
    tally = [count, f"tied = classes[np.isclose(votes, votes.max(), rtol={TOLERANCE}, atol=0)]"]
    if lowers_k:
        loop = [f"    {line}" for line in (*take, *tally, "if len(tied) == 1:", "    break")]
        parts = [["# 3. Take k, and 4. vote, with ever smaller k until the tie breaks", classes]]
        parts[0] += ["for k in range(k, 0, -1):", *loop]
    else:
        parts = [["# 3. Take k", *take], ["# 4. Vote", classes, *tally]]
    parts[-1] += _settle(found.ties.vote.settled_by, _rounding(shown))
    return parts


def _settle(step: str, rounding: str) -> list[str]:
    """The steps of `knn.vote` on the tied classes, as far as the one that chose."""
    if step == "abstaining":
        return ['print(tied[0] if len(tied) == 1 else "No answer")  # a tie gets none']
    if step in ("first label", "smaller k"):
        return ["print(tied[0])" + "  # a tie goes to the label that sorts first" * (step == "first label")]
    closest = "closest = np.array([distances[y == c].min() for c in tied])  # a tie goes to the nearest member"
    if step == "nearest member":
        return [closest, "print(tied[closest.argmin()])"]
    return [
        closest,
        f"tied = tied[np.isclose(closest, closest.min(), rtol={TOLERANCE}, atol={rounding})]",
        "print(max(tied, key=lambda c: (y == c).sum()))  # and then to the largest class, and the first label",
    ]
