"""Which significance test applies to each measure and design."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from evaldsl.diagnostics import Message, user_error
from evaldsl.evaluation.design import EvaluationDesign
from evaldsl.stats.measures import MEASURES
from evaldsl.stats.measures.names import measure_hint

ANY = tuple(key for key, measure in MEASURES.items() if measure.has_direction)
ERRORS = tuple(key for key in ANY if MEASURES[key].needs == "errors")
COSTS = tuple(key for key in ANY if MEASURES[key].needs == "costs")
MEAN_COSTS = tuple(key for key in COSTS if not MEASURES[key].is_total)
AUCS = tuple(key for key in ANY if MEASURES[key].is_auc)
ROW_MEANS = tuple(key for key in ANY if MEASURES[key].is_row_mean)
CLASS_RATES = tuple(key for key in ANY if MEASURES[key].rows_of_class)

Setting = Literal[
    "counts", "confusion", "fold_rates", "test_set", "resampled", "loo", "two_on_tables", "many_on_tables"
]


class ComparisonMethod(NamedTuple):
    measures: dict[Setting, tuple[str, ...]]
    """The measures that the test can compare, in each setting where it applies."""
    beside: str | None = None
    """The classic test that is reported beside it."""
    on_request: tuple[str, ...] = ()
    """Further measures that it can compare. It is their default only if no other test applies."""


_OVER_FOLDS: dict[Setting, tuple[str, ...]] = {"resampled": ANY, "loo": ROW_MEANS, "fold_rates": ERRORS}
_OVER_TABLES: dict[Setting, tuple[str, ...]] = {"two_on_tables": ANY, "many_on_tables": ANY}

# A setting's default is the first method that applies to it.
COMPARISON_METHODS = {
    "influence": ComparisonMethod(
        {"resampled": ANY, "loo": ANY, "test_set": tuple(key for key in ANY if key not in ERRORS + AUCS)},
        "corrected-t",
        ERRORS + AUCS,
    ),
    "adjusted-mcnemar": ComparisonMethod(
        dict.fromkeys(("resampled", "loo"), ERRORS + COSTS), "corrected-t", CLASS_RATES
    ),
    "mcnemar": ComparisonMethod(dict.fromkeys(("test_set", "resampled", "loo"), ERRORS), None, CLASS_RATES),
    "delong": ComparisonMethod({"test_set": AUCS}),
    "bootstrap": ComparisonMethod({"test_set": ANY}),
    "z": ComparisonMethod({"counts": ERRORS, "confusion": ERRORS + MEAN_COSTS, "test_set": ERRORS}),
    "fisher": ComparisonMethod({"counts": ERRORS, "confusion": ERRORS}, "z"),
    "corrected-t": ComparisonMethod(_OVER_FOLDS),
    "paired-t": ComparisonMethod(_OVER_FOLDS),
    "wilcoxon": ComparisonMethod(_OVER_TABLES),
    "friedman": ComparisonMethod(_OVER_TABLES),
    "bayesian": ComparisonMethod({"resampled": ANY, "fold_rates": ERRORS, **_OVER_TABLES}),
}


def choose_method(
    designs: Sequence[EvaluationDesign], measure: str, method: str | None, tables: int
) -> str | None:
    """Check that a comparison is possible and return its method.

    Return None if the default depends on the values, or differs from pair to pair.
    """
    if len(designs) < 2:
        raise user_error(Message("stats.compare.too_few"), Message("stats.compare.too_few_hint"))
    if any(design.optimistic for design in designs):
        raise user_error(
            Message("stats.compare.resubstitution"), Message("stats.compare.resubstitution_hint")
        )
    if measure not in MEASURES:
        raise user_error(Message("stats.compare.unknown_measure", name=measure), measure_hint(measure, ANY))
    if measure not in ANY:
        cause = Message("stats.compare.no_direction", measure=measure)
        raise user_error(cause, Message("stats.compare.no_direction_hint"))
    if MEASURES[measure].uses_scores and any(d.source == "rules" for d in designs):
        raise user_error(
            Message("stats.compare.rules_give_no_scores", measure=measure), _measure_choices(ERRORS)
        )
    if tables > 1:
        return method_across(len(designs), measure, method)
    distinct = list(dict.fromkeys(designs))
    pairs = [*combinations(distinct, 2), *((each, each) for each in distinct if designs.count(each) > 1)]
    chosen = {method_for_pair(first, second, measure, method) for first, second in pairs}
    return method or (chosen.pop() if len(chosen) == 1 and not chosen & {"z", "delong"} else None)


def method_across(models: int, measure: str, method: str | None) -> str:
    if models == 2:
        return _method(("two_on_tables",), measure, method)
    return _method(("many_on_tables",), measure, method or "friedman")


def compared_pairs(labels: Sequence[str], baseline: str | None) -> list[tuple[int, int]]:
    """Return the positions of every two models in order, or of each other model and the baseline."""
    if baseline is None:
        return list(combinations(range(len(labels)), 2))
    return [(at, labels.index(baseline)) for at, label in enumerate(labels) if label != baseline]


def method_for_pair(
    first: EvaluationDesign, second: EvaluationDesign, measure: str, method: str | None
) -> str:
    settings = _settings(first, second)
    # Given folds say nothing of how their training sets overlap.
    return _method(settings, measure, method or ("paired-t" if settings == ("fold_rates",) else None))


def method_beside(first: EvaluationDesign, second: EvaluationDesign, measure: str, method: str) -> str | None:
    """Return the classic test that is reported beside a method, if it suits the designs and the measure."""
    if (name := COMPARISON_METHODS[method].beside) is None or method != "influence":
        return name
    return name if measure in COMPARISON_METHODS[name].measures.get(_settings(first, second)[0], ()) else None


def _settings(first: EvaluationDesign, second: EvaluationDesign) -> tuple[Setting, ...]:
    """Return the settings in which two estimates can be compared, the soundest first."""
    strategies = {first.strategy, second.strategy}
    if strategies <= {"counts", "rate", "confusion"}:
        return ("confusion" if strategies == {"confusion"} else "counts",)
    if strategies == {"fold_rates"}:
        return ("fold_rates",)
    if "given" in (first.source, second.source):
        raise user_error(Message("stats.compare.mixed"), Message("stats.compare.mixed_hint"))
    if first._replace(source=second.source, trains_only_threshold=second.trains_only_threshold) != second:
        raise user_error(Message("stats.compare.other_splits"), Message("stats.compare.other_splits_hint"))
    if not first.resampled:
        return ("test_set",)
    over_folds: Setting = "loo" if first.kind.leaves_one_out else "resampled"
    return (over_folds,) if first.trained or second.trained else ("test_set", over_folds)


def _method(settings: tuple[Setting, ...], measure: str, method: str | None) -> str:
    offered = [
        (name, each.measures.get(setting, ()))
        for setting in settings
        for name, each in COMPARISON_METHODS.items()
    ]
    offered += [(name, COMPARISON_METHODS[name].on_request) for name, measures in offered if measures]
    applicable = list(dict.fromkeys(name for name, measures in offered if measure in measures))
    if not applicable:
        possible = [key for key in MEASURES if any(key in measures for _, measures in offered)]
        raise user_error(Message("stats.compare.not_given", measure=measure), _measure_choices(possible))
    if method is not None and method not in applicable:
        unfit = Message(f"stats.unfit.{settings[0]}", method=method, measure=measure)
        raise user_error(unfit, Message("common.choices", names=applicable))
    return method or applicable[0]


def _measure_choices(measures: Sequence[str]) -> Message:
    return Message("common.choices", names=[f"by {key}" for key in measures])
