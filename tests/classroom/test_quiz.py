"""What a Moodle quiz shows and accepts. Values are worked by hand."""

import re
from random import Random
from xml.etree.ElementTree import fromstring

from evaldsl.classroom.documents.quiz_questions import quiz_bank
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.diagnostics import translate
from tests.classroom.solved_variants import assignment_of


def quiz_of(script):
    bank, warnings = quiz_bank(VariantGenerator(assignment_of(script)), 1, Random(1))
    assert not warnings
    quiz = fromstring(bank)
    return quiz.findtext("*/questiontext/text"), quiz.findtext("*/generalfeedback/text")


def test_the_correct_answer_is_the_rounded_key():
    text, _ = quiz_of('given g = 57 errors in 243 method wald; ask q1 "?" 1 point = g.interval')
    assert re.findall(r"NUMERICAL:=([\d.]+)", text) == ["0.1813", "0.2878"]


def test_two_decimals_are_accepted():
    assert "~=0.05:0~" in quiz_of('given g = 13 errors in 243; ask q1 "?" 1 point = g.error')[0]


def test_numbers_are_asked_for_and_shown_as_moodle_reads_them():
    text, solution = quiz_of(
        """language es
        given a = 22 errors in 100; given b = 37 errors in 100; compare a b method z as g
        ask q1 "Las filas (n) son 100 (y) <z>)" 1 point = g.statistic"""
    )
    assert "punto decimal" in text and "-2,358" in solution
    assert not re.search(r"−|\([ny]\)|;\)", text + solution)


def test_credit_and_void_questions():
    text, _ = quiz_of(
        """given g = 14 errors in 50; credit slip 25%
        ask q1 "Error?" 1 point = g.error; ask q2 "Withdrawn" 0 points = g.accuracy"""
    )
    assert "~%25%0.72:" in text and "Withdrawn" not in text


def test_sections_and_labels_are_headings():
    text, _ = quiz_of('section "A <b>"; ask 1a "First" 1 point = 3; ask 1b "Twice 1a" 1 point = 6')
    assert re.findall(r"<h\d>(.*?)</h\d>", text) == ["A &lt;b&gt;", "1a", "1b"]


def test_either_interval_around_one_centre_is_asked_by_its_margin():
    # The standard error is 0.06350, which 1.960 and 1.645 multiply.
    text, _ = quiz_of(
        """given a = 14 errors in 50 method wald; given b = 14 errors in 50 method wald confidence 90
        ask q1 "?" 1 point = a.interval or b.interval"""
    )
    centre, margin = text.split("} ± {")
    assert "NUMERICAL:=0.28:" in centre and "=0.1245:" in margin and "=0.1044:" in margin


def test_either_interval_around_two_centres_is_asked_by_its_ends():
    # Wald gives 0.45 ± 0.09751, and Wilson gives 0.45185 ± 0.09571.
    text, _ = quiz_of(
        """given a = 45 errors in 100 method wilson; given b = 45 errors in 100 method wald
        ask q1 "?" 1 point = a.interval or b.interval"""
    )
    low, high = text.split("} ; {")
    assert "=0.3561:" in low and "=0.3525:" in low and "=0.5476:" in high and "=0.5475:" in high


def test_matrices_that_could_be_mixed_across_fields_are_left_out():
    script = """given a = confusion \"""actual,x,y\nx,7,2\ny,3,8\"""
        given b = confusion \"""actual,x,y\nx,7,3\ny,2,8\"""
        ask q1 "Error?" 1 point = a.error; ask q2 "Matrix?" 1 point = a.confusion or b.confusion"""
    bank, (warning,) = quiz_bank(VariantGenerator(assignment_of(script)), 1, Random(1))
    assert b"Matrix?" not in bank and "omits `q2`" in translate(warning, "en")
