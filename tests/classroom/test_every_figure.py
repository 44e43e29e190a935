"""Whatever figure a script gives, a question on it can be set, explained and marked."""

from random import Random

import pytest

import evaldsl
from evaldsl.classroom.bank import quiz_bank
from evaldsl.classroom.documents.solutions import key_blocks, stated, value_of
from evaldsl.classroom.drawing import Deck
from evaldsl.diagnostics import say
from evaldsl.engine.checker import check_leniently
from evaldsl.engine.surroundings import Surroundings
from evaldsl.language.parsing import parse
from tests.classroom.papers import assignment_of, marks, paper_of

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
    plan, _ = check_leniently(parse(script, ""), Surroundings())
    return [step.action.key.reference.text for step in plan.questions]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("setup", SETUPS, ids=range(len(SETUPS)))
def test_the_key_earns_full_marks_and_no_slip_earns_nothing(setup):
    keys = askable(setup)
    paper = paper_of(setup, *keys)
    assert len(keys) > 3 and list(key_blocks(paper))

    def marked(answers):
        return dict(zip(keys, (mark.verdict for mark in marks(paper, *answers)), strict=True))

    right = [say(stated(key), "en") for key in paper.keys.values()]
    assert marked(right) == dict.fromkeys(keys, "right")
    slips = [say(value_of(key.slips[-1]), "en") if key.slips else "" for key in paper.keys.values()]
    assert [key for key, verdict in marked(slips).items() if verdict == "wrong"] == []
    asks = (f'ask q{n} "" 1 point = {key}' for n, key in enumerate(keys[:12]))
    assert b"NUMERICAL" in quiz_bank(Deck(assignment_of("\n".join([setup, *asks]))), 1, Random(1))[0]
