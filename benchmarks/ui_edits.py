"""Does for each edit what the Write page's server does, short of sending it, and prints the median times."""

import asyncio
import json
import os
import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from evaldsl.api.editor_ranges import coloured_ranges
from evaldsl.api.session import Session
from evaldsl.api.starter import Decisions, start_script
from evaldsl.api.warm_up import warm_up
from evaldsl.data.io.sources import File
from evaldsl.runtime.process_state import configure_command_line
from evaldsl.ui.workspace import Workspace
from evaldsl.ui.write.live_script import LiveScript
from evaldsl.ui.write.script_file import ScriptFile

MISSPELT = "a misspelt learner"
# Each is a text of the first script and its replacement. A new `n` keeps it from repeating.
EDITS = {
    MISSPELT: ("model tree", "model tre{n}"),
    "the title": ('title "', 'title "{n} '),
    "an option of the tree": ("model tree", "model tree min_leaf={n}"),
    "one more model": ("model tree", "model tree; model second = oner min_bucket={n}"),
    "the seed": ("kfold 10", "kfold 10 seed {n}"),
    "the seed, with `repeat 10`": ("kfold 10", "kfold 10 repeat 10 seed {n}"),
}


class Stopwatch:
    """Stands in for the page, and notes when it would be given the errors and the report."""

    def start(self):
        self.started, self.cpu = time.perf_counter(), time.process_time()
        self.report, self.finished = None, asyncio.Event()

    def show_errors(self, text, errors):
        self.errors = 1000 * (time.perf_counter() - self.started)

    def show_report(self, report, unwritten):
        self.report = 1000 * (time.perf_counter() - self.started)

    def show_state(self, state):
        assert state != "waiting"
        if state != "running":
            self.finished.set()


async def measure(folder: Path, table: str, rounds: int) -> dict:
    os.utime(shutil.copy(table, folder), (0, 0))
    workspace, watch = Workspace(folder), Stopwatch()
    first = start_script(File(folder / table, table), folder, "en", Decisions()).text
    file = ScriptFile(workspace, workspace.add("first.eval", first.encode()))
    live = LiveScript(workspace, Session(folder / file.name), watch)

    async def edit(text):
        watch.start()
        file.save(text)
        live.edit(text)
        await asyncio.to_thread(list, coloured_ranges(text))
        await watch.finished.wait()
        return watch.errors, watch.report, 1000 * (time.process_time() - watch.cpu)

    medians = {}
    for name, (old, new) in EDITS.items():
        assert old in first
        times = []
        for n in range(3, 3 + rounds):
            await edit(first)
            times.append(await edit(first.replace(old, new.format(n=n))))
            assert (watch.report is None) == (name == MISSPELT)
        medians[name] = [None if None in each else median(each) for each in zip(*times, strict=True)]
    return medians


if __name__ == "__main__":
    configure_command_line(["ui"])
    warm_up()
    with TemporaryDirectory() as temporary:
        print(json.dumps(asyncio.run(measure(Path(temporary).resolve(), sys.argv[1], int(sys.argv[2])))))
