"""Builds the description of a model trained on all the rows: its structure, size, time and memory."""

from evaldsl.diagnostics import error_location
from evaldsl.evaluation.fold_runner import BoundModel
from evaldsl.evaluation.profiling import profile_model
from evaldsl.learners.precomputed import Precomputed
from evaldsl.results.estimates.warnings import convergence_warnings
from evaldsl.results.learner_calculations import OneRWorking
from evaldsl.results.records import Description
from evaldsl.results.training_calculations import attribute_errors, model_working


def describe(bound: BoundModel, data: str, with_working: bool) -> Description:
    with error_location(bound.location):
        model, outputs, learning, classifying = profile_model(bound)
        model_summary = model.model_summary()
    # A fixed model's predictions are looked up, so time and memory would say nothing about it.
    is_fixed = bound.source != "trained" or isinstance(bound.learner, Precomputed)
    is_traced = not (is_fixed or bound.in_weka)  # Python cannot see Java's memory.
    working, attributes = model_working(model, bound.examples, with_working), None
    if isinstance(working, OneRWorking):
        attributes = {
            name: attribute_errors(rules, working.min_buckets.get(name))
            for name, rules in working.rules.items()
        }
    return Description(
        notices=tuple(convergence_warnings(outputs.unconverged, 1)),
        data=data,
        model=bound.name,
        size=model_summary.size,
        leaves=model_summary.leaves,
        attribute=model_summary.attribute,
        attributes=attributes,
        learn_seconds=None if is_fixed else learning.seconds,
        classify_seconds=None if is_fixed else classifying.seconds,
        learn_bytes=learning.peak_bytes if is_traced else None,
        classify_bytes=classifying.peak_bytes if is_traced else None,
        rows=len(bound.examples.target.values),
        classes=bound.examples.classes,
        model_summary=model_summary,
        working=working if with_working else None,
    )
