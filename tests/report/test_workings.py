"""The calculations by hand of `show working`. The weather figures are Witten and Frank's."""

import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evaldsl
from evaldsl.report.composer import compose
from evaldsl.report.document import Beside
from evaldsl.report.renderers.markdown import render_markdown
from evaldsl.stats.bayes_formulas import bayes_working
from tests.report.scripts import told
from tests.scripts import codes, run

NEW = '"""\noutlook,temperature,humidity,windy\nsunny,cool,high,TRUE\n?,cool,high,TRUE\n"""'


def rows_of(script):
    """The rows of the Markdown report's tables, without emphasis."""
    text = re.sub(r"[*`\\]", "", render_markdown(compose(run(script)._outcome)))
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line[:1] == "|"]


def result_of(script, **options):
    return evaldsl.run(script, jobs=1, **options)._outcome.results[-1]


def test_oner_gives_the_errors_of_each_attribute():
    rows = rows_of("data weather.nominal; model OneR; describe; show working")
    totals = {row[0]: row[3] for row in rows if len(row) == 4 and row[3].endswith("/14")}
    assert totals == {"outlook": "4/14", "temperature": "5/14", "humidity": "4/14", "windy": "5/14"}
    assert [row[2] for row in rows if len(row) == 4 and "outlook =" in row[1]] == ["2/5", "0/4", "2/5"]


def test_a_tree_gives_the_gain_and_gain_ratio_of_each_first_split():
    rows = rows_of("data weather.nominal; model J48; describe; show working")
    assert ["outlook", "0.6935", "0.2467", "1.5774", "0.1564"] in rows
    assert ["windy", "0.8922", "0.0481", "0.9852", "0.0488"] in rows
    assert ["outlook = sunny", "2", "3", "5", "0.9710"] in rows


def test_a_numeric_attribute_that_the_tree_refuses_still_shows_its_gain():
    script = "data weather.numeric; model J48; describe; show working"
    assert ["humidity", "0.7885", "0.1518", "1.0000", "0.1518"] in rows_of(script)
    assert "No split on temperature or humidity is allowed" in told(script).replace("`", "")


def test_describe_data_works_out_the_best_cut_of_a_numeric_attribute():
    rows = rows_of("data weather.numeric; describe data; show working")
    assert ["humidity ≤ 80", "6", "1", "7", "0.5917"] in rows


def test_naive_bayes_gives_each_factor_and_the_books_unsmoothed_probabilities():
    rows = rows_of(f"data weather.nominal; model NaiveBayes; predict {NEW}; show working")
    assert ["outlook = sunny", "(2 + 1)/(9 + 3) = 0.2500", "(3 + 1)/(5 + 3) = 0.5000"] in rows
    assert ["Probability", "0.2647", "0.7353"] in rows
    assert [row[2] for row in rows if row[0] == "Probability without smoothing"] == ["0.7954", "0.5902"]


def test_a_numeric_attribute_shows_wekas_density_and_the_books():
    new = '"""\noutlook,temperature,humidity,windy\nsunny,66,90,TRUE\n"""'
    script = f"data weather.numeric; model NaiveBayes; predict {new}; show working"
    rows = rows_of(script)
    # Weka prints the precision 1.9091, the mean 72.9697 and the deviation 5.2304. The book has 0.0340.
    assert ["temperature = 66", "1.909", "yes", "72.97", "5.23", "0.03828", "73", "6.164", "0.03396"] in rows
    assert ["Without smoothing or rounding", "0.2079", "0.7921"] in rows
    assert "Density of temperature = 66 in class" in told(script)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(["knn", "IBk"]), st.sampled_from(["xzc", "x", "c", "zc"]))
def test_the_steps_of_a_distance_give_the_learners_own(seed, learner, used):
    random = np.random.default_rng(seed)

    def table(rows, top):
        cells = {"x": [*map(str, range(top)), "?"], "z": ["3", "3", "?", str(top - 2)], "c": [*"ab?"]}
        lines = [[random.choice(cells[name]) for name in "xzc"] + ["pq"[at % 2]] for at in range(rows)]
        return '"""\nx,z,c,y\n1,3,a,p\n1,3,b,q\n' + "\n".join(map(",".join, lines)) + '\n"""'

    model = f"model {learner} k=10 only {', '.join(used)}"
    made = result_of(f"data {table(6, 5)} target y; {model}; predict {table(4, 9)}")
    for instance, working in zip(made.instances, made.workings, strict=True):
        assert [each.distance for each in instance.neighbours] == pytest.approx(working.distances)
        assert len(instance.distances) == sum(instance.votes.values()) == 8


def test_a_filtered_model_predicts_and_works_on_the_filtered_attributes():
    data = 'data """\nx,c,y\n0,a,p\n1,b,p\n4,a,p\n6,b,q\n10,a,q\n""" target y'
    script = f'{data}; model NaiveBayes discretize=2 select=1; predict """\nx,c\n-3,a\n"""; show working'
    own, other = 4 / 7 * 4 / 5, 3 / 7 * 1 / 4
    assert result_of(script).instances[0].probabilities["p"] == pytest.approx(own / (own + other))
    assert [row[1] for row in rows_of(script) if row[0][:2] in ("x ", "c ")] == ["(3 + 1)/(3 + 2) = 0.8000"]
    [made] = result_of(script.replace("NaiveBayes", "IBk")).instances
    assert made.distances == (0, 0, 0, 1, 1) and made.votes == {"p": 3, "q": 0}


def test_the_tables_of_a_working_get_the_whole_width():
    results = run(f"data weather.nominal; model NaiveBayes; predict {NEW}; show working")
    assert not any(isinstance(block, Beside) for block in compose(results._outcome).blocks)


def test_neighbours_that_tie_are_all_listed():
    data = 'data """\nx,c,y\n0,a,p\n4,a,q\n10,a,q\n2,b,p\n1,a,p\n""" target y'
    rows = rows_of(f'{data}; model IBk k=2; predict """\nx,c\n2,a\n"""; show working')
    assert rows[-3:] == [
        ["5", "1", "a", "p", "0.1000"],
        ["1", "0", "a", "p", "0.2000"],
        ["2", "4", "a", "q", "0.2000"],
    ]


def test_predictions_without_a_file_are_listed(folder):
    [made] = run(f"data weather.nominal; model NaiveBayes; predict {NEW}").to_dict()["results"]
    assert made["file"] is None and not list(folder.iterdir())
    assert made["instances"][0]["probabilities"]["no"] == pytest.approx(0.7353, abs=5e-5)
    rows = rows_of(f"data weather.nominal; model NaiveBayes; predict {NEW}")
    assert ["1", "sunny", "cool", "high", "TRUE", "no", "0.265", "0.735"] in rows


def test_predictions_are_listed_with_the_columns_that_the_model_ignores():
    new = '"""\nname,outlook,size\nmonday,sunny,0.123456789012\n"""'
    rows = rows_of(f"data weather.nominal; rule outlook = sunny -> no; otherwise yes; predict {new}")
    assert ["1", "monday", "sunny", "0.1235", "no"] in rows


def test_a_learner_with_no_working_says_so():
    assert "item-not-shown" in codes(run("data weather.nominal; model ZeroR; describe; show working"))


def test_precision_and_recall_are_worked_by_class():
    script = 'given m = confusion """\nx a b c\na 88 10 2\nb 14 40 6\nc 18 10 12\n"""; show classes'
    text = told(script).partition("Precision and recall of class")[2]
    assert "88 / (88 + 32) = 0.7333" in text and "12 / (12 + 28) = 0.3" in text


def random_table(seed):
    random = np.random.default_rng(seed)
    y = np.arange(40) % 3

    def with_gaps(values):
        return [None if random.random() < 0.1 else each for each in values.tolist()]

    return pl.DataFrame(
        {
            "x": with_gaps((y + random.normal(0, 0.7, 40)).round(1)),
            "c": with_gaps(np.array(list("uvwz"))[y + random.integers(0, 2, 40)]),
            "d": with_gaps(random.choice(["s", "t"], 40)),
            "y": np.array(list("pqr"))[y],
        }
    )


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.sampled_from(["", "discretize=3", "select=2"]))
def test_a_working_arrives_at_what_the_learner_did(seed, option):
    def worked(model, statement):
        script = f"data t target y; model {model} {option}; {statement}; show working"
        return result_of(script, data={"t": random_table(seed)})

    bayes = worked("bayes", "predict t")
    for working, instance in zip(bayes.workings, bayes.instances, strict=True):
        found = [bayes_working(working.counts, position).value("posterior") for position in range(3)]
        assert found == pytest.approx(list(instance.probabilities.values()))
    knn = worked("knn k=3", "predict t")
    for working, instance in zip(knn.workings, knn.instances, strict=True):
        votes = np.bincount(working.target.values[working.rows], minlength=3) + 1 / 40
        assert votes / votes.sum() == pytest.approx(list(instance.probabilities.values()))
    tree = worked("tree pruned=no", "describe")
    [split] = [each for each in tree.working.splits if each.attribute == tree.working.chosen]
    assert split.tests == tuple(test for test, _ in tree.model_summary.tree.branches)
    oner = worked("oner", "describe")
    errors = {name: sum(each.errors for each in rules) for name, rules in oner.working.rules.items()}
    assert min(errors, key=errors.get) == oner.attribute
    assert errors[oner.attribute] == worked("oner", "test resubstitution").errors
    for column in worked("oner", "describe data").columns[:3]:
        assert column.split.working.value("gain_ratio") == pytest.approx(column.gain_ratio)


def test_long_classes_keep_distinct_headings():
    data = 'data """\nx,y\n1,result_was_the_first_class\n2,result_was_the_other_class\n""" target y'
    [header, *_] = rows_of(f'{data}; model IBk; predict """\nx\n1\n"""')[-3:]
    assert header[-2:] == ["P(result_was_the_first_class)", "P(result_was_the_other_class)"]


def test_thresholds_near_zero_and_one_are_told_apart():
    data = (
        'data """\ns,y\n0.999999999998,p\n0.999999999997,p\n0.4,q\n3e-12,p\n2e-12,q\n""" target y positive p'
    )
    rows = rows_of(f"{data}; model m = score s; test all; show thresholds")
    assert [row[0] for row in rows[-5:]] == ["1 − 2e−12", "1 − 3e−12", "0.4", "3e−12", "2e−12"]
