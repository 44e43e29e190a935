"""Warns of values and data that the questions need and that no text shows to the students."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from evaldsl.classroom.assignment import Assignment
from evaldsl.data.io.sources import PASTED
from evaldsl.diagnostics import Message, normalize_name
from evaldsl.engine.plan import Plan, Question, RulesKey, ScriptKey
from evaldsl.language import nodes
from evaldsl.results.shown_content import ShownPicture, ShownTable, as_plain_text

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?|\.\d+")
_THOUSANDS = re.compile(r"(?<=\d)[.,\s](?=\d{3}(?!\d))")
_FRACTION = re.compile(r"(\d+) ?/ ?(\d+)")


def unshown_warnings(assignment: Assignment) -> Iterator[Message]:
    plan, statements = assignment.sample, assignment.script.statements
    content = [part for step in plan.steps for part in step.entry.content]
    printed = {part.given for part in content if isinstance(part, ShownTable) and part.given}
    texts = [each.text for each in statements if isinstance(each.node, nodes.Ask | nodes.Setting)]
    shown = set(re.findall(r"\{(\w+)\}", normalize_name(" ".join(texts))))
    for step, dependencies in zip(plan.steps, plan.dependencies, strict=True):
        shown.update(map(normalize_name, dependencies.draws if step.name in printed else ()))
    unshown = [name for name in plan.variables if normalize_name(name) not in shown]
    for name in unshown:
        yield Message("assign.fair.unshown", name=name, placeholder=f"{{{name}}}")
    text = as_plain_text(content, plan.language)
    numbers = _numbers_in(text)
    for position, labels in _questions_by_source(plan).items():
        step, node = plan.steps[position], statements[position].node
        if plan.dependencies[position].draws.intersection(unshown) or step.name in printed:
            continue
        if isinstance(node, nodes.Given) and (table := plan.given_tables.get(step.name or "")):
            if not _are_stated(table, numbers):
                yield Message("content.unshown_given", labels=labels, placeholder=f"{{{step.name}}}")
        elif isinstance(node, nodes.Data) and not _is_data_shown(plan, position, text, numbers):
            yield Message("content.unshown_data", labels=labels, line=step.entry.line)


def _questions_by_source(plan: Plan) -> dict[int, list[str]]:
    """Return the labels of the questions whose keys depend on each step.

    A question is left out if its section has a picture, which may show anything, or if it is on a sample.
    """
    found: dict[int, list[str]] = {}
    has_picture = False
    for position, step in enumerate(plan.steps):
        if step.entry.passage and step.entry.passage.kind == "section":
            has_picture = False
        has_picture |= any(isinstance(part, ShownPicture) for part in step.entry.content)
        question = step.action
        if has_picture or not (step.name and isinstance(question, Question) and question.points):
            continue
        is_sampled = any(name.startswith("sample ") for name in plan.dependencies[position].draws)
        if not is_sampled and not isinstance(question.key, RulesKey | ScriptKey | None):
            for source in sorted(_steps_behind(plan, position)):
                found.setdefault(source, []).append(step.name)
    return found


def _steps_behind(plan: Plan, position: int) -> set[int]:
    found = set(plan.dependencies[position].steps)
    for earlier in reversed(range(position)):
        if earlier in found:
            found |= plan.dependencies[earlier].steps
    return found


def _is_data_shown(plan: Plan, position: int, text: str, numbers: set[float]) -> bool:
    """A file counts as shown if the text names it, and a pasted table if the text has its cells."""
    entry, words = plan.steps[position].entry, normalize_name(text)
    if all(each.name != PASTED for each in entry.data):
        return all(normalize_name(each.name.partition(".")[0]) in words for each in entry.data)
    _, *rows = "".join(re.split('["“”]{3}', entry.statement)[1::2]).strip().splitlines() or [""]
    cells = re.sub(r"\{\w+\}", " ", "\n".join(rows))
    labels = set(re.findall(r"[^\W\d]+", normalize_name(cells)))
    typed = {round(float(each), 9) for each in re.findall(r"\d+(?:\.\d+)?", cells)}
    return typed <= numbers and labels <= set(re.findall(r"[^\W\d]+", words))


def _are_stated(table: ShownTable, numbers: set[float]) -> bool:
    """Whether the text has each number of the table, perhaps as a percentage or as its complement."""
    for row in table.rows[1:]:
        values = [cell for cell in row if isinstance(cell, int | float)]
        total = sum(values) if table.is_matrix else max(values, default=0)
        for value in filter(None, values):
            rate = value if isinstance(value, float) else value / total
            forms = [value, total - value, *(each * scale for each in (rate, 1 - rate) for scale in (1, 100))]
            forms = [value] if value == total and isinstance(value, int) else forms
            if numbers.isdisjoint(round(form, 9) for form in forms if form):
                return False
    return True


def _numbers_in(text: str) -> set[float]:
    """Return every number that the text can be read to have, with either decimal mark."""
    written: Iterable[str] = (
        each
        for form in (text, text.replace(",", " "), _THOUSANDS.sub("", text))
        for each in _NUMBER.findall(form)
    )
    numbers = [float(each.replace(",", ".")) for each in written]
    for top, bottom in _FRACTION.findall(text):
        with suppress(ZeroDivisionError):
            numbers.append(float(top) / float(bottom))
    return {round(number, 9) for number in numbers}
