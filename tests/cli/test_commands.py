import json
import os
import re
import signal
import subprocess
import sys

import pytest
from pypdf import PdfReader

from evaldsl.cli import progress
from evaldsl.cli.main import main
from evaldsl.diagnostics import Message
from tests.scripts import process, write

ONE_LINE = "rule outlook=rainy -> yes; test kfold 6 confidence 95"
HEAVY = {
    "bs4",
    "distributed",
    "jinja2",
    "joblib",
    "matplotlib",
    "numba",
    "pandas",
    "polars",
    "scipy.stats",
    "sklearn",
    "weasyprint",
}
posix_only = pytest.mark.skipif(os.name != "posix", reason="sends SIGINT to a process")


def modules_loaded(script):
    code = "import sys; from evaldsl.cli.main import main; assert not main(sys.argv[1:]); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, "run", "-e", script], capture_output=True, check=True)
    return set(done.stdout.decode(errors="replace").splitlines()[-1].split())


@pytest.mark.parametrize(
    "script", [ONE_LINE, "data weather.numeric; model tree; model knn; model bayes; test kfold 5"]
)
def test_a_small_script_loads_no_heavy_library(script):
    loaded = modules_loaded(script)
    assert "scipy.special" in loaded
    assert loaded & HEAVY == set()


def test_the_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "evaldsl", "--help"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "argparse" in loaded
    assert loaded & {*HEAVY, "numpy", "lark", "rich"} == set()


def test_every_output_tells_the_same_error(folder, capsys):
    assert main(["run", "-e", ONE_LINE, *(f"-or.{suffix}" for suffix in ("pdf", "HTML", "md", "json"))]) == 0
    texts = [capsys.readouterr().out, PdfReader("r.pdf").pages[0].extract_text()]
    assert all(
        "57.1%" in text
        for text in (*texts, *((folder / name).read_text("utf-8") for name in ("r.HTML", "r.md")))
    )
    assert json.loads((folder / "r.json").read_text())["results"][0]["error"] == 8 / 14


def test_a_missed_requirement_still_writes_the_report(folder, capsys):
    assert main(["run", "-e", f"{ONE_LINE} as t; require t.error < 10%", "--json", "-o", "r.md"]) == 1
    assert json.loads(capsys.readouterr().out)["results"][1]["met"] is False
    assert (folder / "r.md").exists()


def test_an_output_that_fails_stops_no_other(folder, capsys):
    (folder / "r.html").mkdir()
    assert main(["run", "-e", ONE_LINE, "-o", "r.html", "-o", "r.md"]) == 2
    assert "folder" in capsys.readouterr().err
    assert sorted(path.name for path in folder.iterdir()) == ["r.html", "r.md"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run"], "either a script file or"),
        (["run", "gone.eval"], "gone.eval"),
        (["s.md"], "evaldsl run s.md"),
        (["run", "t.csv"], "evaldsl new t.csv"),
        (["run", "my data.csv"], 'evaldsl new "my data.csv"'),
        (["run", "s.md", "-o", "s.md"], "would be overwritten"),
        (["run", "s.md", "-o", "r.odt"], "`.pdf`"),
        (["run", "s.md", "-o", "r.pdf", "--templates", "gone"], "templates"),
        (["run", "s.md", "--jobs", "0"], "at least 1"),
        (["run", "s.md", "--fast"], "--help"),
        (
            ["check", "-e", "test kflod 2", "--language", "es"],
            "<script>:1:6: error: `kflod` no puede ir aquí",
        ),
        (["new", "t.csv", "-o", "s.md"], "already exists"),
    ],
)
def test_a_fault_goes_to_standard_error_and_writes_nothing(folder, capsys, arguments, words):
    write(folder, t_csv="x,c\n1,a\n2,b\n", s_md=ONE_LINE)
    assert main(arguments) == 2
    out, error = capsys.readouterr()
    assert (out, words in error) == ("", True)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        "t.csv": "x,c\n1,a\n2,b\n",
        "s.md": ONE_LINE,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_script_is_read_in_any_usual_encoding(folder, capsys, encoding):
    (folder / "s.eval").write_bytes(
        'data """\r\naño clase\r\n1 sí\r\n2 no\r\n"""\r\nrule año = 1 -> “sí”\r\ntest all'.encode(encoding)
    )
    assert main(["run", "s.eval", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["results"][0]["classes"] == ["sí", "no"]


def test_nothing_assumes_a_utf8_locale(folder):
    plain = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp437"}
    done = process("run", "-e", ONE_LINE, "--language", "es", "-o", "r.html", environment=plain)
    assert (done.returncode, b"57,1" in done.stdout) == (0, True)
    assert "confusión" in (folder / "r.html").read_text("utf-8")


def test_a_run_leaves_no_temporary_files(folder):
    (folder / "scratch").mkdir()
    done = process(
        "run", "-e", f"{ONE_LINE}; require rules.error < 0", "-o", "r.pdf", environment={"TMPDIR": "scratch"}
    )
    assert (done.returncode, list((folder / "scratch").iterdir())) == (1, [])


def test_a_failure_of_the_program_shows_no_traceback(monkeypatch, capsys):
    monkeypatch.delenv("EVALDSL_DEBUG", raising=False)
    monkeypatch.setattr("evaldsl.api.scripts.execute", lambda *_: 1 / 0)
    assert main(["run", "-e", ONE_LINE]) == 2
    assert "internal error in evaldsl (ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.parametrize("language", ["en", "es"])
def test_a_new_script_runs(folder, capsys, language):
    rows = "".join(f"{i % 5};{'<=50K' if i % 3 else 'más'};{i / 7:.2f}\n" for i in range(30))
    (folder / "mis datos.csv").write_text(f'x;"la ""clase""";peso\n{rows}', encoding="utf-8")
    assert main(["new", "mis datos.csv", "-o", "work/s.eval", "--language", language]) == 0
    assert main(["run", "work/s.eval", "--json"]) == 0
    results = json.loads(capsys.readouterr().out)["results"]
    assert (results[0]["class_counts"], results[1]["positive"]) == ({"más": 10, "<=50K": 20}, "más")


def test_help_teaches_with_examples(capsys):
    with pytest.raises(SystemExit) as stopped:
        main([])
    assert (stopped.value.code, ONE_LINE in capsys.readouterr().out) == (0, True)


def test_long_work_shows_its_progress_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.progress_bar(Message("call.working"), "en") as advance:
        while advance.__self__.display is None:
            advance(1, 4)
        advance(3, 4)
        monkeypatch.setattr(progress.COMPILING, "is_set", lambda: True)
    assert re.search("Evaluating.*Compiling.*75%", capsys.readouterr().err, re.DOTALL)


@posix_only
def test_watching_runs_again_after_a_change_and_ctrl_c_stops_it(folder, ctrl_c):
    write(folder, t_csv="x,c\n1,a\n2\n", s_eval='data "t.csv"; otherwise a; test all')
    command = [sys.executable, "-m", "evaldsl", "run", "s.eval", "--watch", "-o", "r.json"]

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watcher:

        def told():
            return "".join(
                iter(lambda: "" if "Watching" in (line := watcher.stderr.readline()) else line, "")
            )

        assert "t.csv:3" in told()
        write(folder, t_csv="x,c\n1,a\n2,b\n3,b\n")
        assert "Wrote r.json" in told()
        watcher.send_signal(signal.SIGINT)
        assert (watcher.wait(), watcher.stderr.read()) == (130, "Stopped.\n")
    assert json.loads((folder / "r.json").read_text())["results"][0]["errors"] == 2


def test_the_help_is_shown_in_a_code_page_that_lacks_its_letters():
    command = [sys.executable, "-m", "evaldsl", "--language", "es", "--help"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1251"}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"un clasificador: escribe" in done.stdout


def test_a_panic_in_a_library_is_told_without_a_traceback(monkeypatch, capsys):
    def panic(_):
        raise type("PanicException", (BaseException,), {})("out of bounds")

    monkeypatch.delenv("EVALDSL_DEBUG", raising=False)
    monkeypatch.setattr("evaldsl.cli.run.command", panic)
    assert main(["run", "-e", "test all"]) == 2
    assert "internal error in evaldsl (PanicException" in capsys.readouterr().err
