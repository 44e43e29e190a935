"""The page's routes."""

from nicegui import ui

from evaldsl.ui.frame import PAGES, Frame
from evaldsl.ui.workspace import Workspace


def register(workspace: Workspace) -> None:
    @ui.page(PAGES["grade"])
    def page() -> None:
        Frame(workspace, "grade")
