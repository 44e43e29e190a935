"""Decides whether a model with a Weka name or Weka's flags is a built-in learner, or runs in Weka."""

import re
from functools import partial
from typing import NamedTuple

from evaldsl.diagnostics import Message, user_error
from evaldsl.engine.checker import literals
from evaldsl.engine.checker.scope import Scope
from evaldsl.language import nodes
from evaldsl.language.nodes import Word
from evaldsl.learners.base import Learner
from evaldsl.learners.registry import BuiltinLearner

# The Explorer prints these defaults of IBk, and the built-in learner behaves the same.
_DEFAULT_FLAGS = {
    "IBk": (
        "-W 0",
        r'-A "weka.core.neighboursearch.LinearNNSearch -A \"weka.core.EuclideanDistance -R first-last\""',
    )
}
_NUMBER = r"-?\d*\.?\d+(?:[eE]-?\d+)?"
_ITEM = rf"(?:{_NUMBER}\.\.)?{_NUMBER}"
_LISTED_FLAG = re.compile(
    rf"(?<!\S)(?P<flag>-[A-Za-z][\w-]*)\s+(?P<best>best\s+)?"
    rf'(?P<values>{_NUMBER}\.\.{_NUMBER}|\[\s*{_ITEM}(?:\s*,\s*{_ITEM})*\s*\])(?![^\s"\\])'
)
"""A flag with a range or a list of numbers, which Weka's own syntax does not have."""
_TYPESET_DASH = re.compile(r"(?<!\S)[–−](?=\w)")


class ConfiguredLearner(NamedTuple):
    """A learner once its flags have been read."""

    learner: BuiltinLearner
    options: tuple[nodes.Option, ...]
    flags: str | None = None
    """The flags that it is given in Weka, or None if it does not run there."""


def read_flags(
    scope: Scope, node: nodes.LearnerModel, builtin: BuiltinLearner | None, name: str
) -> ConfiguredLearner:
    """Read the flags of the Weka classifier `name`, as options of its built-in learner if it has them all."""
    for option in node.options:
        if option.name.text.startswith("-"):  # Such a name would pass for a flag with a list of values.
            raise user_error(
                Message("engine.model.no_option", option=option.name.text), None, option.name.location
            )
    flags = _TYPESET_DASH.sub("-", literals.table_text(scope, node.flags)) if node.flags else ""
    listed = _listed_flags(node.flags._replace(text=flags)) if node.flags else {}
    with_listed = (*node.options, *listed.values())
    if builtin is None:
        return ConfiguredLearner(
            BuiltinLearner(name, name, partial(_in_weka, name, flags, None)), with_listed, flags
        )
    for option in node.options:
        if (known := builtin.options.get(option.name.keyword)) and known.flag in flags.split():
            cause = Message("weka.twice", option=option.name.text, flag=known.flag)
            raise user_error(cause, Message("syntax.keep_one"), option.name.location)
    options = _as_options(builtin, node.flags._replace(text=flags), listed) if node.flags else []
    if options is not None:
        return ConfiguredLearner(builtin, (*node.options, *options))
    in_weka = builtin._replace(constructor=partial(_in_weka, name, flags, builtin), as_weka={})
    return ConfiguredLearner(in_weka, with_listed, flags)


def _listed_flags(flags: Word) -> dict[str, nodes.Option]:
    """Return each flag that has several values as an option, whose name is the flag."""
    options = {}
    for match in _LISTED_FLAG.finditer(flags.text):
        if match["flag"] in options:
            raise user_error(Message("weka.listed_twice", flag=match["flag"]), None, flags.location)
        values = tuple(Word(each.strip(), flags.location) for each in match["values"].strip("[]").split(","))
        options[match["flag"]] = nodes.Option(
            Word(match["flag"], flags.location), values, True, bool(match["best"])
        )
    return options


def _as_options(
    builtin: BuiltinLearner, flags: Word, listed: dict[str, nodes.Option]
) -> list[nodes.Option] | None:
    text = " ".join(["", *_LISTED_FLAG.sub(r"\g<flag> listed", flags.text).split(), ""])
    for default in _DEFAULT_FLAGS.get(builtin.weka_name, ()):
        text = text.replace(f" {default} ", " ", 1)
    unused = {option.flag: name for name, option in builtin.options.items()}
    words, options = iter(text.split()), []
    for flag in words:
        if (name := unused.pop(flag, None)) is None:
            return None
        value = "no" if isinstance(builtin.options[name].default, bool) else next(words, None)
        if value is None:
            return None
        option, given = (Word(each, flags.location) for each in (name, value))
        options.append(listed.get(flag, nodes.Option(option, (given,)))._replace(name=option))
    return options


def _in_weka(name: str, flags: str, builtin: BuiltinLearner | None, /, **options: object) -> Learner:
    from evaldsl.learners.weka_adapter.learner import weka_learner

    own = [
        option.flag if isinstance(option.default, bool) else f"{option.flag} {options[key]}"
        for key, option in (builtin.options.items() if builtin else ())
        if options[key] != option.default
    ]
    flags = _LISTED_FLAG.sub(lambda match: f"{match['flag']} {options[match['flag']]}", flags)
    return weka_learner(name, " ".join([*own, flags]))
