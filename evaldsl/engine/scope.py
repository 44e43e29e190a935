"""What the checker knows at one point of a script."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, NoReturn

from evaldsl.data.dataset import Dataset, Roles
from evaldsl.data.sources import ReadOptions, Source
from evaldsl.data.table import Table
from evaldsl.diagnostics import EvaldslError, Fault, Message, Notice, Place, folded, refusal
from evaldsl.engine.dealing import Dealer
from evaldsl.engine.declarations import Declared, Price
from evaldsl.engine.plan import Step
from evaldsl.engine.surroundings import Surroundings
from evaldsl.engine.survey import Survey
from evaldsl.evaluation.design import Design
from evaldsl.language.nodes import Script, Statement, Word
from evaldsl.results.records import DataUsed, ModelUsed, Passage

# Keywords that could stand where a declared name does.
RESERVED = ("as", "by", "confidence", "data", "manual", "method", "script")


class Current(NamedTuple):
    """The current data. It has no datasets when it could not be read."""

    datasets: tuple[Dataset, ...] = ()
    roles: Roles = Roles()
    options: ReadOptions = ReadOptions()


class Slot(NamedTuple):
    """A result that a statement will give, and the names that tell it from the statement's others."""

    record: type
    path: tuple[str, ...] = ()
    known: Mapping[str, Sequence[str]] = {}
    """The names in its mappings, by field."""
    design: Design | None = None
    priced: bool = False


class Promise(NamedTuple):
    """What a statement will give."""

    step: int
    slots: tuple[Slot, ...] = ()
    scores: Any = None
    """Of `given … = errors`, which gives no result of its own."""


class Draft:
    """The parts of the statement being checked that go into its entry."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.name: str | None = None
        self.passage: Passage | None = None
        self.data: list[DataUsed] = []
        self.models: list[ModelUsed] = []
        self.notices: list[Notice] = []


class Scope:
    def __init__(self, script: Script, surroundings: Surroundings, language: str) -> None:
        self.script, self.surroundings, self.language = script, surroundings, language
        self.survey = Survey(script.statements)
        self.dealer = surroundings.dealer or Dealer(Random(1))
        self.faults: list[Fault] = list(script.faults)
        self.steps: list[Step] = []
        self.draft: Draft

        self.texts: dict[str, str] = {}
        self.seed, self.seed_stated, self.confidence = 1, False, 0.95
        self.current: Current | None = None
        self.models: dict[str, Declared] = {}
        self.prices: list[Price] = []
        self.variables: dict[str, tuple[Fraction, ...]] = {}
        self.samples: list[Table] = []

        self.places: dict[str, Place] = {}
        self.named: dict[str, Promise] = {}
        self.promises: list[Promise] = []
        self.doubtful: set[str] = set()
        """Names, and kinds of statement, that a faulty statement may have declared."""

        self.tables: dict[tuple[Source, ReadOptions], Table] = (
            {} if surroundings.tables is None else surroundings.tables
        )
        self.inputs: list[Path] = [surroundings.script] if surroundings.script else []
        self.outputs: list[tuple[Path, Word]] = []
        self._shown: dict[str, str] = {}
        self.libraries: set[str] = set()

    def fault(self, place: Place, message: Message, hint: Message | None = None) -> None:
        """Note a fault and go on."""
        self.faults.append(Fault(message, hint, place))

    @contextmanager
    def noting(self, place: Place) -> Iterator[None]:
        """Note the block's refusal, if any, and go on after it."""
        try:
            yield
        except EvaldslError as error:
            self.faults += error.at(place).faults

    def declare(self, word: Word, reserved: Sequence[str] = RESERVED) -> str:
        name = word.text
        if "." in name:
            self.fault(
                word.place,
                Message("engine.name.dotted", name=name),
                Message("engine.name.undot", name=name.replace(".", "_")),
            )
        elif word.keyword in reserved:
            self.fault(word.place, Message("engine.name.reserved", name=name), Message("engine.name.rename"))
        elif earlier := self.places.get(folded(name)):
            cause = Message("engine.name.taken", name=name, line=earlier.line)
            self.fault(word.place, cause, Message("engine.name.rename"))
        self.places.setdefault(folded(name), word.place)
        return name

    def introduce(self, model: Declared, implied: tuple[str, ...] = ()) -> None:
        """The report shows a model where it is first used, and again if it has changed."""
        used = ModelUsed(model.name, (*model.statements, *implied))
        if self._shown.get(model.name) != folded(repr(used)):
            self._shown[model.name] = folded(repr(used))
            self.draft.models.append(used)

    def promise(self, name: Word | None, slots: Sequence[Slot] = (), scores: Any = None) -> None:
        promise = Promise(len(self.steps), tuple(slots), scores)
        self.promises.append(promise)
        if name:
            self.draft.name = self.declare(name)
            self.named[name.text] = promise

    def unknown(self, word: Word, cause: Message, hint: Message | None) -> EvaldslError:
        """The refusal of a name; a silent one if a faulty statement may have meant to declare it."""
        if any(word.text == name or word.text.startswith(f"{name}_") for name in self.doubtful):
            return EvaldslError([])
        return refusal(cause, hint, word.place)


def give_up() -> NoReturn:
    """Leave a statement that cannot be checked because of a fault already noted."""
    raise EvaldslError([])


@contextmanager
def at(place: Place) -> Iterator[None]:
    """Give the block's refusal this place, unless it has one."""
    try:
        yield
    except EvaldslError as error:
        raise error.at(place) from None
