"""Resolves the sources that a statement names, checks its reading options, and reads the tables."""

from evaldsl.data.dataset import Dataset
from evaldsl.data.io.sources import (
    BUILT_IN,
    BuiltIn,
    DecimalMark,
    Frame,
    Pasted,
    ReadOptions,
    Source,
)
from evaldsl.data.table import Table
from evaldsl.diagnostics import EvaldslError, Message, closest_match, error_location, suggestion, user_error
from evaldsl.engine.checker import literals
from evaldsl.engine.checker.literals import clause_texts
from evaldsl.engine.checker.scope import Scope, abandon_statement
from evaldsl.language.nodes import Clauses, Word
from evaldsl.results.records import DataUsed

DECIMAL_MARKS: dict[str, DecimalMark] = {"comma": ",", "point": ".", ",": ",", ".": "."}
SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
_HINTS_ABOUT_OPTIONS = ("data.choose_decimal", "data.header.settle")
READ_CLAUSES = ("sheet", "decimal", "separator", "header")


def sources(scope: Scope, word: Word) -> list[Source]:
    """Return the sources that a word names. A file pattern may name several."""
    if scope.environment.restricted:
        abandon_statement()
    if word.form == "table":
        return [Pasted(literals.table_text(scope, word), word.location)]
    if word.form == "quoted":
        with error_location(word.location):
            files = scope.tables.find(word.text, scope.environment.folder)
        if word.keyword not in BUILT_IN or files[0].path.exists():
            scope.step.inputs += [file.path for file in files]
            return list(files)
    frames = scope.environment.frames
    if word.text in frames:
        return [Frame(frames[word.text], word.text)]
    if word.keyword in BUILT_IN:
        return [BuiltIn(word.keyword)]
    names = [*BUILT_IN, *frames]
    is_typo = closest_match(word.text, names) and not (scope.environment.folder / word.text[:200]).exists()
    hint = suggestion(word.text, names) if is_typo else Message("engine.data.quote_path", name=word.text)
    raise user_error(Message("engine.data.no_table", name=word.text), hint, word.location)


def one_source(scope: Scope, word: Word) -> Source:
    first, *others = sources(scope, word)
    if others:
        cause = Message("engine.data.many_files", pattern=word.text, count=len(others) + 1)
        raise user_error(cause, None, word.location)
    return first


def read(scope: Scope, source: Source, options: ReadOptions, word: Word) -> Table:
    with error_location(word.location):
        return scope.tables.read(source, options)


def read_external(scope: Scope, source: Source, options: ReadOptions, word: Word) -> Table:
    """Read an external table. Hints say that the options of `data` do not apply to it."""
    try:
        return read(scope, source, options, word)
    except EvaldslError as error:
        raise EvaldslError(
            each._replace(hint=Message("engine.data.own_options", hint=each.hint, line=word.location.line))
            if each.hint and each.hint.key in _HINTS_ABOUT_OPTIONS
            else each
            for each in error.faults
        ) from None


def read_options(scope: Scope, clauses: Clauses, base: ReadOptions | None = None) -> ReadOptions:
    """Return the reading options. Those about cells may come from `base`, but not those about the layout."""
    word = {keyword: clauses[keyword].values[0] for keyword in READ_CLAUSES if keyword in clauses}
    cells = base or ReadOptions(
        clause_texts(clauses, "nominal"),
        clause_texts(clauses, "keep"),
        clause_texts(clauses, "missing"),
        codes=clause_texts(clauses, "target") + clause_texts(clauses, "group"),
    )
    return cells._replace(
        sheet=word["sheet"].text if "sheet" in word else None,
        decimal=_decimal_mark(word["decimal"]) if "decimal" in word else None,
        separator=_separator(word["separator"]) if "separator" in word else None,
        header=_header(scope, word["header"]) if "header" in word else None,
    )


def data_used(dataset: Dataset) -> DataUsed:
    table, examples = dataset.table, dataset.examples
    positive = None if dataset.positive is None else examples.classes[dataset.positive]
    target = examples.target.name
    return DataUsed(
        table.name, len(table), len(table.columns), target, positive, table.origins, dataset.notices
    )


def unlabelled_data_used(table: Table) -> DataUsed:
    return DataUsed(table.name, len(table), len(table.columns), None, None, table.origins)


def _decimal_mark(word: Word) -> DecimalMark:
    if word.keyword not in DECIMAL_MARKS:
        hint = Message("common.choices", names=["decimal comma", "decimal point"])
        raise user_error(Message("engine.data.no_mark", word=word.text), hint, word.location)
    return DECIMAL_MARKS[word.keyword]


def _separator(word: Word) -> str:
    separator = SEPARATORS.get(word.keyword, word.text)
    if len(separator) != 1 or not separator.isascii() or separator.isalnum() or separator == '"':
        hint = Message("common.choices", names=['separator ";"', 'separator ","', "separator tab"])
        raise user_error(Message("engine.data.no_separator", word=word.text), hint, word.location)
    return separator


def _header(scope: Scope, word: Word) -> int:
    return 0 if word.keyword in ("none", "no") else literals.integer(scope, word)
