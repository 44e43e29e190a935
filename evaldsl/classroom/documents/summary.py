"""Builds summary.html: the results of the class, and what the instructor still has to do."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, median
from typing import NamedTuple

from evaldsl.classroom.grading.grades import StudentGrade
from evaldsl.classroom.grading.slips import slip_name
from evaldsl.classroom.lms.students import System
from evaldsl.diagnostics import Message, Text
from evaldsl.report.charts.histogram import histogram_chart
from evaldsl.report.document import Block, Bullets, Cell, Document, Heading, Number, Table, paragraph

HISTOGRAM_BINS = 10
MAX_SLIPS_LISTED = 3
OUTCOMES = ("right", "follows", "slip", "wrong", "missing", "review", "by_hand")


class ClassResults(NamedTuple):
    """The outcome of `grade`: every student's grade, and the notes for the instructor."""

    grades: Sequence[StudentGrade]
    maxima: Mapping[str, float]
    system: System
    has_roster: bool
    suspected_copies: Sequence[Message]
    warnings: Sequence[Message]
    review_file: bytes = b""
    """The content of the review.csv that the grades follow."""

    @property
    def status_lines(self) -> tuple[Message, Message]:
        """Return two sentences: how many students submitted, and how many await a review."""
        submitted = sum(each.submission is not None for each in self.grades)
        counts = Message("summary.counts", students=len(self.grades), handed=submitted)
        waiting = sum(each.points is None for each in self.grades)
        return counts, Message("summary.open", count=waiting) if waiting else Message("summary.settled")


def summary(title: Text, language: str, results: ClassResults) -> Document:
    grades = results.grades
    submitted = [each for each in grades if each.submission]
    blocks: list[Block] = [paragraph(*results.status_lines, tone="lead")]
    blocks += [paragraph(warning, tone="warning") for warning in results.warnings]
    blocks += _distribution(submitted, sum(results.maxima.values()))
    blocks += _question_statistics(submitted, results.maxima)
    if results.suspected_copies:
        blocks += [Heading(Message("summary.borrowed.title")), paragraph(Message("summary.borrowed.about"))]
        blocks.append(Bullets(tuple(results.suspected_copies)))
    blocks += [*_student_lists(grades), *_upload_steps(results)]
    return Document(title, None, language, tuple(blocks))


def _distribution(submitted: Sequence[StudentGrade], out_of: float) -> Iterator[Block]:
    totals = [each.points for each in submitted if each.points is not None]
    if not totals:
        return
    yield Heading(Message("summary.spread.title"))
    values = {"mean": fmean(totals), "median": median(totals), "least": min(totals), "most": max(totals)}
    yield paragraph(Message("summary.spread.statistics", count=len(totals), out_of=out_of, **values))
    width = 1.0 if out_of.is_integer() and out_of <= 2 * HISTOGRAM_BINS else out_of / HISTOGRAM_BINS
    counts = Counter(int(total / width + 1e-9) for total in totals)
    bars = [(at * width, counts[at]) for at in range(round(out_of / width) + 1)]
    yield histogram_chart(Message("summary.spread.caption"), Message("summary.spread.across"), bars)


def _question_statistics(submitted: Sequence[StudentGrade], maxima: Mapping[str, float]) -> Iterator[Block]:
    verdicts: list[tuple[Cell, ...]] = []
    slips = []
    for label, maximum in maxima.items():
        answers = [each.answers[label] for each in submitted]
        points = [answer.points for answer in answers if answer.points is not None]
        counts = Counter("by_hand" if answer.by_hand else answer.verdict for answer in answers)
        mean = Number(fmean(points) if points else None, "2")
        verdicts.append((label, Number(maximum), mean, *(Number(counts[verdict]) for verdict in OUTCOMES)))
        commonest = Counter(answer.slip for answer in answers if answer.slip).most_common(MAX_SLIPS_LISTED)
        slips += [
            (
                label,
                Message("sheets.value.slip", name=slip_name(slip)),
                Message(f"slips.{slip}"),
                Number(times),
            )
            for slip, times in commonest
        ]
    yield Heading(Message("summary.questions"))
    yield Table(None, _headers("question", "points", "mean", *OUTCOMES), tuple(verdicts))
    if slips:
        yield Heading(Message("summary.slips"))
        yield Table(None, _headers("question", "which", "told", "students"), tuple(slips))


def _student_lists(grades: Sequence[StudentGrade]) -> Iterator[Block]:
    submitted = [(each, each.submission.owner) for each in grades if each.submission]
    lists = {
        "waiting": [each for each in grades if each.points is None],
        "zeros": [each for each in grades if each.is_graded and each.points == 0],
        "nothing": [each for each in grades if not each.submission],
        "drafts": [each for each, _ in submitted if each.student.status == "draft"],
        "late": [each for each, owner in submitted if owner and owner.late],
        "locked": [each for each in grades if each.student.locked],
    }
    for name, members in lists.items():
        if members:
            yield Heading(Message(f"summary.{name}.title", number=len(members)))
            yield paragraph(Message(f"summary.{name}.about"), tone="aside")
            yield Bullets(tuple(each.display_name for each in members))


def _upload_steps(results: ClassResults) -> Iterator[Block]:
    steps = ["settle"] if any(each.points is None for each in results.grades) else []
    if results.has_roster:
        steps.append(f"{results.system}_roster")
    can_be_uploaded = any(each.submission and each.submission.feedback_prefix for each in results.grades)
    steps.append(f"{results.system if can_be_uploaded else 'plain'}_feedback")
    yield Heading(Message("summary.upload.title"))
    for number, step in enumerate(steps, 1):
        yield paragraph(Message("summary.upload.step", number=number, step=Message(f"summary.upload.{step}")))
    if results.system != "plain":
        yield paragraph(Message("summary.upload.untried"), tone="aside")


def _headers(*names: str) -> tuple[Message, ...]:
    return tuple(Message(f"summary.column.{name}") for name in names)
