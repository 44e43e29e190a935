import io

import pytest
from rich.cells import cell_len

from evaldsl.diagnostics import Message
from evaldsl.report.document import Matrix, Number, Picture, PictureFallback, Table, paragraph
from evaldsl.report.equation_builder import build_equations
from evaldsl.report.renderers.formats import plain_text
from evaldsl.report.renderers.terminal import print_document
from tests.report.documents import SIX_FOLDS, document, everywhere

LETTERS = tuple("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
COUNTS = tuple(tuple(100 + 26 * row + column for column in range(26)) for row in range(26))
LARGE = Matrix("Confusions", "Actual", "Predicted", LETTERS, COUNTS)


class Window(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def no_colour_settings(monkeypatch):
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")


def in_window(shown, monkeypatch, columns):
    from rich.text import Text

    monkeypatch.setenv("COLUMNS", str(columns))
    window = Window()
    print_document(shown, window)
    return Text.from_ansi(window.getvalue()).plain


@pytest.mark.parametrize("columns", [30, 50, 80])
def test_a_narrow_window_loses_no_figure(columns, monkeypatch):
    text = in_window(document(LARGE, build_equations(SIX_FOLDS)), monkeypatch, columns)
    assert max(map(cell_len, text.splitlines())) <= columns
    assert {str(count) for row in COUNTS for count in row} | {"2.5706", "0.03167"} <= set(text.split())


@pytest.mark.parametrize("columns", range(30, 46, 3))
def test_a_percent_sign_stays_with_its_number(columns, monkeypatch):
    heading = Message("report.column.interval_at", confidence=0.95)
    table = Table(None, ("a", heading), (("b", Number(0.5)),))
    text = in_window(document(paragraph(*[heading] * 9), table, language="es"), monkeypatch, columns)
    assert text.count("95\u00a0%") == 10


def test_a_formula_goes_on_to_the_right_of_its_sign(monkeypatch):
    lines = in_window(document(build_equations(SIX_FOLDS)), monkeypatch, 76).splitlines()
    start = next(at for at, line in enumerate(lines) if "Variance" in line)
    end = next(at for at, line in enumerate(lines) if "deviation" in line)
    indents = [len(line) - len(line.lstrip()) for line in lines[start + 1 : end]]
    assert min(indents) == lines[start].index("=") < max(indents)


def test_a_pipe_gets_plain_lines():
    text = plain_text(document(Table("Errors", ("Fold", "Rate"), (("1", Number(0.5, "percent")),))))
    assert text.splitlines()[3:] == ["Errors", "Fold    Rate", "─" * 12, "1      50.0%"]


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_code_page_gets_signs_that_it_has(encoding):
    file = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    print_document(document(paragraph("猫"), LARGE, build_equations(SIX_FOLDS), language="es"), file)
    file.seek(0)
    text = file.read()
    assert "nu = k - 1 = 6 - 1 = 5" in text
    assert [word for word in text.split() if "\\" in word and "\\x" not in word] == ["\\u732b"]


def test_escapes_and_markup_stay_text():
    window = Window()
    print_document(everywhere("\x1b]0;x\x07\x9b2J\u202e[red]:smile:"), window)
    assert "[red]:smile:" in window.getvalue()
    assert not any(code in window.getvalue() for code in ("\x1b]", "\x07", "\x9b", "\u202e"))


def test_a_picture_gives_way_to_what_stands_in_for_it():
    picture = Picture("Drawn", "A drawing", lambda language, is_small: pytest.fail("drawn"))
    text = plain_text(document(picture, PictureFallback((paragraph("Listed"),))))
    assert "Listed" in text
    assert "Drawn" not in text
