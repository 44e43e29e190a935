"""The names that evaldsl makes up are in the language of the report."""

import re

import evaldsl

TABLE = "sede,x,y\n" + "norte,1,sí\n" * 20 + "sur,1,sí\n" * 20 + "?,1,no\n" * 20
DATA = f'language es; data """\n{TABLE}""" positive sí'


def test_the_subgroup_of_missing_values(folder):
    results = evaldsl.run(DATA + "; otherwise sí; test all by sede")
    results.save("informe.html")
    page = (folder / "informe.html").read_text(encoding="utf-8")
    text = re.sub(r"<style.*?</style>|<[^>]+>", " ", page, flags=re.DOTALL)
    assert re.search(r"es mayor en\s+\(sin valor\)", text) and "missing" not in text
    assert "missing" in results[0].slices["sede"]


def test_an_attribute_that_is_not_cut():
    text = str(evaldsl.run(DATA + "; model bayes discretize=mdl; describe"))
    assert "(-inf-inf)" in text and "All" not in text


def test_the_symbols_of_measures():
    given = 'given m = confusion """real a b\na 30 10\nb 5 55""" positive a'
    text = str(evaldsl.run(f"language es; measure error, mcc; {given}; show all"))
    assert "S = VP / (VP + FN)" in text and "E = VN / (VN + FP)" in text
    assert "Matthews" in text and "MCC" not in text
