import pytest

from evaldsl.classroom.answers.intervals import read_interval


def ends(reading):
    return [tuple(end and round(end.value, 9) for end in interval[:2]) for interval in reading.options]


@pytest.mark.parametrize(
    "text",
    [
        "0.77 ± 0.19",
        "0.77 +- 0.19",
        "0.77 (± 0.19)",
        "0.58 -0.96",
        "[0.58, 0.96] (5 gl)",
        "0,77+/-0,19",
        "0.77±.19",
        "77 ± 19 %",
        "(77 ± 19) %",
        "77% ± 19%",
        "0.77 ± 19%",
        "[0,58; 0,96]",
        "(0.58, 0.96)",
        "[0,58, 0,96]",
        "[0,58,0,96]",
        "(0.58,0.96)",
        "]0,58 ; 0,96[",
        "[0.58 0.96]",
        "(58.0 %, 96.0 %)",
        "[58, 96] %",
        "[58,96]%",
        "0.58 - 0.96",
        "0.58–0.96",
        "58-96%",
        "0.58..0.96",
        "0.58, 0.96",
        "de 0,58 a 0,96",
        "entre 0,58 y 0,96",
        "del 58 % al 96 %",
        "from 0.58 to 0.96",
        "0.58 ≤ e ≤ 0.96",
        "IC 95 %: [0,58; 0,96]",
        "IC al 95%: 0,58 - 0,96",
        "95% CI = 0.77 ± 0.19",
        "[0.58, 0.96] at 95% confidence",
        "0.77 ± 0.19 = [0.58, 0.96]",
        "0.77 ± 0.19 (0.58, 0.96)",
        "0.77 ± 2.571·0.0726 = 0.77 ± 0.19",
        "t = 2.571\n0.77 - 0.19 = 0.58\n0.77 + 0.19 = 0.96\n[0.58, 0.96]",
        "low = 0.58, high = 0.96",
        "límite inferior: 0,58\nlímite superior: 0,96",
        "e ∈ [0.58, 0.96]",
        "[0.58 - 0.96]",
        "[0.77 - 0.19, 0.77 + 0.19] = [0.58, 0.96]",
        "Con un 95 % de confianza, el error está entre 0,58 y 0,96.",
    ],
)
def test_an_interval_is_read_as_people_type_it(text):
    reading = read_interval(text)
    assert (ends(reading), reading.doubt) == ([(0.58, 0.96)], None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("≤ 0,42", (None, 0.42)),
        ("e <= 42 %", (None, 0.42)),
        ("como mucho 0,42", (None, 0.42)),
        ("(-∞, 0.42]", (None, 0.42)),
        ("≥ 0.18", (0.18, None)),
        ("[0.18, inf)", (0.18, None)),
        ("[0, 0.42]", (0, 0.42)),
        ("[0,0,42]", (0, 0.42)),
        ("[0,1]", (0, 1)),
        ("[-0.05, 0.2]", (-0.05, 0.2)),
        ("-0.3 - -0.1", (-0.3, -0.1)),
        ("[80%, 95%]", (0.8, 0.95)),
        ("0.90 ± 0.20 = [0.70, 1]", (0.7, 1.1)),
    ],
)
def test_open_cut_and_negative_ends(text, expected):
    reading = read_interval(text)
    assert (ends(reading), reading.doubt) == ([expected], None)


@pytest.mark.parametrize(
    ("text", "key", "options"),
    [
        ("0.77 ± 0.19 = [0.50, 0.90]", "intervals_differ", [(0.58, 0.96), (0.5, 0.9)]),
        ("[0.1, 0.2] or [0.3, 0.4]", "intervals_differ", [(0.1, 0.2), (0.3, 0.4)]),
        ("[0.5, 0.9] or [0.6, 0.8]", "intervals_differ", [(0.5, 0.9), (0.6, 0.8)]),
        ("(0.77, 0.19)", "interval_two_ways", [(0.19, 0.77), (0.58, 0.96)]),
        ("77 % ± 0.5", "interval_two_ways", [(0.765, 0.775), (0.27, 1.27)]),
        ("0.77", "no_interval", []),
        ("(0,77)", "no_interval", []),
        ("± 0.19", "no_interval", []),
        ("0.77 ± t * 0.0726", "no_interval", []),
        ("0.19 + 0.77", "no_interval", []),
        ("IC 95 %: 0.97", "no_interval", []),
    ],
)
def test_doubts(text, key, options):
    reading = read_interval(text)
    assert (reading.doubt.key, ends(reading)) == (f"answers.{key}", options)


def test_centre_and_margin_keep_their_digits():
    (interval,) = read_interval("0.7667 ± 0.19").options
    assert (interval.centre.digits, interval.margin.digits) == (4, 2)
    assert interval.low.half_unit == pytest.approx(0.00505)
