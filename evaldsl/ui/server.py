"""Serves the pages on the loopback address."""

import secrets
import socket
from collections.abc import Callable
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI
from nicegui import app, ui

from evaldsl.api.warm_up import warm_up
from evaldsl.diagnostics import LANGUAGES, Message, translate, user_error
from evaldsl.ui.access import HOSTS, AccessGuard
from evaldsl.ui.grade import page as grade_page
from evaldsl.ui.workspace import Workspace
from evaldsl.ui.write import page as write_page

STATIC = Path(__file__).with_name("static")
SHUTDOWN_SECONDS = 2
RECONNECT_SECONDS = 60
"""NiceGUI drops a connection that is silent for 40% of this. Its default is too short for a busy computer."""


def serve(workspace: Workspace, port: int, announce: Callable[[str], None]) -> None:
    """Serve until Ctrl-C, and give `announce` the address once it answers. Port 0 is any free port."""
    try:
        listener = socket.create_server((HOSTS[0], port))
    except (OSError, OverflowError):
        raise user_error(Message("ui.port_in_use", port=str(port)), Message("ui.other_port")) from None
    port, token = listener.getsockname()[1], secrets.token_hex(16)

    app.add_static_files("/static", STATIC, max_cache_age=0)
    write_page.register(workspace)
    grade_page.register(workspace)
    app.on_startup(lambda: announce(f"http://{HOSTS[0]}:{port}/{token}/"))
    app.on_startup(Thread(target=warm_up, name="evaldsl-warm-up").start)
    root = FastAPI(openapi_url=None)
    ui.run_with(
        root,
        mount_path=f"/{token}",
        title="evaldsl",
        favicon=(STATIC / "icon.svg").read_text(encoding="utf-8"),
        gzip_middleware_factory=None,
        show_welcome_message=False,
        reconnect_timeout=RECONNECT_SECONDS,
    )
    refusal = "\n".join(translate(Message("ui.refused"), language) for language in LANGUAGES)
    config = uvicorn.Config(
        AccessGuard(root, token, port, refusal),
        log_level="error",
        proxy_headers=False,
        ws="wsproto",
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])
