"""Keys and their working, for the instructor and for feedback."""

import re
from collections.abc import Iterator

from evaldsl.classroom.documents.questions import conditions, heading, joined, passage_blocks, prose, title_of
from evaldsl.classroom.marking.figures import Figure
from evaldsl.classroom.marking.keys import Key
from evaldsl.classroom.marking.routes import Route
from evaldsl.classroom.papers import Item, Paper
from evaldsl.diagnostics import Message, Text
from evaldsl.engine.plan import RulesKey, ScriptKey
from evaldsl.formula import Working
from evaldsl.report.chapters.matrices import ACTUAL, PREDICTED
from evaldsl.report.document import Block, Code, Document, Equations, Heading, Matrix, Table, paragraph
from evaldsl.report.working import step_values, worked
from evaldsl.results.records import Estimate


class Solver:
    """Sets out the solutions of one sheet, on which a step is shown once."""

    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        self._shown: set[tuple[int, object]] = set()

    def blocks(self, item: Item) -> Iterator[Block]:
        key = item.key
        if isinstance(key, ScriptKey):
            yield paragraph(Message("sheets.key.script"))
            yield Code(tuple(_model_script(key, self._paper)), is_script=True)
        elif isinstance(key, Key) and key.figure.is_defined:
            figure = key.figure
            if figure.form == "matrix":
                yield Matrix(
                    Message("sheets.key.matrix"), ACTUAL, PREDICTED, tuple(figure.names), figure.value
                )
            else:
                yield paragraph(Message("sheets.key.is", value=stated(key)), *_grounds(figure))
            if figure.solution:
                yield from self.working(figure, figure.solution)

    def working(self, figure: Figure, working: Working, title: Text | None = None) -> Iterator[Equations]:
        shown = working._replace(steps=tuple(step for step in working.steps if step.name != "middle"))
        owner = id(figure.result)
        lines = tuple(line for line in worked(shown).lines if (owner, line) not in self._shown)
        self._shown.update((owner, line) for line in lines)
        if lines:
            yield Equations(title, lines)


def in_brief(item: Item) -> Iterator[Block]:
    """For one who got it right: the key, and the value of each step on the way to it."""
    if not (isinstance(key := item.key, Key) and key.figure.is_defined):
        return
    sentences = [Message("sheets.key.is", value=stated(key)), *_grounds(key.figure)]
    if key.is_numeric and (working := key.figure.solution):
        goals = {goal.name for goal in working.goals}
        sentences += [
            Message("sheets.key.step", step=Message(f"steps.{step.name}"), value=shown)
            for step, shown in step_values(working)
            if step.name not in goals
        ]
    yield paragraph(*sentences, tone="aside")


def stated(key: Key) -> Text:
    figure = key.figure
    if key.is_numeric:
        return value_of(key.right[0])
    if figure.form == "yes_no":
        return Message("sheets.value.yes" if figure.value else "sheets.value.no")
    return (
        Message("sheets.value.name", name=figure.value) if figure.value else Message("sheets.value.neither")
    )


def value_of(route: Route) -> Text:
    figure, parts = route.figure, route.cut(route.exact).tolist()
    if figure.form == "interval":
        is_symmetric = figure.solution and figure.interval and figure.interval.method != "wilson"
        names = dict(zip(("low", "high", "centre", "margin"), parts, strict=True))
        return Message("sheets.value.around" if is_symmetric else "sheets.value.ends", **names)
    if figure.form == "bound":
        return Message(f"sheets.value.{figure.side}", value=parts[0])
    if width := len(figure.names):
        return joined([joined(parts[at : at + width], "names") for at in range(0, len(parts), width)], "rows")
    return joined(parts, "list")


def key_blocks(paper: Paper) -> Iterator[Block]:
    solver = Solver(paper)
    for item in paper.parts:
        if not isinstance(item, Item):
            yield from passage_blocks(item)
            continue
        yield heading(item)
        yield from prose(item.text)
        if item.key is None:
            yield paragraph(Message("sheets.key.manual"), tone="aside")
        elif given := list(conditions(item)):
            yield paragraph(*given, tone="aside")
        if isinstance(item.key, RulesKey):
            yield paragraph(Message("sheets.key.rules", table=item.key.hidden.table.name))
        yield from solver.blocks(item)
        if isinstance(item.key, Key):
            yield from _slips(item.key)


def key_document(paper: Paper, to: Text) -> Document:
    lead = paragraph(Message("sheets.key.lead", to=to), tone="lead")
    return Document(title_of(paper.plan), None, paper.plan.language, (lead, *key_blocks(paper)))


def with_key(report: Document, paper: Paper) -> Document:
    """The report of a script that asks questions opens with them."""
    opening = Heading(
        Message("sheets.key.sample" if paper.plan.variables or paper.plan.samples else "sheets.key.only")
    )
    rest = () if isinstance(report.blocks[0], Heading) else (Heading(Message("report.conclusions")),)
    return report._replace(blocks=(opening, *key_blocks(paper), *rest, *report.blocks))


def _slips(key: Key) -> Iterator[Block]:
    rows = tuple(
        (Message("sheets.value.name", name=route.slip), value_of(route))
        for route in key.slips
        if abs(route.exact - key.right[0].exact).max() > 1e-12
    )
    if rows:
        yield Table(None, (Message("sheets.key.slip"), Message("sheets.key.gives")), rows)


def _grounds(figure: Figure) -> Iterator[Message]:
    result, interval = figure.result, figure.interval
    if isinstance(result, Estimate) and interval and figure.is_binomial:
        figures = {"level": interval.confidence, "error": result.error, "rows": result.rows}
        yield Message("sheets.key.binomial", method=Message(f"methods.{interval.method}"), **figures)
    if figure.name == "better" and figure.holder.p_adjusted is not None:
        side = "below" if figure.value else "not_below"
        yield Message(f"sheets.key.{side}", p=figure.holder.p_adjusted, alpha=1 - figure.holder.confidence)


def _model_script(key: ScriptKey, paper: Paper) -> Iterator[str]:
    """The statements of the key's models and test, with the variant's values."""
    test = next(step.entry.statement for step in paper.plan.steps if step.action is key.test)
    if key.test.seed_stated and "seed" not in key.node.clauses and key.test.strategies[0].has_chance:
        test += f" seed {key.test.strategies[0].seed}"
    statements = [*dict.fromkeys(text for model in key.test.models for text in model.statements), test]
    for line in "\n".join(statements).splitlines():
        yield _with_values(line, paper)


def _with_values(line: str, paper: Paper) -> str:
    for name, values in paper.plan.variables.items():
        written = ", ".join(f"{float(value):g}" for value in values)
        line = re.sub(rf"\{{{name}\}}|\b{name}\b(?! *=)", written, line)
    return line
