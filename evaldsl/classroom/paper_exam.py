"""Writes the files of a paper exam: its versions to print, their solutions, and the table of answers."""

from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from string import ascii_uppercase

from evaldsl.classroom.documents.exam_paper import asked_values_of, exam_paper, exam_solutions
from evaldsl.classroom.documents.statistical_tables import needs_computer
from evaldsl.classroom.lms.students import Student
from evaldsl.classroom.output_options import OutputOptions
from evaldsl.classroom.variants.solved_variant import SolvedVariant
from evaldsl.data.io.atomic_write import save
from evaldsl.diagnostics import Message, user_error


def versions(count: int) -> list[Student]:
    """Return the versions A, B, C…, which are dealt a variant each as if they were students."""
    if not 1 <= count <= len(ascii_uppercase):
        raise user_error(Message("paper.count", limit=len(ascii_uppercase)))
    return [Student(letter) for letter in ascii_uppercase[:count]]


def write_exam(
    solved_versions: Iterable[tuple[str, SolvedVariant]], folder: Path, options: OutputOptions
) -> list[Message]:
    """Write exam.pdf and solutions.pdf, and return the warnings."""
    papers, solutions, not_by_hand = [], [], dict[str, None]()
    with options.pdf_queue() as start_pdf:
        for version, solved in solved_versions:
            papers.append((version, start_pdf(exam_paper(solved, version))))
            solutions.append((version, start_pdf(exam_solutions(solved, version))))
            for question in solved.questions:
                if question.points and any(map(needs_computer, asked_values_of(question))):
                    not_by_hand[question.label] = None
        for name, pdfs in (("exam.pdf", papers), ("solutions.pdf", solutions)):
            save(folder / name, _joined([(version, pdf.result()) for version, pdf in pdfs]))
    return [Message("paper.needs_computer", labels=list(not_by_hand))] if not_by_hand else []


def _joined(pdfs: Sequence[tuple[str, bytes]]) -> bytes:
    """Join the versions. Each gets an even number of pages, so that no sheet has two versions on it."""
    from pypdf import PdfWriter

    writer = PdfWriter()
    for version, pdf in pdfs:
        writer.append(BytesIO(pdf), outline_item=version, import_outline=False)
        if len(writer.pages) % 2:
            writer.add_blank_page()
    writer.write(stream := BytesIO())
    return stream.getvalue()
