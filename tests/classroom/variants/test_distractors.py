"""The options of `choice of` must not give the key away."""

from collections import Counter
from random import Random

import pytest

from evaldsl.classroom.variants.generator import VariantGenerator
from tests.classroom.solved_variants import assignment_of, paper_of

SETUP = '''vary errs 5 values from 0.05 to 0.45 step 0.01; given cv = folds errs method t
vary tp from 30 to 70; vary fp from 5 to 40; vary e from 11 to 40
given m = confusion """\nactual,yes,no\nyes,{tp},18\nno,{fp},133\n""" positive yes
given h = e errors in 173 method wilson; given x = e errors in 173 method exact
'''
DRAWS = 60


def options_and_key(choice):
    """An interval is represented by its margin."""
    ((at,),) = choice.right
    options = [each[-1] for each in choice.values]
    return sorted(options), options[at]


def dealt(reference):
    generator = VariantGenerator(assignment_of(f'{SETUP}ask q "?" 1 point = choice of {reference}'))
    return [generator.draw(Random(seed)).solved.questions[0].key for seed in range(DRAWS)]


@pytest.mark.parametrize(
    "reference", ["cv.interval", "h.interval", "x.interval", "m.balanced_accuracy", "m.mcc", "m.errors"]
)
def test_there_are_four_options_and_the_rank_of_the_key_varies(reference):
    ranks = Counter()
    for choice in dealt(reference):
        assert len({tuple(f"{part:.3g}" for part in each) for each in choice.values}) == 4
        options, key = options_and_key(choice)
        ranks[options.index(key)] += 1
    assert len(ranks) >= 3 and max(ranks.values()) <= DRAWS / 2


def test_some_option_is_a_known_mistake():
    assert all(any(map(choice.slip, range(4))) for choice in dealt("m.precision"))


def test_the_key_is_not_the_only_option_whose_complement_is_offered():
    for options, _ in map(options_and_key, dealt("h.error")):
        assert [options[0] + options[3], options[1] + options[2]] == pytest.approx([1, 1])


@pytest.mark.parametrize("errors", [0, 1, 10, 20, 39, 40])
def test_the_options_of_a_rate_are_rates_with_no_more_decimals_than_it_has(errors):
    choice = paper_of(f"given g = {errors} errors in 40", "choice of g.error").questions[0].key
    options, key = options_and_key(choice)
    assert key == errors / 40 and len(set(options)) == 4
    assert all(0 <= each <= 1 and each == round(each, 3) for each in options)
