"""The `assign` command: draws the variants, and writes the students' handouts and the instructor's keys."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.documents.handouts import addressee, answer_sheet, file_name, handout, table_names
from evaldsl.classroom.documents.solutions import key_document, solution_text
from evaldsl.classroom.lms.answer_tables import write_empty_table
from evaldsl.classroom.lms.rosters import read_roster
from evaldsl.classroom.lms.spreadsheets import csv_bytes
from evaldsl.classroom.lms.students import Roster, Student
from evaldsl.classroom.lms.upload_zips import Files, handout_zip
from evaldsl.classroom.output_folder import StagedOutput, locked
from evaldsl.classroom.output_options import OutputOptions
from evaldsl.classroom.paper_exam import versions, write_exam
from evaldsl.classroom.variants.corrections import Corrections
from evaldsl.classroom.variants.dealing import assign_variants
from evaldsl.classroom.variants.earlier_defaults import as_dealt
from evaldsl.classroom.variants.fairness import fairness_warnings
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.classroom.variants.store import FILE_NAME, new_variants, read_variants
from evaldsl.data.io import separator_detection
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.filenames import unique_names
from evaldsl.data.io.writers import spreadsheet_safe, write_table
from evaldsl.diagnostics import Message, translate, user_error
from evaldsl.report.renderers import html_page
from evaldsl.report.renderers.templates import Templates


class AssignOutcome(NamedTuple):
    """How many students got a new variant and how many kept theirs, and the warnings."""

    new: int
    kept: int
    warnings: list[Message]


class _KeyRow(NamedTuple):
    student: Student
    code: str
    solutions: dict[str, str]
    """The right answers, by the label of their question."""


def assign(
    assignment: Assignment, recipients: Path | int, folder: Path, options: OutputOptions
) -> AssignOutcome:
    """Write to `folder` the files and keys of a roster's students, or of so many versions of a paper exam.

    Those that are in its variants.json keep their variant.
    """
    roster: Roster | None = None
    if isinstance(recipients, int):
        students: Sequence[Student] = versions(recipients)
    else:
        roster = read_roster(recipients)
        students = roster.students
    with locked(folder), StagedOutput(folder, "assign", (folder / FILE_NAME).exists()) as output:
        outcome = _assign(assignment, roster, students, folder / FILE_NAME, output, options)
        if roster is None:
            # The instructor types in this file, so it is not one of those that a later run replaces.
            write_empty_table(folder / answer_table_name(assignment.language), list(assignment.maxima))
    return outcome


def answer_table_name(language: str) -> str:
    return f"{file_name('answers', language)}.xlsx"


def _assign(
    assignment: Assignment,
    roster: Roster | None,
    students: Sequence[Student],
    store_path: Path,
    output: StagedOutput,
    options: OutputOptions,
) -> AssignOutcome:
    language, is_paper = assignment.language, roster is None
    store = read_variants(store_path) if store_path.exists() else new_variants(assignment)
    if store.variants and store.is_paper != is_paper:
        cause = Message("paper.has_students" if is_paper else "paper.has_versions", file=str(store_path))
        raise user_error(cause, Message("assign.other_folder"))
    corrections = Corrections(assignment, store, store_path)
    assignment, warnings = as_dealt(assignment, store)
    assignment = assignment.as_versions() if is_paper else assignment
    generator, stored_before = VariantGenerator(assignment), len(store.variants)
    warnings += fairness_warnings(generator)
    earlier_codes = {variant.id: variant.code for variant in store.variants}
    joined: list[str] = []
    keys: list[_KeyRow] = []

    def deal() -> Iterator[tuple[Student, str | None, SolvedVariant]]:
        """Yield each student's code and variant, and record its keys."""
        variants = assign_variants(generator, store, students, options.jobs, is_paper)
        for student, variant, solved in options.with_progress(variants, len(students)):
            corrections.compare(variant, solved)
            code = variant.code if assignment.varies or is_paper else None
            if code and earlier_codes.get(variant.id, code) != code:
                joined.append(student.name_or_id)
            keys.append(_KeyRow(student, code or "", _solutions(solved)))
            yield student, code, solved

    if roster:
        warnings += _write_handouts(deal(), roster, output.path, language, options)
    else:
        warnings += write_exam(((version.id, solved) for version, _, solved in deal()), output.path, options)
        warnings += [Message("paper.identical")] if len(students) > 1 and not assignment.varies else []
    if joined:
        warnings.append(Message("lms.upload.joined", who=joined))
    save(output.path / "keys.csv", _key_table(keys, is_paper, language))
    inputs = [*assignment.sample.inputs, *([Path(roster.spreadsheet.file)] if roster else [])]
    # The variants must be stored before any handout appears.
    warnings = [*corrections.warnings, *warnings, *output.publish(inputs, lambda: store.save(store_path))]
    new = len(store.variants) - stored_before
    return AssignOutcome(new, len(students) - new, warnings)


def _solutions(solved: SolvedVariant) -> dict[str, str]:
    return {
        question.label: translate(solution_text(question), solved.plan.language).replace("`", "")
        for question in solved.questions
        if question.computed_keys or question.model_answer
    }


def _key_table(keys: Sequence[_KeyRow], is_paper: bool, language: str) -> bytes:
    rows = [[*(["version"] if is_paper else ["student", "name", "variant"]), *keys[0].solutions]]
    for student, code, solutions in keys:
        rows.append([*([] if is_paper else [student.id, student.name]), code, *solutions.values()])
    safe = (list(map(spreadsheet_safe, row)) for row in rows)
    return csv_bytes(safe, separator_detection.for_language(language))


def _write_handouts(
    dealt: Iterable[tuple[Student, str | None, SolvedVariant]],
    roster: Roster,
    stage: Path,
    language: str,
    options: OutputOptions,
) -> list[Message]:
    """Write each student's files and key, and return the warnings."""
    names, templates = unique_names(student.id for student in roster.students), Templates(options.templates)
    folders = {student: stage / "students" / names[student.id] for student in roster.students}
    pdfs = {}
    with options.pdf_queue() as start_pdf:
        for student, code, solved in dealt:
            recipient = addressee(student, code)
            sheet = answer_sheet(solved, recipient, code).encode("utf-8-sig", errors="replace")
            save(folders[student] / f"{file_name('answers', language)}.txt", sheet)
            for (stem, data), suffix in product(table_names(solved).items(), (".arff", ".csv")):
                write_table(data, folders[student] / (stem + suffix))
            pdfs[student] = start_pdf(handout(solved, recipient))
            key_page = html_page.render_page(key_document(solved, recipient), templates)
            save(stage / "keys" / f"{names[student.id]}.html", key_page.encode())
        for student, pdf in pdfs.items():
            save(folders[student] / f"{file_name('handout', language)}.pdf", pdf.result())
    if roster.has_teams:
        return [Message("lms.upload.teams")]
    if roster.system == "moodle":
        handouts = ((student, _read_files(own_folder)) for student, own_folder in folders.items())
        save(stage / "moodle-handouts.zip", handout_zip(handouts))
    return []


def _read_files(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in folder.iterdir()}
