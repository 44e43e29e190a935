"""Labels that start with a digit, on an answer sheet and in `evaldsl check`."""

import pytest

from evaldsl.classroom.answers.answer_sheet import split_answers
from evaldsl.classroom.documents.handouts import answer_sheet
from evaldsl.classroom.format_check import check_format, read_if_submission
from evaldsl.engine.variant_sampler import VariantSampler
from tests.classroom.solved_variants import assignment_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1a: 0.28, 1b: 0.72\n2: no", {"1a": "0.28", "1b": "0.72", "2": "no"}),
        ("1.a) 0.28\nEjercicio 1b: 0.72\nQuestion 2. no", {"1a": "0.28", "1b": "0.72", "2": "no"}),
        ("1a:\n2 40\n2 - 1 = 1\n2.5\n2) odds of 2:1", {"1a": "2 40\n2 - 1 = 1\n2.5", "2": "odds of 2:1"}),
    ],
)
def test_a_number_in_an_answer_is_no_label(text, expected):
    answers = split_answers(text, ["1a", "1b", "2"]).answers
    assert {label: answer.text for label, answer in answers.items()} == expected


@pytest.mark.parametrize("label", ["1a", "2", "3-b", "_x", "variante_a", "ñ"])
def test_every_sheet_that_is_written_can_be_checked(tmp_path, label):
    assignment = assignment_of(f'given g = 14 errors in 50; ask {label} "Error?" 1 point = g.error')
    sheet = answer_sheet(assignment.solved_variant(VariantSampler(None, {})), "Ana", "AAA-333")
    (path := tmp_path / "answers.txt").write_text(sheet.rstrip() + " 0.28\n", encoding="utf-8")
    ((_, remark),) = check_format(read_if_submission(path), path.name).remarks
    assert remark.key == "marking.format_check.clear"
