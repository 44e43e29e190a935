"""After the warm-up, a live report has nothing large left to load."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import evaldsl
from evaldsl.api import warm_up
from evaldsl.evaluation import profiling

PROGRAM = """
import sys
{before}
import evaldsl
from evaldsl.api.warm_up import warm_up
from evaldsl.learners.oner.buckets import RUNNER

warm_up()
[result] = evaldsl.run("data weather.numeric; model oner; test resubstitution")
print(RUNNER.compiles, "matplotlib.figure" in sys.modules, result.errors)
"""


def output(before=""):
    command = [sys.executable, "-c", PROGRAM.format(before=before)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_it_loads_the_charts_and_compiles_oner():
    """The rules on outlook make 4 errors in 14, as in Witten and Frank's table."""
    assert output() == ["True", "True", "4"]


def test_small_tables_still_work_if_numba_is_broken():
    assert output("sys.modules['numba'] = None") == ["False", "True", "4"]


def test_it_goes_on_if_numba_cannot_load_its_library(tmp_path):
    (tmp_path / "numba.py").write_text("raise OSError")
    assert output(f"sys.path.insert(0, {str(tmp_path)!r})") == ["False", "True", "4"]


def test_a_model_is_not_timed_during_the_warm_up(monkeypatch):
    warming, fitted, overlaps, fit = Event(), Event(), [], profiling.fit_on_all_rows

    def slow_preview(results):
        warming.set()
        overlaps.append(fitted.wait(0.5))

    monkeypatch.setattr(warm_up, "preview", slow_preview)
    monkeypatch.setattr(warm_up.buckets.RUNNER, "compile_from_now_on", lambda: None)
    monkeypatch.setattr(profiling, "fit_on_all_rows", lambda *arguments: fitted.set() or fit(*arguments))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(warm_up.warm_up)
        assert warming.wait(60)
        evaldsl.run("data weather.numeric; model tree; describe tree")
    assert overlaps == [False] and fitted.is_set()
