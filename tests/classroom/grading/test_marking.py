"""Expected answers are worked by hand, or with SciPy's tables."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaldsl.classroom.documents.solutions import key_document, key_text
from evaldsl.diagnostics import LANGUAGES, EvaldslError, Message, translate
from evaldsl.report.renderers.formats import plain_text
from tests.classroom.simulation import simulate, simulate_documents
from tests.classroom.solved_variants import marks, paper_of, verdicts

FOLDS = "given g = folds 0.80 0.90 0.95 0.70 0.45 0.80 method t"
TEN = "given g = folds 0.1 0.2 0.15 0.25 0.2 0.1 0.3 0.2 0.15 0.25 method t"
COUNTS = "given g = 12 errors in 40 method wald"
MATRIX = 'given g = confusion """\nactual yes no\nyes 40 10\nno 20 130\n""" positive yes'
THREE = 'given g = confusion """\nactual a b c\na 8 1 1\nb 2 6 2\nc 0 4 16\n"""'
PAIR = "given a = error 0.15 in 100; given b = error 0.30 in 200; compare a b method z as g"
PAIRED = (
    "given a = folds .2 .3 .25 .35 .3; given b = folds .1 .25 .1 .3 .15; compare a b method paired-t as g"
)
TESTED = "data weather.nominal; rule outlook=sunny -> no; test kfold 4 method t as g"

SINGLE = {
    ("given g = 45 errors in 750 method wilson", "g.interval"): {
        "right": ["[0.0451, 0.0793]"],
        "wald-for-wilson": ["[0.043, 0.077]", "0.060 ± 0.017"],
        "review": ["0.06 ± 0.02"],
    },
    ("given g = 12 errors in 40 method wilson", "g.interval.high"): {
        "right": ["0.454"],
        "wald-for-wilson": ["0.442"],
    },
    (FOLDS, "g.fold_mean"): {
        "right": ["0.7667", "0.767", "0.77", "76.7", "77 %", "4.6/6 = 0.767", "23/30", "0.766"],
        "wrong": ["0.76", "0.768", "0.7", "1", "0"],
        "too-few-digits": ["0.8"],
        "accuracy-for-error": ["0.233"],
        "review": ["0.767 or 0.233", "0.1 or 0.2", "no idea"],
        "missing": [""],
    },
    (FOLDS, "g.error"): {
        "right": ["0.767", "0,767 con k=6", "it is 76.7% (k = 6)"],
        "accuracy-for-error": ["0.233"],
    },
    (FOLDS, "g.accuracy"): {"right": ["0.233"], "accuracy-for-error": ["0.767"]},
    (FOLDS, "g.fold_variance"): {
        "right": ["0.0317", "0.158/5 = 0.0316", "3.17e-2", "316.7", "3.17 %"],
        "deviation-for-variance": ["0.178"],
        "variance-over-k": ["0.0264"],
        "wrong": ["0.0335"],
    },
    (FOLDS, "g.standard_error"): {"right": ["0.0726"], "no-square-root-of-k": ["0.178", "0.0297"]},
    (FOLDS, "g.interval"): {
        "right": ["[0.58, 0.953]", "0.767 ± 0.187", "76.7 ± 18.7", "58.0% to 95.3%"],
        "one-sided": ["0.767 ± 0.146"],
        "variance-for-deviation": ["0.767 ± 0.0332"],
        "variance-over-k": ["0.767 ± 0.170"],
        "no-critical-value": ["0.767 ± 0.0726"],
        "accuracy-for-error": ["[0.047, 0.420]"],
        "rounded-early": ["0.77 ± 0.192"],
        "too-few-digits": ["0.8 ± 0.2"],
        "wrong": ["[0.58, 0.99]", "0.7 ± 0.187"],
        "review": ["0.187", "< 0.953"],
    },
    (FOLDS + " confidence 99", "g.interval"): {
        "right": ["[0.474, 1]", "[0.474, 1.06]", "0.767 ± 0.293"],
        "usual-level": ["[0.580, 0.953]"],
    },
    (FOLDS, "g.interval within 0.001"): {"right": ["[0.5805, 0.954]"], "wrong": ["[0.58, 0.95]"]},
    (FOLDS, "g.fold_mean within 0.05"): {"right": ["0.8", "0.72"], "wrong": ["0.7"]},
    # With ten folds, t at 10 degrees of freedom gives ±0.0464, and ends that hardly differ from ±0.0471's.
    (TEN, "g.interval"): {
        "right": ["0.19 ± 0.0471", "[0.1429, 0.2371]"],
        "wrong-degrees-of-freedom": ["0.19 ± 0.0464", "[0.144, 0.236]"],
        "review": ["[0.143, 0.237]"],
        "z-for-t": ["0.19 ± 0.0408"],
    },
    (TEN, "g.interval.margin"): {"right": ["0.0471"], "wrong-degrees-of-freedom": ["0.0464"]},
    (COUNTS, "g.errors"): {
        "right": ["12", "12 errors", "errors in 40 = 12", "12 errors: 30%", "12 (n = 40)"],
        "wrong": ["13", "10"],
        "accuracy-for-error": ["28"],
        "review": ["12 with n = 40", "12 in a total of: 40", "just 12 errors: 30%"],
    },
    (COUNTS, "g.error"): {"right": ["0.3", "30%", "12/40"]},
    ("given g = 3 errors in 200", "g.error"): {"right": ["1.5", "1,5 %"], "wrong": ["15", "0.15"]},
    ("given g = 20 errors in 40", "g.error"): {"right": ["0.5"]},
    ("given g = 497 errors in 1000", "g.error"): {
        "right": ["0.497"],
        "review": ["0.50"],
        "accuracy-for-error": ["0.503"],
    },
    (COUNTS + " upper", "g.interval"): {
        "right": ["0.419", "[0, 0.419]", "at most 42%"],
        "one-sided": ["0.442"],
        "review": ["[0.181, 0.419]"],
    },
    ("given g = 1 error in 40 method wald", "g.interval.low"): {
        "right": ["0", "-0.0234"],
        "wrong": ["0.0234"],
    },
    ("given g = 12 errors in 40 method exact", "g.interval"): {
        "right": ["[0.166, 0.465]"],
        "accuracy-for-error": ["[0.535, 0.834]"],
        "wrong": ["0.3 ± 0.142"],
    },
    ("given g = 12 errors in 40 method wilson", "g.interval"): {"right": ["[0.181, 0.454]"]},
    ("plan margin 5% as g", "g.rows"): {"right": ["385"], "one-sided": ["271"], "wrong": ["400"]},
    (MATRIX, "g.confusion"): {
        "right": ["40 10; 20 130", "TP=40, FP=20, FN=10, TN=130"],
        "transposed-matrix": ["40 20; 10 130"],
        "wrong": ["40 10; 20 131"],
        "review": ["40 10 20"],
    },
    (MATRIX, "g.confusion.yes.no"): {"right": ["10"], "transposed-matrix": ["20"]},
    (MATRIX, "g.precision"): {
        "right": ["2/3"],
        "transposed-matrix": ["0.8"],
        "other-positive-class": ["0.929"],
    },
    (MATRIX, "g.f1"): {"right": ["0.727"], "plain-mean-for-f1": ["0.733"], "review": ["0.73"]},
    (MATRIX, "g.kappa"): {"right": ["0.625"], "agreement-for-kappa": ["0.85"]},
    (MATRIX, "g.positive"): {"right": ["Yes."], "wrong": ["no"], "review": ["I think it is yes"]},
    ("cost actual yes predicted no = 5;" + MATRIX, "g.cost"): {"right": ["70"], "transposed-matrix": ["110"]},
    (THREE, "g.per_class.b.recall"): {"right": ["0.6"], "transposed-matrix": ["6/11"]},
    (THREE, "g.recall"): {"right": ["0.733"]},
    (PAIR, "g.difference"): {"right": ["-0.15"], "reversed-difference": ["0.15"]},
    (PAIR, "g.statistic"): {
        "right": ["-3.11", "3.11", "z = -3,11 con α = 0,05"],
        "added-deviations": ["-2.20"],
        "pooled-variance": ["-2.83"],
    },
    (PAIR, "g.p"): {
        "right": ["0.00187", "0.0019"],
        "one-sided": ["0.00093"],
        "review": ["p < 0.01"],
        "wrong": ["0"],
    },
    (PAIR, "g.interval"): {"right": ["-0.15 ± 0.0945"], "reversed-difference": ["[0.0555, 0.245]"]},
    (PAIR, "g.better"): {
        "right": ["a", "A is better", "el modelo A sin duda", "A gana a B"],
        "wrong": ["b", "neither", "a tie"],
        "review": [
            "yes",
            "a or b",
            "A la vista de los datos, depende",
            "there is a difference",
            "a, ninguno",
        ],
    },
    (PAIR, "g.significant"): {"right": ["Yes", "sí, porque p < 0,05"], "wrong": ["no"], "review": ["maybe"]},
    (PAIRED, "g.statistic"): {
        "right": ["4.47"],
        "variance-over-k": ["5.00"],
        "reversed-difference": ["-4.47"],
    },
    (PAIRED, "g.p"): {"right": ["0.0111"], "wrong-degrees-of-freedom": ["0.00657"]},
    (TESTED, "g.fold_sizes"): {"right": ["4, 4, 3, 3"], "wrong": ["4 4 4 2"], "review": ["4, 4"]},
}


@pytest.mark.parametrize(("setup", "key"), SINGLE)
def test_an_answer_gets_its_verdict(setup, key):
    solved_variant, expected = paper_of(setup, key), SINGLE[setup, key]
    wanted = {answer: verdict for verdict, answers in expected.items() for answer in answers}
    assert {answer: verdicts(solved_variant, answer)[0] for answer in wanted} == wanted


@pytest.mark.parametrize(("setup", "key"), SINGLE)
def test_the_key_as_printed_is_a_right_answer(setup, key):
    solved_variant = paper_of(setup, key)
    for language in LANGUAGES:
        assert verdicts(solved_variant, translate(key_text(solved_variant.keys["q1"]), language)) == ["right"]
        assert "q1" in plain_text(key_document(solved_variant, "Ana")._replace(language=language))


def test_the_pooled_error_and_the_mean_of_the_folds_answer_each_other():
    setup = 'data """\nx fold y\n1 A no\n1 A yes\n1 A yes\n1 A yes\n1 B no\n1 B yes\n"""\n'
    solved_variant = paper_of(
        setup + "rule x=1 -> yes; test folds fold as g", "g.error", "g.fold_mean", "g.accuracy"
    )
    assert verdicts(solved_variant, "0.375", "0.333", "0.625") == ["right"] * 3


def test_the_mean_of_the_folds_differences_answers_a_question_on_the_difference():
    setup = (
        "data weather.nominal; model oner; model majority; test kfold 4 as t; compare method paired-t as g"
    )
    solved_variant = paper_of(setup, "g.difference", "t.oner.fold_mean", "t.majority.fold_mean")
    pooled, first, second = (key.asked.value for key in solved_variant.keys.values())
    assert abs(pooled - (first - second)) > 0.002
    for difference in (pooled, first - second):
        assert verdicts(solved_variant, f"{difference:.4f}")[0] == "right"


CHAINS = [
    (
        FOLDS,
        "g.fold_mean g.fold_variance g.interval",
        ["0.7", "0.037", "0.7 ± 0.202"],
        "wrong follows follows",
    ),
    (FOLDS, "g.fold_mean g.interval", ["0.7", "0.7 ± 0.187"], "wrong follows"),
    (FOLDS, "g.fold_variance g.interval", ["0.05", "0.767 ± 0.187"], "wrong right"),
    (FOLDS, "g.fold_variance g.interval", ["0.08", "0.767 ± 0.226"], "wrong z-for-t"),
    (FOLDS, "g.fold_variance g.interval", ["0.05", "0.767 ± 0.3"], "wrong wrong"),
    (FOLDS, "g.fold_variance g.interval", ["-1", "0.767 ± 0.3"], "wrong wrong"),
    (FOLDS, "g.fold_variance g.interval", ["0.05 or 0.06", "0.767 ± 0.235"], "review follows"),
    (FOLDS, "g.fold_variance g.interval", ["see photo", "0.767 ± 0.235"], "review review"),
    (FOLDS, "g.interval g.fold_variance", ["0.767 ± 0.235", "0.05"], "wrong wrong"),
    (FOLDS, "g.fold_variance g.interval", ["0", "0.767 ± 0"], "wrong review"),
    (FOLDS, "g.fold_variance g.interval", ["0", "[0.767, 0.767]"], "wrong review"),
    (FOLDS, "g.fold_variance g.interval", ["0.9", "[0, 1]"], "wrong review"),
    (COUNTS, "g.errors g.error", ["0", "0"], "wrong review"),
    (FOLDS, "g.fold_mean g.fold_mean", ["0.6", "0.6"], "wrong wrong"),
    (
        FOLDS + "; given h = folds .5 .6 .9",
        "h.fold_variance g.interval",
        ["0.05", "0.767 ± 0.235"],
        "wrong wrong",
    ),
    (COUNTS, "g.errors g.error g.interval", ["10", "0.25", "0.25 ± 0.134"], "wrong follows follows"),
    (COUNTS, "g.accuracy g.interval", ["0.75", "0.25 ± 0.134"], "wrong follows"),
    (COUNTS, "g.interval.margin g.interval.high", ["0.2", "0.5"], "wrong follows"),
    (MATRIX, "g.confusion g.recall g.error", ["30 20; 20 130", "0.6", "0.2"], "wrong follows follows"),
    (MATRIX, "g.confusion g.recall", ["0 0; 0 0", "0.6"], "wrong wrong"),
    (MATRIX, "g.precision g.recall g.f1", ["0.5", "0.8", "0.615"], "wrong right follows"),
    (PAIR, "a.error g.difference", ["0.2", "-0.1"], "too-few-digits follows"),
    (PAIR, "g.statistic g.p g.better", ["-1.5", "0.134", "neither"], "wrong follows review"),
    (PAIR, "g.statistic g.significant", ["-4.5", "no"], "wrong wrong"),
    (PAIR, "g.interval g.significant", ["-0.15 ± 0.25", "no"], "wrong review"),
]


@pytest.mark.parametrize(("setup", "keys", "answers", "expected"), CHAINS)
def test_an_answer_may_follow_from_earlier_ones(setup, keys, answers, expected):
    assert verdicts(paper_of(setup, *keys.split()), *answers) == expected.split()


RULES = {
    "rule outlook=sunny and humidity=high -> no\nrule outlook=rainy and windy=TRUE -> no": "right",
    "model m = rules { rule outlook=sunny and humidity=high -> no; otherwise majority }\ntest all": "right",
    "rule outlook=overcast -> yes; rule outlook=sunny and humidity=high -> no": "wrong",
    "rule play=yes -> yes": "wrong",
    'data "x.csv"': "wrong",
    "rule outlok=sunny -> no": "review",
    "rule outlook=sunny -> windy=no": "review",
    "if it is sunny we stay at home": "review",
    "rule outlook=sunny -> no; otherwise yes; otherwise no": "review",
}


@pytest.mark.parametrize(("answer", "verdict"), RULES.items())
def test_rules_are_scored_on_the_table(answer, verdict):
    solved_variant = paper_of("data weather.nominal", "rules on weather.nominal error below 20%")
    assert verdicts(solved_variant, answer) == [verdict]


def test_rules_at_the_bar_miss_it():
    solved_variant = paper_of("", "rules on weather.nominal error below 50%")
    [mark] = marks(solved_variant, "rule outlook=overcast -> yes; rule outlook=sunny and humidity=high -> no")
    assert (mark.verdict, mark.remarks[0].values["error"]) == ("wrong", 0.5)


@pytest.mark.parametrize(
    ("key", "answer", "verdict"),
    [
        ("model knn k=3; test holdout 34%", "model a = IBk k=3; test holdout train 66% seed 9", "right"),
        ("model knn k=3; test holdout 34%", "model knn; test holdout 34%", "wrong"),
        ("model knn k=3; test holdout 34%", "model knn k=3; test holdout 34% stratified", "wrong"),
        ("model tree; model oner; test loo", "model oner; model tree; test kfold 3; test loo", "right"),
        ("model tree; model oner; test loo", "model tree; test loo", "wrong"),
        ("model tree; test loo", "model tree; model majority; test loo", "review"),
        ("model tree; test loo by windy", "model tree; test loo by Windy", "right"),
        ("model tree; test loo by windy", "model tree; test loo", "wrong"),
        ("model tree; test loo", "model tree; tset loo", "review"),
        ("model tree; test kfold 5 seed 7", "seed 7; model tree; test kfold 5", "right"),
        ("model tree; test kfold 5 seed 7", "model tree; test kfold 5 seed 8", "wrong"),
        ("model tree; test kfold 5 confidence 90", "model tree; test kfold 5", "wrong"),
        (
            "model tree; test kfold 5",
            "model tree; test kfold 5 confidence 90 as t; require t.error < 1%",
            "right",
        ),
        ("model tree; test on weather.nominal", 'model tree; test on "other.csv"', "wrong"),
        ("rule outlook=rainy -> yes; test all", "if Outlook = rainy then yes\ntest all", "right"),
        ("rule outlook=rainy -> yes; test all", "rule outlook=sunny -> yes; test all", "wrong"),
    ],
)
def test_a_script_is_compared_with_the_key(key, answer, verdict):
    assert verdicts(paper_of(f"data weather.nominal; {key} as g", "script like g"), answer) == [verdict]


@pytest.mark.parametrize(
    ("setup", "key"),
    [
        ("given a = 9 errors in 40; given b = 5 errors in 40; compare a b as g", "g.interval"),
        ("data weather.nominal; model tree; describe as g", "g.learn_seconds"),
    ],
)
def test_a_question_with_no_one_key_is_refused(setup, key):
    with pytest.raises(EvaldslError, match=r"method|computer"):
        paper_of(setup, key)


ODD = st.lists(
    st.sampled_from(
        [
            *[
                "0",
                "1",
                "-1",
                ".5",
                "1e99",
                "0.767",
                "99999999999999",
                "±",
                "%",
                "/",
                ";",
                ",",
                "[",
                "]",
                "a",
                "no",
                "->",
                "rule",
            ],
            "\n",
        ]
    )
)
KEYS = "f.fold_mean f.interval m.confusion m.kappa m.interval a.error g.statistic g.p g.better t.fold_errors"
EVERY_KIND = "\n".join(
    [
        FOLDS.replace("given g", "given f"),
        MATRIX.replace("given g", "given m") + " method wald",
        PAIR,
        TESTED[:-1] + "t",
    ]
)


@pytest.fixture(scope="module")
def every_kind():
    return paper_of(
        EVERY_KIND, *KEYS.split(), "t.interval", "rules on weather.nominal error below 1%", "script like t"
    )


@pytest.mark.filterwarnings("error")
@given(st.lists(ODD.map(" ".join), min_size=13, max_size=13))
def test_any_text_gets_a_verdict(every_kind, answers):
    for mark in marks(every_kind, *answers):
        assert mark.doubt != Message("marking.doubt.failed")
        assert (mark.verdict == "review") == bool(mark.doubt and translate(mark.doubt, "es"))


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_simulated_class_is_marked_fairly(language):
    """benchmarks/grading.py does the same with 300 variants."""
    right, slips, _ = simulate(language, 8)
    assert set(right) == {"right"}
    assert slips["named"] > 0.97 * slips.total()
    assert not slips["right"] + slips["follows"] + slips["wrong"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_homework_in_loose_prose_is_marked_fairly_in_every_kind_of_file(language):
    tallies = simulate_documents(language, 1).values()
    assert [tally.mistakes for tally in tallies] == [[]] * 5
    assert all(tally.right["right"] >= 7 for tally in tallies)
