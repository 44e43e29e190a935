"""The `evaldsl ui` command."""

import webbrowser
from argparse import Namespace
from importlib.util import find_spec
from threading import Thread

from evaldsl.cli.console import ExitStatus, print_message
from evaldsl.diagnostics import Message, user_error


def command(options: Namespace) -> ExitStatus:
    if find_spec("nicegui") is None:
        raise user_error(Message("ui.not_installed"), Message("ui.install"))
    if not options.folder.is_dir():
        raise user_error(Message("ui.no_folder", folder=str(options.folder)))
    from evaldsl.ui.server import serve
    from evaldsl.ui.workspace import Workspace

    workspace = Workspace(options.folder, options.language)

    def announce(address: str) -> None:
        print_message(Message("ui.serving", folder=str(workspace.folder)), options.language or "en")
        print(address, flush=True)
        if not options.no_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    serve(workspace, options.port, announce)
    return ExitStatus.SUCCESS
