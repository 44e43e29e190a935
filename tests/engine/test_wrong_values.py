"""Tables that would give a wrong figure. Their classes are noise, so an honest error is near 50%."""

from datetime import date, timedelta
from random import Random

import pandas as pd
import pytest

from tests.data.builders import in_bulk
from tests.scripts import codes, faults, run


def save(header, rows, name="t.csv"):
    with open(name, "w", encoding="utf-8") as file:  # noqa: PTH123
        print(header, *(",".join(map(str, row)) for row in rows), sep="\n", file=file)


def noise(count, seed=1):
    random = Random(seed)
    return [
        (f"{random.random():.5f}", f"{random.random():.5f}", random.choice(["no", "yes"]))
        for _ in range(count)
    ]


def knn(options="", test="kfold 5"):
    return f'data "t.csv" {options}; model knn; test {test}'


pytestmark = pytest.mark.usefixtures("folder")


@pytest.mark.parametrize(
    "name",
    ["patient_id", "PatientID", "id", "rowIndex", "row_ids", "userid", "patient_no", "cod_paciente",
     "identificador", "uuid", "subject", "Participant", "paciente"],
)  # fmt: skip
def test_an_identifier_that_repeats(name):
    save(
        f"{name},visit,a,b,y",
        [(at, visit, a + str(visit), b, y) for at, (a, b, y) in enumerate(noise(80)) for visit in range(4)],
    )
    assert all(f"{option} {name}" in faults(knn())[1] for option in ("group", "ignore", "keep"))
    assert run(knn(f"group {name} ignore visit"))[0].error > 0.3
    assert run(knn(f"ignore {name}, visit"))[0].error < 0.05
    assert run(knn(f"keep {name}")) and run(knn("where visit = 0"))[0].n == 80


@pytest.mark.parametrize(
    "name", ["paid", "body_mass_index", "row", "idle", "p_wave", "credit_score", "student", "valid"]
)
def test_names_that_only_resemble_identifiers_and_predictions(name):
    save(f"{name},a,b,y", [(at % 2, *row) for at, row in enumerate(noise(60))])
    assert not codes(run(knn())) & {"identifier-column", "hidden-column"}


def test_a_constant_identifier_and_one_that_names_folds_need_no_option():
    save("run_id,site_id,inst#,a,b,y", [(7, at % 3, at % 20, *row) for at, row in enumerate(noise(60))])
    assert "identifier-column" in codes(run(knn(test="folds site_id")))


@pytest.mark.parametrize("name", ["predicted", "y_pred", "p_1", "prob_0", ".pred_1", "rf_pred"])
def test_predictions_are_hidden(name):
    save(f"a,{name},y", [(a, int(y == "yes"), int(y == "yes")) for a, _, y in noise(100)])
    hidden, kept = run(knn()), run(knn(f'keep "{name}"'))
    assert hidden[0].error > 0.3 and "hidden-column" in codes(hidden)
    assert kept[0].error == 0


def test_copied_rows():
    save("id,a,b,y", [(at, *row) for at, row in enumerate(noise(80) * 3)])
    assert "240 of the 240 instances" in faults(knn())[1]
    grouped, allowed = run(knn("duplicates grouped")), run(knn("duplicates allowed"))
    assert grouped[0].error > 0.3 and "duplicate-rows" not in codes(grouped)
    assert allowed[0].error < 0.1 and "duplicate-rows" in codes(allowed)
    assert run(knn("rows 1 to 80")) and run('data "t.csv"; rule a < 0.5 -> no; otherwise yes; test kfold 5')


def test_rows_whose_dates_differ_are_not_copies():
    save("day,a,b,y", [(date(2024, 1, 1) + timedelta(at), *row) for at, row in enumerate(noise(40) * 2)])
    assert "duplicate-rows" not in codes(run(knn()))


def test_the_training_rows_as_the_test_set():
    rows = noise(60)
    save("a,b,y", rows)
    save("a,b,y", rows[::-1], "same.csv")
    save("a,b,y", rows[:20] + noise(20, 2), "half.csv")
    same, half = run(knn(test='on "same.csv"')), run(knn(test='on "half.csv"'))
    assert same[0].interval is None and "optimistic" in codes(same)
    assert half[0].interval and "20 of the 40 test instances" in half.to_json()


def test_words_among_numbers_matter_only_to_a_learner_that_sees_them():
    save("a,b,y", [*noise(1500), ("<0.1", 0.5, "no"), ("NA", 0.5, "no")])
    assert '`missing "<0.1"`' in faults(knn())[1]
    for options in ('missing "<0.1"', "nominal a", "ignore a", "only b"):
        assert run(knn(options))[0].n == 1502
    assert run('data "t.csv"; model knn ignore a; test kfold 5')
    assert "mostly-numbers" in codes(run('data "t.csv"; describe data'))


@pytest.mark.parametrize("odd", ["NA", "n/a", "NaN", "null", "N/D", "N.A.", "n.d.", "s/d", "yés"])
def test_a_class_that_can_be_read_two_ways(odd):
    save("a,b,y", [*noise(20), (0.5, 0.5, odd)])
    assert "`keep y`" in faults(knn())[1]
    assert odd in run(knn("keep y"))[0].classes


def test_a_marker_among_the_classes_of_a_test_set():
    save("a,b,y", noise(20))
    save("a,b,y", [*noise(9, 2), (0.5, 0.5, "NA")], "new.csv")
    assert "`NA`" in faults(knn(test='on "new.csv"'))[1]
    assert [run(knn(each, 'on "new.csv"'))[0].n for each in ("missing NA", "keep y")] == [9, 10]


def test_what_the_reader_changed_is_a_warning():
    save("Survey\na,b,y", [(1, 2, "si"), (2, 1, "Sí"), (3, 4, "no"), (4, 3, "NO"), (5, 5, "no")])
    results = run(knn())
    assert results[0].classes == ("si", "no") and {"merged-values", "skipped-rows"} <= codes(results)


@pytest.mark.parametrize(("first", "second", "errors"), [("1.1", "1.10", 2), ("1", "01", 2), ("1", "1.0", 0)])
def test_classes_that_are_equal_only_as_numbers(first, second, errors):
    save("y,p", [(first, second), (second, second), (first, second), (2, 2)])
    script = 'data "t.csv" target y; model m = column p; test all'
    assert run(script)[0].errors == errors
    with in_bulk():
        assert run(script)[0].errors == errors


def test_groups_that_are_equal_only_as_numbers():
    save("g,a,b,y", [(["1", "01", "2"][at % 3], *row) for at, row in enumerate(noise(12))])
    assert run(knn("group g", "loo"))[0].groups == 3


def test_distinct_whole_numbers_out_of_row_order_are_a_feature():
    save("age,y", [(age, "old" if age > 50 else "young") for age in (20 + 37 * at % 60 for at in range(60))])
    assert run(knn())[0].error < 0.1


def test_a_feature_that_gives_the_class_away_is_stated_beside_the_headline():
    save("a,alive,y", [(a, "ab"[y == "no"], y) for a, _, y in noise(50)])
    text = " ".join(str(run(knn())).split())
    assert text.index("error rate") < text.index("one to one") < text.index("The data set")
    for script in (knn("rows 1 to 49"), 'data "t.csv"; model knn only a; test kfold 5'):
        assert "target-leak" not in codes(run(script))


def test_dates_out_of_order():
    save(
        "day,a,y",
        [(date(2024, 1, 1) + timedelta(at), at % 3, "no" if at < 16 else "yes") for at in range(19, -1, -1)],
    )
    script = 'data "t.csv" {}; model majority; test holdout 20% ordered'
    assert "`time day`" in faults(script.format(""))[1]
    assert [run(script.format(each))[0].errors for each in ("time day", "ignore day")] == [4, 0]


@pytest.mark.parametrize("classes", [[at * 7 % 41 / 2 for at in range(60)], list("abcdefgh")])
def test_a_named_target_that_is_no_class(classes):
    save("a,y", [(at % 3, label) for at, label in enumerate(classes)])
    assert "`nominal y`" in faults(knn("target y"))[1]
    assert "target" in faults(knn())[1]
    assert run(knn("target y nominal y"))


def test_stacked_repetitions_do_not_leak():
    script = 'data "t.csv" group case; model m = column guess; test folds fold'
    cases = list(enumerate(noise(20)))
    save(
        "case,fold,guess,y",
        [(at, f"{rep}.{1 + at % 2}", "no", row[2]) for rep in (1, 2) for at, row in cases],
    )
    assert "group-leak" not in codes(run(script))
    save("case,fold,guess,y", [(at // 3, at % 2, "no", row[2]) for at, row in cases])
    assert "group-leak" in codes(run(script))


def test_an_identifier_that_repeats_in_the_index_of_a_frame():
    rows = [(at, float(a) + visit / 1e6, y) for at, (a, _, y) in enumerate(noise(80)) for visit in range(4)]
    frame = pd.DataFrame(rows, columns=["patient_id", "a", "y"]).set_index("patient_id")
    script = "data {}; model knn; test kfold 5"
    assert "group patient_id" in faults(script.format(""), data=frame)[1]
    assert run(script.format("group patient_id"), data=frame)[0].error > 0.3
    assert run(script.format("ignore patient_id"), data=frame)[0].error < 0.05


@pytest.mark.parametrize("name", ["clase_predicha", "predict", "confidence(yes)", "yes_prob", "score_yes"])
def test_other_names_of_predictions(name):
    cells = {"no": "no", "yes": "yes"} if "pred" in name else {"no": 0.2, "yes": 0.8}
    save(f"{name},a,b,y", [(cells[row[2]], *row) for row in noise(80)])
    assert run(knn())[0].error > 0.3


def test_codes_that_first_differ_far_down_a_large_file():
    rows = [(at % 3, at, 1 + at % 2) for at in range(400)]
    save("g,a,y", [*rows, ("01", 7, "01")])
    with in_bulk():
        [estimate] = run('data "t.csv" group g; model majority; test loo')
    assert (estimate.classes, estimate.groups) == (("1", "2", "01"), 4)


def test_a_question_mark_that_arff_declares_as_a_class():
    rows = ["@attribute x numeric", "@attribute y {a,b,'?'}", "@data", "1,a", "2,b", "3,'?'", "4,a", "5,b"]
    save("@relation r", [[row] for row in rows], "t.arff")
    script = 'data "t.arff" {}; model majority; test resubstitution'
    results = run(script.format(""))
    [message] = [each["message"] for each in results.warnings if each["code"] == "marker-class"]
    assert results[0].n == 5 and 'missing "?"' in message
    assert run(script.format('missing "?"'))[0].n == 4


@pytest.mark.parametrize(("rows", "test"), [(300, "kfold 100"), (200, "kfold 100 unstratified")])
def test_many_small_folds_name_no_winner_on_noise(rows, test):
    winners = 0
    for seed in range(5):
        save("a,b,y", [(a, b, "ny"[at % 2]) for at, (a, b, _) in enumerate(noise(rows, seed))])
        results = run(f'data "t.csv"; model majority; model bayes; test {test}; compare')
        winners += results.comparisons[0].better is not None
    assert winners <= 1


@pytest.mark.parametrize("form", ["%Y-%m", "%Y%m%d"])
def test_months_and_compact_dates_out_of_order(form):
    days = [date(2030 - at // 12, 12 - at % 12, 1).strftime(form) for at in range(40)]
    save("when,a,b,y", [(day, *row) for day, row in zip(days, noise(40), strict=True)])
    assert "`time when`" in faults(knn(test="holdout 25% ordered"))[1]


def test_half_points_are_a_quantity():
    save("a,mark", [(at, at % 20 / 2) for at in range(200)])
    assert "looks like a numeric variable" in faults(knn("target mark"))[1]
    assert run(knn("target mark nominal mark"))


@pytest.mark.parametrize("measure", ["rmse", "mae"])
def test_a_regression_measure_on_many_numeric_classes(measure):
    save("a,age", [(at, 20 + at % 30) for at in range(300)])
    script = 'data "t.csv" target age; model bayes; model tree; test kfold 3; compare by '
    assert "by brier" in faults(script + measure)[1]
    assert run(script + "brier")


def test_a_script_that_tests_nothing_needs_no_group():
    save("patient_id,a,b,y", [(at // 4, *row) for at, row in enumerate(noise(80))])
    assert run('data "t.csv"; describe data; model tree; describe tree')


@pytest.mark.parametrize("group", ["group g", "ignore g"])
def test_a_test_set_that_overlaps_the_training_set_is_stated_beside_the_headline(group):
    rows = [(at // 4, *row) for at, row in enumerate(noise(80))]
    save("g,a,b,y", rows)
    save("g,a,b,y", rows[:40], "new.csv")
    text = " ".join(str(run(knn(group, 'on "new.csv"'))).split())
    assert text.index("identical instance") < text.index("The data set")
    assert group == "ignore g" or text.index("trained on may look") < text.index("The data set")


def test_the_effective_rows_of_several_models_share_a_sentence():
    rows = [(at // 4, "yes" if at < 40 else "no", *row) for at, row in enumerate(noise(80))]
    save("g,old,new,y", [(g, y if g % 2 else "other", new, y) for g, new, _, _, y in rows])
    script = 'data "t.csv" group g; model old = column old; model new = column new; test all'
    assert " ".join(str(run(script)).split()).count("effective sample size") == 1


def test_copies_in_a_test_set_are_told_with_both_tables():
    first, second = (
        pd.DataFrame({"x": [Random(seed + row).random() for row in range(60)], "y": ["a", "b"] * 30})
        for seed in (0, 100)
    )
    tables = {"clean": first, "copied": second, "later": second.head(30)}
    results = run("data clean, copied; model bayes; test on later", data=tables)
    [message] = [each["message"] for each in results.warnings if each["code"] == "duplicate-rows"]
    assert message.startswith("30 of the 30 test instances in `later`") and "`copied`" in message
