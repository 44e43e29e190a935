"""Marks a `script like` question by comparing its tests with the key's. The answer is never run."""

import re
from collections.abc import Hashable
from functools import lru_cache
from pathlib import PureWindowsPath
from typing import Any

from evaldsl.classroom.grading.marks import Mark, to_review
from evaldsl.diagnostics import Diagnostic, Message, normalize_name
from evaldsl.engine import plan
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.checker.driver import check_leniently
from evaldsl.engine.checker.literals import clause_words
from evaldsl.engine.declarations import LearnerSpec, ModelDeclaration
from evaldsl.language import nodes
from evaldsl.language.parser import parse
from evaldsl.language.statement_kinds import kind_of


@lru_cache(maxsize=64)  # Many students of a class write the same short script.
def parse_answer(text: str, first_line: int = 1) -> nodes.Script:
    """Parse an answer, ignoring the Markdown fences or backticks in which code is often pasted."""
    return parse(re.sub(r"(?m)^[ \t]*```\w*[ \t]*$|\A`+|`+\Z", "", text), "", first_line)


def review_reason(fault: Diagnostic) -> Message:
    return Message(
        "marking.doubt.fault", line=(fault.location and fault.location.line) or 1, cause=fault.message
    )


def seed_matters(test: plan.Test) -> bool:
    return test.seed_stated and test.strategies[0].is_random


def mark_script(text: str, key: plan.ScriptKey) -> Mark:
    script = parse_answer(text)
    statements = tuple(s for s in script.statements if kind_of(s.node).defines_test)
    checked, faults = check_leniently(script._replace(statements=statements), Environment(restricted=True))
    if faults:
        return to_review(review_reason(faults[0]))
    tests = [
        plan.ScriptKey(step.action, statement.node)
        for step, statement in zip(checked.steps, statements, strict=True)
        if isinstance(step.action, plan.Test) and isinstance(statement.node, nodes.Test)
    ]
    if not tests:
        return Mark("wrong", remarks=(Message("marking.script.no_test"),))
    wanted = _aspects(key, key)
    gaps = [[name for name, value in _aspects(test, key).items() if value != wanted[name]] for test in tests]
    if not all(gaps):
        return Mark("right")
    alike = [test for test, gap in zip(tests, gaps, strict=True) if gap == ["learners"]]
    if wanted["learners"] <= {_learner(model) for test, _ in alike for model in test.models}:
        return to_review(Message("marking.doubt.other_learners"))
    aspects = [Message(f"marking.script.{name}") for name in min(gaps, key=len)]
    return Mark("wrong", remarks=(Message("marking.script.differs", aspects=aspects),))


def _aspects(written: plan.ScriptKey, key: plan.ScriptKey) -> dict[str, Any]:
    """Return the properties of a test to compare. The last three count only if the key states them."""
    (test, node), named = written, key.node.clauses
    first, asked = test.strategies[0], test.interval
    options = {
        "confidence": asked.confidence,
        "method": asked.method,
        "upper": asked.side,
        "lower": asked.side,
    }
    subject = node.strategy.values[0].text if first.argument in ("table", "column") else ""
    return {
        "strategy": (first.name, first.manner, normalize_name(PureWindowsPath(subject).stem)),
        "size": {(each.folds, each.share) for each in test.strategies},
        "repeats": first.repeats,
        "seed": first.seed if seed_matters(key.test) else None,
        "learners": {_learner(model) for model in test.models},
        "interval": [value for name, value in options.items() if name in named],
        "curve": _canonical(node.clauses.get("curve")) if "curve" in named else None,
        "subgroups": set(map(_canonical, clause_words(node.clauses, "by"))) if "by" in named else None,
    }


def _learner(model: ModelDeclaration) -> Hashable:
    spec = model.spec
    if not isinstance(spec, LearnerSpec):
        return _canonical(spec), model.by_cost, model.threshold
    tuned, ignored = (frozenset(map(_canonical, each)) for each in (spec.tuned, spec.ignore))
    options = _canonical(spec.options), tuple((spec.weka_flags or "").split())
    return spec.learner, options, tuned, ignored, model.by_cost, model.threshold


def _canonical(part: Any) -> Hashable:
    """Return a hashable form of a syntax node that ignores its location, letter case and accents."""
    if isinstance(part, nodes.Word):
        return normalize_name(part.typed)
    if isinstance(part, nodes.Statement):
        return _canonical(part.node)
    if isinstance(part, nodes.Rule):
        return _canonical(part.condition), _canonical(part.label)
    if hasattr(part, "items"):
        return frozenset((name, _canonical(value)) for name, value in part.items())
    plain: Hashable = tuple(map(_canonical, part)) if isinstance(part, tuple | list) else part
    return plain
