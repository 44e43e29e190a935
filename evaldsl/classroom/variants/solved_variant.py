"""One variant of an assignment, with the key of every question computed."""

from collections.abc import Iterator, Mapping, Sequence
from operator import is_
from typing import Literal, NamedTuple, TypeAlias

from evaldsl.classroom.grading.asked_value import AnswerForm, AskedValue
from evaldsl.classroom.grading.choice_keys import Choice, SlipChoice
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.grading.stated_values import ExpressionValue, YesNoValue
from evaldsl.classroom.variants.options import listed_choice, slip_choice
from evaldsl.diagnostics import EvaldslError, Location
from evaldsl.engine.declarations import Credit
from evaldsl.engine.plan import (
    AnswerKey,
    ChoiceKey,
    ComparePairs,
    Plan,
    Question,
    Reference,
    ReferenceKey,
    RulesKey,
    ScriptKey,
    SlipChoiceKey,
    Test,
    ValueKey,
    YesNoKey,
    references_in,
)
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.results.records import Comparison, Entry, Result
from evaldsl.results.shown_content import Content

SolvedKey: TypeAlias = Key | Choice | RulesKey | ScriptKey


class SolvedQuestion(NamedTuple):
    """A question and its key, which is None if the question is marked by hand."""

    label: str
    text: str
    points: float
    key: SolvedKey | None
    location: Location
    test: Test | None
    """The `test` statement that the question asks about, if any."""
    credit: Credit
    content: Content
    """The text with its tables, of which `text` is the plain form."""
    alternatives: tuple[Key, ...] = ()
    """The keys after `or`, which are right too."""
    model_answer: str = ""

    @property
    def computed_keys(self) -> tuple[Key | Choice, ...]:
        """The key and its alternatives, if they are values or options. variants.json stores these."""
        return (self.key, *self.alternatives) if isinstance(self.key, Key | Choice) else ()

    @property
    def value_key(self) -> Key | None:
        """The key of the value that the student calculates, whether to write it or to choose it."""
        if isinstance(self.key, SlipChoice):
            return self.key.key
        return self.key if isinstance(self.key, Key) else None

    @property
    def form(self) -> AnswerForm | Literal["text", "rules", "script"]:
        if isinstance(self.key, Key):
            forms = {each.asked.form for each in (self.key, *self.alternatives)}
            return "number" if "number" in forms else self.key.asked.form
        if isinstance(self.key, Choice):
            return "letters" if self.key.has_several_right else "letter"
        return "text" if self.key is None else "rules" if isinstance(self.key, RulesKey) else "script"


class SolvedVariant:
    """The plan and the results of one variant, and its solved questions."""

    def __init__(
        self,
        plan: Plan,
        entries: Sequence[Entry],
        cached: Mapping[str, Key] | None = None,
        sampler: VariantSampler | None = None,
    ) -> None:
        """Keys in `cached`, from another variant, are reused if they refer to the same result objects."""
        self.plan, self.entries = plan, entries
        self.parts = tuple(self._solve_parts(cached or {}, sampler or VariantSampler(None)))
        """The script's text statements and questions, in order. A student sees nothing else of it."""
        self.questions = tuple(part for part in self.parts if isinstance(part, SolvedQuestion))
        self.keys: dict[str, Key] = {
            question.label: question.key for question in self.questions if isinstance(question.key, Key)
        }

    def _solve_parts(
        self, cached: Mapping[str, Key], sampler: VariantSampler
    ) -> Iterator[Entry | SolvedQuestion]:
        for location, entry, action, name, _ in self.plan.steps:
            if entry.passage:
                yield entry
            elif isinstance(action, Question) and name:
                try:
                    key = self._solve(name, action.key, cached.get(name), sampler)
                except EvaldslError as error:
                    raise error.at(location) from None
                others = tuple(self._value_key(each) for each in action.alternatives)
                test = getattr(key, "test", None) or next(
                    filter(None, map(self._test_of, action.references)), None
                )
                points = float(action.points)
                yield SolvedQuestion(
                    name,
                    action.text,
                    points,
                    key,
                    location,
                    test,
                    action.credit,
                    entry.content,
                    others,
                    action.model_answer,
                )

    def _solve(
        self, label: str, key: AnswerKey | None, cached: Key | None, sampler: VariantSampler
    ) -> SolvedKey | None:
        if isinstance(key, ChoiceKey):
            return listed_choice(label, key, sampler)
        if isinstance(key, SlipChoiceKey):
            return slip_choice(label, self._key(ReferenceKey(key.reference, None), cached), sampler)
        return self._value_key(key, cached) if isinstance(key, ValueKey) else key

    def _value_key(self, key: ValueKey, cached: Key | None = None) -> Key:
        if isinstance(key, ReferenceKey):
            return self._key(key, cached)
        if isinstance(key, YesNoKey):
            return Key("yes" if key.value else "no", YesNoValue(key.value))
        operands = {
            each.text: self._key(ReferenceKey(each, None), None).asked
            for each in references_in(key.expression)
        }
        return Key(key.text, ExpressionValue(key, operands))

    def _key(self, key: ReferenceKey, cached: Key | None) -> Key:
        text, (step, position), keys, kind, _ = key.reference
        result = self.entries[step].results[position]
        compared = self._compared_estimates(result, step)
        if cached and cached.asked.within == key.within:
            # Follow-through tells results apart by identity.
            before = (cached.asked.result, *cached.compared)
            if all(map(is_, before, (result, *compared))):
                return cached
        return Key(text, AskedValue(result, keys, kind, key.within), compared)

    def _compared_estimates(self, result: Result, step: int) -> tuple[Result, ...]:
        """Return the estimates of the two models if the result compares them on one data set."""
        action = self.plan.steps[step].action
        if not (
            isinstance(result, Comparison) and isinstance(action, ComparePairs) and len(action.groups) == 1
        ):
            return ()
        addresses = dict(zip(action.labels, action.groups[0], strict=True))
        return tuple(self.entries[at].results[i] for at, i in (addresses[result.a], addresses[result.b]))

    def _test_of(self, reference: Reference) -> Test | None:
        action = self.plan.steps[reference.address.step].action
        if isinstance(action, ComparePairs):
            action = self.plan.steps[action.groups[0][0].step].action
        return action if isinstance(action, Test) else None
