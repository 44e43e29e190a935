"""The example scripts that come with the package."""

from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from evaldsl.api.scripts import SCRIPT_SUFFIX, build_plan
from evaldsl.data.io.atomic_write import save_all
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.checker.statements.settings import language_of
from evaldsl.engine.script_files import read_script
from evaldsl.language import nodes
from evaldsl.learners.registry import find_builtin
from evaldsl.learners.weka_adapter.registry import find_classifier

FOLDER = Path(str(files("evaldsl.templates"))).with_name("examples")
"""It is beside the templates, both in a checkout and in an installed package."""


class Example(NamedTuple):
    path: Path
    title: str
    language: str

    def files(self) -> dict[Path, bytes]:
        """Return the script and its data, by their paths relative to its folder."""
        inputs = build_plan(self.path, Environment()).inputs
        return {path.relative_to(self.path.parent): path.read_bytes() for path in inputs}


@cache
def examples() -> list[Example]:
    """Return the examples that can run, which leaves out those of Weka if it is not installed."""
    found = []
    for path in sorted(FOLDER.glob(f"*{SCRIPT_SUFFIX}")):
        script = read_script(path)
        all_nodes = [statement.node for statement in script.statements]
        learners = [node.learner.text for node in all_nodes if isinstance(node, nodes.LearnerModel)]
        if find_spec("weka") or all(find_builtin(name) or not find_classifier(name) for name in learners):
            titles = (n.value.text for n in all_nodes if isinstance(n, nodes.Setting) and n.name == "title")
            found.append(Example(path, next(titles, path.stem), language_of(script)))
    return found


def copy_missing(example_files: dict[Path, bytes], folder: Path) -> None:
    """Copy an example's files, except those that are there already, which the user may have changed."""
    save_all({folder / name: data for name, data in example_files.items() if not (folder / name).exists()})
