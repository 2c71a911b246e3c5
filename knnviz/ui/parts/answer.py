"""One query's answer, in the shape that the templates show."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from knnviz.core.arrays import Floats, Ints
from knnviz.figures import hidden, worked
from knnviz.figures.layers import ranking
from knnviz.figures.palette import NO_ANSWER, Style
from knnviz.figures.picture import Picture
from knnviz.lazy import lazy
from knnviz.scene import Resolved
from knnviz.text import results as words
from knnviz.text.numbers import figure, percent
from knnviz.ui.parts.images import Gallery, gallery_of
from knnviz.ui.parts.viewing import picture_of
from knnviz.ui.rendering import to_json

MOST_LISTED = 50
_MOST_BARS = 6
_MOST_TERMS = 40


class ListedRow(NamedTuple):
    number: int  # in the table, from 1
    style: Style
    distance: str
    vote: str
    at: str  # where it is drawn, as JSON


class Bar(NamedTuple):
    style: Style
    share: float
    text: str


@dataclass(frozen=True)
class Answer:
    shown: Resolved

    @lazy
    def picture(self) -> Picture:
        return picture_of(self.shown)

    @lazy
    def gallery(self) -> Gallery | None:
        return gallery_of(self.shown)

    @lazy
    def query(self) -> tuple[str, ...]:
        return self.shown.cells_of(self.shown.query)

    @property
    def filled(self) -> list[tuple[str, str]]:
        """The features for which the query has no value, with the medians that stand in."""
        features, used = self.shown.rows.examples.schema.features, self.shown.explanation.query
        return [
            (features[j].name, figure(features[j].decode(used[j]))) for j in np.flatnonzero(np.isnan(self.shown.query))
        ]

    @property
    def prediction(self) -> str:
        return words.answer(self.shown.explanation)

    @property
    def style(self) -> Style:
        picture, explanation = self.picture, self.shown.explanation
        if explanation.prediction is None:
            return NO_ANSWER
        if picture.styles:
            return picture.styles[list(explanation.votes).index(explanation.prediction)]
        return picture.styles_of(np.array([explanation.prediction]))[0]

    @property
    def truth(self) -> str | None:
        return None if (label := self.shown.true_label) is None else figure(label)

    @property
    def _is_weighted(self) -> bool:
        return self.shown.scene.weights != "uniform"

    @property
    def bars(self) -> list[Bar]:
        """Every class while there are few, so that the bars keep their places; otherwise the leading ones."""
        all_votes = self.shown.explanation.votes.values()
        total = sum(all_votes)
        bars = [
            Bar(style, votes / total, percent(votes / total) if self._is_weighted else figure(round(votes, 2), 3))
            for style, votes in zip(self.picture.styles, all_votes, strict=True)
        ]
        return bars if len(bars) <= 4 else sorted((b for b in bars if b.share), key=lambda b: -b.share)[:_MOST_BARS]

    @lazy
    def neighbours(self) -> list[ListedRow]:
        found = self.shown.explanation
        if self._is_weighted:
            votes = [percent(weight) for weight in found.weights[:MOST_LISTED] / found.weights.sum()]
        else:
            votes = [figure(share, 2) for share in found.shares[:MOST_LISTED]]
        return self.rows(self.picture.table_rows(found.neighbours[:MOST_LISTED]), found.distances, votes)

    @property
    def ranked(self) -> list[ListedRow]:
        return self.rows(*ranking(self.picture, self.shown.explanation))

    @property
    def measured(self) -> list[ListedRow]:
        """The first rows of the table, in its own order."""
        return self.rows(self.picture.table_rows(np.arange(min(MOST_LISTED, len(self.shown.model)))))

    @property
    def impostor(self) -> tuple[int, str] | None:
        return hidden.closest_impostor(self.picture, self.shown.explanation)

    @lazy
    def worked_out(self) -> tuple[ListedRow, list[worked.Term], str] | None:
        """The neighbour whose distance is worked out, its terms (the largest, if there are many) and its formula."""
        shown, listed = self.shown, self.neighbours
        if not shown.scene.worked:
            return None
        neighbour = listed[min(shown.scene.worked, len(listed)) - 1]
        row, query = shown.rows.examples.rows[neighbour.number - 1], shown.explanation.query
        terms = worked.terms(shown.model.engine, row, query)
        if len(terms) > 5:
            terms = sorted(terms, key=lambda term: -term.share)[:_MOST_TERMS]
        return neighbour, terms, worked.formula(shown.model.engine, row, query)

    def tip(self, position: tuple[float, float]) -> list[str]:
        """What to say of the rows that are drawn at a position."""
        picture = self.picture
        rows = np.flatnonzero((picture.positions() == position).all(axis=1))
        distances = self._distances(rows[:2000])
        nearest = np.argsort(distances)[:4]
        lines = []
        for row in self.rows(rows[nearest], distances[nearest]):
            feature = hidden.kept_out_by(picture, self.shown.explanation, row.number - 1)
            why = (
                " · held out" if picture.held_out[row.number - 1] else f" · its {feature} keeps it out" * bool(feature)
            )
            lines.append(f"Row {row.number:,}: {row.style.label} at {row.distance}{why}")
        return lines + [f"and {len(rows) - len(lines):,} more"] * (len(rows) > len(lines))

    def rows(self, rows: Ints, distances: Floats | None = None, votes: list[str] | None = None) -> list[ListedRow]:
        distances = self._distances(rows) if distances is None else distances[: len(rows)]
        return list(
            map(
                ListedRow,
                (rows + 1).tolist(),
                self.picture.styles_of(self.shown.rows.examples.targets[rows]),
                worked.shown_distances(self.shown.model.engine, distances),
                votes or [""] * len(rows),
                map(to_json, self.picture.positions(rows).tolist()),
            )
        )

    def _distances(self, rows: Ints) -> Floats:
        return self.shown.model.engine.space.distances(self.shown.rows.examples.rows[rows], self.shown.query)
