"""Finds the catalogue keys that the source code cannot produce.

A key is used if it is a string literal, or if an f-string such as `f"report.column.{name}"` gives it when
each hole is filled with a word of the code. The words must come from the f-string's own module or from a
module that imports it, except in the tables of `FILLED_FROM_RECORDS`.
"""

import ast
import re
from functools import cache
from typing import NamedTuple

from evaldsl.diagnostics.catalogue import LOCALES

# The last part of these keys is a field of a record, such as `interval.side`, so any module may define it.
FILLED_FROM_RECORDS = (
    "feedback.verdict.", "measures.", "methods.", "report.caption.intervals_", "report.claim.",
    "report.design.", "report.symbols.", "report.type.", "report.use.", "sheets.form.", "sheets.given.",
    "sheets.value.", "slips.", "stats.undefined.", "steps.", "summary.column.",
    "ui_write.format.", "ui_write.kind.", "ui_write.state.",
)  # fmt: skip
# These keys are reached in ways that this analysis does not follow.
KNOWN_USED = (
    "common.and", "common.or",
    "report.design.holdout_stratified", "report.design.holdout_ordered", "report.design.kfold_unstratified",
    *(f"score_charts.{curve}.{axis}" for curve in ("roc", "pr", "lift", "calibration", "decision")
      for axis in "xy"),
)  # fmt: skip
SECTIONS = {path.stem for path in (LOCALES / "en").glob("*.toml")}
HOLE = None


class Vocabulary(NamedTuple):
    """The string and integer literals of some modules, and their f-strings as tuples of text and `HOLE`."""

    words: frozenset
    templates: frozenset


def template_of(node):
    """Return the parts of an f-string or of a sum of two operands."""
    parts = node.values if isinstance(node, ast.JoinedStr) else (node.left, node.right)
    return tuple(str(part.value) if isinstance(part, ast.Constant) else HOLE for part in parts)


def is_key_template(template):
    section, dot, _ = (template[0] or "").partition(".")
    return bool(dot) and section in SECTIONS


class Module:
    def __init__(self, path):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        f_strings = [node for node in nodes if isinstance(node, ast.JoinedStr) and node.values]
        sums = [node for node in nodes if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)]
        fragments = {part for node in f_strings for part in node.values}
        literals = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in fragments)
        self.words = {str(value) for value in literals if type(value) in (str, int)}
        self.templates = {
            template
            for template in map(template_of, f_strings + sums)
            if re.fullmatch(r"[\w.-]*[a-z][\w.-]*", "".join(filter(None, template)))
        }
        self.name = ".".join(path.relative_to(LOCALES.parents[1]).with_suffix("").parts)
        imports = [node for node in nodes if isinstance(node, ast.ImportFrom)]
        self.imports = {node.module for node in imports}
        self.imports |= {f"{node.module}.{alias.name}" for node in imports for alias in node.names}


def vocabulary_of(modules):
    return Vocabulary(
        frozenset(word for module in modules for word in module.words),
        frozenset(each for module in modules for each in module.templates if not is_key_template(each)),
    )


MODULES = [Module(path) for path in LOCALES.parent.rglob("*.py")]
PACKAGE = vocabulary_of(MODULES)


@cache
def key_templates():
    """Return each f-string that starts with the name of a section, with the vocabulary near it."""
    found = []
    for module in MODULES:
        nearby = vocabulary_of([module, *(other for other in MODULES if module.name in other.imports)])
        found += [(template, nearby) for template in module.templates if is_key_template(template)]
    return found


def can_give(template, text, vocabulary):
    """Whether the template gives the text when its holes are filled from the vocabulary."""
    if not template:
        return not text
    first, rest = template[0], template[1:]
    if first is not HOLE:
        return text.startswith(first) and can_give(rest, text[len(first) :], vocabulary)
    return any(
        can_give(rest, text[end:], vocabulary) and is_word(text[:end], vocabulary)
        for end in range(len(text) + 1)
    )


def is_word(text, vocabulary):
    """A word is a literal, or an f-string such as `f"{system}_roster"` filled with any module's literals."""
    literals = Vocabulary(PACKAGE.words, frozenset())
    return text in vocabulary.words or any(can_give(each, text, literals) for each in vocabulary.templates)


def is_built(key, template, nearby):
    return can_give(template, key, PACKAGE if key.startswith(FILLED_FROM_RECORDS) else nearby)


def unused(keys):
    return [
        key
        for key in keys
        if key not in PACKAGE.words
        and key not in KNOWN_USED
        and not any(is_built(key, template, nearby) for template, nearby in key_templates())
    ]


def unmatched_templates(keys):
    return [
        template
        for template, nearby in key_templates()
        if not any(is_built(key, template, nearby) for key in keys)
    ]
