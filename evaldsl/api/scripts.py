"""Checks and runs scripts."""

import os
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, closing
from pathlib import Path
from threading import Event
from typing import Any

from evaldsl.api.results import PathLike, Results
from evaldsl.diagnostics import LANGUAGES, Message, check_language, error_language, user_error
from evaldsl.engine import interpreter
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.checker import driver
from evaldsl.engine.checker.statements.data import DEFAULT_FRAME
from evaldsl.engine.plan import Plan
from evaldsl.engine.script_files import read_script
from evaldsl.evaluation.thread_executor import ProgressCallback, ThreadExecutor
from evaldsl.language.nodes import Script
from evaldsl.language.parser import parse
from evaldsl.runtime.cancellation import cancelled_by

UNNAMED = "<script>"
SCRIPT_SUFFIX = ".eval"


def run(
    script: PathLike,
    data: Any = None,
    models: Mapping[str, Any] | None = None,
    *,
    language: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    cancel: Event | None = None,
) -> Results:
    """Check a script and run it. Several threads may call this at once.

    Args:
        script: The script's text, a `Path`, or a file name that ends in `.eval`.
        data: A pandas or polars frame, which becomes the current data, or a mapping of frames whose keys
            the script uses as sources.
        models: scikit-learn estimators by name. They are cloned, and never changed.
        language: `"en"` or `"es"`, to override the script's language.
        jobs: The number of cores to use. The default is all of them. Results do not depend on it.
        cluster: The address of a Dask scheduler that runs the folds.
        cancel: An event that another thread can set to stop the run.

    Raises:
        EvaldslError: The script, its data or an argument is wrong.
        Cancelled: The `cancel` event was set.

    Example:
        >>> import polars as pl
        >>> from sklearn.dummy import DummyClassifier
        >>> frame = pl.DataFrame({"x": [1.5, 2.5, 3.5, 9.5], "y": ["a", "a", "a", "b"]})
        >>> script = "data target y; test resubstitution"
        >>> evaldsl.run(script, frame, {"dummy": DummyClassifier()})["dummy"].error
        0.25
    """
    with cancellable(cancel):
        return execute(build_plan(script, _environment(data, models, language)), jobs, cluster)


def check(
    script: PathLike,
    data: Any = None,
    models: Mapping[str, Any] | None = None,
    *,
    language: str | None = None,
) -> None:
    """Find every error in a script. This reads the data, but fits no model and writes no file.

    Args:
        script, data, models, language: As for `run`.

    Raises:
        EvaldslError: The script, its data or an argument is wrong.

    Example:
        >>> try:
        ...     evaldsl.check("data weather.nominal; rule outlok=rainy -> yes; test all")
        ... except evaldsl.EvaldslError as error:
        ...     print(str(error).splitlines()[0])
        <script>:1:28: error: `weather.nominal` has no column `outlok`
    """
    build_plan(script, _environment(data, models, language))


def build_plan(script: PathLike, environment: Environment) -> Plan:
    """Parse and check a script, which is given as text or as a path."""
    return driver.check(*parse_script(script, environment))


def parse_script(script: PathLike, environment: Environment) -> tuple[Script, Environment]:
    """Return the parsed script, and the environment in which to check it."""
    check_language(environment.language)
    if isinstance(script, str) and not _is_path(script):
        return parse(script, UNNAMED), environment
    if not isinstance(script, str | os.PathLike):
        raise user_error(Message("call.not_script", type=type(script).__name__))
    path = Path(script)
    with error_language(environment.language or LANGUAGES[0]):
        parsed = read_script(path)
    return parsed, environment._replace(folder=path.parent, script=path)


def execute(
    plan: Plan, jobs: int | None, cluster: str | None = None, progress: ProgressCallback | None = None
) -> Results:
    """Run a checked plan on this machine or on a cluster."""
    with error_language(plan.language), closing(_executor(jobs, cluster, progress)) as executor:
        return Results(plan, interpreter.run(plan, executor))


def cancellable(cancel: Event | None) -> AbstractContextManager[None]:
    """Validate the `cancel` argument of a public function, and return the context that obeys it."""
    if cancel is not None and not hasattr(cancel, "is_set"):
        raise user_error(Message("call.not_event", type=type(cancel).__name__))
    return cancelled_by(cancel)


def is_frame(value: Any) -> bool:
    """Return whether a value is a pandas or polars frame, without importing either library."""
    return any(kind.__name__ in ("DataFrame", "LazyFrame") for kind in type(value).__mro__)


def _is_path(script: str) -> bool:
    return script.endswith(SCRIPT_SUFFIX) and not any(sign in script for sign in '\n;#"')


def _environment(data: Any, models: Mapping[str, Any] | None, language: str | None) -> Environment:
    frames = {} if data is None else dict(data) if isinstance(data, Mapping) else {DEFAULT_FRAME: data}
    for name, frame in frames.items():
        if not is_frame(frame):
            raise user_error(Message("call.not_frame", name=name, type=type(frame).__name__))
    if not isinstance(models or {}, Mapping) or not all(str(name).isidentifier() for name in models or ()):
        raise user_error(Message("call.not_models"))
    return Environment(
        language=language,
        frames=frames,
        starts_with_data=DEFAULT_FRAME in frames,
        estimators=models or {},
        declared=tuple(models or ()),
    )


def _executor(jobs: int | None, cluster: str | None, progress: ProgressCallback | None) -> ThreadExecutor:
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise user_error(Message("call.jobs"))
    if cluster is not None:
        from evaldsl.evaluation.dask_executor import DaskExecutor

        return DaskExecutor(cluster, progress)
    # A caller who has configured joblib has imported it.
    if jobs is None and "joblib" in sys.modules:
        from evaldsl.evaluation.joblib_executor import JoblibExecutor, configured_jobs

        if configured_jobs() > 1:
            return JoblibExecutor(configured_jobs(), progress)
    return ThreadExecutor(jobs, progress)
