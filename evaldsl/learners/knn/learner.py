"""The learner, trainer and model of k-nearest neighbours."""

from collections.abc import Iterator, Sequence
from threading import Lock
from typing import NamedTuple, cast

import numpy as np

from evaldsl.arrays import Floats, Ints
from evaldsl.data.table import Column, Examples
from evaldsl.diagnostics import Message
from evaldsl.learners.array_tools import batches
from evaldsl.learners.base import Learner, Model, Outputs, Trainer
from evaldsl.learners.knn.brute_force import BruteForce, nanoseconds_per_pair
from evaldsl.learners.knn.distance import Queries, cells_of, distances
from evaldsl.learners.knn.kd_tree import KdTree
from evaldsl.learners.knn.training_points import NO_FOLD, Points, TrainingSets
from evaldsl.learners.knn.voting import probabilities
from evaldsl.learners.model_summary import ModelSummary
from evaldsl.runtime.cancellation import raise_if_cancelled
from evaldsl.splits.folds import Folds

MIN_POINTS_FOR_TREE = 10_000
MAX_COLUMNS_FOR_TREE = 64
NANOSECONDS_TO_LOAD_TREE = 1e9
ROWS_PER_BATCH = 2048
"""Folds are searched together up to this many test rows."""


class NearestNeighbours(Learner):
    """The k nearest rows vote, and so does every row that ties with the kth.

    With `widening`, each test row widens the ranges that scale it and all later rows, as in IBk.
    """

    refits_per_row = False

    def __init__(self, k: int = 1, widening: bool = False) -> None:
        self.k, self.widening = k, widening
        self.sharing_key = NearestNeighbours, widening

    def trainer(self, examples: Examples, fits: int = 1) -> Trainer:
        return self.shared_trainers([self], examples, fits)[0]

    def shared_trainers(self, group: Sequence[Learner], examples: Examples, fits: int) -> Sequence[Trainer]:
        learners = cast(Sequence[NearestNeighbours], group)
        shared = _SharedSearch(examples, [learner.k for learner in learners], self.widening, fits)
        return [_Trainer(shared, position) for position in range(len(learners))]


def choose_search(points: Points, queries: float, k: int) -> KdTree | BruteForce:
    """Return the faster search for about this many queries. Both find the same neighbours."""
    brute_force_cost = len(points) * nanoseconds_per_pair(points)
    may_prune = len(points) >= MIN_POINTS_FOR_TREE and len(points.nominal) <= MAX_COLUMNS_FOR_TREE
    if may_prune and queries * brute_force_cost > NANOSECONDS_TO_LOAD_TREE:
        tree = KdTree(points)
        if tree.nanoseconds_per_query(k) < brute_force_cost:
            return tree
    return BruteForce(points)


class _Index:
    """Training points with a search index, chosen for about `expected` queries in all."""

    def __init__(self, ks: Sequence[int], widening: bool, points: Points, expected: float) -> None:
        self.points, self.widening = points, widening
        self.ks = [max(1, min(k, len(points.rows))) for k in ks]
        self.k = max(self.ks)
        self.search = choose_search(points, expected, self.k) if len(points) else None

    def vote(self, training: TrainingSets, cells: Floats, fold: Ints) -> Floats:
        """Return a matrix of class probabilities for each k."""
        points = self.points
        shares = np.full((len(self.ks), len(cells), points.classes), 1 / points.classes)
        if self.search is None:
            return shares
        # Ranges may be empty, and a test value so far outside one that its distance overflows.
        with np.errstate(over="ignore", invalid="ignore"):
            queries = training.queries(cells, fold, self.widening)
            for start, stop, query, point in self.search.shortlists(training, queries, self.k):
                raise_if_cancelled()
                distance = distances(queries, start + query, points.cells, point, points.nominal)
                rows = slice(start, stop)
                shares[:, rows] = probabilities(training, fold[rows], query, point, distance, self.ks)
        return shares


class NeighboursModel(Model):
    def __init__(self, k: int, widening: bool, points: Points) -> None:
        self.k, self._widening, self._training = k, widening, TrainingSets.whole(points)

    def classify(self, features: Sequence[Column], rows: Ints) -> Outputs:
        index = _Index([self.k], self._widening, self._training.points, expected=len(rows))
        (shares,) = index.vote(self._training, cells_of(features, rows), np.zeros(len(rows), dtype=np.int64))
        return Outputs.most_probable(shares)

    def queries(self, features: Sequence[Column], rows: Ints) -> Queries:
        return self._training.queries(cells_of(features, rows), np.zeros_like(rows), self._widening)

    def neighbours(self, features: Sequence[Column], rows: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Yield the training rows that vote for each row, nearest first, with their distances."""
        points, queries = self._training.points, self.queries(features, rows)
        every = np.arange(len(points))
        for query in range(len(rows) if len(points) else 0):
            raise_if_cancelled()
            with np.errstate(over="ignore", invalid="ignore"):
                squares = distances(queries, np.full_like(every, query), points.cells, every, points.nominal)
            squares = squares[points.of_row]
            kth = min(self.k, len(squares)) - 1
            near = np.flatnonzero(squares <= np.partition(squares, kth)[kth])
            near = near[np.argsort(squares[near], kind="stable")]
            yield points.rows[near], np.sqrt(squares[near])

    def model_summary(self) -> ModelSummary:
        stored = len(self._training.points.rows)
        return ModelSummary(Message("knn.summary", count=min(self.k, stored), rows=stored), size=stored)


class _Trainer(Trainer):
    def __init__(self, shared: "_SharedSearch", position: int) -> None:
        super().__init__(shared.examples)
        self._shared, self._position = shared, position

    def fit(self, rows: Ints) -> Model:
        return NeighboursModel(
            self._shared.ks[self._position], self._shared.widening, Points(self.examples, rows)
        )

    def cross_predict(self, folds: Folds, which: range) -> Outputs:
        return Outputs.most_probable(self._shared.probabilities_for(self._position, folds, which))


class _Pending(NamedTuple):
    """The probabilities of some folds for each k, until the trainer of that k collects them."""

    folds: Folds
    """They are held so that their `id`, which is part of the key, is not reused."""
    lock: Lock
    results: dict[int, Floats]


class _SharedSearch:
    """Cross-validates several values of k with one search of the whole table, skipping each fold's rows."""

    def __init__(self, examples: Examples, ks: Sequence[int], widening: bool, fits: int) -> None:
        self.examples, self.ks, self.widening, self._fits = examples, ks, widening, fits
        self._index: _Index | None = None
        self._latest: tuple[Folds, TrainingSets] | None = None
        self._pending: dict[tuple[int, range], _Pending] = {}
        self._lock = Lock()

    def probabilities_for(self, position: int, folds: Folds, which: range) -> Floats:
        """Return the probabilities for one k. The first caller computes them for every k."""
        _, lock, results = self._pending.setdefault((id(folds), which), _Pending(folds, Lock(), {}))
        with lock:
            if position not in results:
                results.update(enumerate(self._vote(folds, which)))
            return results.pop(position)

    def _vote(self, folds: Folds, which: range) -> Floats:
        with self._lock:
            index, training = self._prepared(folds)
        starts = folds.starts[which.start : which.stop + 1]
        sizes = np.diff(starts)
        parts = []
        for first, last in batches(sizes, ROWS_PER_BATCH):
            rows = folds.tested[starts[first] : starts[last]]
            fold = np.repeat(np.arange(first, last) + which.start, sizes[first:last])
            parts.append(index.vote(training, cells_of(self.examples.features, rows), fold))
        return np.concatenate(parts, axis=1)

    def _prepared(self, folds: Folds) -> tuple[_Index, TrainingSets]:
        expected = len(folds.tested) * max(1, self._fits / folds.size)
        if self._index is None:
            points = Points(self.examples, np.arange(folds.rows))
            self._index = _Index(self.ks, self.widening, points, expected)
        if self._latest is None or self._latest[0] is not folds:
            points, held_by = self._index.points, np.full(folds.rows, NO_FOLD)
            held_by[folds.tested] = folds.fold_numbers()
            self._latest = folds, TrainingSets(points, held_by[points.rows], folds.size)
        return self._index, self._latest[1]
