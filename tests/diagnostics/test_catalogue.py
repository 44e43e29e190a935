import ast
from string import Formatter

import pytest

from evaldsl.diagnostics import LANGUAGES, Message, translate, translate_spans
from evaldsl.diagnostics.catalogue import LOCALES, catalogue_section
from tests.diagnostics import key_usage

SOURCES = {path: path.read_text(encoding="utf-8") for path in LOCALES.parent.rglob("*.py")}


def entries(language):
    def flattened(prefix, table):
        for key, entry in table.items():
            if isinstance(entry, dict) and set(entry) != {"one", "other"}:
                yield from flattened(f"{prefix}.{key}", entry)
            else:
                yield f"{prefix}.{key}", list(entry.values()) if isinstance(entry, dict) else [entry]

    areas = (path.stem for path in (LOCALES / language).glob("*.toml"))
    return {key: texts for area in areas for key, texts in flattened(area, catalogue_section(area, language))}


def placeholders(texts):
    return {name for text in texts for _, name, _, _ in Formatter().parse(text) if name}


def literal_messages():
    for path, source in SOURCES.items():
        for node in ast.walk(ast.parse(source)):
            is_message = isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Message"
            if is_message and isinstance(node.args[0], ast.Constant):
                yield path.name, node.args[0].value, {keyword.arg for keyword in node.keywords}


ENGLISH = entries("en")


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_catalogues_have_the_same_keys_and_placeholders(language):
    other = entries(language)
    assert other.keys() == ENGLISH.keys()
    assert {key: placeholders(other[key]) for key in other} == {
        key: placeholders(ENGLISH[key]) for key in other
    }


@pytest.mark.parametrize("language", LANGUAGES)
def test_code_marks_come_in_pairs(language):
    assert [
        key for key, texts in entries(language).items() if any(text.count("`") % 2 for text in texts)
    ] == []


def test_every_message_in_the_code_exists_and_gets_its_values():
    wanting = [
        (file, key)
        for file, key, given in literal_messages()
        if key not in ENGLISH or (None not in given and not placeholders(ENGLISH[key]) <= given)
    ]
    assert wanting == []


def test_every_entry_is_used():
    assert key_usage.unused(ENGLISH) == []


def test_every_key_built_at_run_time_can_match_an_entry():
    assert key_usage.unmatched_templates(ENGLISH) == []


def test_a_bogus_entry_is_found_in_every_table():
    tables = {key.rpartition(".")[0] for key in ENGLISH}
    bogus = [*(f"{table}.bogus" for table in sorted(tables)), *(f"{key}_bogus" for key in ENGLISH)]
    assert key_usage.unused(bogus) == bogus


@pytest.mark.parametrize(
    ("name", "conjunction"),
    [("Iris-virginica", "e"), ("índice", "e"), ("hijo", "e"), ("hierro", "y"), ("high", "y"), ("yes", "y")],
)
def test_spanish_and_suits_the_next_name(name, conjunction):
    listed = Message("data.match.absent", table="t", names=["a", name], count=2)
    assert translate(listed, "es").endswith(f"`a` {conjunction} `{name}`")
    written_out = Message("estimators.same_option", first="a", second=name)
    assert translate(written_out, "es").startswith(f"`a` {conjunction} `{name}`")


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_slip_has_a_short_name(language):
    slips = catalogue_section("slips", language)
    assert slips["name"].keys() == slips.keys() - {"name"}


def test_backticks_in_a_value_are_plain_text():
    message = Message("common.did_you_mean", name="a`b{c}")
    assert [piece for piece in translate_spans(message, "en") if piece[1]] == [("a`b{c}", True)]


@pytest.mark.parametrize(
    ("names", "language", "expected"),
    [
        (["a"], "en", "use `a`"),
        (["a", "b", "c"], "en", "use `a`, `b` or `c`"),
        (["a", "b"], "es", "usa `a` o `b`"),
        (["sunny", "overcast"], "es", "usa `sunny` u `overcast`"),
        (["mujer", "Hombre"], "es", "usa `mujer` u `Hombre`"),
        (["mild", "hot"], "es", "usa `mild` o `hot`"),
        ([7, 8], "es", "usa 7 u 8"),
        ([10, 11], "es", "usa 10 u 11"),
        ([10, 110], "es", "usa 10 o 110"),
        (["sunny", "overcast"], "en", "use `sunny` or `overcast`"),
        (
            list("abcdefghijklmnopq"),
            "en",
            "use `a`, `b`, `c`, `d`, `e`, `f`, `g`, `h`, `i`, `j`, `k`, `l`, `m`, `n` or 3 more",
        ),
    ],
)
def test_lists(names, language, expected):
    assert translate(Message("common.choices", names=names), language) == expected


def test_messages_with_one_key_hash_by_their_values():
    """Otherwise a set of the warnings about 5,000 rules would take quadratic time."""
    assert len({hash(Message("common.more", count=count)) for count in range(100)}) == 100
    assert len({Message("common.choices", names=["a"], count=count) for count in (1, 1.0)}) == 1
