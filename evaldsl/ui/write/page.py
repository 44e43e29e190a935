"""The page's route. It shows the script that the address names, or else the first screen."""

from nicegui import ui

from evaldsl.diagnostics import EvaldslError, Message
from evaldsl.ui.frame import PAGES, Frame
from evaldsl.ui.workspace import Workspace
from evaldsl.ui.write.error_dialog import error_dialog
from evaldsl.ui.write.script_file import ScriptFile
from evaldsl.ui.write.script_screen import ScriptScreen
from evaldsl.ui.write.start_screen import show_start_screen

CLOSED_AFTER_SECONDS = 5
"""A tab that does not reconnect in this time counts as closed, and its run stops."""


def register(workspace: Workspace) -> None:
    @ui.page(PAGES["write"], reconnect_timeout=CLOSED_AFTER_SECONDS)
    def page(script: str = "", run: str = "") -> None:
        frame = Frame(workspace, "write")
        try:
            file = ScriptFile(workspace, script) if script else None
        except EvaldslError as error:
            file = None
            error_dialog(frame, Message("ui_write.not_opened"), error)
        if file:
            ScriptScreen(frame, file, runs_at_once=bool(run))
        else:
            show_start_screen(frame)
