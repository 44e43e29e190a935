"""Draws variants in which no slip gives the same answer as the key, and assigns them to students."""

import hmac
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, count
from math import ceil
from random import Random
from typing import Any, NamedTuple, TypeAlias

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.grading.keys import Collision, Key
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.variants.handout_checks import shown_digests
from evaldsl.classroom.variants.options import OPTIONS
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.classroom.variants.store import StoredVariant, VariantStore, new_variants
from evaldsl.classroom.variants.threshold_ties import TIE, tied_threshold
from evaldsl.diagnostics import EvaldslError, Message, user_error
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.evaluation.thread_executor import available_cores
from evaldsl.language.nodes import Script

TRIAL_DRAWS = 30
MAX_DRAWS = 100
VERSION_DRAWS = 10
MIN_CLEAR_SHARE = 0.1
STUDENTS_PER_PROCESS = 40
"""With fewer students than this, starting a process costs more than it saves."""
_CODE_LETTERS = "34679ACDEFHJKMNPRTWXY"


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
                if isinstance(key, Key) and not key.figure.is_defined:
                    cause = Message("assign.undefined", text=key.reference)
                    raise user_error(cause, Message("assign.ask_other"), question.location)
        counted = [question for question in solved.questions if question.points]
        collisions = [(each.label, TIE) for each in counted if tied_threshold(each) is not None]
        for question in counted:
            collisions += [
                (question.label, each) for key in question.computed_keys for each in key.collisions
            ]
        return Draw(sampler, solved, frozenset(collisions))


def assign_variants(
    generator: VariantGenerator,
    store: VariantStore,
    students: Sequence[Student],
    jobs: int | None = None,
    are_versions: bool = False,
) -> Iterator[tuple[Student, StoredVariant, SolvedVariant]]:
    """Yield each student's variant, and add the new ones to `store`. A team shares one variant.

    The versions of a paper exam are made to differ from one another, and their ids are their codes.
    """
    assigned = store.by_student(students)
    positions = {variant.id: index for index, variant in enumerate(store.variants)}
    teams = _team_variants(students, assigned)
    script = new_variants(generator.assignment).script_digest
    codes = {variant.code for variant in store.variants}
    newcomers = (
        each for each in students if (each.team not in teams if each.team else each.id not in assigned)
    )
    randoms = [_seeded_random(store.secret, label) for label in _distinct(map(_seed_label, newcomers))]
    if are_versions:
        draws: Iterator[dict[str, Any]] = (_draw_unlike(generator, each, store.variants) for each in randoms)
    else:
        draws = _draw_all(generator, randoms, jobs or available_cores())
    for student in students:
        variant = teams.get(student.team) if student.team else assigned.get(student.id)
        dealt = variant.dealt if variant else next(draws)
        if store.variants and not generator.assignment.varies:
            dealt = store.variants[0].dealt  # It holds the options that the whole class has.
        sampler = VariantSampler(None, dealt)
        solved = generator.assignment.solved_variant(sampler)
        if variant is None:
            keys = {key.reference: key.stored for each in solved.questions for key in each.computed_keys}
            code = student.id if are_versions else _new_code(store.secret, _seed_label(student), codes)
            codes.add(code)
            shown = shown_digests(solved)
            variant = StoredVariant(
                student.id, student.name, [], student.team, code, dealt, keys, script, shown
            )
        variant = variant._replace(dealt=sampler.dealt)  # A question that was added since may have options.
        if student.team:
            teams.setdefault(student.team, variant)
        if own := assigned.get(student.id):
            aliases = _distinct([*own.aliases, student.id, *student.aliases])
            variant = variant._replace(
                id=own.id, name=own.name, aliases=aliases, team=student.team or own.team
            )
            store.variants[positions[own.id]] = variant
        else:
            aliases = _distinct([student.id, *student.aliases])
            variant = variant._replace(id=student.id, name=student.name, aliases=aliases, team=student.team)
            store.variants.append(variant)
        yield student, variant, solved


def _draw_unlike(
    generator: VariantGenerator, random: Random, others: Sequence[StoredVariant]
) -> dict[str, Any]:
    """Return the values of the draw, among a few, that has the fewest keys in common with the others."""

    def shared_keys(draw: Draw) -> int:
        keys = [key for question in draw.solved.questions for key in question.computed_keys]
        return sum(other.keys.get(key.reference) == key.stored for other in others for key in keys)

    best = generator.draw(random)
    for _ in range(VERSION_DRAWS if generator.assignment.varies else 0):
        if shared_keys(best):
            best = min(best, generator.draw(random), key=shared_keys)
    return best.sampler.dealt


def _team_variants(
    students: Sequence[Student], assigned: Mapping[str, StoredVariant]
) -> dict[str, StoredVariant]:
    """Return the variant dealt to each team or, for a new team, a member's that no other team has."""
    members = [(each.team, assigned[each.id]) for each in students if each.team and each.id in assigned]
    teams = {team: variant for team, variant in reversed(members) if variant.team == team}
    taken = {variant.code for variant in teams.values()}
    for team, variant in members:
        if team not in teams and variant.code not in taken:
            teams[team] = variant
            taken.add(variant.code)
    return teams


def _draw_all(generator: VariantGenerator, randoms: Sequence[Random], cores: int) -> Iterator[dict[str, Any]]:
    """Draw a variant with each random generator. A large class is drawn in several processes."""
    processes = min(cores, len(randoms) // STUDENTS_PER_PROCESS)
    if processes < 2:
        # Draw lazily, so that a draw's results are still cached when the caller solves it.
        return (generator.draw(random).sampler.dealt for random in randoms)
    from joblib import Parallel, delayed

    assignment, size = generator.assignment, ceil(len(randoms) / processes)
    batches = Parallel(processes)(
        delayed(_draw_batch)(assignment.script, assignment.environment, randoms[start : start + size])
        for start in range(0, len(randoms), size)
    )
    return chain.from_iterable(batches)


def _draw_batch(script: Script, environment: Environment, randoms: Sequence[Random]) -> list[dict[str, Any]]:
    return list(_draw_all(VariantGenerator(Assignment(script, environment)), randoms, 1))


def _seed_label(student: Student) -> str:
    return f"team {student.team}" if student.team else f"student {student.id}"


def _distinct(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))


def _seeded_random(secret: str, purpose: str) -> Random:
    return Random(hmac.digest(secret.encode(), purpose.encode(), "sha256"))


def _new_code(secret: str, label: str, taken: Collection[str]) -> str:
    """Return an unused code for a handout. It reveals nothing about the variant's values."""
    random = _seeded_random(secret, f"code of {label}")
    codes = ("-".join("".join(random.choices(_CODE_LETTERS, k=3)) for _ in range(2)) for _ in count())
    return next(code for code in codes if code not in taken)
