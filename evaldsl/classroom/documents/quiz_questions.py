"""Builds the bank for `--moodle-quiz`: one cloze question per variant, with the slips as feedback."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, takewhile
from math import isclose, lcm
from random import Random

from evaldsl.classroom.answers.tokens import WrittenNumber
from evaldsl.classroom.documents.handouts import rows_of
from evaldsl.classroom.documents.options import lettered_options
from evaldsl.classroom.documents.questions import conditions, title_of
from evaldsl.classroom.documents.solutions import SolutionWriter
from evaldsl.classroom.grading.choice_keys import Choice
from evaldsl.classroom.grading.hand_rounding import AS_ASKED, last_place, to_digits
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.grading.solution_paths import FEWEST_DIGITS, HALF_OF_SECOND_DECIMAL, SolutionPath
from evaldsl.classroom.lms.moodle_xml import (
    Cloze,
    ClozeHeading,
    ClozeImage,
    ClozeTable,
    Essay,
    Gap,
    GapOption,
    Part,
    Passage,
    question_bank,
)
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.classroom.variants.solved_variant import SolvedQuestion, SolvedVariant
from evaldsl.data.table import Table
from evaldsl.diagnostics import Message, Text, user_error
from evaldsl.diagnostics.number_format import SIGNIFICANT_DIGITS
from evaldsl.report import document, text_formatting
from evaldsl.results.records import Entry
from evaldsl.results.shown_content import ShownPicture, ShownTable

MAX_VARIANTS = 10_000
MAX_ROWS = 500
MAX_COMBINED_OPTIONS = 6
"""A choice with several right options lists every set of them, which makes 63 entries at most."""
CENTRE_AND_MARGIN = (2, 3)
"""The positions of these parts of an interval."""


def quiz_bank(generator: VariantGenerator, size: int, random: Random) -> tuple[bytes, list[Message]]:
    """Return the Moodle XML, and a warning that lists the questions that a quiz cannot mark."""
    first = generator.trials[0].solved
    if not 1 <= size <= MAX_VARIANTS:
        raise user_error(Message("assign.quiz.size", limit=MAX_VARIANTS))
    counted = [question for question in first.questions if question.points]
    tried = (question for draw in generator.trials for question in draw.solved.questions)
    marked = {each.label for each in counted} - {each.label for each in tried if not _is_supported(each)}
    left_out = [each.label for each in counted if not (each.label in marked or each.model_answer)]
    if len(left_out) == len(counted):
        raise user_error(Message("assign.quiz.nothing"), Message("assign.quiz.use_roster"))
    if any(len(table) > MAX_ROWS for table in _tables(first)):
        raise user_error(
            Message("assign.quiz.large_table", limit=MAX_ROWS), Message("assign.quiz.use_roster")
        )
    size = size if generator.assignment.varies else 1
    title = text_formatting.format_text(title_of(first.plan), first.plan.language)
    warnings = [Message("assign.quiz.left_out", labels=left_out)] if left_out else []
    # A cloze question cannot hold an essay, so each open question has a category of its own.
    essays = {each.label: f"{title} ({each.label})" for each in counted if each.model_answer}
    if essays:
        warnings.append(Message("keys.quiz.essays", labels=list(essays)))
    bank: defaultdict[str, list[Cloze | Essay]] = defaultdict(list)
    for number in range(1, size + 1):
        builder = _QuestionBuilder(generator.draw(random).solved, marked)
        if marked:
            bank[title].append(builder.cloze(f"{title} {number}"))
        for label, category in essays.items():
            essay = builder.essay(f"{category} {number}", label)
            if not bank[category] or essay[1:] != bank[category][0][1:]:
                bank[category].append(essay)
    return question_bank(bank), warnings


def _is_supported(question: SolvedQuestion) -> bool:
    """Tell whether the answer fields of a cloze question can mark the question."""
    if isinstance(choice := question.key, Choice):
        return not choice.has_several_right or len(choice.options) <= MAX_COMBINED_OPTIONS
    if question.form == "word" or len(set(map(_gap_count, question.computed_keys))) != 1:
        return False
    parts = _asked_parts(question)
    # Moodle marks each field alone, so it accepts a mixture of keys that differ in two fields. That is
    # harmless for the ends of an interval, as no calculation gives one end by each method.
    are_ends = question.form == "interval" and parts != CENTRE_AND_MARGIN
    return are_ends or _differing_fields(question, parts) <= 1


def _asked_parts(question: SolvedQuestion) -> Sequence[int]:
    """Return the parts of the key that get a field each."""
    key = question.computed_keys[0]
    assert isinstance(key, Key)
    parts = range(_gap_count(key))
    if key.asked.form != "interval":
        return parts
    differ_less = _differing_fields(question, CENTRE_AND_MARGIN) < _differing_fields(question, parts)
    needs_margin = all(isinstance(each, Key) and each.needs_margin for each in question.computed_keys)
    return CENTRE_AND_MARGIN if needs_margin or differ_less else parts


def _differing_fields(question: SolvedQuestion, parts: Sequence[int]) -> int:
    """Count the fields in which the keys of an `or` differ."""
    values = [key.right[0].exact for key in question.computed_keys if isinstance(key, Key) and key.is_numeric]
    return sum(any(not isclose(each[part], values[0][part]) for each in values) for part in parts)


def _has_table_or_picture(part: Entry | SolvedQuestion) -> bool:
    return isinstance(part, Entry) and not all(isinstance(each, str) for each in part.content)


def _tables(solved: SolvedVariant) -> tuple[Table, ...]:
    """Return the student's own tables if any question is about data."""
    keys = filter(None, (question.value_key for question in solved.questions))
    is_needed = any(getattr(asked.result, "data", None) for key in keys for asked in key.result_values)
    return solved.plan.samples if is_needed else ()


def _gap_count(key: Key | Choice) -> int:
    if isinstance(key, Choice) or not key.is_numeric:
        return 1
    return 2 if key.asked.form == "interval" else len(key.right[0].exact)


class _QuestionBuilder:
    def __init__(self, solved: SolvedVariant, marked: Container[str]) -> None:
        self._solved, self._language = solved, solved.plan.language
        self._questions = [question for question in solved.questions if question.label in marked]
        # Moodle's weights are whole numbers, and a quiz scales their sum.
        shares = {
            question.label: Fraction(question.points).limit_denominator(1000)
            / _gap_count(question.computed_keys[0])
            for question in self._questions
        }
        scale = lcm(*(share.denominator for share in shares.values()))
        self._weights = {label: int(share * scale) for label, share in shares.items()}

    def cloze(self, name: str) -> Cloze:
        has_numbers = any(
            question.value_key and question.value_key.is_numeric for question in self._questions
        )
        body: list[Part] = [self._text(Message("sheets.quiz_digits"))] if has_numbers else []
        parts = self._solved.parts
        end = parts.index(self._questions[-1]) + 1
        for part in (*parts[:end], *takewhile(_has_table_or_picture, parts[end:])):
            if not isinstance(part, SolvedQuestion):
                body += self._wording(part)
            elif part.label in self._weights:
                body += [*self._wording(part), *map(self._text, conditions(part))]
                body += (
                    self._choice_fields(part, part.key)
                    if isinstance(part.key, Choice)
                    else [self._answer_fields(part)]
                )
        body += [ClozeTable(rows_of(table, self._language)) for table in _tables(self._solved)]
        return Cloze(name, body, list(self._solutions()))

    def essay(self, name: str, label: str) -> Essay:
        """Return an open question with the text before it, since a quiz draws it apart from the others."""
        parts = self._solved.parts
        question = next(each for each in self._solved.questions if each.label == label)
        passages = (each for each in parts[: parts.index(question)] if isinstance(each, Entry))
        body = [block for part in passages for block in self._wording(part)]
        body += self._wording(question)
        return Essay(name, body, question.points, question.model_answer)

    def _wording(self, part: Entry | SolvedQuestion) -> Iterator[Passage]:
        if isinstance(part, Entry) and part.passage and part.passage.kind == "section":
            yield ClozeHeading(part.passage.text, 4)
        elif isinstance(part, SolvedQuestion):
            yield ClozeHeading(part.label, 5)
        for each in part.content:
            if isinstance(each, ShownTable):
                yield from [self._text(each.caption)] if each.caption else []
                yield ClozeTable(each.texts(self._language))
            elif isinstance(each, ShownPicture):
                yield ClozeImage(f"{each.digest}{each.suffix}", each.content, each.name, each.width)
            else:
                yield each

    def _text(self, text: Text | document.Cell) -> str:
        return text_formatting.format_text(text, self._language)

    def _choice_fields(self, question: SolvedQuestion, choice: Choice) -> list[Part]:
        texts, weight = list(map(self._text, lettered_options(question))), self._weights[question.label]
        positions = range(len(texts))
        if not choice.has_several_right:
            slips = (None if {at} in choice.right else choice.slip(at) for at in positions)
            remarks = [self._text(Message(f"slips.{slip}")) if slip else "" for slip in slips]
            options = [
                GapOption(texts[at], float({at} in choice.right), 0.0, remarks[at]) for at in positions
            ]
            return [[Gap(options, weight, as_buttons=True)]]
        # Moodle's check boxes would give marks for part of the right set.
        sets = (some for size in positions for some in combinations(positions, size + 1))
        options = [
            GapOption(", ".join(choice.letters[at] for at in some), float({*some} in choice.right))
            for some in sets
        ]
        return [*texts, [self._text(Message("keys.quiz.pick_set")) + " ", Gap(options, weight)]]

    def _answer_fields(self, question: SolvedQuestion) -> Part:
        key, weight = self._solved.keys[question.label], self._weights[question.label]
        keys, slip_credit = (key, *question.alternatives), question.credit.slip
        if not key.is_numeric:
            right = {option.value for each in keys for option in self._choices(each) if option.credit}
            texts = dict.fromkeys(option.value for each in keys for option in self._choices(each))
            return [Gap([GapOption(text, float(text in right)) for text in texts], weight)]
        parts = _asked_parts(question)
        gaps = [
            Gap([option for each in keys for option in self._options(each, part, slip_credit)], weight)
            for part in parts
        ]
        if parts == CENTRE_AND_MARGIN:
            return [gaps[0], " ± ", gaps[1]]
        if names := list(key.asked.names):
            rows: list[list[str | Gap]] = [[self._text(Message("sheets.corner")), *names]]
            rows += [[name, *gaps[at * len(names) : (at + 1) * len(names)]] for at, name in enumerate(names)]
            return ClozeTable(rows)
        if question.form == "interval":
            return ["[ ", gaps[0], " ; ", gaps[1], " ]"]
        return [piece for gap in gaps for piece in (gap, " ")]

    def _choices(self, key: Key) -> list[GapOption]:
        better = key.asked.value
        if key.asked.form == "yes_no":
            yes, no = self._text(Message("sheets.value.yes")), self._text(Message("sheets.value.no"))
            return [GapOption(yes, float(better is not None)), GapOption(no, float(better is None))]
        neither = GapOption(self._text(Message("sheets.value.neither")), float(better is None))
        return [*(GapOption(name, float(name == better)) for name in key.asked.names), neither]

    def _options(self, key: Key, part: int, slip_credit: float) -> Iterator[GapOption]:
        yield from _rounded_key(key, part)
        for path in key.right:
            yield from (GapOption(value, 1.0, tolerance) for value, tolerance in _accepted_ranges(path, part))
        yield from _to_two_decimals(key, part)
        for path in key.slips:
            explanation = self._text(Message(f"slips.{path.slip}"))
            for value, tolerance in _accepted_ranges(path, part):
                yield GapOption(value, slip_credit, tolerance, explanation)

    def _solutions(self) -> Iterator[Passage]:
        writer = SolutionWriter(self._solved)
        for question in self._questions:
            yield from self._wording(question)
            for block in writer.blocks(question):
                if isinstance(block, document.Equations):
                    yield from (
                        f"{self._text(line.caption)}: {line.linear(self._language)}" for line in block.lines
                    )
                elif isinstance(block, document.Matrix):
                    table = text_formatting.matrix_to_table(block, self._language)
                    yield ClozeTable([list(map(self._text, row)) for row in (table.header, *table.rows)])
                elif isinstance(block, document.Paragraph):
                    yield " ".join(map(self._text, block.sentences))


def _rounded_key(key: Key, part: int) -> Iterator[GapOption]:
    """Yield the key as the solution prints it. Moodle shows the first option as the correct answer."""
    path = key.right[0]
    shown = float(to_digits(path.clip(path.exact)[part], SIGNIFICANT_DIGITS))
    room = max(tolerance - abs(shown - centre) for centre, tolerance in _accepted_ranges(path, part))
    if room > 0:
        yield GapOption(shown, 1.0, room)


def _to_two_decimals(key: Key, part: int) -> Iterator[GapOption]:
    """Yield the key to two decimals, unless a slip that changes this part would earn full marks by it."""
    path = key.right[0]
    typed = {part: WrittenNumber(round(float(path.exact[part]), 2), HALF_OF_SECOND_DECIMAL, 1)}
    slips = (slip for slip in key.slips if slip.exact[part] != path.exact[part])
    if path.asked.is_rounded and path.fit(typed) and not any(slip.fit(typed) for slip in slips):
        yield GapOption(typed[part].value)


def _accepted_ranges(path: SolutionPath, part: int) -> Iterator[tuple[float, float]]:
    """Yield (value, tolerance) pairs: the rounding range, clipped and not, and the value to two digits."""
    is_rounded, exact = path.asked.is_rounded, path.exact[part]
    half = float(last_place(exact, AS_ASKED.digits)) / 2 if is_rounded else 0.0
    bands = (path.band, map(path.clip, path.band))
    for low, high in dict.fromkeys((float(a[part]), float(b[part])) for a, b in bands):
        yield (low + high) / 2, (high - low) / 2 + half
    if is_rounded:
        ends = to_digits(exact, FEWEST_DIGITS), to_digits(exact, FEWEST_DIGITS, 1 - 1e-9)
        yield from ((float(value), 0.0) for value in dict.fromkeys(ends))
