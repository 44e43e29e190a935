"""Presents keys and their calculations, for the instructor's copy and for students' feedback."""

import re
from collections.abc import Iterable, Iterator, Sequence

from evaldsl.classroom.documents import questions
from evaldsl.classroom.documents.options import lettered_options
from evaldsl.classroom.documents.questions import conditions, title_of
from evaldsl.classroom.documents.values import join_all, value_text
from evaldsl.classroom.grading.asked_value import AskedValue
from evaldsl.classroom.grading.choice_keys import Choice, SlipChoice
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.grading.slips import slip_name
from evaldsl.classroom.grading.solution_paths import SolutionPath
from evaldsl.classroom.grading.stated_values import ExpressionValue
from evaldsl.classroom.variants.solved_variant import SolvedQuestion, SolvedVariant
from evaldsl.diagnostics import Message, Text
from evaldsl.engine.plan import Call, RulesKey, ScriptKey
from evaldsl.formula import Calculation
from evaldsl.report.document import Block, Code, Document, Equations, Heading, Matrix, Table, paragraph
from evaldsl.report.equation_builder import build_equations, numeric_equation, step_values
from evaldsl.report.sections.confusion_matrices import ACTUAL, PREDICTED
from evaldsl.results.records import Estimate


class SolutionWriter:
    """Builds the worked solutions of one document, in which each step is shown only once."""

    def __init__(self, solved: SolvedVariant) -> None:
        self._solved = solved
        self._shown: set[tuple[int, object]] = set()

    def blocks(self, question: SolvedQuestion) -> Iterator[Block]:
        key = question.key
        if isinstance(key, ScriptKey):
            yield paragraph(Message("sheets.key.script"))
            yield Code(tuple(_model_script(key, self._solved)), is_script=True)
        elif isinstance(key, Choice):
            yield paragraph(Message("sheets.key.is", value=solution_text(question)))
            if isinstance(key, SlipChoice):
                yield from self._steps(key.key)
        elif isinstance(key, Key):
            yield from self._value_blocks(key, "sheets.key.is")
            for other in question.alternatives:
                yield from self._value_blocks(other, "keys.also")

    def _value_blocks(self, key: Key, opening: str) -> Iterator[Block]:
        if (asked := key.asked).is_defined:
            if asked.form == "matrix":
                caption = Message("sheets.key.matrix")
                yield Matrix(caption, ACTUAL, PREDICTED, tuple(asked.names), asked.value)
            else:
                yield paragraph(*_key_sentences(key, opening))
            yield from self._steps(key)

    def _steps(self, key: Key) -> Iterator[Equations]:
        for asked in key.result_values:
            if asked.solution:
                yield from self.calculation(asked, asked.solution)
        if isinstance(key.asked, ExpressionValue) and isinstance(key.asked.expression, Call):
            yield Equations(None, (numeric_equation(Message("keys.result"), key.asked.calculation),))

    def calculation(
        self, asked: AskedValue, calculation: Calculation, title: Text | None = None
    ) -> Iterator[Equations]:
        shown = calculation._replace(steps=tuple(step for step in calculation.steps if step.name != "middle"))
        owner = id(asked.result)
        lines = tuple(line for line in build_equations(shown).lines if (owner, line) not in self._shown)
        self._shown.update((owner, line) for line in lines)
        if lines:
            yield Equations(title, lines)


def brief_solution(question: SolvedQuestion) -> Iterator[Block]:
    """Yield the key and the value of each step, for a student whose answer is right."""
    if not ((key := question.value_key) and key.asked.is_defined):
        return
    sentences = list(_key_sentences(key))
    sentences += [
        Message("keys.also", value=key_text(each)) for each in question.alternatives if each.asked.is_defined
    ]
    if key.is_numeric and (calculation := key.asked.solution):
        goals = {goal.name for goal in calculation.goals}
        sentences += [
            Message("sheets.key.step", step=Message(f"steps.{step.name}"), value=shown)
            for step, shown in step_values(calculation)
            if step.name not in goals
        ]
    yield paragraph(*sentences, tone="aside")


def solution_text(question: SolvedQuestion) -> Text:
    """Return every right answer on one line. It is empty for rules, a script, or no model answer."""
    if isinstance(choice := question.key, Choice):
        options = lettered_options(question)
        answers: list[Text] = [
            join_all([options[at] for at in sorted(each)], "options") for each in choice.right
        ]
    else:
        answers = [key_text(key) for key in question.computed_keys if isinstance(key, Key)]
    return join_all(answers, "either") if answers else question.model_answer


def key_text(key: Key) -> Text:
    asked = key.asked
    if key.is_numeric:
        return value_of(key.right[0])
    if asked.form == "yes_no":
        return Message("sheets.value.yes" if asked.value else "sheets.value.no")
    return Message("sheets.value.name", name=asked.value) if asked.value else Message("sheets.value.neither")


def value_of(path: SolutionPath) -> Text:
    """Return the answer that a solution path leads to, as text."""
    return value_text(path.asked, path.clip(path.exact).tolist())


def key_blocks(solved: SolvedVariant) -> Iterator[Block]:
    """Yield the instructor's copy: every question with its key, its solution and what each slip gives."""
    writer = SolutionWriter(solved)
    for question in solved.parts:
        if not isinstance(question, SolvedQuestion):
            yield from questions.wording_blocks(question, solved.plan.language)
            continue
        yield from questions.question_blocks(question, solved.plan.language)
        if question.key is None:
            yield paragraph(
                Message("keys.model_answer" if question.model_answer else "sheets.key.manual"), tone="aside"
            )
            yield from questions.prose(question.model_answer)
        elif given := list(conditions(question)):
            yield paragraph(*given, tone="aside")
        if isinstance(question.key, RulesKey):
            yield paragraph(Message("sheets.key.rules", table=question.key.hidden.table.name))
        yield from writer.blocks(question)
        if isinstance(question.key, Key):
            yield from _slip_table(_slip_values(question.key, question.alternatives))
        elif isinstance(question.key, SlipChoice):
            yield from _slip_table(_slip_options(question.key, lettered_options(question)))


def key_document(solved: SolvedVariant, recipient: Text) -> Document:
    lead = paragraph(Message("sheets.key.lead", to=recipient), tone="lead")
    return Document(title_of(solved.plan), None, solved.plan.language, (lead, *key_blocks(solved)))


def key_section(solved: SolvedVariant) -> tuple[Block, ...]:
    """Return the questions and their keys, with which a script's report starts."""
    varies = solved.plan.variables or solved.plan.samples
    return Heading(Message("sheets.key.sample" if varies else "sheets.key.only")), *key_blocks(solved)


def _slip_table(results: Iterable[tuple[str | None, Text]]) -> Iterator[Table]:
    if rows := [(Message("sheets.value.slip", name=slip_name(slip)), result) for slip, result in results]:
        yield Table(None, (Message("sheets.key.slip"), Message("sheets.key.gives")), rows)


def _slip_values(key: Key, alternatives: Sequence[Key]) -> Iterator[tuple[str | None, Text]]:
    """Yield each slip with the value that it gives, unless that value is right."""
    right = [each.right[0].exact for each in (key, *alternatives) if each.is_numeric]
    for path in key.slips:
        if not any(
            each.shape == path.exact.shape and abs(path.exact - each).max() <= 1e-12 for each in right
        ):
            yield path.slip, value_of(path)


def _slip_options(choice: SlipChoice, options: list[Message]) -> Iterator[tuple[str, Text]]:
    for position, option in enumerate(options):
        if {position} not in choice.right and (slip := choice.slip(position)):
            yield slip, option


def _key_sentences(key: Key, opening: str = "sheets.key.is") -> Iterator[Message]:
    """Yield the key, and its justification if no calculation gives one."""
    asked, result, interval = key.asked, key.asked.result, key.asked.interval
    yield Message(opening, value=key_text(key))
    if isinstance(result, Estimate) and interval and asked.is_binomial:
        values = {"level": interval.confidence, "error": result.error, "rows": result.rows}
        yield Message("sheets.key.binomial", method=Message(f"methods.{interval.method}"), **values)
    if asked.name == "better" and asked.holder.p_adjusted is not None:
        side = "below" if asked.value else "not_below"
        yield Message(f"sheets.key.{side}", p=asked.holder.p_adjusted, alpha=1 - asked.holder.confidence)


def _model_script(key: ScriptKey, solved: SolvedVariant) -> Iterator[str]:
    """Yield the statements of the key's models and test, with the variant's values filled in."""
    test = next(step.entry.statement for step in solved.plan.steps if step.action is key.test)
    if key.test.seed_stated and "seed" not in key.node.clauses and key.test.strategies[0].is_random:
        test += f" seed {key.test.strategies[0].seed}"
    statements = [*dict.fromkeys(text for model in key.test.models for text in model.statements), test]
    for line in "\n".join(statements).splitlines():
        for name, values in solved.plan.variables.items():
            written = ", ".join(f"{float(value):g}" for value in values)
            line = re.sub(rf"\{{{name}\}}|\b{name}\b(?! *=)", written, line)
        yield line
