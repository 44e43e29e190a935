"""The `%%evaldsl` cell magic, which `%load_ext evaldsl` brings."""

import sys
from typing import Any

from evaldsl import api
from evaldsl.diagnostics import EvaldslError
from evaldsl.engine.surroundings import Surroundings
from evaldsl.learners.vocabulary import find_kind


def load_ipython_extension(shell: Any) -> None:
    def evaldsl(line: str, cell: str) -> api.Results | None:
        """Run the cell as a script, in which the notebook's frames are sources and its estimators learners.

        `%%evaldsl NAME` also keeps the results under that name.
        """
        variables = dict(shell.user_ns)
        frames = {name: value for name, value in variables.items() if api.is_frame(value)}
        # `from sklearn import tree` must not change what `model tree` means.
        estimators = {
            name: value for name, value in variables.items() if _is_estimator(value) and not find_kind(name)
        }
        try:
            results = api.carry_out(
                api.prepare(cell, Surroundings(frames=frames, estimators=estimators)), None
            )
        except EvaldslError as error:
            print(error, file=sys.stderr)
            shell.user_ns.pop(line.strip(), None)  # Earlier results must not pass for this cell's.
            return None
        if line.strip():
            shell.user_ns[line.strip()] = results
        return results

    shell.register_magic_function(evaldsl, "cell")


def _is_estimator(value: Any) -> bool:
    return not isinstance(value, type) and all(
        hasattr(type(value), method) for method in ("fit", "get_params")
    )
