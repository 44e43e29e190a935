"""The ranges that an editor colours and underlines."""

import pytest

from evaldsl.api.editor_ranges import coloured_ranges, error_range
from evaldsl.api.session import Session


def test_a_keyword_that_is_used_as_a_name_is_not_coloured():
    script = 'data "😀.csv" target test # 1\ntest kfold 3'
    assert [(script[start:end], kind) for start, end, kind in coloured_ranges(script)] == [
        ("data", "keyword"), ('"😀.csv"', "string"), ("target", "keyword"), ("# 1", "comment"),
        ("test", "keyword"), ("kfold", "keyword"), ("3", "number"),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("script", "underlined"),
    [
        ("data weather.nominal\nmodel tre\ntest loo", "tre"),
        ('note "a\u0301e\u0301 😀"; model tre; test loo', "tre"),
        ("model tree\ntest kfold ", "d"),
        ("# nothing", None),
    ],
)
def test_an_error_is_underlined_where_it_is(tmp_path, script, underlined):
    session = Session(tmp_path / "s.eval")
    ranges = [error_range(script, session.name, error.location) for error in session.check(script).errors]
    assert underlined in [place and script[slice(*place)] for place in ranges]
