"""Builds one version of a paper exam: a name box, the questions with room to answer, and the tables."""

import re
from collections.abc import Iterator

from evaldsl.classroom.documents import handouts, questions, statistical_tables
from evaldsl.classroom.documents.options import lettered_options
from evaldsl.classroom.documents.solutions import key_blocks
from evaldsl.classroom.grading.asked_figure import AskedFigure
from evaldsl.classroom.variants.solved_variant import SolvedQuestion, SolvedVariant
from evaldsl.diagnostics import Message, user_error
from evaldsl.engine.plan import Plan
from evaldsl.report.document import (
    AnswerSpace,
    Block,
    Document,
    ExamHeader,
    Heading,
    Table,
    Unbroken,
    paragraph,
)
from evaldsl.report.sections.content import table_of_texts

MAX_SAMPLE_ROWS = 200
MAX_UNBROKEN_ROWS = 16
MAX_LINES = 14
_ROC = re.compile(r"\bROC\b")
_PLAIN_FORMS = ("number", "count", "matrix", "text")
"""The room for these answers says enough about how to write them."""


def exam_paper(solved: SolvedVariant, version: str) -> Document:
    plan = solved.plan
    total = Message("paper.total", count=sum(question.points for question in solved.questions))
    fields = (Message("paper.name"), Message("paper.student_id"))
    blocks: list[Block] = [
        ExamHeader(_version_name(version), fields, Message("paper.page")),
        paragraph(total, Message("paper.how"), Message("sheets.digits"), tone="aside"),
    ]
    waiting: list[Block] = []
    printed: set[str] = set()
    for part in solved.parts:
        if not isinstance(part, SolvedQuestion):
            wording = list(questions.wording_blocks(part, plan.language))
            if part.passage and part.passage.kind in ("table", "picture") and not waiting:
                blocks += wording
            else:
                waiting += wording
            continue
        waiting += _new_samples(plan, part.label, printed)
        own = list(_question_blocks(part, plan.language))
        # A question stays on one page with its room to answer and, if they are short, the notes before it.
        is_long = (
            sum(len(each.rows) if isinstance(each, Table) else 2 for each in waiting) > MAX_UNBROKEN_ROWS
        )
        blocks += [*waiting, Unbroken(tuple(own))] if is_long else [Unbroken((*waiting, *own))]
        waiting = []
    blocks += [*waiting, *_new_samples(plan, None, printed)]
    figures = (figure for question in solved.questions for figure in figures_of(question))
    if tables := list(statistical_tables.table_blocks(figures, plan.language)):
        blocks += [Unbroken(tuple(tables[:2])), *(Unbroken((table,)) for table in tables[2:])]
    return Document(plan.title or Message("paper.untitled"), plan.author, plan.language, tuple(blocks))


def exam_solutions(solved: SolvedVariant, version: str) -> Document:
    plan = solved.plan
    header = ExamHeader(Message("paper.solutions", version=version), (), Message("paper.page"))
    return Document(
        plan.title or Message("paper.untitled"), None, plan.language, (header, *key_blocks(solved))
    )


def figures_of(question: SolvedQuestion) -> list[AskedFigure]:
    return question.value_key.result_figures if question.value_key else []


def _version_name(version: str) -> Message:
    return Message("paper.version", version=version)


def _new_samples(plan: Plan, label: str | None, printed: set[str]) -> Iterator[Block]:
    """Yield the tables of `vary sample` that a question is the first to need or, with no label, the rest."""
    needed = next(
        (
            each.draws
            for step, each in zip(plan.steps, plan.dependencies, strict=True)
            if label and step.name == label
        ),
        None,
    )
    for number, table in enumerate(plan.samples, 1):
        if (name := f"sample {number}") not in printed and (needed is None or name in needed):
            printed.add(name)
            if len(table) > MAX_SAMPLE_ROWS:
                raise user_error(
                    Message("paper.large_table", limit=MAX_SAMPLE_ROWS), Message("paper.smaller")
                )
            header, *rows = handouts.rows_of(table, plan.language)
            yield from [] if label else [Heading(Message("sheets.your_table"))]
            yield table_of_texts(header, rows)


def _question_blocks(question: SolvedQuestion, language: str) -> Iterator[Block]:
    yield questions.question_heading(question)
    yield from questions.wording_blocks(question, language)
    yield from map(paragraph, lettered_options(question))
    form = [] if question.form in _PLAIN_FORMS else [questions.answer_format(question)]
    if instructions := [*questions.conditions(question), *form]:
        yield paragraph(*instructions, tone="aside")
    yield _answer_space(question)


def _answer_space(question: SolvedQuestion) -> AnswerSpace:
    figures = figures_of(question)
    is_about_roc = _ROC.search(question.text) or any(figure.name == "auc" for figure in figures)
    axes = (Message("paper.false_positive_rate"), Message("paper.true_positive_rate")) if is_about_roc else ()
    if question.form in ("text", "rules", "script"):
        return AnswerSpace(min(MAX_LINES, 3 + round(2 * question.points)), is_ruled=True, axes=axes)
    if question.form == "matrix":
        return AnswerSpace(0, classes=tuple(figures[0].names), corner=Message("sheets.corner"))
    if not figures and not (question.value_key and question.value_key.is_numeric):
        return AnswerSpace(0, result=Message("paper.answer"))
    steps = max((len(figure.solution.steps) for figure in figures if figure.solution), default=1)
    return AnswerSpace(min(MAX_LINES // 2, 2 + steps // 2), result=Message("paper.answer"), axes=axes)
