"""The points and the comment of one review, with their keyboard shortcuts."""

import json
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from nicegui import ui

from evaldsl.api.reviews import TOTAL, GradedFolder, Review, ReviewChanged
from evaldsl.diagnostics import EvaldslError, Message
from evaldsl.ui import widgets
from evaldsl.ui.grade.view import HINTS, View

IDLE_SECONDS = 1.0
"""What was typed is saved after a pause of this length."""
SHARES = {"full": 1.0, "half": 0.5, "zero": 0.0}
MAX_COMMENTS = 9
_KEY_HANDLER = """event => {
    const isDigit = event.shiftKey && event.code.startsWith("Digit") && !/[0-9.,+-]/.test(event.key);
    const key = isDigit ? event.code : event.key.toLowerCase();
    if (event.shiftKey && key === "enter") return;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !KEYS.includes(key)) return;
    if (key.length === 1 && /\\p{L}/u.test(event.target.value)) return;
    event.preventDefault();
    if (key === SWITCH) getHtmlElement(OTHER).focus();
    else if (!event.repeat) emit(key);
}"""
"""The focus moves in the browser, and a letter in a word is no shortcut, so a comment gives no points."""


class DecisionForm:
    """`moves` maps keys to the ways of leaving the review. Its `enter` is taken once points are given."""

    def __init__(
        self,
        view: View,
        graded: GradedFolder,
        review: Review,
        others: Sequence[Review],
        moves: Mapping[str, Callable[[], object]],
    ) -> None:
        self.review, self._view, self._graded, self._advance = review, view, graded, moves["enter"]
        self._typed_at: float | None = None
        self._saved_points = view.number(review.points)
        text, keys = view.frame.text, {**moves, "enter": self._confirm}
        with ui.element().classes("actions"):
            label = text(Message("ui_grade.review.bonus" if self._is_total else "ui_grade.review.points"))
            self._points = ui.input(label, value=self._saved_points, on_change=self._note_typing)
            self._points.props("outlined dense stack-label inputmode=decimal autocomplete=off").classes(
                "points"
            )
            if not self._is_total:
                self._points.props["suffix"] = f"/ {view.number(review.maximum)}"
                for name, share in SHARES.items():
                    key, give = text(Message(f"ui_grade.keys.{name}")), partial(self._give, share)
                    keys[key.lower()] = give
                    with view.button(Message(f"ui_grade.review.{name}"), give):
                        widgets.tagged("kbd", key)
            with view.button(Message("ui_grade.review.save"), self._confirm, is_main=True).classes("save"):
                widgets.tagged("kbd", "↵")
        self._comment = ui.textarea(text(Message("ui_grade.review.comment")), value=review.comment)
        self._comment.props("outlined dense autogrow").on_value_change(self._note_typing)
        with ui.element().classes("reusable"):
            for number, line in enumerate(_reusable_comments(others), 1):
                keys[f"Digit{number}"] = toggle = partial(self._toggle_comment, line)
                with ui.element("button").on("click", toggle):
                    widgets.tagged("kbd", f"⇧{number}")
                    widgets.tagged("span", line)
        self._status = ui.element().classes("stack status")
        _bind_keys(self._points, keys, text(Message("ui_grade.keys.comment")).lower(), self._comment)
        _bind_keys(self._comment, {"enter": self._confirm}, "escape", self._points)

    @property
    def is_edited(self) -> bool:
        return self._edits() != (None, None)

    def focus(self) -> None:
        field = f"getHtmlElement({self._points.id})"
        ui.run_javascript(
            f"Vue.nextTick(() => {{ {field}?.focus({{preventScroll: true}}); {field}?.select(); }})"
        )

    def save_if_idle(self) -> None:
        if self._typed_at and time.monotonic() - self._typed_at > IDLE_SECONDS:
            self.save()

    def save(self, confirm: bool = False) -> bool:
        """Save what was edited, and return whether that worked. `confirm` renews reopened points."""
        self._typed_at = None
        points, comment = self._edits()
        if confirm and self.review.is_reopened:
            points = self._points.value.strip()
        if points is None and comment is None:
            return True
        self._status.clear()
        call, decide = self._view.course.workspace.call, self._graded.decide
        with self._status:
            try:
                if comment is not None:  # It is saved first, so that a mistake in the points cannot lose it.
                    self.review = self.review._replace(
                        comment=call(decide, self.review, None, comment).comment
                    )
                if points is not None:
                    self.review = call(decide, self.review, points)._replace(comment=self.review.comment)
                    self._saved_points = points
            except ReviewChanged as change:
                self._offer_choice(change.current)
                return False
            except EvaldslError as error:
                widgets.show_error(self._view.frame, error, HINTS)
                return False
            self._view.say(Message("ui_grade.review.saved"), "muted")
        return True

    @property
    def _is_total(self) -> bool:
        return self.review.question == TOTAL and TOTAL not in self._graded.run.maxima

    def _edits(self) -> tuple[str | None, str | None]:
        points, comment = self._points.value.strip(), self._comment.value.strip()
        return (
            None if points == self._saved_points else points,
            None if comment == self.review.comment else comment,
        )

    def _note_typing(self) -> None:
        self._typed_at = time.monotonic()

    def _give(self, share: float) -> None:
        self._points.value = str(round(share * self.review.maximum, 9)).removesuffix(".0")
        self._confirm()

    def _confirm(self) -> None:
        if self.save(confirm=True):
            self._advance()
        else:
            self.focus()

    def _toggle_comment(self, line: str) -> None:
        lines = self._comment.value.strip().splitlines()
        kept = [each for each in lines if each != line]
        self._comment.value = "\n".join(kept if line in lines else [*lines, line])
        self.save()
        self.focus()

    def _offer_choice(self, current: Review) -> None:
        """Ask which to keep, after another tab or program has changed the row."""

        async def take_theirs() -> None:
            self._points.value, self._comment.value = self._saved_points, self.review.comment
            await view.refresh()

        def keep_mine() -> None:
            if self._edits()[1] is None:
                self._comment.value = current.comment
            self.review = current
            self.save()

        view = self._view
        with widgets.notice("warning"):
            if self.review.check and current.check != self.review.check:
                view.say(Message("ui_grade.conflict.answer"))
                view.button(Message("ui_grade.conflict.show"), take_theirs)
                return
            points = view.number(current.points) or "–"
            view.say(Message("ui_grade.conflict.decision", points=points, comment=current.comment or "–"))
            with ui.element().classes("actions"):
                view.button(Message("ui_grade.conflict.mine"), keep_mine)
                view.button(Message("ui_grade.conflict.theirs"), take_theirs)


def _reusable_comments(reviews: Sequence[Review]) -> list[str]:
    """Return the lines most used in comments on a question, in the order of the roster."""
    uses = Counter(line for review in reviews for line in review.comment.splitlines() if line.strip())
    common = dict(uses.most_common(MAX_COMMENTS))
    return [line for line in uses if line in common]


def _bind_keys(
    field: ui.element, actions: Mapping[str, Callable[[], object]], switch: str, other: ui.element
) -> None:
    """Call the actions on their keys. The key `switch` moves the focus to the other field."""
    handler = _KEY_HANDLER
    for name, value in (("KEYS", [*actions, switch]), ("SWITCH", switch), ("OTHER", other.id)):
        handler = handler.replace(name, json.dumps(value))
    field.on("keydown", lambda event: actions[event.args](), js_handler=handler)
