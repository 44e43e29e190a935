"""Deals the options of multiple-choice questions.

A variant's draws record the options in the order that its handout shows. A later script is marked against
those, so a student's letter keeps its meaning when a key is corrected.
"""

from random import Random

import numpy as np

from evaldsl.classroom.grading.choice_keys import Choice, SlipChoice
from evaldsl.classroom.grading.keys import Key
from evaldsl.classroom.variants.distractors import distractors
from evaldsl.diagnostics import Message, user_error
from evaldsl.engine.plan import ChoiceKey
from evaldsl.engine.variant_sampler import VariantSampler

OPTIONS = "options "
"""The start of the name under which a question's options are stored. Its label follows."""
_VALUES = "= "
"""The start of a stored option that is a list of numbers."""


def listed_choice(label: str, key: ChoiceKey, sampler: VariantSampler) -> Choice:
    dealt = sampler.order(OPTIONS + label, lambda: list(key.options))
    if sorted(dealt) != sorted(key.options):
        raise user_error(Message("keys.changed.options", label=label), Message("keys.changed.restore"))
    right = dict.fromkeys(frozenset(map(dealt.index, options)) for options in key.right)
    return Choice(label, [key.options[text] for text in dealt], list(right))


def slip_choice(label: str, key: Key, sampler: VariantSampler) -> SlipChoice:
    try:
        dealt = sampler.order(OPTIONS + label, lambda: _new_options(key))
        values = [
            np.array(text.removeprefix(_VALUES).split(), dtype=float)
            for text in dealt
            if text.startswith(_VALUES)
        ]
    except ValueError:
        values = []
    choice = SlipChoice(label, key, values)
    if not choice.right or len(values) != len(dealt):
        raise user_error(Message("keys.changed.no_right", label=label), Message("keys.changed.void"))
    return choice


def _new_options(key: Key) -> list[str]:
    if not key.asked.is_defined:
        raise user_error(Message("assign.undefined", text=key.reference), Message("assign.ask_other"))
    # The key is the seed, so that an assignment with no variants has the same options on every computer.
    random = Random(" ".join(f"{part:.9g}" for path in key.right for part in path.exact))
    if not (wrong := distractors(key, random)):
        raise user_error(Message("keys.no_slips", text=key.reference), Message("keys.list_options"))
    options = [key.right[0].clip(key.right[0].exact), *wrong]
    random.shuffle(options)
    return [_VALUES + " ".join(f"{part:.9g}" for part in option) for option in options]
