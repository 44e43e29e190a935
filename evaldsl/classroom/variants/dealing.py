"""Gives each student, team or version of an exam its stored variant, or a newly drawn one."""

import hmac
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from math import ceil
from random import Random
from typing import Any

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.variants.generator import Draw, VariantGenerator
from evaldsl.classroom.variants.handout_checks import shown_digests
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.classroom.variants.store import StoredVariant, VariantStore, new_variants
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.evaluation.thread_executor import available_cores
from evaldsl.language.nodes import Script

VERSION_DRAWS = 10
STUDENTS_PER_PROCESS = 40
"""With fewer students than this, starting a process costs more than it saves."""
_CODE_LETTERS = "34679ACDEFHJKMNPRTWXY"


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
