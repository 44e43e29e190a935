"""One variant of an assignment, with the key of every question computed."""

from collections.abc import Iterator, Mapping, Sequence
from operator import is_
from typing import Literal, NamedTuple

from evaldsl.classroom.grading.asked_figure import AnswerForm, AskedFigure
from evaldsl.classroom.grading.keys import Key
from evaldsl.diagnostics import Location
from evaldsl.engine.declarations import Credit
from evaldsl.engine.plan import ComparePairs, FigureKey, Plan, Question, RulesKey, ScriptKey, Test
from evaldsl.results.records import Comparison, Entry, Result
from evaldsl.results.shown_content import Content


class SolvedQuestion(NamedTuple):
    """A question and its key, which is None if the question is marked by hand."""

    label: str
    text: str
    points: float
    key: Key | RulesKey | ScriptKey | None
    location: Location
    test: Test | None
    """The `test` statement that the question asks about, if any."""
    credit: Credit
    content: Content
    """The text with its tables, of which `text` is the plain form."""

    @property
    def form(self) -> AnswerForm | Literal["text", "rules", "script"]:
        if isinstance(self.key, Key):
            return self.key.figure.form
        return "text" if self.key is None else "rules" if isinstance(self.key, RulesKey) else "script"


class SolvedVariant:
    """The plan and the results of one variant, and its solved questions."""

    def __init__(self, plan: Plan, entries: Sequence[Entry], cached: Mapping[str, Key] | None = None) -> None:
        """Keys in `cached`, from another variant, are reused if they refer to the same result objects."""
        self.plan, self.entries = plan, entries
        self.parts = tuple(self._solve_parts(cached or {}))
        """The script's text statements and questions, in order. A student sees nothing else of it."""
        self.questions = tuple(part for part in self.parts if isinstance(part, SolvedQuestion))
        self.keys: dict[str, Key] = {
            question.label: question.key for question in self.questions if isinstance(question.key, Key)
        }

    def _solve_parts(self, cached: Mapping[str, Key]) -> Iterator[Entry | SolvedQuestion]:
        for location, entry, action, name, _ in self.plan.steps:
            if entry.passage:
                yield entry
            elif isinstance(action, Question) and name:
                text, points, key, credit = action
                if isinstance(key, FigureKey):
                    solved, test = self._key(key, cached.get(name)), self._test_of(key)
                    yield SolvedQuestion(
                        name, text, float(points), solved, location, test, credit, entry.content
                    )
                else:
                    test = getattr(key, "test", None)
                    yield SolvedQuestion(
                        name, text, float(points), key, location, test, credit, entry.content
                    )

    def _key(self, key: FigureKey, cached: Key | None) -> Key:
        text, (step, position), keys, kind, _ = key.reference
        result = self.entries[step].results[position]
        compared = self._compared_estimates(result, step)
        if cached and cached.figure.within == key.within:
            # Follow-through tells results apart by identity.
            before = (cached.figure.result, *cached.compared)
            if all(map(is_, before, (result, *compared))):
                return cached
        return Key(text, AskedFigure(result, keys, kind, key.within), compared)

    def _compared_estimates(self, result: Result, step: int) -> tuple[Result, ...]:
        """Return the estimates of the two models if the result compares them on one data set."""
        action = self.plan.steps[step].action
        if not (
            isinstance(result, Comparison) and isinstance(action, ComparePairs) and len(action.groups) == 1
        ):
            return ()
        addresses = dict(zip(action.labels, action.groups[0], strict=True))
        return tuple(self.entries[at].results[i] for at, i in (addresses[result.a], addresses[result.b]))

    def _test_of(self, key: FigureKey) -> Test | None:
        action = self.plan.steps[key.reference.address.step].action
        if isinstance(action, ComparePairs):
            action = self.plan.steps[action.groups[0][0].step].action
        return action if isinstance(action, Test) else None
