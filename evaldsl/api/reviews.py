"""Reads the reviews of a graded folder, saves decisions on them, and fetches what students handed in."""

from pathlib import Path
from typing import Any

from evaldsl.classroom.digests import digest_of
from evaldsl.classroom.grading.grades import read_grades
from evaldsl.classroom.grading.review_editing import Review, ReviewChanged, ReviewEditor
from evaldsl.classroom.grading.review_rows import FILE, TOTAL
from evaldsl.classroom.last_run import read_last_run
from evaldsl.classroom.lms.download_archive import open_download
from evaldsl.classroom.output_folder import locked
from evaldsl.data.io.confinement import require_inside
from evaldsl.diagnostics import Message, user_error
from evaldsl.runtime import limits

__all__ = ["TOTAL", "GradedFolder", "Review", "ReviewChanged"]


class GradedFolder:
    """The output folder of `grade`. Every method reads the files anew, so it sees other programs' edits."""

    def __init__(self, folder: Path) -> None:
        if (run := read_last_run(folder, "grade")) is None:
            raise user_error(Message("reviews.not_graded", folder=folder.name))
        self.folder, self.run = folder, run

    def grades(self) -> list[dict[str, Any]]:
        """Return the students of grades.json. Decisions count there once the class is graded again."""
        require_inside(self.folder / "grades.json")
        return read_grades(self.folder / "grades.json")

    def reviews(self) -> dict[str, list[Review]]:
        """Return the open and the settled reviews by question."""
        listed = self._editor().by_question()
        return {label: list(map(self._with_texts, reviews)) for label, reviews in listed.items()}

    def reviews_digest(self) -> str:
        """Return a digest of review.csv, which changes when a decision is saved in any program."""
        return digest_of(self.folder / "review.csv")

    def review(self, student: str, question: str) -> Review:
        """Return the review of an answer, which need not have a row yet, or of a student's `total`."""
        return self._with_texts(self._editor().review(student, question))

    def decide(self, seen: Review, points: str | None = None, comment: str | None = None) -> Review:
        """Save points, as typed, or a comment in review.csv. None leaves a cell alone, and "" empties it.

        It raises `ReviewChanged` if that cell, the answer or its key has changed since `seen` was read.
        """
        with locked(self.folder):
            self._editor().decide(seen, points, comment)
            return self.review(seen.student.id, seen.question)

    def chosen_file(self, student: str) -> str:
        return self.review(student, FILE).comment

    def choose_file(self, student: str, name: str) -> None:
        """Say which of the student's files in `run.alternatives` counts. An empty name undoes the choice."""
        self.decide(self.review(student, FILE), comment=name)

    def is_open_in_spreadsheet(self) -> bool:
        """Return whether Excel or LibreOffice has left the file by which it marks review.csv as open."""
        return any((self.folder / name).exists() for name in ("~$review.csv", ".~lock.review.csv#"))

    def original(self, student: str, position: int) -> bytes:
        """Return one of the files that `run.handed_in` names, from the last download that has it."""
        name = self.run.handed_in[student][position]
        for path, digest in reversed(self.run.downloads):
            if digest_of(path) != digest:
                break  # An older download may hold an older file of the same name.
            with open_download(path) as files:
                if file := next((each for each in files if each.name == name), None):
                    too_large = Message("lms.problem.huge", kilobytes=limits.SHOWN_FILE_BYTES // 1000)
                    content = file.read(limits.SHOWN_FILE_BYTES)
                    if isinstance(content, bytes) and len(content) <= limits.SHOWN_FILE_BYTES:
                        return content
                    problem = content if isinstance(content, Message) else too_large
                    raise user_error(Message("lms.unreadable", file=file.parts[-1], problem=problem))
        raise user_error(Message("reviews.download_gone"), Message("reviews.grade_it_again"))

    def _with_texts(self, review: Review) -> Review:
        """Add the question, the answer and the key, unless a row of review.csv gave them."""
        texts = self.run.marked.get(review.student.id, {}).get(review.question)
        if review.reason or not texts:
            return review
        question_text, answer, key = texts
        return review._replace(question_text=question_text, answer=answer, key=key)

    def _editor(self) -> ReviewEditor:
        return ReviewEditor(self.folder / "review.csv", self.run.students, self.run.maxima)
