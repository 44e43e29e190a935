import gc
import shutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
gc.set_threshold(100_000)  # With so many libraries and tests in memory, frequent collections are slow.


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and Weka's figures that may lie beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("there is no ../shared folder with real data")
    return folder


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, in which a failure of the program itself is raised rather than told."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVALDSL_DEBUG", "1")
    return tmp_path


@pytest.fixture
def ctrl_c():
    """Ctrl-C is heard, here and in child processes. A shell starts background jobs with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(params=["weasyprint", "plutoprint"])
def pdf_engine(request):
    """Each PDF engine in turn. One that cannot run here is skipped."""
    from tests.report.documents import require_engine

    require_engine(request.param)
    return request.param


@pytest.fixture
def without_engines(monkeypatch):
    """A function that makes the named PDF engines fail to import."""

    def hide(*engines):
        for engine in engines:
            monkeypatch.setitem(sys.modules, f"evaldsl.report.renderers.pdf.{engine}_engine", None)

    return hide


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("there is no chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
