"""Draws variants in which no slip gives the same answer as the key."""

from collections import Counter
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Any, NamedTuple, TypeAlias

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.grading.keys import Collision, Key
from evaldsl.classroom.variants.options import OPTIONS
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.classroom.variants.threshold_ties import TIE, tied_threshold
from evaldsl.diagnostics import EvaldslError, Message, user_error
from evaldsl.engine.variant_sampler import VariantSampler

TRIAL_DRAWS = 30
MAX_DRAWS = 100
MIN_CLEAR_SHARE = 0.1


QuestionCollision: TypeAlias = tuple[str, Collision]
"""A collision with the label of its question."""


class Draw(NamedTuple):
    """A candidate variant and its collisions."""

    sampler: VariantSampler
    solved: SolvedVariant
    collisions: frozenset[QuestionCollision]


class VariantGenerator:
    """Draws variants of an assignment by rejection sampling."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment

    @cached_property
    def trials(self) -> list[Draw]:
        """Return a fixed sample of variants that were not redrawn to avoid collisions."""
        wanted = TRIAL_DRAWS if self.assignment.varies else 1
        return [self._draw_valid(Random(seed), {}) for seed in range(wanted)]

    @cached_property
    def unavoidable(self) -> frozenset[QuestionCollision]:
        """Return the collisions that are too frequent to avoid by redrawing.

        Each question's collisions are taken from most to least serious. One is unavoidable if too few of the
        trials are free of both it and the avoidable ones before it.
        """
        seen = Counter(collision for draw in self.trials for collision in draw.collisions)
        clear = dict.fromkeys(self.assignment.maxima, self.trials)
        unavoidable = set()
        ranked = sorted(seen, key=lambda pair: (-pair[1].digits, not pair[1].by_margin, seen[pair], pair))
        for label, collision in ranked:
            left = [draw for draw in clear[label] if (label, collision) not in draw.collisions]
            if len(left) > MIN_CLEAR_SHARE * len(self.trials):
                clear[label] = left
            else:
                unavoidable.add((label, collision))
        return frozenset(unavoidable)

    def draw(self, random: Random) -> Draw:
        """Return the first draw with no avoidable collision or, failing that, the least affected one."""
        best = draw = self._draw_valid(random, {})
        for _ in range(MAX_DRAWS):
            if not draw.collisions or not (avoidable := draw.collisions - self.unavoidable):
                return draw
            # The drawn values that have no part in these collisions are kept.
            redrawn = self.assignment.draws_behind(label for label, _ in avoidable)
            redrawn |= {OPTIONS + label for label in self.assignment.maxima}
            kept = {name: values for name, values in draw.sampler.dealt.items() if name not in redrawn}
            draw = self._draw_valid(random, kept)
            best = min(best, draw, key=lambda each: sum(collision.digits for _, collision in each.collisions))
        return best

    def _draw_valid(self, random: Random, kept: dict[str, Any]) -> Draw:
        """Return the first draw that neither makes the script fail nor leaves a key undefined."""
        for _ in range(MAX_DRAWS if self.assignment.varies else 0):
            with suppress(EvaldslError):
                return self._solve(VariantSampler(random, kept))
        return self._solve(VariantSampler(random, kept))

    def _solve(self, sampler: VariantSampler) -> Draw:
        solved = self.assignment.solved_variant(sampler)
        for question in solved.questions:
            for key in question.computed_keys:
                if isinstance(key, Key) and not key.asked.is_defined:
                    cause = Message("assign.undefined", text=key.reference)
                    raise user_error(cause, Message("assign.ask_other"), question.location)
        counted = [question for question in solved.questions if question.points]
        collisions = [(each.label, TIE) for each in counted if tied_threshold(each) is not None]
        for question in counted:
            collisions += [
                (question.label, each) for key in question.computed_keys for each in key.collisions
            ]
        return Draw(sampler, solved, frozenset(collisions))
