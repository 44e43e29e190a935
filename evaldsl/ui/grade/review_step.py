"""The fourth step: settles the reviews, one question at a time across the class."""

import asyncio
from collections.abc import Callable
from functools import partial

from nicegui import ui

from evaldsl.api.reviews import TOTAL, Review
from evaldsl.diagnostics import Message, Text
from evaldsl.diagnostics.catalogue import Span
from evaldsl.ui import widgets
from evaldsl.ui.grade import originals
from evaldsl.ui.grade.decision_form import DecisionForm
from evaldsl.ui.grade.outputs import offer_regrading
from evaldsl.ui.grade.view import View

POLL_SECONDS = 0.5
_KEY_HELP = Message("ui_grade.keys.help", comment=Message("ui_grade.keys.comment"))


class ReviewStep:
    """Shows one review at a time. The address names it, so that a reload comes back to it."""

    def __init__(self, view: View, question: str, student: str) -> None:
        self._view, self._call = view, view.course.workspace.call
        self._position = (question, student)
        self._form: DecisionForm | None = None
        self._listed: dict[str, list[Review]] = {}
        self._digest = ""
        ui.timer(POLL_SECONDS, self._poll)
        ui.context.client.on_disconnect(self._leave)

    async def build(self, view: View) -> None:
        self._leave()
        self._form, self._digest = None, ""
        if "grade" not in view.course.runs:
            view.needs(Message("ui_grade.needs.grading"), "grade")
            return
        self._read()
        question, student = self._position
        is_known = question in (*self._graded.run.maxima, TOTAL) and any(
            each.id == student for each in self._graded.run.students
        )
        if not is_known and not self._listed:
            view.needs(Message("ui_grade.review.none"), "results")
            return
        if not await asyncio.to_thread(view.course.is_current, "grade", "review.csv"):
            offer_regrading(view, Message("ui_grade.review.outdated"))
        self._notices = ui.element().classes("stack alerts")
        self._questions = ui.element("nav").classes("questions")
        with ui.element().classes("reviewing"):
            self._students = ui.element("nav").classes("panel students")
            self._main = ui.element().classes("stack shown")
        self._rows: dict[tuple[str, str], tuple[ui.element, ui.label]] = {}
        self._outline: object = None
        self._show(self._position if is_known else _first(self._all()))

    def _read(self) -> None:
        self._graded = self._view.course.graded()
        self._digest = self._file_digest()
        self._listed = self._call(self._graded.reviews)

    def _file_digest(self) -> str:
        return self._call(self._graded.reviews_digest)

    def _all(self) -> list[Review]:
        return [review for reviews in self._listed.values() for review in reviews]

    def _leave(self) -> bool:
        """Save what was typed, and return whether the review can be left."""
        return self._form is None or self._form.save()

    def _go(self, choose: Callable[[], tuple[str, str]]) -> None:
        if self._leave():
            with self._view.attempt():
                if self._file_digest() != self._digest:
                    self._read()
                self._show(choose())

    async def _poll(self) -> None:
        """Save after a pause in typing, and follow what another tab or program has saved."""
        if self._form:
            self._form.save_if_idle()
        if self._view.is_building or not self._digest or self._file_digest() == self._digest:
            return
        if not self._form:
            await self._view.refresh()
            return
        with self._view.attempt():
            self._read()
            self._show_lists()
            current = next((each for each in self._all() if _position(each) == self._position), None)
            if current and current != self._form.review and not self._form.is_edited:
                self._show(self._position)

    def _next_open(self) -> tuple[str, str]:
        """Return the next open review, of this question if it has one. With none, return the next one."""
        reviews = self._all()
        at = next((n for n, each in enumerate(reviews) if _position(each) == self._position), -1)
        ahead = [each for each in [*reviews[at + 1 :], *reviews[: max(at, 0)]] if each.is_open]
        ahead.sort(key=lambda each: each.question != self._position[0])
        return _position(ahead[0]) if ahead else self._neighbour(1)

    def _neighbour(self, offset: int) -> tuple[str, str]:
        positions = [_position(each) for each in self._all()]
        if self._position not in positions:
            return self._position
        return positions[min(max(positions.index(self._position) + offset, 0), len(positions) - 1)]

    def _other_question(self, offset: int) -> tuple[str, str]:
        labels = list(dict.fromkeys([*self._listed, self._position[0]]))
        return self._start_of(labels[(labels.index(self._position[0]) + offset) % len(labels)])

    def _start_of(self, label: str) -> tuple[str, str]:
        return _first(self._listed[label]) if label in self._listed else self._position

    def _show(self, position: tuple[str, str]) -> None:
        view, (question, student) = self._view, position
        review = next((each for each in self._all() if _position(each) == position), None)
        review = review or self._call(self._graded.review, student, question)
        self._position = position
        view.set_address(question=question, student=student)
        choices: dict[str, Callable[[], tuple[str, str]]] = {
            "enter": self._next_open,
            "arrowdown": partial(self._neighbour, 1),
            "arrowup": partial(self._neighbour, -1),
            "pagedown": partial(self._other_question, 1),
            "pageup": partial(self._other_question, -1),
        }
        moves = {key: partial(self._go, choose) for key, choose in choices.items()}
        with self._main.clear():
            with ui.element("section").classes("panel"):
                with ui.element().classes("who"):
                    widgets.tagged("h2", review.student.name_or_id)
                    ui.label(student if review.student.name not in ("", student) else "").classes("muted")
                    for key, name, icon in (("arrowup", "previous", "north"), ("arrowdown", "next", "south")):
                        widgets.icon_button(view.frame, Message(f"ui_grade.review.{name}"), moves[key], icon)
                self._compare(review)
                self._offer_files(student)
                self._form = DecisionForm(view, self._graded, review, self._listed.get(question, []), moves)
            with ui.element().classes("stack originals"):
                originals.show(view, self._graded, student, with_text=not review.reason)
            view.say(_KEY_HELP, "muted key-help")
            self._form.focus()
        self._show_lists()

    def _compare(self, review: Review) -> None:
        """Show the question, and under it the answer, the key and the reason."""
        view = self._view
        if review.question not in self._graded.run.maxima:
            view.say(Message("ui_grade.review.about_total"))
            return
        with ui.element("p").classes("asked"):
            widgets.tagged("b", review.question)
            widgets.tagged("span", review.question_text)
        sides: dict[str, Text | list[Span]] = {"answer": review.answer, "key": review.key}
        if review.reason:
            sides["reason"] = self._reason(review)
        with ui.element().classes("sides"):
            for name, text in sides.items():
                with ui.element().classes(name):
                    widgets.tagged("h3", view.frame.text(Message(f"ui_grade.review.{name}")))
                    if isinstance(text, str):
                        widgets.tagged("pre", text or "–", "" if text else "muted")
                    else:
                        widgets.sentence(view.frame, text)
        if not review.reason:
            self._show_automatic_mark(review)

    def _reason(self, review: Review) -> Text | list[Span]:
        if review.is_reopened or review.is_optional:
            return Message(f"ui_grade.review.{'reopened' if review.is_reopened else 'automatic'}")
        translations = self._graded.run.reasons.get(review.reason)
        return translations[self._view.frame.language] if translations else [(review.reason, False)]

    def _show_automatic_mark(self, review: Review) -> None:
        graded = (each for each in self._call(self._graded.grades) if each["id"] == review.student.id)
        mark = next((each["answers"].get(review.question) for each in graded), None)
        if mark and not mark["by_hand"] and mark["verdict"] not in ("review", "void"):
            verdict = Message(f"summary.column.{mark['verdict']}")
            self._view.say(Message("ui_grade.review.mark", verdict=verdict, points=mark["points"]), "strong")
        self._view.say(Message("ui_grade.review.automatic"), "muted")

    def _offer_files(self, student: str) -> None:
        """Let the instructor say which of a student's files counts, and grade again by it."""

        async def choose(name: str) -> None:
            if self._leave():
                with view.attempt():
                    self._call(self._graded.choose_file, student, "" if name == chosen else name)
                    await view.run("grade")

        view, names = self._view, self._graded.run.alternatives.get(student)
        if not names:
            return
        chosen = self._call(self._graded.chosen_file, student)
        with ui.element().classes("actions"):
            view.say(Message("ui_grade.review.which_file"))
            for name in names:
                is_chosen = name == chosen
                added = view.button(name, partial(choose, name), "check" if is_chosen else None)
                added.props(f"aria-pressed={'true' if is_chosen else 'false'}")

    def _show_lists(self) -> None:
        view, question = self._view, self._position[0]
        reviews = self._listed.get(question, [])
        waiting = {label: sum(each.is_open for each in same) for label, same in self._listed.items()}
        is_in_spreadsheet = self._graded.is_open_in_spreadsheet()
        if self._outline != (question, waiting, is_in_spreadsheet):
            self._outline = (question, waiting, is_in_spreadsheet)
            view.show_steps(sum(waiting.values()))
            self._show_questions(waiting)
            with self._notices.clear():
                if is_in_spreadsheet:
                    with widgets.notice("warning"):
                        view.say(Message("ui_grade.review.in_spreadsheet"))
                if not any(waiting.values()):
                    with widgets.notice("success"), ui.element().classes("actions spread"):
                        view.say(Message("ui_grade.review.all_settled"))
                        view.next_step("results")
        if list(self._rows) != [_position(each) for each in reviews]:
            with self._students.clear():
                self._rows = {_position(each): self._student_row(each) for each in reviews}
        for review in reviews:
            row, points = self._rows[_position(review)]
            is_current = _position(review) == self._position
            classes = [("open", review.is_open), ("current", is_current)]
            row.classes(replace=" ".join(name for name, applies in classes if applies))
            points.text = "" if review.is_open else view.number(review.points) or "✓"
            if is_current:
                ui.run_javascript(f"Vue.nextTick(() => {_SCROLL.format(row.id)})")

    def _show_questions(self, waiting: dict[str, int]) -> None:
        with self._questions.clear():
            for label, count in waiting.items():
                with ui.element("button").on("click", partial(self._open_question, label)) as chip:
                    chip.props("aria-current=true" if label == self._position[0] else "")
                    widgets.tagged("span", label)
                    mark = ui.label(str(count)) if count else ui.icon("check")
                    mark.classes("count" if count else "settled")

    def _open_question(self, label: str) -> None:
        self._go(partial(self._start_of, label))

    def _student_row(self, review: Review) -> tuple[ui.element, ui.label]:
        with ui.element("button").on("click", lambda: self._go(lambda: _position(review))) as row:
            row.props("tabindex=-1")  # The arrow keys reach every row, and Tab would take too long.
            widgets.tagged("span", review.student.name_or_id)
            return row, widgets.tagged("b", "")


_SCROLL = """{{
    const row = getHtmlElement({});
    row?.parentElement.scrollTo(
        row.offsetLeft - row.parentElement.clientWidth / 3, row.offsetTop - row.parentElement.clientHeight / 2
    );
}}"""


def _position(review: Review) -> tuple[str, str]:
    return review.question, review.student.id


def _first(reviews: list[Review]) -> tuple[str, str]:
    return _position(next((each for each in reviews if each.is_open), reviews[0]))
