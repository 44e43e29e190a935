"""Builds a student's feedback. It never gives the reason for a review, which may reveal hidden data."""

from collections.abc import Iterator

from evaldsl.classroom.documents.handouts import addressee
from evaldsl.classroom.documents.questions import title_of, wording_blocks
from evaldsl.classroom.documents.solutions import SolutionWriter, brief_solution, solution_text
from evaldsl.classroom.grading.choice_keys import Choice
from evaldsl.classroom.grading.grades import AnswerGrade, StudentGrade
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.variants.solved_variant import SolvedQuestion, SolvedVariant
from evaldsl.diagnostics import Message
from evaldsl.engine.plan import Plan
from evaldsl.report.document import Block, Code, Document, Heading, Tone, Unbroken, paragraph
from evaldsl.report.text_formatting import truncate

MAX_LINES, MAX_LINE_LENGTH = 30, 600
_TONES: dict[str, Tone] = {"right": "good", "follows": "good", "review": "plain", "void": "plain"}
_SHARES = {1.0: "all", 0.5: "half", 0.0: "none"}


def feedback(grade: StudentGrade, solved: SolvedVariant | None, sample: Plan) -> Document:
    """Build the document. For a student with no variant, it shows the marks without the questions."""
    key = "feedback.pending" if grade.points is None else "feedback.total"
    total = Message(key, points=grade.points, out_of=grade.out_of)
    lead = Message("feedback.lead", to=addressee(grade.student, grade.code), total=total)
    blocks: list[Block] = [paragraph(lead, tone="lead")]
    if grade.adjustment.points:
        key = "regrading.bonus" if grade.adjustment.points > 0 else "regrading.penalty"
        blocks.append(paragraph(Message(key, count=abs(grade.adjustment.points))))
    blocks += _comment(grade.adjustment.comment)
    questions = {question.label: question for question in solved.questions} if solved else {}
    writer = SolutionWriter(solved) if solved else None
    for label, answer in grade.answers.items():
        if grade.submission and grade.submission.doubt:
            answer = answer._replace(text="")  # The text is the whole submission, not an answer.
        key = "feedback.open" if answer.points is None else "feedback.points"
        heading = Message(key, label=label, points=answer.points, count=answer.maximum)
        if writer is None:
            blocks += _verdict(answer, Message("feedback.brief", heading=heading))
            continue
        question, is_brief = questions[label], answer.verdict in ("right", "review", "void")
        if is_brief and _is_one_line(question):
            blocks += _verdict(answer, Message("feedback.with_question", heading=heading, text=question.text))
        else:
            verdict, *rest = _verdict(answer)
            asked = (Heading(heading, 2), *wording_blocks(question, sample.language))
            blocks += [Unbroken((*asked, verdict)), *rest]
        if not is_brief:
            blocks += _solution(question, answer, writer)
        elif answer.verdict == "right":
            blocks += brief_solution(question)
    return Document(title_of(sample), None, sample.language, tuple(blocks))


def _is_one_line(question: SolvedQuestion) -> bool:
    """Tell whether the question fits in the paragraph of its verdict, which is quicker to lay out."""
    is_plain = all(isinstance(part, str) for part in question.content)
    return is_plain and "\n" not in question.text and not isinstance(question.key, Choice)


def _verdict(answer: AnswerGrade, *opening: Message) -> Iterator[Block]:
    mark, lines = answer.mark, [truncate(line, MAX_LINE_LENGTH) for line in answer.text.splitlines()]
    sentences = list(opening)
    if len(lines) == 1:
        sentences.append(Message("feedback.answer", answer=lines[0].removesuffix(".")))
    if answer.by_hand:
        sentences.append(Message("feedback.by_hand"))
    elif answer.points is None:
        sentences.append(Message("feedback.verdict.review"))
    else:
        slip = [Message(f"slips.{mark.slip}")] if mark.slip else []
        is_partial = mark.verdict in ("follows", "slip")
        key = f"share.{_SHARES.get(mark.share or 0, 'some')}" if is_partial else f"verdict.{mark.verdict}"
        sentences += [Message(f"feedback.{key}", share=mark.share), *slip, *mark.remarks]
    yield paragraph(*sentences, tone=_TONES.get(answer.verdict, "bad"))
    if len(lines) > 1:
        yield Code(tuple(lines if len(lines) <= MAX_LINES else [*lines[:MAX_LINES], "…"]))
    yield from _comment(answer.comment)


def _comment(comment: str) -> Iterator[Block]:
    if comment:
        first, *others = filter(str.strip, comment.splitlines())
        yield paragraph(Message("feedback.comment", comment=first))
        yield from map(paragraph, others)


def _solution(question: SolvedQuestion, answer: AnswerGrade, writer: SolutionWriter) -> Iterator[Block]:
    if answer.verdict == "follows" and isinstance(key := question.key, Key):
        if answer.mark.carried and key.asked.solution:
            yield from writer.calculation(key.asked, answer.mark.carried, Message("feedback.carried"))
        yield paragraph(Message("sheets.key.true", value=solution_text(question)))
    else:
        yield from writer.blocks(question)
