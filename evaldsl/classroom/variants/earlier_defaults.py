"""Keeps the default tests and intervals under which a class was dealt in format 1."""

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.classroom.variants.store import DEFAULTS, VariantStore
from evaldsl.diagnostics import Message
from evaldsl.engine.plan import ComparePairs, ScriptKey
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.language import nodes
from evaldsl.results.records import Comparison, Estimate
from evaldsl.stats.measures import MEASURES


def as_dealt(assignment: Assignment, store: VariantStore | None) -> tuple[Assignment, list[Message]]:
    """Return the assignment with the earlier default stated in each statement that needs it, and notes."""
    statements = list(assignment.script.statements)
    unstated = {
        position: each.node
        for position, each in enumerate(statements)
        if isinstance(each.node, nodes.Compare | nodes.Test) and "method" not in each.node.clauses
    }
    if not (store and store.defaults < DEFAULTS and store.variants and unstated):
        return assignment, []
    solved, notes = assignment.solved_variant(VariantSampler(None, store.variants[0].dealt)), []
    for position, node in unstated.items():
        earlier = _earlier_test if isinstance(node, nodes.Compare) else _earlier_interval
        if method := earlier(solved, position):
            statement = statements[position]
            head, value = (nodes.Word(text, statement.location) for text in ("method", method))
            clauses = {**node.clauses, "method": nodes.Clause(head, (value,))}
            statements[position] = statement._replace(node=node._replace(clauses=clauses))
            notes.append(Message("regrading.earlier_default", line=statement.line, method=method))
    if not notes:
        return assignment, []
    return Assignment(assignment.script._replace(statements=tuple(statements)), assignment.environment), notes


def _earlier_interval(solved: SolvedVariant, position: int) -> str | None:
    """Return the interval that a test used to default to, if a question asks for bounds that follow it."""
    test = solved.plan.steps[position].action
    keys = [question.key for question in solved.questions if question.test is test]
    if any(isinstance(key, ScriptKey) for key in keys):
        return None  # The students' scripts would have to state the method too.
    results = [key.asked.result for key in keys if isinstance(key, Key) and "bounds" in key.asked.keys]
    methods = [each.interval.method for each in results if isinstance(each, Estimate) and each.interval]
    return "adjusted" if "final-model" in methods else None


def _earlier_test(solved: SolvedVariant, position: int) -> str | None:
    """Return the test that a comparison used to default to, if a question needs it and it has changed."""
    action, results = solved.plan.steps[position].action, solved.entries[position].results
    changed = [each for each in results if isinstance(each, Comparison) and each.method == "influence"]
    if not changed or not isinstance(action, ComparePairs):
        return None
    compared = (solved.entries[address.step].results[address.result] for address in action.groups[0])
    designs = [each.design for each in compared if isinstance(each, Estimate)]
    measure = MEASURES[changed[0].measure]
    if not any(design.trained and design.resampled for design in designs):
        return "delong" if measure.is_auc else "bootstrap"
    has_no_folds = designs[0].kind.leaves_one_out and not measure.is_row_mean
    return "adjusted-mcnemar" if measure.needs in ("errors", "costs") or has_no_folds else "corrected-t"
