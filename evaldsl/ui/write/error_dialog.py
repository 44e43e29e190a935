"""A dialog that shows an error, and to which the caller can add ways to go on."""

from nicegui import ui

from evaldsl.diagnostics import EvaldslError, Message, Text
from evaldsl.ui import widgets
from evaldsl.ui.frame import Frame


def error_dialog(frame: Frame, title: Text, error: EvaldslError) -> tuple[ui.dialog, ui.element]:
    """Open the dialog, and return it with its row of buttons."""
    with ui.context.client.content, ui.dialog(value=True) as dialog, ui.card().classes("question"):
        widgets.sentence(frame, title, "title")
        widgets.show_error(frame, error)
        with ui.element().classes("actions") as actions:
            widgets.button(frame, Message("ui_write.close"), dialog.close).classes("close", remove="plain")
    return dialog, actions
