"""Checks a model's options, and expands lists of values into several models."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from evaldsl.diagnostics import Message, suggestion, user_error
from evaldsl.engine.checker import literals
from evaldsl.engine.checker.scope import Scope, abandon_statement
from evaldsl.engine.declarations import Options
from evaldsl.language import nodes, number_literals
from evaldsl.language.nodes import Word
from evaldsl.learners.filtered import FilterOptions, split_options
from evaldsl.learners.registry import OTHER_SPELLINGS, BuiltinLearner
from evaldsl.runtime import limits

DECIDE = "decide"
BOOLEANS = {"yes": True, "true": True, "no": False, "false": False}


def decides_by_cost(options: Sequence[nodes.Option]) -> bool:
    for name, (value, *_), listed, _ in options:
        if name.keyword == DECIDE:
            if listed or not isinstance(value, Word) or value.keyword != "cost":
                raise user_error(Message("engine.model.decide"), None, name.location)
            return True
    return False


def expand_options(
    scope: Scope, options: Sequence[nodes.Option], builtin: BuiltinLearner | None
) -> Iterator[tuple[str, Options, Options, tuple[Options, ...]]]:
    """Yield each declared model's name suffix, its options, those that a list varies, and its candidates.

    If `builtin` is None, the learner is a library's, and its options may be any literals.
    """
    listed: dict[str, list[object]] = {}
    tuned: dict[str, list[object]] = {}
    fixed: dict[str, object] = (
        {name: option.default for name, option in builtin.options.items()} if builtin else {}
    )
    valid = 0
    for option in options:
        with scope.collect_errors(option.name.location):
            if option.name.keyword != DECIDE:
                typed = None if option.name.text.startswith("-") else builtin  # Weka checks its own flags.
                is_ours = typed or option.name.keyword in FilterOptions._fields
                name = option.name.keyword if is_ours else option.name.text
                found = _values(scope, option, typed)
                if option.listed:
                    (tuned if option.tuned else listed)[name] = found
                else:
                    fixed[name] = found[0]
            valid += 1
    if valid < len(options):
        abandon_statement()
    if prod(map(len, [*listed.values(), *tuned.values()])) > limits.MODELS:
        raise user_error(Message("engine.model.too_many", limit=limits.MODELS))
    candidates = tuple(_combinations(tuned)) if tuned else ()
    for chosen in _combinations(listed):
        suffix = "".join(f"_{name.lstrip('-')}{_name_suffix(value)}" for name, value in chosen.items())
        yield suffix, fixed | chosen, chosen, candidates


def _combinations(lists: dict[str, list[object]]) -> Iterator[dict[str, object]]:
    return (dict(zip(lists, values, strict=True)) for values in product(*lists.values()))


def _name_suffix(value: object) -> str:
    if isinstance(value, tuple):
        return "x".join(map(_name_suffix, value))
    if isinstance(value, bool):
        return "_yes" if value else "_no"
    text = "".join(sign if sign.isalnum() or sign == "-" else "_" for sign in str(value))
    return text if isinstance(value, int | float) else f"_{text}"


def _values(scope: Scope, option: nodes.Option, builtin: BuiltinLearner | None) -> list[object]:
    name = option.name
    is_filter = name.keyword in FilterOptions._fields
    if builtin and name.keyword not in builtin.options and not is_filter:
        cause = Message("engine.model.no_option", option=name.text)
        if name.keyword == "threshold":
            raise user_error(cause, Message("thresholds.example"))
        if OTHER_SPELLINGS.get(name.keyword, "").partition("=")[0] in builtin.options:
            raise user_error(cause, Message("common.did_you_mean", name=OTHER_SPELLINGS[name.keyword]))
        raise user_error(cause, suggestion(name.text, [*builtin.options, DECIDE, *FilterOptions._fields]))
    given = _with_ranges_expanded(option) if option.listed else option.values
    if is_filter:
        found = [_filter_value(scope, name, value, builtin is None) for value in given]
    elif builtin:
        found = [_builtin_value(scope, name, value, builtin) for value in given]
    else:
        found = [_library_value(scope, value) for value in given]
    if len(set(map(repr, found))) < len(found):
        raise user_error(Message("engine.model.repeated_value", option=name.text), Message("syntax.keep_one"))
    return found


def _with_ranges_expanded(option: nodes.Option) -> Iterator[nodes.OptionValue]:
    """Yield the option's values, with the whole numbers from A to B in place of `A..B`."""
    count = 0
    for value in option.values:
        ends = isinstance(value, Word) and value.form == "bare" and number_literals.range_ends(value.text)
        if not isinstance(value, Word) or not ends:
            yield value
            continue
        first, last = map(number_literals.parse_integer, ends)
        if first is None or last is None or first > last or value.percent:
            cause = Message("filters.bad_range", word=value.typed)
            raise user_error(cause, Message("filters.range_example"), value.location)
        if (count := count + last - first + 1) > limits.MODELS:
            raise user_error(Message("engine.model.too_many", limit=limits.MODELS), None, value.location)
        yield from (value._replace(text=str(number)) for number in range(first, last + 1))


def _filter_value(scope: Scope, name: Word, value: nodes.OptionValue, is_library: bool) -> object:
    """Read a value of `discretize` or `select`. A pipeline's step may have the same name."""
    if is_library and split_options({name.keyword: (literal := _library_value(scope, value))})[1]:
        return literal
    is_discretize = name.keyword == "discretize"
    if isinstance(value, Word):
        if BOOLEANS.get(value.keyword) is False:
            return False
        if is_discretize and value.keyword == "mdl":
            return "mdl"
        if not value.text.isalpha() or value.form == "placeholder" or value.text in scope.variables:
            least, most = (2, limits.BINS) if is_discretize else (1, limits.COLUMNS)
            return literals.integer(scope, value, least, most)
    examples = [f"{name.keyword}={each}" for each in (("10", "mdl", "no") if is_discretize else ("3", "no"))]
    cause = Message("filters.bad_value", option=name.text)
    raise user_error(cause, Message("common.choices", names=examples), name.location)


def _builtin_value(scope: Scope, name: Word, value: nodes.OptionValue, builtin: BuiltinLearner) -> object:
    default, least, most, _ = builtin.options[name.keyword]
    if not isinstance(value, Word):
        cause = Message("engine.model.round_list", option=name.text)
        raise user_error(cause, Message("engine.model.square_list", option=name.text))
    if isinstance(default, bool):
        if value.keyword not in BOOLEANS:
            hint = Message("common.choices", names=["yes", "no"])
            cause = Message("engine.model.not_truth", option=name.text, word=value.text)
            raise user_error(cause, hint, value.location)
        return BOOLEANS[value.keyword]
    if isinstance(default, int):
        return literals.integer(scope, value, int(least), int(most))
    number = float(literals.number(scope, value))
    if not least <= number <= most:
        cause = Message("engine.model.out_of_range", option=name.text, least=least, most=most)
        raise user_error(cause, None, value.location)
    return number


def _library_value(scope: Scope, value: nodes.OptionValue) -> object:
    if not isinstance(value, Word):
        return tuple(_library_value(scope, item) for item in value)
    word = literals.substituted(scope, value)
    if word.form == "quoted":
        return word.text
    if number_literals.parse_fraction(word.text) is not None or word.percent or word.text in scope.variables:
        number = literals.number(scope, word)
        is_whole = number.denominator == 1 and not word.percent and "." not in word.text
        return int(number) if is_whole else float(number)
    return None if word.keyword == "none" else BOOLEANS.get(word.keyword, word.text)
