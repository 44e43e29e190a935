"""A student's feedback. It never gives the reason for a review, which may name what is hidden."""

from collections.abc import Iterator

from evaldsl.classroom.documents.handouts import addressee
from evaldsl.classroom.documents.questions import prose, title_of
from evaldsl.classroom.documents.solutions import Solver
from evaldsl.classroom.grades import Graded, Score
from evaldsl.classroom.marking.keys import Key
from evaldsl.classroom.papers import Item, Paper
from evaldsl.diagnostics import Message
from evaldsl.engine.plan import Plan
from evaldsl.report.document import Block, Code, Document, Heading, Tone, paragraph

MOST_LINES, LONGEST_LINE = 30, 300
_TONES: dict[str, Tone] = {"right": "good", "follows": "good", "review": "aside"}


def feedback(graded: Graded, paper: Paper | None, sample: Plan) -> Document:
    """With no `paper`, as for a student who was dealt none, it shows marks and no questions."""
    out_of = sum(score.maximum for score in graded.scores.values())
    total = Message(
        "feedback.pending" if graded.points is None else "feedback.total", points=graded.points, out_of=out_of
    )
    blocks: list[Block] = [
        paragraph(
            Message("feedback.lead", to=addressee(graded.student, graded.code), total=total), tone="lead"
        )
    ]
    items, solver = ({item.label: item for item in paper.items}, Solver(paper)) if paper else ({}, None)
    for label, score in graded.scores.items():
        key = "feedback.open" if score.points is None else "feedback.points"
        blocks.append(Heading(Message(key, label=label, points=score.points, count=score.maximum), 2))
        if solver:
            blocks += [*prose(items[label].text), *_verdict(score), *_solution(items[label], score, solver)]
        else:
            blocks += _verdict(score)
    title = Message("feedback.title", title=title_of(sample))
    return Document(title, None, sample.language, tuple(blocks))


def _verdict(score: Score) -> Iterator[Block]:
    mark = score.mark
    if score.answer:
        lines = [
            line if len(line) <= LONGEST_LINE else line[:LONGEST_LINE] + "…"
            for line in score.answer.splitlines()
        ]
        yield Code(tuple(lines if len(lines) <= MOST_LINES else [*lines[:MOST_LINES], "…"]))
    if score.by_hand:
        yield paragraph(Message("feedback.by_hand"), tone="good" if score.verdict == "right" else "plain")
    elif score.points is None:
        yield paragraph(Message("feedback.verdict.review"), tone="aside")
    else:
        slip = [Message(f"slips.{mark.slip}")] if mark.slip else []
        verdict = Message(f"feedback.verdict.{mark.verdict}")
        yield paragraph(verdict, *slip, *mark.remarks, tone=_TONES.get(mark.verdict, "bad"))
    if score.comment:
        yield paragraph(Message("feedback.comment", comment=score.comment))


def _solution(item: Item, score: Score, solver: Solver) -> Iterator[Block]:
    if score.verdict in ("right", "review"):
        return
    if score.verdict == "follows" and isinstance(item.key, Key):
        if score.mark.carried:
            yield from solver.working(item.key.figure, score.mark.carried)
        yield from solver.blocks(item, worked_out=False)
    else:
        yield from solver.blocks(item)
