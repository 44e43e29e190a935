"""Checks and runs scripts."""

import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from evaldsl.api.results import PathLike, Results
from evaldsl.diagnostics import LANGUAGES, Message, refusal, told_in
from evaldsl.engine import checker, interpreter
from evaldsl.engine.checks.data import CALLERS_DATA
from evaldsl.engine.plan import Plan
from evaldsl.engine.scripts import read_script
from evaldsl.engine.surroundings import Surroundings
from evaldsl.evaluation.workers import Progress, Workers
from evaldsl.language.parsing import parse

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
) -> Results:
    """Run a script: its text, or the path of its file. Faults raise `EvaldslError`.

    `data` is a pandas or polars frame, which becomes the current data, or a mapping of names that the
    script may use as sources. `models` are scikit-learn estimators by name; they are cloned, never changed.
    """
    return carry_out(prepare(script, _surroundings(data, models, language)), jobs, cluster)


def check(
    script: PathLike,
    data: Any = None,
    models: Mapping[str, Any] | None = None,
    *,
    language: str | None = None,
) -> None:
    """Raise `EvaldslError` with every fault of a script, without running it."""
    prepare(script, _surroundings(data, models, language))


def prepare(script: PathLike, surroundings: Surroundings) -> Plan:
    if surroundings.language not in (None, *LANGUAGES):
        hint = Message("common.choices", names=LANGUAGES)
        raise refusal(Message("engine.no_language", language=surroundings.language), hint)
    if isinstance(script, str) and not _is_path(script):
        return checker.check(parse(script, UNNAMED), surroundings)
    if not isinstance(script, str | os.PathLike):
        raise refusal(Message("call.not_script", type=type(script).__name__))
    path = Path(script)
    with told_in(surroundings.language or LANGUAGES[0]):
        parsed = read_script(path)
    return checker.check(parsed, surroundings._replace(folder=path.parent, script=path))


def carry_out(
    plan: Plan, jobs: int | None, cluster: str | None = None, progress: Progress | None = None
) -> Results:
    with told_in(plan.language), closing(_workers(jobs, cluster, progress)) as workers:
        return Results(plan, interpreter.run(plan, workers))


def is_frame(value: Any) -> bool:
    return any(kind.__name__ in ("DataFrame", "LazyFrame") for kind in type(value).__mro__)


def _is_path(script: str) -> bool:
    return script.endswith(SCRIPT_SUFFIX) and not any(sign in script for sign in '\n;#"')


def _surroundings(data: Any, models: Mapping[str, Any] | None, language: str | None) -> Surroundings:
    frames = {} if data is None else dict(data) if isinstance(data, Mapping) else {CALLERS_DATA: data}
    for name, frame in frames.items():
        if not is_frame(frame):
            raise refusal(Message("call.not_frame", name=name, type=type(frame).__name__))
    if not isinstance(models or {}, Mapping) or not all(str(name).isidentifier() for name in models or ()):
        raise refusal(Message("call.not_models"))
    return Surroundings(
        language=language,
        frames=frames,
        starts_with_data=CALLERS_DATA in frames,
        estimators=models or {},
        declared=tuple(models or ()),
    )


def _workers(jobs: int | None, cluster: str | None, progress: Progress | None) -> Workers:
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise refusal(Message("call.jobs"))
    if cluster is None:
        return Workers(jobs, progress)
    from evaldsl.evaluation.cluster import Cluster

    return Cluster(cluster, progress)
