"""What an editor offers at the cursor, which `|` marks."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaldsl.api.completion import complete
from evaldsl.api.session import Session

DATA = 'data "t.csv"\n'
COLUMNS = ["age", '"blood type"', "sick"]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("completion")
    (folder / "t.csv").write_text("age,blood type,sick\n30,A,yes\n41,B,not yet\n30,B,yes\n52,A,not yet\n")
    (folder / "numbers.csv").write_text("a,b\n" + "".join(f"{i}.5,{i}.25\n" for i in range(60)))
    return Session(folder / "s.eval")


def offered(session, marked, asked=True):
    found = complete(session, marked.replace("|", ""), marked.index("|"), lambda: ["t.csv"], asked)
    return [offer.text for offer in found.offers]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("me|", ["measure"]),
        ("test k|", ["kfold"]),
        ("test kfold 10 re|", ["repeat"]),
        ("model t|", ["tree"]),
        ("model m = zer|", ["ZeroR"]),
        ("model sklearn.RandomF|", ["sklearn.RandomForestClassifier"]),
        ("model sklearn.SVC ker|", ["kernel="]),
        ("model J48 min|", ["min_leaf="]),
        ("model tree pruned=n|", ["no"]),
        ("model bayes threshold for s|", ["specificity"]),
        ("measure auc, sens|", ["sensitivity"]),
        ("test loo; show roc ca|", ["calibration"]),
        ("test loo method wi|", ["wilson"]),
        ("compare method mcn|", ["mcnemar"]),
        ("model one = oner; model tree; test loo with |", ["one", "tree"]),
        ("model tree; test loo as cv; require cv.t|", ["cv.tree"]),
        ("require cv.tree.kap|", ["cv.tree.kappa"]),
        ('data "t|"', ['"t.csv"']),
        ('data "t.csv" target |', COLUMNS),
        ('data "t.csv" ignore age, "bl|', ['"blood type"']),
        ('data "t.csv" positive |', ["yes", '"not yet"']),
        ('data "t.csv" target "blood type" positive |', ["A", "B"]),
        ('data "t.csv" where age > 3 and "blood type" = |', ["A", "B"]),
        ('data "numbers.csv" target |', ["a", "b"]),
        (DATA + "model tree ignore |", COLUMNS),
        (DATA + "model tree ignore age min|", ["min_leaf="]),
        (DATA + "test loo by |", COLUMNS),
        (DATA + "rule age > 3 and s|", ["sick"]),
        (DATA + 'rule "blood type" not in (A, |', ["A", "B"]),
        (DATA + "model r = rules {\n  rule age > 3 -> y|", ["yes"]),
        (DATA + "cost actual yes predicted n|", ['"not yet"']),
        ("rule outlook = s|", ["sunny"]),
        ("# model t|", []),
        ('note "model t|', []),
    ],
)
def test_offers(session, marked, expected):
    assert offered(session, marked) == expected


@pytest.mark.parametrize(
    "marked", ["|", "compare |", "model tree|", "test kfold 10 |", "model knn k=1|", "model t|ree"]
)
def test_nothing_is_offered_unasked_where_enter_may_end_the_line(session, marked):
    assert offered(session, marked, asked=False) == []


def test_an_offer_replaces_the_word_or_the_quotes_around_the_cursor(session):
    assert complete(session, "show roc, pr", 6)[:2] == (5, 8)
    assert complete(session, 'data "t" target', 7, lambda: ["t.csv"])[:2] == (5, 8)


WORDS = 'data "t.csv" model test rule where in not = ( , -> age ignore by on " """ ; \n { 3 ask require x.'


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=6), st.sampled_from(["", " "]))
def test_any_text_can_be_completed(session, words, ending):
    script = " ".join(words) + ending
    start, end, _ = complete(session, script, len(script))
    assert 0 <= start <= end == len(script)
