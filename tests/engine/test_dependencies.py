"""The checker's record of dependencies, and the shortcuts for variants that rely on it."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaldsl import EvaldslError
from evaldsl.engine import interpreter
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.checker.driver import check
from evaldsl.engine.table_cache import TableCache
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.evaluation.thread_executor import ThreadExecutor
from evaldsl.language.parser import parse

VARIABLES = """vary e from 5 to 30; vary f from 5 to 30; vary c from 80 to 99; vary s from 1 to 999
vary k from 1 to 5; vary w from 2 to 9; vary t from 66 to 84; vary h from 20 to 50; vary n from 2 to 5
data weather.numeric; model bayes
"""
# Each snippet is valid after any others. `@` becomes its position, which keeps names distinct.
SNIPPETS = [
    "seed s",
    "seed 3",
    "vary seed",
    "confidence c",
    "confidence 90",
    "measure kappa, recall",
    "data weather.numeric",
    "data weather.numeric; vary sample 12",
    "data weather.numeric; vary sample 13; vary sample 12",
    'data """\ntemperature,play\n{t},yes\n60,no\n70,yes\n75,no\n80,yes\n85,no\n90,yes\n95,no\n"""',
    "reset; model majority",
    "reset; model oner; cost actual yes predicted no = w",
    "model near@ = knn k=k",
    "model listed@ = knn k=[k, 7]",
    "reset; rule temperature < t -> yes; otherwise no",
    "test kfold 3",
    "test kfold n",
    "test holdout {h}%",
    "model a@ = majority; model b@ = knn; test kfold 4 with a@, b@; compare; require b@.error < {h}%",
    "model a@ = oner; model b@ = knn k=k; test kfold 4 with a@, b@; test loo with a@; compare a@ b@",
    "given g@ = e errors in 100",
    "vary x@ from e to 40; given g@ = x@ errors in 100; given h@ = 20 errors in 90; compare g@ h@",
    "given g@ = e errors in 100; given h@ = f errors in 80; require g@.error < h@.error",
    'given g@ = confusion """\nactual yes no\nyes {e} 4\nno {f} 50\n"""',
    'given g@ = errors """\nset A B\np {e} 9\nq 12 {f}\nr 31 40\ns 7 8\n"""; compare',
    "plan margin {w}%",
    "describe data",
    "test kfold 3; show classes; hide matrix",
    'note "There are {e} errors."',
    'given g@ = e errors in 100; note "See {g@}"',
    'table """\nerrors,rows\n{e},100\n"""',
]
scripts = st.lists(st.sampled_from(SNIPPETS), min_size=2, max_size=7).map(
    lambda snippets: (
        VARIABLES
        + "\n".join(snippet.replace("@", str(position)) for position, snippet in enumerate(snippets))
        + "\ntest kfold 2"
    )
)


def outputs(script, sampler, cache=None, tables=None):
    """Return the plan, and for each step a text that shows all its results."""
    plan = check(script, Environment(sampler=sampler, tables=tables), cache)
    entries = interpreter.run(plan, ThreadExecutor(1)).entries
    return plan, [repr((entry.passage, entry.data, entry.notices, entry.results)) for entry in entries]


def draws_of(text):
    plan = check(parse(text, "t.eval"), Environment())
    return plan.dependencies[-1].draws


@settings(max_examples=60)
@given(scripts, st.integers(0, 999))
def test_a_step_changes_only_with_the_draws_that_it_depends_on(text, seed):
    script, random = parse(text, "t.eval"), Random(seed)
    first = VariantSampler(random)
    plan, before = outputs(script, first)
    for draws in sorted({each.draws for each in plan.dependencies}, key=sorted):
        steps = [i for i, each in enumerate(plan.dependencies) if each.draws == draws]
        if any(plan.steps[i].action or plan.steps[i].entry.passage for i in steps):
            _, after = outputs(script, VariantSampler(random, {name: first.dealt[name] for name in draws}))
            assert [after[i] for i in steps] == [before[i] for i in steps]


@given(scripts, st.integers(0, 999))
def test_reusing_the_checks_of_another_variant_changes_nothing(text, seed):
    script, cache, tables = parse(text, "t.eval"), {}, TableCache()
    check(script, Environment(tables=tables), cache)
    reused_plan, reused = outputs(script, VariantSampler(Random(seed)), cache, tables)
    fresh_plan, fresh = outputs(script, VariantSampler(Random(seed)))
    assert reused == fresh
    assert reused_plan.dependencies == fresh_plan.dependencies
    assert [step.entry for step in reused_plan.steps] == [step.entry for step in fresh_plan.steps]


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("given A = e errors in 100", {"e"}),
        ("given A = e errors in 100; given B = 9 errors in 100", set()),
        (
            "given A = e errors in 99; given B = f errors in 99; given D = k errors in 9; compare A B",
            {"e", "f"},
        ),
        ("seed s; confidence c; seed 1; test kfold 3", {"c"}),
        ("vary seed; vary sample 10; model knn k=k; test kfold n", {"seed 1", "sample 1", "k", "n"}),
        ("vary sample 10; test kfold n; data weather.nominal; test loo", set()),
        ("vary x from e to 40; given A = x errors in 100", {"e", "x"}),
    ],
)
def test_a_step_depends_on_no_more_than_it_uses(statements, expected):
    assert draws_of(VARIABLES + statements) == expected


def test_a_step_names_the_earlier_steps_that_it_uses():
    plan = check(
        parse("seed 2; data weather.nominal; note 'x'; model oner; test loo", "t.eval"), Environment()
    )
    assert plan.dependencies[-1].steps == {0, 1, 3}


def test_a_missing_draw_is_reported_at_its_statement_when_checks_are_reused():
    script, cache = parse("vary e from 1 to 9\nvary f from 1 to 9\ngiven A = f errors in 9", "t.eval"), {}
    check(script, Environment(), cache)
    with pytest.raises(EvaldslError, match=r"t.eval:2.*does not match the variants"):
        check(script, Environment(sampler=VariantSampler(None, {"e": ["1"]})), cache)


LAYOUTS = [
    "actual yes no\nyes {a} {b}\nno {c} {d}",
    "     yes  no\nyes  {a}  {b}\nno   {c}  7",
    "predicted\tno\tyes\nyes\t{a}\t{b}\nno\t{c}\t{a}",
    "| actual | yes | no |\n|---|---|---|\n| yes | {a} | {b} |\n| no | {c} | {d} |",
    "actual 0 1\n0 {a} {b}\n1 {c} {d}",
    "actual,yes,no\nyes, {a} , {b}\nno, {c} , {d}",
    "actual yes no total\nyes {a} {b} {c}\nno 0 0 0",
    "a b <-- classified as\n{a} {b} | a = yes\n{c} {d} | b = no",
    "actual {a} no\n{a} {b} {c}\nno {d} 1",
    "actual yes no\nyes {a}0 {b}\nno {c} {d}",
]


@settings(max_examples=150)
@given(
    st.sampled_from(LAYOUTS), st.lists(st.sampled_from([-1, 0, 1, 2, 17, 100, 1234]), min_size=4, max_size=4)
)
def test_a_matrix_of_variables_is_read_as_if_their_values_were_typed(layout, counts):
    def matrix(table):
        ranges = "".join(f"vary {name} from {count} to {count}\n" for name, count in values.items())
        try:
            plan = check(parse(f'{ranges}given g = confusion """\n{table}\n"""', "t.eval"), Environment())
        except EvaldslError as error:
            return [fault.message.key for fault in error.faults]
        estimate = plan.steps[-1].action.compute()
        return estimate.classes, estimate.confusion

    values = dict(zip("abcd", counts, strict=True))
    assert matrix(layout) == matrix(layout.format(**values))
