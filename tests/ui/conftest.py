import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest


class Server(NamedTuple):
    address: str
    folder: Path
    process: subprocess.Popen


@contextmanager
def serving(folder, *options):
    """Run `evaldsl ui` on the folder, and fail if it prints a traceback."""
    pytest.importorskip("nicegui", reason="the extra `ui` is not installed")
    log = folder.with_name(f"{folder.name}.log")
    command = [sys.executable, "-m", "evaldsl", "ui", str(folder), "--no-browser", *options]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as process,
    ):
        try:
            address = process.stdout.readline().strip()
            assert address, log.read_text()
            yield Server(address, folder, process)
        finally:
            process.kill()
    assert "Traceback" not in log.read_text(), log.read_text()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A server on an empty folder, which the tests of one module share."""
    with serving(tmp_path_factory.mktemp("course")) as started:
        yield started


@pytest.fixture
def page(browser, server):
    """A tab of a new browser profile. A script error, or a request to another address, fails the test."""
    problems = []
    context = browser.new_context(viewport={"width": 1280, "height": 800}, locale="en-GB")
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("request", lambda request: problems.extend(_elsewhere(request.url, server.address)))
    yield context.new_page()
    context.close()
    assert problems == []


def _elsewhere(url, address):
    return [url] if url.startswith("http") and not url.startswith(address) else []
