import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaldsl.classroom.answers.numbers import read_number, read_numbers


def values(reading):
    return [number.value for number in reading.options]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0,77", 0.77),
        ("O,77", 0.77),
        ("aprox.77", 0.77),
        ("± 0,19", 0.19),
        ("30/30 = 1", 1),
        (".77", 0.77),
        ("0'77", 0.77),
        ("77 %", 0.77),
        ("77\u00a0%", 0.77),
        ("77 por ciento", 0.77),
        ("23/30", 23 / 30),
        ("23 / 30", 23 / 30),
        ("23 de 30", 23 / 30),
        ("4.6/6", 4.6 / 6),
        ("½", 0.5),
        ("3,2e-2", 0.032),
        ("3.2E-02", 0.032),
        ("3,2 × 10⁻²", 0.032),
        ("3.2*10^-2", 0.032),
        ("≈ 0.77", 0.77),
        ("~0.77", 0.77),
        ("**0.77**", 0.77),
        ("`0.77`", 0.77),
        ("$0{,}77$", 0.77),
        ("−0.05", -0.05),
        ("d = -0,05", -0.05),
        ("2.571", 2.571),
        ("1,250.5", 1250.5),
        ("1.250,5", 1250.5),
        ("e = 17/80 = 0,2125", 0.2125),
        ("0,2125 (17/80)", 0.2125),
        ("0.2125 = 21.25 %", 0.2125),
        ("0.7667 ≈ 0.77", 0.7667),
        ("0.7667 (76.7%)", 0.7667),
        ("0.158/5 = 0.0317", 0.0317),
        ("El error medio es 0,77.", 0.77),
        ("The F1 of J48 is 0.77", 0.77),
        ("s² = 0.0317", 0.0317),
        ("(0.8 + 0.9 + 0.6) / 3 = 0.767", 0.767),
        ("mean(0.8, 0.9) = 0.85", 0.85),
        ("1 - 0.23 = 0.77", 0.77),
        ("sum = 4.6\nmean = 4.6/6\n= 0.767", 0.767),
        ("sqrt(0.0317) = 0.178", 0.178),
        ("t(5) = 2.571", 2.571),
        ("0.767\nSaludos, Ana", 0.767),
        ("error: 0.77", 0.77),
        ("0.77 = 1 - 0.23", 0.77),
        ("0", 0),
        ("17/80 * 100 = 21.25 %", 0.2125),
        ("2 * 0.8 * 0.5 / (0.8 + 0.5) -> 0.615", 0.615),
        ("0.767 (media de los 6 pliegues)", 0.767),
        ("The mean of the 6 folds is 0.767", 0.767),
        ("0.7666...", 0.7666),
        ("Con un 95 % de confianza, 0,187", 0.187),
    ],
)
def test_a_number_is_read_as_people_type_it(text, value):
    reading = read_number(text)
    assert (values(reading), reading.doubt) == ([pytest.approx(value)], None)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12 errores", 12),
        ("1.250", 1250),
        ("1,250", 1250),
        ("1 250 filas", 1250),
        ("12 de 40", 12),
        ("12 errors out of 40", 12),
        ("12 (30 %)", 12),
        ("n = 384.16 → 385", 385),
        ("7 + 5 = 12", 12),
        ("12.0", 12),
    ],
)
def test_a_count_is_read_with_its_thousands(text, value):
    reading = read_number(text, count=True)
    assert (values(reading), reading.doubt) == ([value], None)


@pytest.mark.parametrize(
    ("text", "count", "key", "options"),
    [
        ("0.7667 or 0.2333", False, "several_numbers", [0.7667, 0.2333]),
        ("e = 0,76 o acierto = 0,23", False, "several_numbers", [0.76, 0.23]),
        ("0.76 or 0.77", False, "several_numbers", [0.76, 0.77]),
        ("0.7 0.8", False, "several_numbers", [0.7, 0.8]),
        ("17/80 = 0.31", False, "several_numbers", [0.2125, 0.31]),
        ("0.3 or 0.225", False, "several_numbers", [0.3, 0.225]),
        ("0.3 or 1", False, "several_numbers", [0.3, 1]),
        ("0, 77", False, "several_numbers", []),
        ("- 0.05", False, "dash_or_minus", [0.05, -0.05]),
        ("12.000", True, "thousands_or_decimals", [12000, 12]),
        ("12/40", True, "fraction_for_count", []),
        ("1 - 0.23 * p", False, "unfinished", []),
        ("sqrt(-0.03)", False, "unfinished", []),
        ("1/0", False, "unfinished", []),
        ("p < 0.05", False, "not_one_value", []),
        ("menos de 0,3", False, "not_one_value", []),
        ("0.77 ± 0.19", False, "not_one_value", []),
        ("0.7.7", False, "bad_numeral", []),
        ("9" * 400, False, "bad_numeral", []),
        ("no lo sé", False, "no_number", []),
    ],
)
def test_what_can_be_read_two_ways_is_a_doubt(text, count, key, options):
    reading = read_number(text, count=count)
    assert (reading.doubt.key, values(reading)) == (f"answers.{key}", options)


@pytest.mark.parametrize(
    ("text", "half_unit", "digits", "percent"),
    [
        ("0.770", 0.0005, 3, False),
        ("0,03", 0.005, 1, False),
        ("76.7 %", 0.0005, 3, True),
        ("3.2e-2", 0.0005, 2, False),
        ("23/30", 0, None, False),
    ],
)
def test_the_digits_typed_are_kept(text, half_unit, digits, percent):
    assert read_number(text).options[0][1:] == (pytest.approx(half_unit), digits, percent)


@given(
    st.floats(-999, 999),
    st.integers(1, 6),
    st.sampled_from(".,"),
    st.sampled_from(["{}", "e = {}", "Sale {}."]),
)
def test_any_decimal_is_read_back(number, places, mark, form):
    typed = f"{number:.{places}f}"
    assert values(read_number(form.format(typed.replace(".", mark)))) == [float(typed)]


@pytest.mark.parametrize(
    "text",
    [
        "0.8 0.9 0.45",
        "0,8; 0,9; 0,45",
        "[0.8,0.9,0.45]",
        "0,8, 0,9 y 0,45",
        "0,8,0,9,0,45",
        "80, 90, 45 %",
        "- 0.8\n- 0.9\n- 0.45",
        "fold 1: 0.8\nfold 2: 0.9\nfold 3: 9/20",
        "0.8 - 0.9 - 0.45",
    ],
)
def test_lists(text):
    reading = read_numbers(text, 3)
    assert ([number.value for number in reading.options[0]], reading.doubt) == ([0.8, 0.9, 0.45], None)


def test_the_length_settles_what_a_comma_means():
    assert read_numbers("1,5 2,5").doubt.key == "answers.comma_two_ways"
    assert [number.value for number in read_numbers("1,5 2,5", 2).options[0]] == [1.5, 2.5]
    assert [number.value for number in read_numbers("3,1,0,2", count=True).options[0]] == [3, 1, 0, 2]
