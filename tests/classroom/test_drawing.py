from fractions import Fraction
from random import Random

import pytest

from evaldsl.classroom.drawing import Deck
from evaldsl.diagnostics import EvaldslError
from evaldsl.engine.dealing import Dealer
from tests.classroom.papers import assignment_of


def dealt(script, name, times=25):
    deck = Deck(assignment_of(script))
    return {Fraction(deck.draw(Random(seed)).dealer.dealt[name][0]) for seed in range(times)}


def test_a_variant_in_which_a_slip_gives_the_key_is_drawn_again():
    script = 'vary e from 19 to 21; given g = e errors in 40; ask q "{e}" 1 point = g.error'
    assert dealt(script, "e") == {19, 21}


def test_a_variant_with_no_key_is_drawn_again():
    script = 'vary e from 0 to 1; given g = confusion """\nx a b\na 0 5\nb {e} 7\n""" positive a\n'
    assert dealt(script + 'ask q "{e}" 1 point = g.precision', "e") == {1}
    with pytest.raises(EvaldslError, match="undefined"):
        dealt(script.replace("to 1", "to 0") + 'ask q "{e}" 1 point = g.precision', "e")


@pytest.mark.parametrize(
    "setup",
    [
        "vary sample 10; model oner; test kfold 3 as g",
        "vary seed; model oner; test holdout 50% as g",
        "vary k from 2 to 7; model oner; test kfold k as g",
        "vary n from 1 to 9; model knn k={n}; test loo as g",
        "vary t from 65 to 90; rule humidity > t -> no; test all as g",
        "vary c from 1 to 9; cost actual no predicted yes = c; model bayes decide=cost; test loo as g",
    ],
)
def test_no_result_is_carried_over_from_another_variant(setup):
    script = f'data weather.numeric; {setup}; ask q "?" 1 point = g.confusion'
    shared = assignment_of(script)
    keys = [shared.paper(Dealer(Random(seed))).keys["q"].stored for seed in range(8)]
    assert keys == [assignment_of(script).paper(Dealer(Random(seed))).keys["q"].stored for seed in range(8)]
    assert len(set(map(str, keys))) > 1
