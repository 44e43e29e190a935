"""A model trained on all the rows: its form, its size and its effort."""

from evaldsl.diagnostics import EvaldslError
from evaldsl.evaluation.bench import Contender
from evaldsl.evaluation.measuring import measured
from evaldsl.learners.recorded import Recorded
from evaldsl.results.records import Description


def describe(name: str, contender: Contender, data: str) -> Description:
    try:
        model, learning, classifying = measured(contender)
    except EvaldslError as error:
        raise error.at(contender.place) from None
    portrait = model.portrait()
    # A fixed model's answers were looked up, so the effort would say nothing of the model.
    is_fixed = isinstance(contender.learner, Recorded)
    return Description(
        data=data,
        model=name,
        size=portrait.size,
        leaves=portrait.leaves,
        attribute=portrait.attribute,
        learn_seconds=None if is_fixed else learning.seconds,
        classify_seconds=None if is_fixed else classifying.seconds,
        learn_bytes=None if is_fixed else learning.peak_bytes,
        classify_bytes=None if is_fixed else classifying.peak_bytes,
        rows=len(contender.examples.target.values),
        classes=contender.examples.classes,
        portrait=portrait,
    )
