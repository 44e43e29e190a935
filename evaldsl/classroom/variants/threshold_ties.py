"""Finds a score that equals its model's threshold, which textbooks classify in different ways."""

from evaldsl.classroom.grading.asked_value import AskedValue
from evaldsl.classroom.grading.hand_rounding import AS_ASKED
from evaldsl.classroom.grading.keys import Collision
from evaldsl.classroom.variants.solved_variant import SolvedQuestion
from evaldsl.results.estimates.threshold import scored_predictions
from evaldsl.results.records import Estimate
from evaldsl.stats.measures import MEASURES

TIE = Collision("threshold-tie", AS_ASKED.digits + 1, by_margin=False)
"""No number of digits resolves a tie, so the generator avoids it before any slip."""


def tied_threshold(question: SolvedQuestion) -> float | None:
    """Return the fixed threshold on which the question's key rests, if a score equals it."""
    experiments = question.test.experiments if question.test else ()
    fixed = {model.name: model.learner.threshold for each in experiments for model in each.models}
    for estimate in _thresholded_estimates(question):
        threshold, scored = fixed.get(estimate.model or ""), scored_predictions(estimate.predictions)
        if threshold is not None and scored and (scored[0] == threshold).any():
            return threshold
    return None


def rests_on_chosen_threshold(question: SolvedQuestion) -> bool:
    """A chosen threshold is an observed score, so no other draw would avoid the tie."""
    return any("threshold" in each.chosen[0] for each in _thresholded_estimates(question) if each.chosen)


def _thresholded_estimates(question: SolvedQuestion) -> list[Estimate]:
    """Return the estimates behind the key, unless its measure is one that no threshold affects."""
    key = question.value_key
    if key is None:
        return []
    results = [asked.result for asked in key.result_values if not _uses_scores(asked)]
    return [each for each in (*results, *key.compared) if results and isinstance(each, Estimate)]


def _uses_scores(asked: AskedValue) -> bool:
    names = (*asked.keys, getattr(asked.result, "measure", None))
    return any(MEASURES[name].uses_scores for name in names if name in MEASURES)
