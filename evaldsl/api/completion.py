"""Offers the words that can stand at the cursor: the grammar's keywords, and the checker's vocabularies."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from typing import Literal, NamedTuple, TypeAlias

from lark import Token

from evaldsl.api.session import Session
from evaldsl.data.io.sources import BUILT_IN
from evaldsl.data.name_matching import match_name
from evaldsl.data.nominal import as_nominal, used_labels
from evaldsl.data.table import Column
from evaldsl.diagnostics import EvaldslError, Text, normalize_name
from evaldsl.engine.checker.model_options import DECIDE
from evaldsl.engine.checker.table_sources import DECIMAL_MARKS, SEPARATORS
from evaldsl.engine.plan import DescribeTables
from evaldsl.engine.starter_script import as_word, quoted
from evaldsl.language import nodes
from evaldsl.language.cursor_context import CursorContext, context_at
from evaldsl.language.grammar import is_keyword
from evaldsl.language.parser import parse
from evaldsl.learners.filtered import FilterOptions
from evaldsl.learners.registry import BUILTIN_LEARNERS, find_builtin
from evaldsl.learners.sklearn_adapter import LIBRARIES
from evaldsl.learners.sklearn_adapter.registry import classifier_options, classifier_paths
from evaldsl.learners.weka_adapter.registry import CLASSIFIERS
from evaldsl.report.labels import measure_name
from evaldsl.results.comparisons.methods import COMPARISON_METHODS
from evaldsl.results.report_items import ALL, ITEMS
from evaldsl.stats.error_intervals import INTERVAL_METHODS
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.measures.names import ALIASES
from evaldsl.stats.threshold_choice import LEVEL_MEASURES

MAX_OFFERS = 200
_REST_OF_WORD, _REST_IN_QUOTES = re.compile(r"\w+"), re.compile(r'[^"\n]*"')
Kind: TypeAlias = Literal[
    "keyword", "learner", "option", "measure", "item", "method", "table", "column", "class", "value", "name"
]
_COLUMN_KEYWORDS = (
    "target", "group", "time", "ignore", "keep", "only", "nominal", "folds", "column", "score",
    "rule", "if", "where", "and", "or", "not",
)  # fmt: skip
_CLASS_KEYWORDS = ("positive", "actual", "predicted", "then", "otherwise", "missing")


class Completion(NamedTuple):
    label: str
    text: str
    """What to insert, which has quotes if the name needs them."""
    kind: Kind
    detail: Text | None = None


class Completions(NamedTuple):
    """Each offer replaces the script from `start` to `end`."""

    start: int
    end: int
    offers: list[Completion]


def complete(
    session: Session, script: str, cursor: int, files: Callable[[], Iterable[str]] = list, asked: bool = True
) -> Completions:
    """Return the offers at the cursor. `files` lists the data files, as the script would name them.

    Unless the user `asked`, nothing is offered inside a word, or where they may just as well end the line.
    """
    context = context_at(script, cursor)
    if context is None:
        return Completions(cursor, cursor, [])
    typed = normalize_name(context.typed)
    offers = [] if context.is_quoted else list(_words("keyword", context.keywords))
    if "WORD" in context.expected:
        offers[:0] = _Vocabulary(session, script, context, files).offers()
    offers = [offer for offer in dict.fromkeys(offers) if normalize_name(offer.label).startswith(typed)]
    is_finished = any(normalize_name(offer.label) == typed for offer in offers)
    is_between_words = not typed and (context.is_complete or not context.tokens)
    rest = (_REST_IN_QUOTES if context.is_quoted else _REST_OF_WORD).match(script, cursor)
    end = rest.end() if rest else cursor
    if not asked and (is_finished or is_between_words or script[cursor:end].strip('"')):
        offers = []
    return Completions(context.start, end, offers[:MAX_OFFERS])


class _Vocabulary:
    """Finds which names belong after the statement's last keyword."""

    def __init__(
        self, session: Session, script: str, context: CursorContext, files: Callable[[], Iterable[str]]
    ) -> None:
        self._session, self._script, self._context, self._files = session, script, context, files
        self._tokens = tokens = context.tokens
        self._statement = tokens[0].lower()
        at = max(i for i, token in enumerate(tokens) if not i or is_keyword(token) or token.type == "_ARROW")
        self._head, self._since = tokens[at], tokens[at + 1 :]
        self._keyword = "then" if self._head.type == "_ARROW" else self._head.lower()

    def offers(self) -> Iterable[Completion]:
        statement, keyword, since = self._statement, self._keyword, self._since
        if keyword in ("show", "hide"):
            return _words("item", [*ITEMS, ALL])
        if keyword in ("compare", "describe", "with", "against", "like"):
            return self._declared()
        if statement in ("require", "ask"):
            return self._references() if statement == "require" or "=" in self._tokens else ()
        if keyword == "in" and statement != "given":
            before = [token for token in self._tokens[: -len(since) - 1] if token.type != "NOT"]
            return self._values(before[-1])
        is_equality = len(since) > 1 and since[-1].type in ("EQUAL", "EQUALITY")
        if is_equality and keyword in _COLUMN_KEYWORDS and statement != "model":
            return self._values(since[-2])
        if keyword in _CLASS_KEYWORDS:
            return self._classes()
        if statement == "model" and (keyword == "model" or (since and since[-1] != ",")):
            return self._in_model()
        return self._after_keyword()

    def _after_keyword(self) -> Iterable[Completion]:
        match self._statement, self._keyword:
            case ("test", "by") | ("data", "on") | ("model", "confidence"):
                return self._columns()
            case "given", "folds":
                return ()
            case _, keyword if keyword in _COLUMN_KEYWORDS:
                is_operand = self._since and self._since[-1].type == "ORDER"
                return () if is_operand else self._columns()
            case _, "measure" | "by":
                return _measures([*MEASURES, *ALIASES])
            case _, "for":
                return _measures(LEVEL_MEASURES)
            case _, "method":
                return _words(
                    "method", COMPARISON_METHODS if self._statement == "compare" else INTERVAL_METHODS
                )
            case _, "data" | "join" | "on" | "predict" | "confusion" | "errors" | "accuracies":
                return [
                    *(Completion(name, quoted(name), "table") for name in self._files()),
                    *_words("table", BUILT_IN),
                ]
            case _, "decimal" | "separator":
                choices = DECIMAL_MARKS if self._keyword == "decimal" else SEPARATORS
                return _words("value", filter(str.isalpha, choices))
        return ()

    def _in_model(self) -> Iterator[Completion]:
        words = self._tokens[1:]
        words = words[2:] if words[1:2] == ["="] else words
        if not words:
            yield from self._learners()
            return
        builtin, _ = find_builtin(words[0]) or (None, False)
        if words[-1] == "=":
            option = builtin and builtin.options.get(words[-2].lower())
            is_boolean = option and isinstance(option.default, bool)
            yield from _words("value", ["cost"] if words[-2] == DECIDE else ["yes", "no"] * bool(is_boolean))
        elif words[-1].type not in ("COMMA", "LSQB", "LPAR"):
            own = list(builtin.options) if builtin else _from_library(classifier_options, words[0])
            filters = () if is_keyword(words[0]) else FilterOptions._fields
            yield from (Completion(name, f"{name}=", "option") for name in (*own, *filters, DECIDE))

    def _learners(self) -> Iterator[Completion]:
        yield from (Completion(each.name, each.name, "learner", each.weka_name) for each in BUILTIN_LEARNERS)
        yield from (
            Completion(each.weka_name, each.weka_name, "learner", each.name) for each in BUILTIN_LEARNERS
        )
        if "." in self._context.typed:
            yield from _words("learner", _from_library(classifier_paths, self._context.typed))
        else:
            yield from _words("learner", [f"{library}." for library in LIBRARIES if find_spec(library)])
        if find_spec("weka"):
            yield from _words("learner", [name for name in CLASSIFIERS if not find_builtin(name)])

    def _declared(self) -> Iterator[Completion]:
        """Yield the names of the models and results that earlier statements declare."""
        for node, _, _ in self._earlier:
            if isinstance(node, nodes.LearnerModel):
                yield from _words("name", [(node.name or node.learner).text.rpartition(".")[2]])
            elif isinstance(node, nodes.RulesModel | nodes.PrecomputedModel | nodes.Given):
                yield from _words("name", [node.name.text])
            elif isinstance(node, nodes.Test) and "as" in node.clauses and self._keyword != "with":
                yield from _words("name", [node.clauses["as"].values[0].text])

    def _references(self) -> Iterator[Completion]:
        """Complete the last part of a reference such as `cv.tree.error`."""
        start = self._context.typed[: self._context.typed.rfind(".") + 1]
        for offer in (*self._declared(), *_measures(MEASURES if start else ())):
            if offer.label not in start.split("."):
                yield offer._replace(label=start + offer.label, text=start + offer.text)

    def _columns(self) -> Iterator[Completion]:
        return (Completion(column.name, as_word(column.name), "column") for column in self._table[0])

    def _classes(self) -> Iterator[Completion]:
        return (Completion(name, as_word(name), "class") for name in self._table[1])

    def _values(self, word: Token) -> Iterator[Completion]:
        columns = self._table[0]
        position = match_name(word[1:-1] if word.type == "STRING" else str(word), [c.name for c in columns])
        labels = () if position is None else columns[position].labels or ()
        return (Completion(label, as_word(label), "value") for label in labels)

    @cached_property
    def _earlier(self) -> tuple[nodes.Statement, ...]:
        return parse(self._script[: self._tokens[0].start_pos], self._session.name).statements

    @cached_property
    def _table(self) -> tuple[tuple[Column, ...], list[str]]:
        """Return the columns and the classes of the current data, even if its statement is unfinished."""
        if self._statement == "data":
            statement = self._script[self._tokens[0].start_pos : self._head.start_pos]
        else:
            earlier = (each.text for each in reversed(self._earlier) if isinstance(each.node, nodes.Data))
            statement = next(earlier, f"data {BUILT_IN[0]}")
        if self._keyword in ("and", "or", "not", "in"):
            where = next((token.start_pos for token in self._tokens if token.type == "WHERE"), None)
            statement = statement if where is None else self._script[self._tokens[0].start_pos : where]
        for step in self._session.check(f"{statement}\ndescribe data").plan.steps:
            if isinstance(step.action, DescribeTables):
                dataset = step.action.datasets[0]
                return dataset.table.columns, list(dataset.examples.classes)
        if table := self._session.first_table(statement):
            return table.columns, used_labels(as_nominal(table.columns[-1]))
        return (), []


def _words(kind: Kind, words: Iterable[str]) -> Iterator[Completion]:
    return (Completion(word, word, kind) for word in words)


def _measures(names: Iterable[str]) -> Iterator[Completion]:
    return (Completion(name, name, "measure", measure_name(ALIASES.get(name, name))) for name in names)


def _from_library(look_up: Callable[[str], list[str]], path: str) -> list[str]:
    with suppress(EvaldslError):
        return look_up(path)
    return []
