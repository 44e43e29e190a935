"""Builds one version of a paper exam, with a name box and room to answer, and its worked solutions."""

import re
from collections.abc import Iterator

from evaldsl.classroom.documents import handouts, questions, statistical_tables
from evaldsl.classroom.documents.handouts import MAX_UNBROKEN_ROWS
from evaldsl.classroom.documents.solutions import key_blocks
from evaldsl.classroom.grading.asked_value import AskedValue
from evaldsl.classroom.variants.solved_variant import SolvedQuestion, SolvedVariant
from evaldsl.diagnostics import Message, Text, user_error
from evaldsl.engine.plan import Plan, Question
from evaldsl.report.charts.score_curve_points import roc, scored_rows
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
from evaldsl.results.records import Estimate
from evaldsl.results.report_items import has_scores

MAX_SAMPLE_ROWS = 200
MAX_LINES = 14
_DRAW_ROC = re.compile(r"(?is)(?=.*\bROC\b).*\b(?:draw|plot|sketch|dibuj|tra[zc]|represent|pint)")
_ROC_AXES = (Message("paper.false_positive_rate"), Message("paper.true_positive_rate"))
_PLAIN_FORMS = ("number", "count", "matrix", "text")
"""The room for these answers says enough about how to write them."""


def exam_paper(solved: SolvedVariant, version: str) -> Document:
    plan = solved.plan
    total = Message("paper.total", count=sum(question.points for question in solved.questions))
    fields = (Message("paper.name"), Message("paper.student_id"))
    blocks: list[Block] = [
        ExamHeader(Message("paper.version", version=version), fields, Message("paper.page")),
        paragraph(total, Message("paper.how"), Message("sheets.digits"), tone="aside"),
    ]
    samples, has_grid = _sample_tables(plan), False
    before: list[Block] = []
    for part in solved.parts:
        if not isinstance(part, SolvedQuestion):
            before += questions.wording_blocks(part, plan.language)
            continue
        before += samples.get(part.label, ())
        # The area under a curve that the previous question had drawn needs no second grid.
        has_grid = bool(_DRAW_ROC.match(part.text) or (_auc_estimates(part) and not has_grid))
        own = (*_question_blocks(part, plan.language), _answer_space(part, _ROC_AXES if has_grid else ()))
        # A question stays on one page with its room to answer and, if they are short, the notes before it.
        is_long = sum(len(each.rows) if isinstance(each, Table) else 2 for each in before) > MAX_UNBROKEN_ROWS
        blocks += [*before, Unbroken(own)] if is_long else [Unbroken((*before, *own))]
        before = []
    blocks += before
    asked_values = (asked for question in solved.questions for asked in asked_values_of(question))
    if tables := list(statistical_tables.table_blocks(asked_values, plan.language)):
        blocks += [Unbroken(tuple(tables[:2])), *(Unbroken((table,)) for table in tables[2:])]
    return Document(_title(plan), plan.author, plan.language, tuple(blocks))


def exam_solutions(solved: SolvedVariant, version: str) -> Document:
    """Return the instructor's copy, with the version's own data and the ROC curves to compare with."""
    plan, samples = solved.plan, _sample_tables(solved.plan)
    by_heading = {questions.question_heading(question): question for question in solved.questions}
    blocks: list[Block] = [ExamHeader(Message("paper.solutions", version=version), (), Message("paper.page"))]
    curves: list[Block] = []
    for block in key_blocks(solved):
        if isinstance(block, Heading):
            question = by_heading.get(block)
            blocks += [*curves, *(samples.get(question.label, ()) if question else ())]
            curves = list(_roc_curves(question)) if question else []
        blocks.append(block)
    return Document(_title(plan), None, plan.language, (*blocks, *curves))


def asked_values_of(question: SolvedQuestion) -> list[AskedValue]:
    """Return the values in the results that a student calculates to answer the question."""
    keys = filter(None, (question.value_key, *question.alternatives))
    return [asked for key in keys for asked in key.result_values]


def _title(plan: Plan) -> Text:
    return plan.title or Message("paper.untitled")


def _sample_tables(plan: Plan) -> dict[str, list[Table]]:
    """Return the tables of `vary sample`, by the label of the question before which they are printed.

    That is the first question whose key needs the table, or the first of the manual ones that lead up to it.
    """
    tables: dict[str, list[Table]] = {}
    for number, sample in enumerate(plan.samples, 1):
        if len(sample) > MAX_SAMPLE_ROWS:
            raise user_error(Message("paper.large_table", limit=MAX_SAMPLE_ROWS), Message("paper.smaller"))
        is_affected = [f"sample {number}" in each.draws for each in plan.dependencies]
        drawn_at, label = is_affected.index(True), None
        for step, needs_table in zip(plan.steps[drawn_at:], is_affected[drawn_at:], strict=True):
            if isinstance(step.action, Question):
                label = (label or step.name) if needs_table or step.action.key is None else None
                if needs_table:
                    break
            elif step.entry.passage and step.entry.passage.kind == "section":
                label = None
        else:
            label = None
        later = (step.name for step in plan.steps[drawn_at:] if isinstance(step.action, Question))
        header, *rows = handouts.rows_of(sample, plan.language)
        label = label or next(later, plan.questions[-1].name)
        tables.setdefault(label or "", []).append(table_of_texts(header, rows))
    return tables


def _question_blocks(question: SolvedQuestion, language: str) -> Iterator[Block]:
    yield from questions.question_blocks(question, language)
    form = [] if question.form in _PLAIN_FORMS else [questions.answer_format(question)]
    if instructions := [*questions.conditions(question), *form]:
        yield paragraph(*instructions, tone="aside")


def _answer_space(question: SolvedQuestion, axes: tuple[Text, ...]) -> AnswerSpace:
    asked_values, key = asked_values_of(question), question.value_key
    if question.form in ("text", "rules", "script"):
        lines = 0 if axes else min(MAX_LINES, 3 + round(2 * question.points))
        return AnswerSpace(lines, is_ruled=True, axes=axes)
    if question.form == "matrix":
        return AnswerSpace(0, classes=tuple(asked_values[0].names), corner=Message("sheets.corner"))
    steps = max((len(asked.solution.steps) for asked in asked_values if asked.solution), default=1)
    needs_working = not axes and (asked_values or (key and key.is_numeric))
    lines = min(MAX_LINES // 2, 2 + steps // 2) if needs_working else 0
    return AnswerSpace(lines, result=Message("paper.answer"), axes=axes)


def _auc_estimates(question: SolvedQuestion) -> list[Estimate]:
    results = (asked.result for asked in asked_values_of(question) if asked.keys == ("auc",))
    return [each for each in results if isinstance(each, Estimate) and each.positive and has_scores(each)]


def _roc_curves(question: SolvedQuestion) -> Iterator[Block]:
    for estimate in _auc_estimates(question):
        assert estimate.predictions
        points = zip(*(each.tolist() for each in roc(scored_rows(estimate.predictions))), strict=True)
        yield Unbroken((AnswerSpace(0, axes=_ROC_AXES, curve=tuple(points)),))
