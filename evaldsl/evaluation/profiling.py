"""Measures the time and peak memory that a model needs to fit and to predict."""

import sys
import time
from collections.abc import Callable
from threading import Lock
from typing import NamedTuple, TypeVar

import numpy as np

from evaldsl.evaluation.fold_runner import BoundModel
from evaldsl.learners.base import Model, Outputs
from evaldsl.runtime.process_state import peak_memory

TRACED_FITS = 10
"""Tracing memory slows plain Python about this much, which a learner weighs when it decides to compile."""
BACKGROUND_WORK = Lock()
"""A thread holds this while it does work that would add to the time and memory measured for a model."""

T = TypeVar("T")


class ResourceUsage(NamedTuple):
    seconds: float
    peak_bytes: int | None


def fit_on_all_rows(bound: BoundModel, fits: int = 1) -> Model:
    rows = np.arange(len(bound.examples.target.values))
    return bound.learner.trainer(bound.examples, fits).fit(rows)


def profile_model(bound: BoundModel) -> tuple[Model, Outputs, ResourceUsage, ResourceUsage]:
    """Return the model fitted on all rows, its predictions for them, and the resources used for each."""
    with BACKGROUND_WORK:  # This only waits, so that a long fit does not hold up other scripts.
        pass
    model, fitting = _profile(lambda: fit_on_all_rows(bound, TRACED_FITS))
    rows = np.arange(len(bound.examples.target.values))
    outputs, predicting = _profile(lambda: model.classify(bound.examples.features, rows))
    return model, outputs, fitting, predicting


def _profile(action: Callable[[], T]) -> tuple[T, ResourceUsage]:
    modules = len(sys.modules)
    result, seconds = _timed(action)
    if len(sys.modules) > modules:  # That run also paid for loading a library.
        result, seconds = _timed(action)
    return result, ResourceUsage(seconds, peak_memory(action))  # Tracing is slow, so it gets its own run.


def _timed(action: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return action(), time.perf_counter() - start
