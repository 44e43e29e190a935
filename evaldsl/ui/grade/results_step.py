"""The last step: the class's grades, and the files to upload."""

import asyncio
from collections import Counter
from typing import Any

from nicegui import ui

from evaldsl.api.reviews import TOTAL, GradedFolder
from evaldsl.diagnostics import Message
from evaldsl.ui import widgets
from evaldsl.ui.grade.outputs import offer_download, offer_regrading
from evaldsl.ui.grade.view import View

OUTPUTS = {
    "upload": ("roster-upload.csv",),
    "roster": ("roster-filled.csv",),
    "feedback_zip": ("feedback/upload.zip",),
    "feedback": ("feedback.zip", "feedback/*.pdf"),
    "summary": ("summary.html",),
}
PAGE_ROWS = 100
_CELL = """<q-td :props="props" :class="props.row.cells[props.col.name]?.verdict">
    <a v-if="props.row.cells[props.col.name]" :href="props.row.cells[props.col.name].address"
       :title="props.row.cells[props.col.name].title">{{ props.row.cells[props.col.name].text }}</a>
    <span v-else>{{ props.value }}</span>
</q-td>"""


async def build(view: View) -> None:
    course = view.course
    if "grade" not in course.runs:
        view.needs(Message("ui_grade.needs.grading"), "grade")
        return
    graded = course.graded()
    students = course.workspace.call(graded.grades)
    if not await asyncio.to_thread(course.is_current, "grade"):
        offer_regrading(view, Message("ui_grade.results.outdated"), is_main=True)
    elif waiting := sum(each["points"] is None for each in students):
        with widgets.notice("warning"), ui.element().classes("actions spread"):
            view.say(Message("ui_grade.waiting", count=waiting))
            view.button(Message("ui_grade.results.settle"), lambda: view.go("review"))
    view.show_warnings("grade")
    with view.panel(Message("ui_grade.results.files")), ui.element().classes("offers"):
        for kind, files in OUTPUTS.items():
            offer_download(view, "grade", kind, *files)
    with view.panel(Message("ui_grade.results.grades"), Message("ui_grade.results.about")):
        _grade_table(view, graded, students)


async def apply_decisions(view: View) -> None:
    """Grade again without being asked if nothing but review.csv has changed."""
    course = view.course
    if await asyncio.to_thread(course.is_current, "grade", "review.csv") and not course.is_current("grade"):
        await view.run("grade")


def _grade_table(view: View, graded: GradedFolder, students: list[dict[str, Any]]) -> None:
    text, maxima = view.frame.text, graded.run.maxima
    out_of = view.number(sum(maxima.values()))
    titles = {
        "name": text(Message("ui_grade.results.student")),
        "total": f"{text(Message('ui_grade.results.total'))} / {out_of}",
    }
    titles |= {f"q{position}": label for position, label in enumerate(maxima)}
    columns = [
        {"name": name, "field": name, "label": title, "sortable": True, "align": "center"}
        for name, title in titles.items()
    ]
    columns[0]["align"] = "left"
    search = ui.input(text(Message("ui_grade.results.search"))).props("outlined dense clearable")
    rows = [_row(view, list(maxima), student) for student in students]
    names = Counter(row["name"] for row in rows)
    for row in (each for each in rows if names[each["name"]] > 1):
        row["name"] = text(Message("summary.who", name=row["name"], id=row["id"]))
    table = ui.table(rows=rows, columns=columns, pagination=PAGE_ROWS if len(rows) > PAGE_ROWS else None)
    table.props("flat dense hide-no-data").classes("grades").add_slot("body-cell", _CELL)
    search.classes("search").bind_value_to(table, "filter")


def _row(view: View, labels: list[str], student: dict[str, Any]) -> dict[str, Any]:
    """Return a student's points by column, and under `cells` how each is shown and where it leads."""

    def add(column: str, question: str, points: float | None, verdict: str, title: Message) -> None:
        row[column] = points
        row["cells"][column] = {
            "text": "?" if points is None else view.number(round(points, 2)) if is_graded else "–",
            "verdict": verdict if is_graded else "missing",
            "title": view.frame.text(title),
            "address": view.frame.url(view.address("review", question=question, student=student["id"])),
        }

    answers = student["answers"]
    is_graded = student["submitted"] or student["points"] or any(each["by_hand"] for each in answers.values())
    row: dict[str, Any] = {"id": student["id"], "name": student["name"] or student["id"], "cells": {}}
    total = student["points"]
    add("total", TOTAL, total, "review" if total is None else "total", Message("ui_grade.review.bonus"))
    for position, label in enumerate(labels):
        if (answer := answers.get(label)) and answer["verdict"] != "void":
            verdict = "by_hand" if answer["by_hand"] else answer["verdict"]
            add(f"q{position}", label, answer["points"], verdict, Message(f"summary.column.{verdict}"))
    return row
