"""Words the name, the tests and the rules of a trained model."""

from collections.abc import Sequence

from evaldsl.diagnostics import Message
from evaldsl.learners.model_summary import AttributeTest, LearnedRule
from evaldsl.report.text_formatting import shorten
from evaldsl.results.records import Description


def model_name(model: Description, among: Sequence[Description]) -> str:
    """Return the model's name, with its table if the models were trained on several."""
    return shorten(model.model if among[0].data == among[-1].data else f"{model.model}, {model.data}")


def test_text(test: AttributeTest) -> Message:
    value = shorten(test.value) if isinstance(test.value, str) else test.value
    key = "missing" if test.relation == "missing" else "test"
    return Message(
        f"report.model.{key}", attribute=shorten(test.attribute), relation=test.relation, value=value
    )


def rule_text(rule: LearnedRule) -> Message:
    key = "rule" if rule.tests else "otherwise"
    return Message(f"report.model.{key}", tests=list(map(test_text, rule.tests)), label=shorten(rule.label))
