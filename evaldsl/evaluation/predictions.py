"""A model's predictions in one test, and how they are assembled from the outputs of its folds."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaldsl.arrays import Flags, Floats, Ints
from evaldsl.data.table import MISSING, Examples
from evaldsl.diagnostics import Message, user_error
from evaldsl.evaluation.learning_curve import portion_size
from evaldsl.learners.base import Outputs
from evaldsl.splits.folds import Folds
from evaldsl.stats.prediction_stats import PredictionStats


class Predictions(NamedTuple):
    """One entry per prediction, ordered by repetition and then by fold.

    Rows with no class are left out, and so is a fold that had only such rows. Models tested on the
    same splits have the same `rows`, so their predictions are paired.
    """

    classes: tuple[str, ...]
    positive: int | None
    rows: Ints
    actual: Ints
    predicted: Ints
    starts: Ints
    """The position where each fold starts, followed by the position where the last one ends."""
    repetition: Ints
    """The repetition of each fold, counted from 0."""
    train_sizes: Ints
    """The number of distinct labelled training rows in each fold, even if the model is fixed."""
    table_rows: int
    """The number of labelled rows that the final model is trained on."""
    probabilities: "Floats | None" = None
    """The class probabilities, with a column per class."""
    scores: "Floats | None" = None
    """Scores that rank the rows but are not probabilities, with a column per class."""
    groups: "Ints | None" = None
    choices: "NDArray[np.object_] | None" = None
    """The mapping of the options that a tuned learner chose in each fold."""
    appended: int = 0
    """The number of labels at the end of `classes` that were predicted but are not classes."""
    unconverged: int = 0
    """The number of folds whose fit did not converge."""
    unreached: int = 0
    """The number of folds in which no threshold met its goal."""

    def take(self, kept: Ints) -> "Predictions":
        """Return the predictions at these ascending positions, without the folds that have none.

        The models are the same, so `train_sizes` and `table_rows` remain those of the whole test.
        """
        sizes = np.diff(np.searchsorted(kept, self.starts))
        names = ("rows", "actual", "predicted", "probabilities", "scores", "groups")
        columns = {name: column[kept] for name in names if (column := getattr(self, name)) is not None}
        starts = np.concatenate([[0], np.cumsum(sizes[sizes > 0])])
        return self._replace(starts=starts, repetition=self.repetition[sizes > 0], choices=None, **columns)

    def stats(self, is_repeated: bool = False, costs: "Floats | None" = None) -> PredictionStats:
        """Return the plain arrays that the measures take."""
        return PredictionStats(
            classes=self.classes,
            positive=self.positive,
            actual=self.actual,
            predicted=self.predicted,
            row_ids=self.rows,
            fold_sizes=np.diff(self.starts),
            full_size=len(self.actual),
            is_repeated=is_repeated,
            probabilities=self.probabilities,
            scores=self.probabilities if self.scores is None else self.scores,
            group_ids=self.groups,
            costs=None if costs is None else _with_appended(costs, len(self.classes)),
            appended=self.appended,
        )


def _with_appended(costs: Floats, size: int) -> Floats:
    """A label that is not a class costs as much as the worst mistake, so that predicting it never helps."""
    extended, count = 1 - np.eye(size), len(costs)
    extended[:count] = costs.max(axis=1, keepdims=True)
    extended[:count, :count] = costs
    return extended


class PredictionAssembler:
    """Pairs models' outputs with the actual classes. All the models tested on the same splits share one."""

    def __init__(
        self, splits: Sequence[Folds], training: Examples, tested: Examples, positive: int | None
    ) -> None:
        rows = np.concatenate([split.tested for split in splits]) if len(splits) > 1 else splits[0].tested
        actual = _narrowed(tested.target.values, len(tested.classes))[rows]
        self.tested = rows
        """The test rows of all the splits, including those with no class."""
        sizes = np.concatenate([np.diff(split.starts) for split in splits])
        repetition = np.repeat(np.arange(len(splits)), [split.size for split in splits])
        train_sizes = np.concatenate([_train_sizes(split, ~training.target.missing()) for split in splits])
        labelled = actual != MISSING
        self._kept: Flags | slice = slice(None)
        if not labelled.any():
            raise user_error(Message("engine.nothing_tested"), Message("engine.test_more"))
        if not labelled.all():
            self._kept, rows, actual = labelled, rows[labelled], actual[labelled]
            sizes = np.add.reduceat(labelled.astype(np.int64), np.cumsum(sizes) - sizes)
            used = sizes > 0
            sizes, repetition, train_sizes = sizes[used], repetition[used], train_sizes[used]
        self.template = Predictions(
            classes=tested.classes,
            positive=positive if len(tested.classes) == 2 else None,
            rows=rows,
            actual=actual,
            predicted=actual,
            starts=np.concatenate([[0], np.cumsum(sizes)]),
            repetition=repetition,
            train_sizes=train_sizes,
            table_rows=int(np.count_nonzero(~training.target.missing())),
            groups=None if tested.groups is None else tested.groups[rows],
        )

    def assemble(
        self, parts: Iterable[Outputs], portion: float, appended: tuple[str, ...] = ()
    ) -> Predictions:
        """Join the outputs of a model that was trained on this portion of each training set."""
        template, classes = self.template, self.template.classes + appended
        narrow = (part._replace(predicted=_narrowed(part.predicted, len(classes))) for part in parts)
        outputs = Outputs.collected(narrow, len(self.tested))
        return template._replace(
            classes=classes,
            appended=len(appended),
            unconverged=outputs.unconverged,
            unreached=outputs.unreached,
            predicted=outputs.predicted[self._kept],
            probabilities=self._with_all_classes(outputs.probabilities, len(classes), 0),
            scores=self._with_all_classes(outputs.scores, len(classes), np.finfo(float).min),
            train_sizes=portion_size(template.train_sizes, portion),
            choices=None if outputs.choices is None else outputs.choices[self._kept][template.starts[:-1]],
        )

    def _with_all_classes(self, table: "Floats | None", width: int, fill: float) -> "Floats | None":
        """Add columns for appended labels, and for a test set's classes that training never saw."""
        if table is None:
            return None
        table, unseen = table[self._kept], width - table.shape[1]
        return np.pad(table, ((0, 0), (0, unseen)), constant_values=fill) if unseen else table


def _narrowed(codes: Ints, classes: int) -> Ints:
    """Return class codes in the smallest type that holds them, since every prediction keeps two."""
    return codes.astype(np.min_scalar_type(-1 - classes))


def _train_sizes(split: Folds, labelled: Flags) -> Ints:
    if split.training is not None:
        distinct = (rows[np.diff(rows, prepend=-1) > 0] for rows in split.training)
        return np.array([np.count_nonzero(labelled.take(rows)) for rows in distinct])
    unlabelled_tests = np.flatnonzero(~labelled.take(split.tested))
    labelled_tests: Ints = np.diff(split.starts - np.searchsorted(unlabelled_tests, split.starts))
    return int(np.count_nonzero(labelled)) - labelled_tests
