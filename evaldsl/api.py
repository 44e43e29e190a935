"""Runs scripts from Python. The command line and notebooks go through here too."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evaldsl.data.saving import save
from evaldsl.diagnostics import LANGUAGES, EvaldslError, Message, refusal, say
from evaldsl.engine import checker, interpreter
from evaldsl.engine.checks.data import CALLERS_DATA
from evaldsl.engine.plan import Plan
from evaldsl.engine.scripts import read_script
from evaldsl.engine.sources import is_same_file
from evaldsl.engine.surroundings import Surroundings
from evaldsl.evaluation.workers import Progress, Workers
from evaldsl.language.parsing import parse
from evaldsl.results import export
from evaldsl.results.records import Comparison, Estimate, Outcome, Requirement, Result

if TYPE_CHECKING:
    from evaldsl.report.document import Document

UNNAMED = "<script>"
SCRIPT_SUFFIX = ".eval"
PathLike = str | os.PathLike[str]


class Results(Sequence[Result]):
    """What a script gave, in the order of the JSON. It prints as the report, in a notebook too."""

    def __init__(self, plan: Plan, outcome: Outcome) -> None:
        self._plan, self._outcome = plan, outcome
        self.results = outcome.results

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, key: Any) -> Any:
        """By position; or by `"cv"`, `"tree"` or `("cv", "tree")`, the names that only one result has."""
        if isinstance(key, int | slice):
            return self.results[key]
        wanted = {key} if isinstance(key, str) else set(key)
        found = [result for result in self.results if wanted <= _names_of(result)]
        found = found if len(found) == 1 else [result for result in found if isinstance(result, Estimate)]
        if len(found) != 1:
            raise KeyError(say(Message("call.which_result", names=sorted(wanted)), self.language))
        return found[0]

    @property
    def estimates(self) -> tuple[Estimate, ...]:
        return tuple(result for result in self.results if isinstance(result, Estimate))

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        return tuple(result for result in self.results if isinstance(result, Comparison))

    @property
    def warnings(self) -> list[dict[str, Any]]:
        return export.warnings_of(self._outcome)

    @property
    def passed(self) -> bool:
        """Whether every `require` was met."""
        return all(result.met for result in self.results if isinstance(result, Requirement))

    @property
    def language(self) -> str:
        return self._outcome.language

    def to_dict(self) -> dict[str, Any]:
        return export.as_plain(self._outcome)

    def to_json(self) -> str:
        return export.as_json(self._outcome)

    def save(self, path: PathLike, templates: PathLike | None = None) -> None:
        """Write the report as `.pdf`, `.html`, `.md` or `.json`, whole or not at all."""
        path, folder = Path(path), None if templates is None else Path(templates)
        with told_in(self.language):
            check_output(path, self._plan, folder)
            if path.suffix.lower() == ".json":
                save(path, self.to_json().encode())
            else:
                from evaldsl.report.rendering import render

                save(path, render(self.document(), path.suffix.lower(), folder))

    def document(self, brief: bool = False) -> "Document":
        from evaldsl.report.composing import compose

        report = compose(self._outcome, brief)
        if not self._plan.questions:
            return report
        from evaldsl.classroom.documents.solutions import with_key
        from evaldsl.classroom.papers import Paper

        return with_key(report, Paper(self._plan, self._outcome.entries))

    def __repr__(self) -> str:
        from evaldsl.report.rendering import plain_text

        return plain_text(self.document(brief=True))

    def _repr_html_(self) -> str:
        from evaldsl.report.rendering import fragment

        return fragment(self.document())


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


def assign(
    script: PathLike,
    roster: PathLike,
    output: PathLike,
    *,
    language: str | None = None,
    jobs: int | None = None,
) -> list[str]:
    """Do what `evaldsl assign` does with a script's file. Returns the warnings."""
    from evaldsl.classroom import assigning, assignment, publishing

    opened = assignment.Assignment.read(Path(script), language, jobs)
    with told_in(opened.language):
        dealt = assigning.assign(opened, Path(roster), Path(output), publishing.Printing(jobs=jobs).checked())
    return [say(warning, opened.language) for warning in dealt.warnings]


def grade(
    script: PathLike,
    submissions: PathLike,
    output: PathLike,
    *,
    roster: PathLike | None = None,
    variants: PathLike | None = None,
    column: str | None = None,
    language: str | None = None,
    jobs: int | None = None,
) -> dict[str, Any]:
    """Do what `evaldsl grade` does with a script's file. Returns what `grades.json` holds."""
    from evaldsl.classroom import assignment, grades, grading, publishing

    opened = assignment.Assignment.read(Path(script), language, jobs)
    roster, variants = (None if each is None else Path(each) for each in (roster, variants))
    handed = grading.Handed(Path(submissions), roster, variants, column)
    with told_in(opened.language):
        findings = grading.grade(opened, handed, Path(output), publishing.Printing(jobs=jobs).checked())
    return grades.as_plain(findings.graded)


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


def check_output(path: Path, plan: Plan, templates: Path | None) -> None:
    from evaldsl.report.rendering import FORMATS

    if path.suffix.lower() not in (*FORMATS, ".json"):
        raise refusal(
            Message("call.no_format", file=str(path)), Message("common.choices", names=[*FORMATS, ".json"])
        )
    if any(is_same_file(path, each) for each in plan.inputs):
        raise refusal(Message("engine.predict.is_input", file=str(path)), Message("engine.predict.rename"))
    if templates is not None and not templates.is_dir():
        raise refusal(Message("call.no_templates", folder=str(templates)))


@contextmanager
def told_in(language: str) -> Iterator[None]:
    try:
        yield
    except EvaldslError as error:
        raise EvaldslError(error.faults, language) from None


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


def _names_of(result: Result) -> set[str | None]:
    return {getattr(result, key, None) for key in ("name", "model", "data", "a", "b")}
