"""Validates a script's options and sets them on an estimator, along with its seed and verbosity."""

import re
from collections.abc import Mapping
from functools import partial
from inspect import isfunction, signature
from typing import Any

from evaldsl.diagnostics import Diagnostic, EvaldslError, Message, suggestion, user_error
from evaldsl.learners.sklearn_adapter.introspection import nested_estimators, package_of, parameter_values
from evaldsl.learners.sklearn_adapter.library_calls import reason

_NAMES_FILE_OR_HOST = re.compile(
    r"file|path|(^|_)(dir|uri|url|host|port|model_(in|out))($|_)|machine|^(dmlc|federated|rabit|tracker)_"
    r"|^(data|valid|test|config|task|memory|cache_prefix|name_(dump|pred|fmap)|fmap|save_period|time_out)$"
    r"|^((in|out)put_(model|result)|convert_model.*|save_binary|snapshot_freq|tree_learner|pre_partition)$"
)
"""It is matched against an option's canonical name, to which every alias is first resolved."""
_CHANGES_THE_OUTPUT = re.compile(r"^predict_|_predict$|^callbacks$")
"""These make a booster return something other than probabilities, or take Python objects."""
_XGBOOST_ALIASES = {
    "alpha": "reg_alpha",
    "eta": "learning_rate",
    "lambda": "reg_lambda",
    "min_split_loss": "gamma",
    "nthread": "n_jobs",
    "seed": "random_state",
    "verbose": "verbosity",
}
_XGBOOST_NATIVE = (
    "feature_selector max_cached_hist_node normalize_type num_class one_drop rate_drop sample_type "
    "seed_per_iteration skip_drop top_k updater"
)
_LIGHTGBM_WORD = re.compile(r"[\w.,:@()\[\]+-]*", re.ASCII)
"""LightGBM joins its options into one text, in which a space or `=` in a value would start another."""


def instantiate(cls: Any, options: Mapping[str, object]) -> Any:
    parameters = signature(cls).parameters.values()
    needs_argument = any(each.default is each.empty and each.kind != each.VAR_KEYWORD for each in parameters)
    if needs_argument or cls.__name__ == "SelfTrainingClassifier":
        raise user_error(
            Message("estimators.needs_estimator", name=cls.__name__), Message("estimators.use_python")
        )
    return set_options(cls(), options)


def set_options(estimator: Any, options: Mapping[str, object]) -> Any:
    """Validate and set options, and return the estimator. `step__option` goes to a nested estimator."""
    inside = estimator.get_params(deep=True)
    by_part: dict[str, dict[str, object]] = {}
    for option, value in options.items():
        step, _, name = option.rpartition("__")
        step, name = (step, name) if hasattr(inside.get(step), "get_params") else ("", option)
        by_part.setdefault(step, {})[name] = value
    for step, own in by_part.items():
        _set_own_options(inside[step] if step else estimator, own)
    return estimator


def _set_own_options(estimator: Any, options: Mapping[str, object]) -> None:
    library, cls, own = package_of(estimator), type(estimator), list(estimator.get_params(deep=True))
    canonical_names = _canonical_names(library, own)
    errors = (_option_error(library, cls, name, value, canonical_names) for name, value in options.items())
    if faults := [error for error in errors if error]:
        raise EvaldslError(faults)
    settings = _resolve_aliases(options, canonical_names, own)
    try:
        estimator.set_params(**settings)
        # scikit-learn has no public way to validate without fitting. Boosters validate only when they fit.
        if hasattr(estimator, "_parameter_constraints") and hasattr(estimator, "_validate_params"):
            estimator._validate_params()
    except Exception as error:
        raise user_error(
            Message("estimators.invalid_option", name=cls.__name__, reason=reason(error))
        ) from error


def _canonical_names(library: str, own: list[str]) -> dict[str, str]:
    """Map every option name that the class accepts to its canonical name."""
    names = {name: name for name in own}
    if library == "xgboost":
        names |= {name: name for name in _XGBOOST_NATIVE.split()} | _XGBOOST_ALIASES
    elif library == "lightgbm":
        from lightgbm.basic import _ConfigAliases  # Its public API does not list the aliases.

        aliases = _ConfigAliases._get_all_param_aliases()
        names |= {alias: canonical for canonical, group in aliases.items() for alias in (canonical, *group)}
    return names


def _option_error(
    library: str, cls: Any, option: str, value: object, canonical_names: dict[str, str]
) -> Diagnostic | None:
    canonical = canonical_names.get(option, option)
    removal = Message("estimators.remove", option=option)
    if _NAMES_FILE_OR_HOST.search(canonical):
        return Diagnostic(Message("estimators.file_or_host", option=option), removal)
    if _CHANGES_THE_OUTPUT.search(canonical):
        return Diagnostic(Message("estimators.not_for_scripts", option=option), removal)
    if option not in canonical_names:
        allowed = [name for name, known in canonical_names.items() if not _NAMES_FILE_OR_HOST.search(known)]
        return Diagnostic(
            Message("estimators.unknown_option", name=cls.__name__, option=option),
            suggestion(option, allowed),
        )
    items = value if isinstance(value, tuple) else (value,)
    if not all(item is None or isinstance(item, int | float | str) for item in items):
        return Diagnostic(Message("estimators.not_literal", option=option), Message("estimators.use_python"))
    if library == "lightgbm" and not all(_LIGHTGBM_WORD.fullmatch(str(item)) for item in items):
        return Diagnostic(Message("estimators.not_a_word", option=option), Message("estimators.one_word"))
    return None


def _resolve_aliases(
    options: Mapping[str, object], canonical_names: dict[str, str], own: list[str]
) -> dict[str, object]:
    """Rename aliases to the class's parameter names, whose defaults would otherwise override them."""
    own_names = {canonical_names[name]: name for name in own}
    typed: dict[str, str] = {}
    for option in options:
        name = own_names.get(canonical_names[option], canonical_names[option])
        if name in typed:
            message = Message("estimators.same_option", first=typed[name], second=option)
            raise user_error(message, Message("estimators.remove", option=option))
        typed[name] = option
    return {name: options[option] for name, option in typed.items()}


def set_seed(estimator: Any, seed: int) -> None:
    """Set every unset `random_state`, also in splitters and in functions such as `mutual_info_classif`."""
    seed %= 2**31
    for splitter in parameter_values(estimator):
        if hasattr(splitter, "get_n_splits") and getattr(splitter, "random_state", 0) is None:
            splitter.random_state = seed
    for part in nested_estimators(estimator):
        for option, value in part.get_params(deep=False).items():
            if option == "random_state" and value is None:
                part.set_params(random_state=seed)
            elif (
                option == "score_func" and isfunction(value) and "random_state" in signature(value).parameters
            ):
                part.set_params(score_func=partial(value, random_state=seed))


def silence(estimator: Any) -> None:
    """Turn off its progress output, and give boosters one thread unless `n_jobs` is set."""
    for part in nested_estimators(estimator):
        given, package = part.get_params(deep=False), package_of(part)
        if package == "lightgbm":
            part.set_params(**dict.fromkeys({"verbosity", "verbose"} & given.keys() or ["verbosity"], -1))
            # By default it times two ways of summing and picks the faster, which is not reproducible.
            part.set_params(deterministic=True, force_col_wise=not given.get("force_row_wise"))
        elif package == "xgboost":
            part.set_params(verbosity=0)
        elif given.get("verbose"):
            part.set_params(verbose=False)
        if package in ("lightgbm", "xgboost") and given["n_jobs"] is None:
            part.set_params(n_jobs=1)
