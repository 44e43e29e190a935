"""The tables of a lab report with several tasks, and with names of an ordinary length in Spanish."""

import pytest

import evaldsl
from evaldsl.report.composer import compose
from evaldsl.report.document import Matrix, Number, Range, Table
from evaldsl.report.renderers.html_page import render_page
from evaldsl.report.renderers.templates import Templates
from evaldsl.report.sections.layout import place_side_by_side

HEADER = "Presión diastólica,Nº embarazos,a,b,c,d"
ROWS = "".join(
    f"{60 + i % 7},{i % 5},{i % 3},{i % 4},{i % 6},{i % 8},{'Diabético' if i % 2 else 'Sano'}\n"
    for i in range(30)
)
TASKS = "".join(f'section "Task {folds}"; test kfold {folds}\n' for folds in range(2, 7))
SCRIPT = f'''
data """\n{HEADER},clase\n{ROWS}"""
model bayes
{TASKS}
predict """\n{HEADER}\n62,1,1,2,3,4\n"""
show working
'''


@pytest.fixture(scope="module")
def document():
    return compose(evaldsl.run(SCRIPT)._outcome)


def tables(document):
    return [block for block in document.blocks if isinstance(block, Table)]


def test_the_overview_names_the_task_of_each_test(document):
    assert [row[0] for row in tables(document)[0].rows] == [f"Task {folds}" for folds in range(2, 7)]


def test_a_heading_that_can_wrap_is_not_shortened(document):
    assert any("Presión diastólica" in table.header for table in tables(document))


def test_no_word_is_broken_in_a_table_of_many_columns_that_fits_the_page(document):
    page = render_page(document, Templates(), "plutoprint")
    assert "<td>Diabético</td>" in page and "Dia<wbr>" not in page


def test_a_table_of_several_intervals_gets_the_whole_width():
    matrix = Matrix("", "", "", ("a", "b"), ((1, 2), (3, 4)))
    intervals = Table("", ["", "x", "y"], [["", Range(0.1, 0.2), Range(0.3, 0.4)]])
    values = intervals._replace(rows=[["", Number(0.1), Number(0.3)]])
    assert place_side_by_side([matrix, intervals]) == [matrix, intervals]
    assert len(place_side_by_side([matrix, values])) == 1
