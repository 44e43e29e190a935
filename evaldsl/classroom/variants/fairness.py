"""Warns of what would make an assignment unfair, judging by a sample of its variants."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from evaldsl.classroom.grading.choice_keys import SlipChoice
from evaldsl.classroom.grading.hand_rounding import AS_ASKED
from evaldsl.classroom.grading.slips import slip_name
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.classroom.variants.threshold_ties import TIE
from evaldsl.classroom.variants.unshown_data import unshown_warnings
from evaldsl.data.alignment import align
from evaldsl.diagnostics import EvaldslError, Message
from evaldsl.engine.plan import RulesKey
from evaldsl.learners.base import Learner
from evaldsl.learners.majority import Majority
from evaldsl.learners.tree.learner import DecisionTree

FEWEST_OPTIONS = 3
MAX_SAME_KEY_SHARE = 0.5
MAX_CHANCE_OVERLAP = 0.01


def fairness_warnings(generator: VariantGenerator) -> Iterator[Message]:
    yield from unshown_warnings(generator.assignment)
    yield from _unavoidable_collisions(generator)
    variants = [draw.solved for draw in generator.trials]
    for versions in zip(*(variant.questions for variant in variants), strict=True):
        if keys := [question.key for question in versions if isinstance(question.key, RulesKey)]:
            yield from _rule_threshold_warnings(versions[0].label, keys)
    for label, key in variants[0].keys.items():
        same = max(Counter(str(variant.keys[label].stored) for variant in variants).values())
        if key.is_numeric and len(variants) > 1 and same > MAX_SAME_KEY_SHARE * len(variants):
            yield Message("assign.fair.alike", label=label, share=same / len(variants))


def _unavoidable_collisions(generator: VariantGenerator) -> Iterator[Message]:
    for label in generator.assignment.maxima:
        key = generator.trials[0].solved.keys.get(label)
        if counts := _option_counts(generator, label):
            # Options that look alike are left out, so the only harm is that few may remain.
            yield from [Message("keys.few_options", label=label)] if max(counts) < FEWEST_OPTIONS else []
            continue
        own = [collision for question, collision in generator.unavoidable if question == label]
        own = [collision for collision in own if collision != TIE]  # The handout states the rule.
        if key and key.needs_margin:  # The handout asks for the margin, not the ends.
            own = [collision for collision in own if collision.by_margin]
        if always := sorted({collision.slip for collision in own if collision.digits == AS_ASKED.digits}):
            yield Message("assign.fair.clash", label=label, slips=[slip_name(slip) for slip in always])
        if rounded := sorted({collision.slip for collision in own} - {*always}):
            yield Message("assign.fair.near", label=label, slips=[slip_name(slip) for slip in rounded])


def _option_counts(generator: VariantGenerator, label: str) -> list[int]:
    """Return the number of options in each trial, if the question is a `choice of`."""
    keys = (each.key for draw in generator.trials for each in draw.solved.questions if each.label == label)
    return [len(key.options) for key in keys if isinstance(key, SlipChoice)]


def _rule_threshold_warnings(label: str, keys: Sequence[RulesKey]) -> Iterator[Message]:
    """Warn if the majority class meets a `rules on` threshold, or if a decision tree does not."""
    distinct = list({(id(key.training and key.training.table), key.bar): key for key in keys}.values())
    try:
        if all(map(_leaks_into_hidden, distinct)):
            yield Message("assign.fair.not_hidden", label=label)
        passes = sum(_hidden_error_rate(Majority(), key) < key.bar for key in distinct)
        misses = [error for key in distinct if (error := _hidden_error_rate(DecisionTree(), key)) >= key.bar]
    except EvaldslError as error:
        yield Message("assign.fair.untried", label=label, cause=error.faults[0].message)
        return
    if passes:
        yield Message("assign.fair.too_low", label=label, share=passes / len(distinct))
    if misses:
        share = len(misses) / len(distinct)
        yield Message("assign.fair.too_high", label=label, share=share, error=float(max(misses)))


def _leaks_into_hidden(key: RulesKey) -> bool:
    """Return whether the hidden table shares a file with the student's data or contains all its rows."""
    if key.training is None or not key.training.examples.features:
        return False
    own_files, hidden_files = (
        {each.sha256 for each in part.table.origins} for part in (key.training, key.hidden)
    )
    if own_files & hidden_files - {None}:
        return True
    features = key.training.examples.features
    own, hidden = (
        np.nan_to_num(np.column_stack([column.values for column in columns]), nan=np.inf).tolist()
        for columns in (features, align(features, key.hidden.table)[0])
    )
    counts = Counter(map(tuple, hidden))
    # With few possible rows, any table contains them all. The Good-Turing estimate gives the chance of that.
    chance = (1 - sum(count == 1 for count in counts.values()) / len(hidden)) ** len(own)
    return chance < MAX_CHANCE_OVERLAP and all(tuple(row) in counts for row in own)


def _hidden_error_rate(learner: Learner, key: RulesKey) -> Fraction:
    """Return the error rate on the hidden table of a model trained on the student's data."""
    examples, target = (key.training or key.hidden).examples, key.hidden.examples.target
    model = learner.trainer(examples).fit(np.arange(len(examples.target.values)))
    labelled = np.flatnonzero(~target.missing())
    outputs = model.classify(align(examples.features, key.hidden.table)[0], labelled)
    return Fraction(int((outputs.predicted != target.values[labelled]).sum()), len(labelled))
