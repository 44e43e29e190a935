"""Sets and grades assignments."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from random import Random
from threading import Event
from typing import Any

from evaldsl.api.results import PathLike
from evaldsl.api.scripts import cancellable
from evaldsl.classroom.assign import AssignOutcome, answer_table_name
from evaldsl.classroom.assign import assign as assign_variants
from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.digests import content_digest
from evaldsl.classroom.documents.quiz_questions import quiz_bank
from evaldsl.classroom.documents.summary import ClassResults
from evaldsl.classroom.grade import GradeInputs
from evaldsl.classroom.grade import grade as grade_submissions
from evaldsl.classroom.grading import grades
from evaldsl.classroom.last_run import LastRun, read_last_run, start_run
from evaldsl.classroom.lms import answer_tables
from evaldsl.classroom.output_options import OutputOptions
from evaldsl.classroom.variants.fairness import fairness_warnings
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.classroom.variants.store import FILE_NAME as VARIANTS_FILE
from evaldsl.data.io.atomic_write import save
from evaldsl.diagnostics import LANGUAGES, Message, error_language, translate, user_error
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.plan import Plan
from evaldsl.evaluation.thread_executor import ProgressCallback
from evaldsl.language.parser import parse
from evaldsl.report.renderers.pdf import PdfEngine

QUIZ_FILE = "moodle-quiz.xml"
ANSWER_TABLE_SUFFIXES = answer_tables.SUFFIXES


def assign(
    script: PathLike,
    roster: PathLike | None = None,
    output: PathLike | None = None,
    *,
    versions: int | None = None,
    language: str | None = None,
    jobs: int | None = None,
    templates: PathLike | None = None,
    pdf_engine: PdfEngine | None = None,
    cancel: Event | None = None,
) -> list[str]:
    """Draw a variant for each student, and write the handouts and the key, as `evaldsl assign` does.

    Args:
        script: The path of a script with `ask` statements.
        roster: The path of the class list.
        output: The folder to write to. Students who already have a variant there keep it.
        versions: The number of versions of a paper exam, which is written in place of a roster's handouts.
        language: `"en"` or `"es"`, to override the script's language.
        jobs: The number of cores to use. The default is all of them.
        templates: A folder of templates that replace the shipped ones of the same name.
        pdf_engine: `"weasyprint"` or `"plutoprint"`, to override the automatic choice.
        cancel: An event that another thread can set to stop the call, which then raises `Cancelled`.

    Returns:
        The warnings, as sentences.

    Example:
        >>> warnings = evaldsl.assign("assignment/homework.eval", "assignment/worksheet.csv", "homework")
        >>> Path("homework/variants.json").exists()
        True
    """
    recipients = versions if roster is None else roster
    if output is None or recipients is None or (roster is not None and versions is not None):
        raise user_error(Message("paper.roster_or_versions"))
    with cancellable(cancel):
        session = AssignmentSession(script, language, jobs, templates, pdf_engine)
        outcome = session.assign(recipients, output)
    return [translate(warning, session.language) for warning in outcome.warnings]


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
    templates: PathLike | None = None,
    pdf_engine: PdfEngine | None = None,
    cancel: Event | None = None,
) -> dict[str, Any]:
    """Mark the submissions, and write the grades and the feedback, as `evaldsl grade` does.

    Args:
        script: The path of the assignment's script.
        submissions: The zip file or folder of submissions, or the table of answers to a paper exam.
        output: The folder to write to.
        roster: The path of the class list, which is written back with the grades filled in.
        variants: The path of the `variants.json` that `assign` wrote. The default is the one in `output`.
        column: The column of a Canvas gradebook that receives the grades.
        language, jobs, templates, pdf_engine, cancel: As for `assign`.

    Returns:
        The contents of `grades.json`.

    Example:
        >>> grades = evaldsl.grade(
        ...     "assignment/homework.eval",
        ...     "assignment/submissions",
        ...     "marks",
        ...     roster="assignment/worksheet.csv",
        ...     variants="assignment/dealt/variants.json",
        ... )
        >>> grades == json.loads(Path("marks/grades.json").read_bytes())
        True
    """
    with cancellable(cancel):
        session = AssignmentSession(script, language, jobs, templates, pdf_engine)
        return grades.as_plain(session.grade(submissions, output, roster, variants, column).grades)


class AssignmentSession:
    """A checked assignment with its output options. The commands and the functions above both use it."""

    def __init__(
        self,
        script: PathLike,
        language: str | None,
        jobs: int | None,
        templates: PathLike | None,
        pdf_engine: PdfEngine | None,
    ) -> None:
        self._assignment = Assignment.read(Path(script), language, jobs)
        self.language = self._assignment.language
        self._script, self._given = Path(script), {"language": language, "pdf_engine": pdf_engine}
        with error_language(self.language):
            self._options = OutputOptions(_optional_path(templates), jobs, None, pdf_engine).checked()

    def assign(
        self, recipients: PathLike | int, output: PathLike, progress: ProgressCallback | None = None
    ) -> AssignOutcome:
        """Write the handouts of a roster's students or, given a number, so many versions of a paper exam."""
        whom = recipients if isinstance(recipients, int) else Path(recipients)
        run = (
            self._start_run({}, versions=whom) if isinstance(whom, int) else self._start_run({"roster": whom})
        )
        with error_language(self.language):
            outcome = assign_variants(
                self._assignment, whom, Path(output), self._options._replace(progress=progress)
            )
            run.with_warnings(outcome.warnings).save(Path(output), "assign")
        return outcome

    def grade(
        self,
        submissions: PathLike,
        output: PathLike,
        roster: PathLike | None,
        variants: PathLike | None,
        column: str | None,
        progress: ProgressCallback | None = None,
    ) -> ClassResults:
        inputs = GradeInputs(Path(submissions), _optional_path(roster), _optional_path(variants), column)
        folder = Path(output)
        files = {"submissions": inputs.submissions, "roster": inputs.roster, "variants": inputs.variants}
        run = self._start_run(files, [folder / VARIANTS_FILE], column=column)
        with error_language(self.language):
            results = grade_submissions(
                self._assignment, inputs, folder, self._options._replace(progress=progress)
            )
            run.digests[(folder / "review.csv").resolve()] = content_digest(results.review_file)
            run = run.with_class(results.grades, results.maxima, read_last_run(folder, "grade"))
            run.with_warnings(results.warnings).save(folder, "grade")
        return results

    def write_quiz(self, path: Path, variants: int) -> list[Message]:
        """Write a Moodle question bank with this many variants, and return the warnings."""
        with error_language(self.language):
            generator = VariantGenerator(self._assignment)
            bank, warnings = quiz_bank(generator, variants, Random())
            save(path, bank)
            return [*fairness_warnings(generator), *warnings]

    def _start_run(
        self, files: Mapping[str, Path | None], read: Iterable[Path] = (), **options: Any
    ) -> LastRun:
        shared = {"script": self._script, "templates": self._options.templates}
        return start_run({**shared, **files}, self._given | options, [*self._assignment.sample.inputs, *read])


def check_fairness(plan: Plan, folder: Path) -> list[Message]:
    """Return warnings about the variants of a checked assignment whose paths start at `folder`."""
    with error_language(plan.language):
        script = parse(plan.script, plan.script_name)
        assignment = Assignment(script, Environment(folder, language=plan.language))
        return list(fairness_warnings(VariantGenerator(assignment)))


def answer_table_names() -> list[str]:
    """Return the name, in each language, of the empty table of answers that a paper exam comes with."""
    return list(map(answer_table_name, LANGUAGES))


def _optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
