"""The k nearest rows vote, and so does every row that ties with the last of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import Protocol

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.folds import Folds
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Message
from evaldsl.learners.base import Learner, Model, Outputs, Study
from evaldsl.learners.knn.distance import Queries, cells_of
from evaldsl.learners.knn.points import NO_FOLD, Points, Shortlist, Training
from evaldsl.learners.knn.products import Products, nanoseconds_per_pair
from evaldsl.learners.knn.voting import probabilities, runs
from evaldsl.learners.portrait import Portrait

FEWEST_POINTS_FOR_TREE = 10_000
NANOSECONDS_TO_START_TREE = 2e9
MOST_COLUMNS_FOR_TREE = 64
SMALL_FOLDS_TOGETHER = 2048
"""Folds are searched together up to this many test rows."""


class Search(Protocol):
    def shortlists(self, training: Training, queries: Queries, k: int) -> Iterator[Shortlist]: ...


@dataclass(frozen=True)
class Neighbours(Learner):
    k: int = 1
    widening: bool = False
    """Whether each test row widens the ranges that scale it and the later ones, as in Weka's IBk."""

    refits_per_row = False

    def study(self, examples: Examples, fits: int = 1) -> Study:
        return _Study(examples, self, fits)


def search_for(points: Points, queries: float, k: int) -> Search:
    """The faster search for about this many queries. Both lead to the same neighbours."""
    by_products = len(points) * nanoseconds_per_pair(points)
    is_long = len(points) >= FEWEST_POINTS_FOR_TREE and queries * by_products > NANOSECONDS_TO_START_TREE
    if is_long and len(points.nominal) <= MOST_COLUMNS_FOR_TREE:
        from evaldsl.learners.knn.tree import Tree

        tree = Tree(points)
        if tree.nanoseconds_per_query(k) < by_products:
            return tree
    return Products(points)


class _Voters:
    """Some rows of a table, ready to classify others."""

    def __init__(self, learner: Neighbours, points: Points) -> None:
        self.points = points
        self.k = max(1, min(learner.k, len(points.rows)))
        self.widening = learner.widening
        self._search: Search | None = None
        self._lock = Lock()

    def vote(self, training: Training, cells: Floats, fold: Ints, expected: float) -> Outputs:
        """Classify rows of these folds. About `expected` rows will be asked in all."""
        shares = np.full((len(cells), self.points.classes), 1 / self.points.classes)
        if len(cells) and len(self.points):
            # Ranges may be empty, and a test value so far outside one that its distance overflows.
            with np.errstate(over="ignore", invalid="ignore"):
                queries = training.queries(cells, fold, self.widening)
                for start, stop, query, point in self._searcher(expected).shortlists(
                    training, queries, self.k
                ):
                    shares[start:stop] = probabilities(
                        training, queries.part(start, stop), query, point, self.k
                    )
        return Outputs.most_probable(shares)

    def _searcher(self, expected: float) -> Search:
        with self._lock:
            self._search = self._search or search_for(self.points, expected, self.k)
            return self._search


class _Model(Model):
    def __init__(self, learner: Neighbours, points: Points) -> None:
        self._voters = _Voters(learner, points)
        self._training = Training(points, np.full(len(points.rows), NO_FOLD), folds=1)

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        fold = np.zeros(len(rows), dtype=np.int64)
        return self._voters.vote(self._training, cells_of(features, rows), fold, expected=len(rows))

    def portrait(self) -> Portrait:
        stored = len(self._voters.points.rows)
        return Portrait(Message("knn.summary", count=self._voters.k, rows=stored), size=stored)


class _Study(Study):
    """All folds search the whole table, each passing over the rows that it holds out."""

    def __init__(self, examples: Examples, learner: Neighbours, fits: int) -> None:
        super().__init__(examples)
        self._learner = learner
        self._fits = fits
        self._voters: _Voters | None = None
        self._latest: tuple[Folds, Training] | None = None
        self._lock = Lock()

    def fit(self, rows: Ints) -> Model:
        return _Model(self._learner, Points(self.examples, rows))

    def cross(self, folds: Folds, which: range) -> Outputs:
        if which.step != 1:
            return Outputs.joined([self.cross(folds, range(fold, fold + 1)) for fold in which])
        voters, training = self._prepared(folds)
        expected = len(folds.tested) * max(1, self._fits / folds.size)
        starts = folds.starts[which.start : which.stop + 1]
        sizes = np.diff(starts)
        parts = []
        for first, last in runs(sizes, SMALL_FOLDS_TOGETHER):
            cells = cells_of(self.examples.features, folds.tested[starts[first] : starts[last]])
            fold = np.repeat(np.arange(first, last) + which.start, sizes[first:last])
            parts.append(voters.vote(training, cells, fold, expected))
        return Outputs.joined(parts)

    def _prepared(self, folds: Folds) -> tuple[_Voters, Training]:
        with self._lock:
            voters = self._voters or _Voters(self._learner, Points(self.examples, np.arange(folds.rows)))
            self._voters = voters
            if self._latest is None or self._latest[0] is not folds:
                held_by = np.full(folds.rows, NO_FOLD)
                if not folds.trains_on_all:
                    held_by[folds.tested] = np.repeat(np.arange(folds.size), np.diff(folds.starts))
                self._latest = folds, Training(voters.points, held_by[voters.points.rows], folds.size)
            return voters, self._latest[1]
