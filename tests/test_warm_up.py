"""After the warm-up, a live report has nothing large left to load."""

import subprocess
import sys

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
