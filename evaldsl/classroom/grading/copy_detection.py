"""Finds answers that are wrong for a student's own variant and right for someone else's."""

from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np

from evaldsl.arrays import Flags, Floats
from evaldsl.classroom.grading.answer_forms import read_parts
from evaldsl.classroom.grading.grades import StudentGrade
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.grading.solution_paths import AnswerParts
from evaldsl.classroom.variants.store import StoredVariant
from evaldsl.diagnostics import Message

MIN_MATCHING_NUMBERS = 3
"""Fewer numbers than this would match one of many variants by chance."""
RELATIVE_TOLERANCE = 0.004


class VariantIndex:
    """Finds stored variants by their code or by their keys."""

    def __init__(self, variants: Sequence[StoredVariant]) -> None:
        self._variants = list({variant.code: variant for variant in reversed(variants)}.values())
        self._codes = {normalize_code(variant.code): variant for variant in self._variants}
        self._keys: dict[tuple[str, int], Floats] = {}

    def by_code(self, code: str) -> StoredVariant | None:
        return self._codes.get(normalize_code(code))

    def suspected_copy(self, grade: StudentGrade, keys: Mapping[str, Key]) -> Message | None:
        """Return a note if at least two thirds of the incorrect answers match another student's keys."""
        verdicts = {label: grade.answers[label].mark.verdict for label in keys}
        if not self._variants or "wrong" not in verdicts.values():
            return None
        incorrect = [label for label, verdict in verdicts.items() if verdict in ("wrong", "follows", "slip")]
        candidates, labels, numbers = np.ones(len(self._variants), dtype=bool), [], 0
        for label in incorrect:
            key = keys[label]
            if key.is_numeric and not (reading := read_parts(grade.answers[label].text, key.asked)).doubt:
                (parts,) = reading.options
                remaining = candidates & self._matching_variants(key, parts)
                if remaining.any():
                    candidates, numbers = remaining, numbers + len(parts)
                    labels.append(label)
        if numbers < MIN_MATCHING_NUMBERS or 3 * len(labels) < 2 * len(incorrect):
            return None
        matching = compress(self._variants, candidates)
        if owners := [each.name or each.id for each in matching if each.code != grade.code]:
            return Message("summary.borrowed.answers", who=grade.display_name, labels=labels, owners=owners)
        return None

    def _matching_variants(self, key: Key, parts: AnswerParts) -> Flags:
        width = len(key.right[0].exact)
        if (key.reference, width) not in self._keys:
            stored = (variant.keys.get(key.reference) for variant in self._variants)
            absent = [np.nan] * width
            rows = [each if isinstance(each, list) and len(each) == width else absent for each in stored]
            self._keys[key.reference, width] = np.array(rows, dtype=float)
        exact = self._keys[key.reference, width]
        values, half_units = np.array([(number.value, number.half_unit) for number in parts.values()]).T
        rounding = np.minimum(half_units, abs(values) / 20) + RELATIVE_TOLERANCE * abs(values)
        tolerance = 0.0 if key.asked.is_whole else rounding
        near = [abs(each[:, list(parts)] - values) <= tolerance for each in (exact, key.right[0].clip(exact))]
        matching: Flags = (near[0] | near[1]).all(axis=1)
        return matching


def normalize_code(code: str) -> str:
    return "".join(filter(str.isalnum, code)).upper()
