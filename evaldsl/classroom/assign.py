"""The `assign` command: draws the variants, and writes the students' handouts and the instructor's keys."""

from itertools import product
from pathlib import Path
from typing import NamedTuple

from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.documents.handouts import addressee, answer_sheet, file_name, handout, table_names
from evaldsl.classroom.documents.solutions import key_document, solution_text
from evaldsl.classroom.lms.filenames import unique_names
from evaldsl.classroom.lms.rosters import read_roster
from evaldsl.classroom.lms.spreadsheets import csv_bytes
from evaldsl.classroom.lms.students import Roster
from evaldsl.classroom.lms.upload_zips import Files, handout_zip
from evaldsl.classroom.output_folder import OutputOptions, StagedOutput, locked
from evaldsl.classroom.variants.corrections import Corrections
from evaldsl.classroom.variants.earlier_defaults import as_dealt
from evaldsl.classroom.variants.fairness import fairness_warnings
from evaldsl.classroom.variants.generator import VariantGenerator, assign_variants
from evaldsl.classroom.variants.store import FILE_NAME, new_variants, read_variants
from evaldsl.data.io import separator_detection
from evaldsl.data.io.atomic_write import save
from evaldsl.data.io.writers import spreadsheet_safe, write_table
from evaldsl.diagnostics import Message, translate
from evaldsl.report.renderers import html_page
from evaldsl.report.renderers.templates import Templates


class AssignOutcome(NamedTuple):
    """How many students got a new variant and how many kept theirs, and the warnings."""

    new: int
    kept: int
    warnings: list[Message]


def assign(assignment: Assignment, roster_path: Path, folder: Path, options: OutputOptions) -> AssignOutcome:
    """Write every student's files and key to `folder`. Students in its variants.json keep their variant."""
    roster = read_roster(roster_path)
    with locked(folder), StagedOutput(folder, "assign", (folder / FILE_NAME).exists()) as output:
        return _assign(assignment, roster, folder / FILE_NAME, output, options)


def _assign(
    assignment: Assignment, roster: Roster, store_path: Path, output: StagedOutput, options: OutputOptions
) -> AssignOutcome:
    language, stage = assignment.language, output.path
    store = read_variants(store_path) if store_path.exists() else new_variants(assignment)
    corrections = Corrections(assignment, store, store_path)
    assignment, warnings = as_dealt(assignment, store)
    generator, stored_before = VariantGenerator(assignment), len(store.variants)
    warnings += fairness_warnings(generator)
    names, templates = unique_names(student.id for student in roster.students), Templates(options.templates)
    variants = assign_variants(generator, store, roster.students, options.jobs)
    pdfs, key_rows, joined = {}, [], []
    earlier_codes = {variant.id: variant.code for variant in store.variants}
    with options.pdf_queue() as start_pdf:
        folders = {student: stage / "students" / names[student.id] for student in roster.students}
        for student, variant, solved in options.with_progress(variants, len(roster.students)):
            corrections.compare(variant, solved)
            code = variant.code if assignment.varies else None
            if code and earlier_codes.get(variant.id, code) != code:
                joined.append(student.name or student.id)
            recipient = addressee(student, code)
            sheet = answer_sheet(solved, recipient, code).encode("utf-8-sig", errors="replace")
            save(folders[student] / f"{file_name('answers', language)}.txt", sheet)
            for (stem, data), suffix in product(table_names(solved).items(), (".arff", ".csv")):
                write_table(data, folders[student] / (stem + suffix))
            pdfs[student] = start_pdf(handout(solved, recipient))
            key_page = html_page.render_page(key_document(solved, recipient), templates)
            save(stage / "keys" / f"{names[student.id]}.html", key_page.encode())
            keyed = [each for each in solved.questions if each.computed_keys or each.model_answer]
            keys = (translate(solution_text(each), language).replace("`", "") for each in keyed)
            key_rows.append([student.id, student.name, code or "", *keys])
        for student, pdf in pdfs.items():
            save(folders[student] / f"{file_name('handout', language)}.pdf", pdf.result())
        if joined:
            warnings.append(Message("lms.upload.joined", who=joined))
        if roster.has_teams:
            warnings.append(Message("lms.upload.teams"))
        elif roster.system == "moodle":
            handouts = ((student, _read_files(own_folder)) for student, own_folder in folders.items())
            save(stage / "moodle-handouts.zip", handout_zip(handouts))
        rows = [["student", "name", "variant", *(each.label for each in keyed)], *key_rows]
        table = ([spreadsheet_safe(cell) for cell in row] for row in rows)
        save(stage / "keys.csv", csv_bytes(table, separator_detection.for_language(language)))
    inputs = [*assignment.sample.inputs, Path(roster.spreadsheet.file)]
    # The variants must be stored before any handout appears.
    warnings = [*corrections.warnings, *warnings, *output.publish(inputs, lambda: store.save(store_path))]
    new = len(store.variants) - stored_before
    return AssignOutcome(new, len(roster.students) - new, warnings)


def _read_files(folder: Path) -> Files:
    return {path.name: path.read_bytes() for path in folder.iterdir()}
