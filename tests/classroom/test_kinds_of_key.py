"""Expressions, yes or no, choices, alternatives and model answers. Values are worked by hand."""

import json
import re
from random import Random
from xml.etree.ElementTree import fromstring

import pytest

from evaldsl.classroom.documents.questions import conditions
from evaldsl.classroom.documents.quiz_questions import quiz_bank
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.diagnostics import EvaldslError, translate
from tests.classroom.course import Course, course  # noqa: F401
from tests.classroom.solved_variants import assignment_of, marks, paper_of, verdicts
from tests.scripts import run

# Precision 42/59 = 0.7119, recall 42/50 = 0.84, specificity 133/150, error 25/200.
MATRIX = 'given m = confusion """\nactual,yes,no\nyes,42,8\nno,17,133\n""" positive yes\n'
# The mean is 0.19 and the squares sum to 0.033. With t = 2.776 the margin is 0.1128; with z it is 0.0796.
# With the one-sided t = 2.132 it is 0.0866.
FOLDS = "given cv = folds 0.12 0.31 0.18 0.25 0.09 method t\n"
CHOICE = 'choice ["precision", "recall", "specificity"] right 2'


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("1 - m.specificity", ["17/150", "11,3 %", "0.113", "0.11", "11.33"], ["0.887", "0.1", "0.12"]),
        ("sqrt(m.precision * m.recall)", ["0.7733", "0.77"], ["0.776", "0.598"]),
        ("100 * m.error", ["12.5", "12.5 %"], ["11", "25"]),
        ("m.errors * 50 + 1", ["1251"], ["1250"]),
        ("2502 / 2", ["1251", "1251.0"], ["1250"]),
        ("- log2(m.error) - max(0.25, m.error, 0.5)", ["2.5"], ["3"]),
        ("2 ^ 0.5 within 0.1", ["1.5", "1.32"], ["1.52"]),
        ("yes", ["True", "Sí, porque…"], ["falso"]),
        ("no", ["No."], ["verdadero"]),
        ("yes or no", ["yes", "no"], []),
        ("m.precision or m.recall or 1/8", ["0.712", "84%", "0.125"], ["0.45"]),
        (CHOICE, ["b", "Recall"], ["a", "a, b"]),
        (CHOICE + ", 3", ["c y b"], ["b", "a, b, c"]),
        (CHOICE + " or 3", ["b", "c"], ["a", "b, c"]),
    ],
)
def test_marks(key, right, wrong):
    solved = paper_of(MATRIX, key)
    assert [verdicts(solved, text)[0] for text in right + wrong] == ["right"] * len(right) + ["wrong"] * len(
        wrong
    )


def test_an_expression_has_no_follow_through():
    assert verdicts(paper_of(MATRIX, "m.specificity", "1 - m.specificity"), "0.6", "0.4") == [
        "wrong",
        "wrong",
    ]


def test_the_handout_does_not_reveal_that_a_quotient_is_whole():
    assert [each.form for each in paper_of("", "6 / 2", "6 - 2", "4 or 4.5").questions] == [
        "number",
        "count",
        "number",
    ]


def test_the_alternative_that_was_answered_carries_on():
    solved = paper_of(FOLDS, "0.5 or cv.fold_variance", "cv.interval")
    assert verdicts(solved, "0.00660", "0.19 ± 0.1009") == ["variance-over-k", "follows"]


def test_the_options_of_a_figure_are_its_slips():
    solved = paper_of(FOLDS, "choice of cv.interval")
    choice = solved.questions[0].key
    found = {
        round(values[3], 3): marks(solved, letter)[0]
        for letter, values in zip("abcd", choice.values, strict=True)
    }
    assert {margin: (mark.share, mark.slip) for margin, mark in found.items()} == {
        0.113: (1, None),
        0.08: (0, "z-for-t"),
        0.101: (0, "variance-over-k"),
        0.087: (0, "one-sided"),
    }
    right = choice.stored[0]
    answers = ("0.19 ± 0.1128", f"{right}) 0.19 ± 0.1128", f"{right}) 0.19 ± 0.0796", "0.19 ± 0.5")
    assert [verdicts(solved, text)[0] for text in answers] == ["right", "right", "review", "review"]


def test_a_variant_whose_options_look_alike_is_drawn_again():
    # With 8 false positives, precision equals recall, which is what transposing the matrix gives.
    script = (
        "vary fp from 8 to 20 step 12\n"
        + MATRIX.replace("17", "{fp}")
        + 'ask q1 "{m}" 1 point = choice of m.precision'
    )
    generator = VariantGenerator(assignment_of(script))
    for seed in range(8):
        choice = generator.draw(Random(seed)).solved.questions[0].key
        assert choice.key.asked.value == pytest.approx(42 / 62)
        assert pytest.approx(42 / 50) in [each[0] for each in choice.values]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ('choice ["a"] right 1', "from 2 to 10 options"),
        ('choice ["x", "x"] right 1', "two options read `x`"),
        ('choice ["x", " "] right 1', "empty"),
        ('choice ["x", "y"] right b', "`right 2`"),
        ('choice ["x", "y"] right 3', "3"),
        ("choice of 3", "no known mistake"),
        ("m.error or yes", "same kind of answer"),
        ("1-m.error", "a space on each side"),
        ("-log2(m.error)", "a space on each side"),
        ("m.confusion + 1", "m.confusion"),
        ("1 / 0", "`1 / 0` is undefined"),
    ],
)
def test_bad_keys(key, message):
    with pytest.raises(EvaldslError, match=re.escape(message)) as caught:
        VariantGenerator(assignment_of(f'{MATRIX}ask q1 "?" 1 point = {key}')).draw(Random(1))
    assert caught.value.faults[0].location.line == 6


def dealt(course, student):  # noqa: F811
    variants = json.loads(course.read("variants.json"))["variants"]
    return next(each["dealt"]["options q1"] for each in variants if each["id"] == student)


def test_letters_keep_their_meaning_when_the_key_is_corrected(course):  # noqa: F811
    students = [f"s{number}" for number in range(12)]
    course = Course(course.home, f'vary n from 1 to 900\nask q1 "{{n}}?" 1 point = {CHOICE}', students)
    course.assign()
    assert len({tuple(dealt(course, each)) for each in students}) > 1
    letters = {
        each: re.search(r"# (\w)\) precision", course.read(f"students/{each}/answers.txt"))[1]
        for each in students
    }
    assert set(course.grade(**{each: f"q1: {letters[each]}" for each in students}).values()) == {0}
    course.correct(CHOICE, 'choice ["specificity", "recall", "precision"] right 3')
    assert set(course.grade().values()) == {1}
    course.correct('"recall"', '"sensitivity"')
    with pytest.raises(EvaldslError, match="options of `q1` differ"):
        course.grade()


def test_a_corrected_figure_must_be_among_the_options_handed_out(course):  # noqa: F811
    course = Course(course.home, MATRIX + 'ask q1 "{m}" 1 point = choice of m.precision', ["ana"])
    course.assign()
    recall = re.search(r"# (\w)\) 0.84", course.read("students/ana/answers.txt"))[1]
    assert course.grade(ana=f"q1: {recall}") == {"ana": 0}
    assert course.answers("ana")["q1"]["slip"] == "transposed-matrix"
    assert "You swapped rows and columns" in course.read("feedback/ana.pdf")
    course.correct("m.precision", "m.recall")
    assert course.grade() == {"ana": 1}
    course.correct("m.recall", "m.error")
    with pytest.raises(EvaldslError, match="none of the options"):
        course.grade()
    course.correct("1 point = choice of m.error", "0 points = manual")
    assert course.grade() == {"ana": 0}


def test_documents(course):  # noqa: F811
    script = f"""ask q1 "Which is TP over P?" 1 point = {CHOICE}
        ask q2 "How many folds?" 1 point = 2 * 5 or 5
        ask q3 "Why hold out?" 1 point = manual "It flatters."
        ask q4 "Withdrawn one" 0 points = yes"""
    course = Course(course.home, script, ["ana"])
    course.assign()
    course.grade(ana="q1: a or b\nq2: 10\nq3: No idea\nq4: yes")
    assert course.read("keys.csv").splitlines()[1] == "ana,Ana Sample,,b) recall,10 or 5,It flatters.,yes"
    assert [(row["question_text"], row["answer_key"]) for row in course.rows()] == [
        ("Which is TP over P? a) precision b) recall c) specificity", "b) recall"),
        ("Why hold out?", "It flatters."),
    ]
    handout, feedback = course.read("students/ana/handout.pdf"), course.read("feedback/ana.pdf")
    for text in (
        "Which is TP over P?",
        "c) specificity",
        "How many folds?",
        "Why hold out?",
        "Withdrawn one",
    ):
        assert text in handout and text in feedback
    assert "flatters" in course.read("keys/ana.html") and "flatters" not in handout + feedback


def test_quiz():
    keys = [CHOICE, CHOICE + ", 3", "no", "10 or 5", "choice of m.precision", 'manual "It <flatters>."']
    script = MATRIX + "\n".join(f'ask q{at} "?" 1 point = {key}' for at, key in enumerate(keys))
    bank, _ = quiz_bank(VariantGenerator(assignment_of(script)), 1, Random(1))
    cloze, essay = (fromstring(bank).find(f"*[@type='{kind}']") for kind in ("cloze", "essay"))
    single, several, yes_no, number, slips = re.findall(r"\{1:([^}]*)\}", cloze.findtext("questiontext/text"))
    assert single == "MULTICHOICE_V:%0%a) precision~=b) recall~%0%c) specificity"
    assert several == "MULTICHOICE:%0%a~%0%b~%0%c~%0%a, b~%0%a, c~=b, c~%0%a, b, c"
    assert (yes_no, number) == ("MULTICHOICE:%0%yes~=no", "NUMERICAL:=10:0~=5:0")
    assert re.search(r"=\w\) 0.7119", slips) and re.search(r"%0%\w\) 0.84#You swapped", slips)
    assert essay.findtext("graderinfo/text") == "<p>It &lt;flatters&gt;.</p>"
    assert bank.count(b"flatters") == 1


def test_the_attribute_of_one_rule_is_a_key_with_no_steps():
    script = "data weather.nominal; model OneR; describe OneR as r"
    assert "outlook" in str(run(f'{script}; ask q "?" 1 point = r.attribute')).split("?")[-1]
    assert verdicts(paper_of(script, "r.attribute", "r.attribute"), "outlook", "windy") == ["right", "wrong"]


def test_a_key_that_is_undefined_has_no_steps():
    script = 'given m = confusion """\nactual,yes,no\nyes,5,0\nno,3,0\n"""; ask q "?" 1 point = m.npv'
    assert run(script)["m"].npv is None


def test_a_question_states_the_bucket_size_or_the_positive_class_that_its_key_needs():
    script = "data weather.numeric; model OneR min_bucket=3; describe OneR as r; model bayes; test loo as t"
    keys = ("r.attributes.humidity.errors", "r.attribute", "r.attributes.windy.errors", "t.bayes.auc")
    numeric, chosen, nominal, auc = (
        " ".join(translate(each, "en") for each in conditions(question))
        for question in paper_of(script, *keys).questions
    )
    assert "minimum bucket size of 3" in numeric and chosen == numeric and not nominal
    assert auc == "The positive class is `yes`."


@pytest.mark.parametrize(("side", "trivial", "mirrored"), [("upper", "1", "0.560"), ("lower", "0", "0.817")])
def test_a_bound_that_says_nothing_earns_nothing(side, trivial, mirrored):
    # SciPy's beta.ppf(0.95, 13, 28) is 0.4403, and beta.ppf(0.05, 12, 29) is 0.1831.
    solved = paper_of(f"given g = 12 errors in 40 method exact {side}", "g.interval", "g.interval")
    assert verdicts(solved, trivial, mirrored) == ["wrong", "accuracy-for-error"]
