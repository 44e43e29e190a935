import random

import pytest

from evaldsl.runtime import limits
from tests.fuzz.fuzz_scripts import SCRIPTS, mutated, outcome, write_inputs
from tests.scripts import faults, run

WEATHER = "data weather.nominal; model majority; model oner\n"
SCORES = 'data """\nc s big p\na 0.9 5 a\nb 0.2 -3 z\na ? 1 a\nb 0.1 0 b\n""" target c'

# The second line of a script, the fault that it has, and words that the fault must hold.
ON_WEATHER = [
    ("rule outlok=rainy -> yes; test all", "2:6 data.no_column", "did you mean `outlook`"),
    ("rule outlook=rany -> yes; test all", "2:14 data.no_label", "`rainy`"),
    ("rule outlook=rainy -> yess; test all", "2:23 data.no_class", "`yes`"),
    ("model tree -1=[1, 2]; test loo", "2:12 engine.model.no_option", "`-1`"),
    ("rule outlook>3 -> yes; test all", "2:6 rules.no_order", "`sunny`"),
    ("rule play=yes -> yes; test all", "2:6 engine.model.reads_target", "target"),
    (
        "rule outlook=rainy -> yes; rule outlook=sunny -> no; test all",
        "2:1 rules.uncovered",
        "row 3, which has `outlook=overcast`",
    ),
    ("otherwise yes; otherwise no; test all", "2:16 engine.model.two_defaults", "reset"),
    ("model majority; test loo", "2:7 engine.name.taken", "model other = majority"),
    ("model a.b = tree; test loo", "2:7 engine.name.dotted", "`a_b`"),
    ("test loo as by", "2:13 engine.name.reserved", "keyword"),
    ("model treee; test loo with treee", "2:7 engine.model.no_learner", "`tree`"),
    ("model SVM; test loo", "2:7 engine.model.no_learner", "sklearn.SVC"),
    ("model os.system; test loo", "2:7 engine.model.no_learner", "sklearn"),
    ("model knn kk=3; test loo", "2:11 engine.model.no_option", "`k`"),
    ("model knn k=0; test loo", "2:13 engine.number.too_small", "at least 1"),
    ("model knn k=2.5; test loo", "2:13 engine.number.not_whole", "2.5"),
    ("model knn k=(1, 3); test loo", "2:11 engine.model.round_list", "square"),
    ("model knn k=[3, 3]; test loo", "2:11 engine.model.repeated_value", "twice"),
    ("model tree pruned=maybe; test loo", "2:19 engine.model.not_truth", "`yes` or `no`"),
    ("model tree confidence_factor=25; test loo", "2:30 engine.model.out_of_range", "between"),
    ("model tree ignore wind; test loo", "2:19 data.no_column", "`windy`"),
    ("model bayes decide=cost; test loo", "2:7 engine.model.no_costs", "cost actual"),
    ("cost actual si predicted no = 2; test loo", "2:13 data.no_class", "`yes`"),
    (
        "cost actual no predicted yes = 2; cost actual NO predicted yes = 3; test loo",
        "2:47 engine.cost_twice",
        "reset",
    ),
    ("test kfold 1", "2:12 engine.number.too_small", "at least 2"),
    ("test kfold 1.000", "2:12 engine.number.not_whole", "thousands"),
    ("test holdout 34", "2:14 engine.number.not_inner_share", "`34%`"),
    ("test holdout 100%", "2:14 engine.number.not_inner_share", "below 1"),
    ("test loo repeat 2", "2:10 engine.test.no_chance", "same results"),
    ("test holdout 34% ordered repeat 2", "2:26 engine.test.no_chance", "holdout ordered"),
    ("test kfold 3 ordered", "2:14 engine.not_for", "`kfold`"),
    ("test resubstitution curve 3", "2:21 engine.not_for", "`curve`"),
    ("test loo confidence 5", "2:21 engine.number.level", "confidence 95"),
    ("test loo confidence 100", "2:21 engine.number.level", "below 100%"),
    ("test loo method wilsom", "2:17 engine.no_method", "`wilson`"),
    ("test holdout 34% method t", "2:25 engine.method_needs_folds", "`wald`"),
    ("test loo with tree", "2:15 engine.model.unknown", "`model tree`"),
    ("test all", "2:6 engine.test.nothing_fixed", "kfold"),
    ("model knn k=best [1, 2, 3]; test kfold 10 repeat 10000", "2:40 engine.test.too_many_fits", "1,600,000"),
    (f"model knn k={list(range(1, 100))}\ntest loo; compare", "3:11 engine.compare.too_many", "5,050"),
    (f"model knn k={list(range(1, 1002))}; test loo", "2:1 engine.model.too_many", "1,000"),
    ("model C4.5; test loo", "2:7 engine.model.no_learner", "`J48`"),
    ("model J48 unpruned=true; test loo", "2:11 engine.model.no_option", "`pruned=no`"),
    ("test loo; compare by sensitivty", "2:22 engine.compare.no_measure", "`recall`"),
    ("seed 99999999999999999999; test loo", "2:6 engine.number.too_large", "4,611,686,018,427,387,904"),
    ("compare", "2:1 engine.compare.nothing", "test"),
    ("test loo with oner; compare", "2:21 engine.compare.one_only", "two"),
    ("test loo; compare by eror", "2:22 engine.compare.no_measure", "`error`"),
    (
        "test loo with oner; test loo with majority; compare oner majority",
        "2:45 engine.compare.apart",
        "one `test`",
    ),
    (
        "test loo; cost actual no predicted yes = 2; compare",
        "2:45 engine.compare.no_costs",
        "before the test",
    ),
    ("test loo as t; require u.oner.error < 1", "2:24 engine.reference.unknown", "`t`"),
    ("test loo as t; require t.error < 1", "2:24 engine.reference.which", "`majority` or `oner`"),
    ("test loo as t; require t.oner.eror < 1", "2:31 engine.reference.no_key", "`error`"),
    ("test loo as t; require t.oner.interval < 1", "2:24 engine.reference.not_number", "interval.high"),
    ("test loo as t; require t.oner.error.low < 1", "2:37 engine.reference.no_parts", "`low`"),
    ("test loo as t; require t.oner.accuracy > 75", "2:42 engine.reference.is_fraction", "`75%`"),
    ("test holdout 34% as t; require t.oner.intervals.t.low < 1", "2:49 engine.reference.no_key", "`wald`"),
    ('predict weather.nominal to "a.csv"', "2:1 engine.predict.which_model", "`with oner`"),
    ('predict weather.nominal with oner to "a.doc"', "2:38 engine.predict.format", ".xlsx"),
    ("language fr; test loo", "2:10 engine.no_language", "`es`"),
    ('title "a"; title "b"; test loo', "2:12 syntax.twice", "`title`"),
    ("", "engine.idle", "test kfold 10"),
]
ALONE = [
    ('data """x c\n950 a\n8000 b"""; rule x > 5.000 -> b; test all', "3:21 rules.maybe_thousands", "`5000`"),
    ('data """x c\n<=30 a\n>30 b"""; rule x <= 30 -> b; test all', "3:16 rules.no_order", 'x = "<=30"'),
    (
        'data """c s\nno 0.1\nyes 0.9""" target c\nmodel m = score s threshold 25; test all',
        "4:17 rules.threshold_too_high",
        "`25%`",
    ),
    (
        'data """g x c\n1 1 a\n2 2 b""" group g; model knn\ntest on """x c\n1 a"""',
        "4:9 engine.test.no_groups",
        "`ignore g`",
    ),
    (
        "data weather.nominal target play\nmodel oner; test folds play",
        "2:24 engine.test.folds_by_target",
        "target",
    ),
    ("model tree; test loo", "1:13 engine.data.none", "data weather.nominal"),
    ("rule income > 3 -> yes; test loo; test loo", "1:25 engine.data.none", "`income`"),
    ("rule outlook=rainy -> yes; test loo; data weather.nominal", "1:28 engine.data.none", "above"),
    ("data weather.nominal; test loo", "1:23 engine.model.none", "model tree"),
    ("data iris.arff; model tree; test loo", "1:6 engine.data.no_table", '`"iris.arff"`'),
    ("data weather; model tree; test loo", "1:6 engine.data.no_table", "weather.n"),
    ("data weather.nominal target plai; model tree; test loo", "1:29 data.no_column", "`play`"),
    ("data weather.nominal positive si; model tree; test loo", "1:31 data.no_class", "`yes`"),
    (
        "data weather.nominal target windy; rule outlook=rainy -> play=yes; test all",
        "1:58 engine.model.other_target",
        "`windy`",
    ),
    ("data weather.numeric; rule humidity = high -> no; test all", "1:39 rules.not_a_number", "`high`"),
    ("given a = 50 errors in 40", "1:11 engine.given.count_past_rows", "50 is more than the total of 40"),
    ("given a = error 15 in 40", "1:17 engine.number.not_share", "`15%`"),
    ("given a = folds 0.1 0.2 method wald", "1:32 engine.method_needs_rows", "`t`"),
    ("given a = folds 0.1", "1:17 stats.one_fold", "two"),
    ('given a = confusion """x a b\na 1 2\nc 3 4"""', "1:21 published_results.not_square", "`c`"),
    ('given a = confusion """x a b\na 1 2.5\nb 3 4"""', "1:21 published_results.not_count", "2.5"),
    ("plan error 10%", "1:1 engine.given.no_margin", "plan margin 5%"),
    (f"{SCORES} positive a\nmodel m = score s; test all", "8:17 rules.no_prediction", "row 3"),
    (f"{SCORES} positive a\nmodel m = score big; test all", "8:17 rules.not_probabilities", "threshold"),
    (
        f"{SCORES}\nmodel m = score big threshold 0; test all",
        "8:17 rules.score_needs_positive",
        "`positive a`",
    ),
    (f"{SCORES}\nmodel m = column big; test all", "8:18 data.match.classes", "`-3`"),
    (f"{SCORES}\nmodel m = column c; test all", "8:18 engine.model.reads_target", "`c`"),
]


@pytest.mark.parametrize(
    ("script", "fault", "words"), [(WEATHER + line, *rest) for line, *rest in ON_WEATHER] + ALONE
)
def test_a_fault_is_told_once_with_its_place_and_a_way_out(folder, script, fault, words):
    listed, told = faults(script)
    assert listed == [fault]
    assert words in told


def test_every_fault_is_found_in_one_pass_and_in_order():
    script = "data weather.nominal\ntest kfold\nrule outlook=rany and windi=TRUE -> maybe\n"
    script += "test kfold 20 confidence 3\ntest loo"
    assert [fault.split()[0] for fault in faults(script)[0]] == [
        "2:11",
        "3:14",
        "3:23",
        "3:37",
        "4:12",
        "4:26",
    ]


def test_what_a_faulty_statement_would_have_declared_is_not_missed():
    script = 'data "gone.csv"\nmodel a = tree pruned\nmodel b = bayes\n'
    script += "test loo as cv\ncompare a b\nrequire cv.a.error < 1"
    assert [fault.split()[0] for fault in faults(script)[0]] == ["1:6", "2:22"]


def test_faults_speak_the_language_of_the_script_from_its_first_line():
    with pytest.raises(Exception, match="¿querías decir `kfold`"):
        run("test kflod 3\nlanguage es")


def test_the_list_of_faults_ends():
    listed, _ = faults("nonsense\n" * 1000)
    assert listed[limits.FAULTS :] == ["engine.more_faults"]


def test_mutated_scripts_give_results_or_faults(folder):
    write_inputs()
    assert all(run(script) for script in SCRIPTS)
    chance = random.Random(1)
    assert {outcome(mutated(chance)) for _ in range(150)} == {"ran", "refused"}


def test_a_table_that_uses_a_faulty_name_adds_no_fault():
    assert len(faults('given m = 3 of 4; data """\nx y\n{m} a\n1 b\n2 a\n"""; model bayes; test loo')[0]) == 1
