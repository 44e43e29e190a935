"""Whatever figure a script gives, a question on it can be set, explained and marked."""

from random import Random

import numpy as np
import pytest

import evaldsl
from evaldsl.classroom.documents.feedback import feedback
from evaldsl.classroom.documents.quiz_questions import quiz_bank
from evaldsl.classroom.documents.solutions import key_blocks, key_text, value_of
from evaldsl.classroom.grading.answer_forms import read_parts
from evaldsl.classroom.grading.follow_through import EarlierAnswer, carried_values
from evaldsl.classroom.grading.grades import AnswerGrade, StudentGrade
from evaldsl.classroom.grading.manual_review import ReviewDecision
from evaldsl.classroom.grading.marks import Mark
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.diagnostics import translate
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.checker.driver import check_leniently
from evaldsl.language.parser import parse
from evaldsl.report.renderers.formats import render
from tests.classroom.solved_variants import assignment_of, marks, paper_of

MODELS = "data weather.numeric; cost actual no predicted yes = 3; model oner; model bayes\n"
SCORES = 'given s = errors """\nset A B C\nx .1 .2 .3\ny .2 .25 .22\nz .1 .3 .35\nw .15 .2 .1\n"""\n'
SETUPS = [
    "given g = accuracy 85% in 30 method wilson lower",
    "given g = 3 errors in 30 method exact upper",
    'given g = confusion """\nactual a b c\na 8 1 1\nb 2 6 2\nc 0 4 16\n""" method wald',
    "given a = 2 errors in 20; given b = 9 errors in 20; compare a b method fisher as g",
    MODELS + "test kfold 3 repeat 2 with bayes method corrected-t as g",
    MODELS + "test kfold 3; compare by error method adjusted-mcnemar as g",
    MODELS + "test kfold 3; compare method adjusted-mcnemar as g",
    MODELS + "test kfold 3; compare by error method corrected-t as g",
    MODELS + "test holdout 50%; compare by accuracy method mcnemar as g",
    MODELS + "test holdout 50%; compare by auc method delong as g",
    MODELS + "describe oner as g",
    SCORES + "compare s as g",
    "plan margin 3% error 15% confidence 99 as g",
]


def references(value, path="g"):
    if value is not None:
        yield path
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from references(inner, f"{path}.{key}")
    elif isinstance(value, list) and value:
        yield from references(value[0], f"{path}.1")


def askable(setup):
    keys = list(references(evaldsl.run(setup).to_dict()["results"][-1]))
    script = "\n".join([setup, *(f'ask q{n} "" 1 point = {key}' for n, key in enumerate(keys))])
    plan, _ = check_leniently(parse(script, ""), Environment())
    return [step.action.key.reference.text for step in plan.questions]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("setup", SETUPS, ids=range(len(SETUPS)))
def test_the_key_earns_full_marks_and_no_slip_earns_nothing(setup):
    keys = askable(setup)
    solved_variant = paper_of(setup, *keys)
    assert len(keys) > 3 and list(key_blocks(solved_variant))

    def marked(answers):
        return dict(zip(keys, (mark.verdict for mark in marks(solved_variant, *answers)), strict=True))

    right = [translate(key_text(key), "en") for key in solved_variant.keys.values()]
    assert marked(right) == dict.fromkeys(keys, "right")
    slips = [
        translate(value_of(key.slips[-1]), "en") if key.slips else "" for key in solved_variant.keys.values()
    ]
    assert [key for key, verdict in marked(slips).items() if verdict == "wrong"] == []
    asks = (f'ask q{n} "" 1 point = {key}' for n, key in enumerate(keys[:12]))
    assert (
        b"NUMERICAL" in quiz_bank(VariantGenerator(assignment_of("\n".join([setup, *asks]))), 1, Random(1))[0]
    )


@pytest.mark.parametrize("setup", SETUPS, ids=range(len(SETUPS)))
def test_any_earlier_mistake_can_be_followed_and_its_feedback_set(setup):
    own = askable(setup)
    compared = ["t.bayes.confusion", "t.oner.fold_errors", "t.oner.error"] if "compare" in setup else []
    setup, random = setup.replace("test kfold 3;", "test kfold 3 as t;"), Random(1)
    first = compared * ("as t" in setup) or [
        key for key in own if "confusion" in key or key.endswith("error")
    ]
    for mistaken in [*first, *random.sample(own, 3)]:
        solved_variant = paper_of(setup, mistaken, *own)
        source, *keys = solved_variant.keys.values()
        if not source.is_numeric:
            continue
        answers = [written(source.right[0], 1 if source.asked.is_whole else 0.07)]
        earlier = [EarlierAnswer("q1", source, read_parts(answers[0], source.asked).options, Mark("wrong"))]
        for key in keys:
            pins = [pin for pin, _ in carried_values(key, earlier)] if key.is_numeric else []
            answers.append(written(key.right[0].carrying(pins[0])) if pins else "")
        scores = {
            label: AnswerGrade(answer, mark, ReviewDecision(None, "", mark.doubt), 1)
            for label, answer, mark in zip(
                solved_variant.keys, answers, marks(solved_variant, *answers), strict=True
            )
        }
        assert "wrong" not in [score.verdict for score in scores.values()][1:]
        graded = StudentGrade(Student("s"), None, None, scores)
        page = render(feedback(graded, solved_variant, solved_variant.plan), ".html").decode()
        assert all(f"{label}: " in page for label in scores)


def written(route, shift=0):
    parts = route.exact + shift
    if not np.isfinite(parts).all():
        return ""
    if route.asked.form == "interval":
        return f"[{parts[0]:.6f}, {parts[1]:.6f}]"
    return " ".join(f"{part:g}" if route.asked.is_whole else f"{part:.9f}" for part in parts)
