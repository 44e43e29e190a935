"""What holds of every picture, whatever it shows."""

import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evaldsl.diagnostics import LANGUAGES, translate
from evaldsl.learners.model_summary import TreeNode
from evaldsl.report.charts import canvas, common, selection, text_metrics
from evaldsl.report.charts.histogram import histogram_chart
from evaldsl.report.charts.model_intervals import interval_charts
from evaldsl.report.charts.pairwise_differences import difference_charts
from evaldsl.report.charts.tree_diagram import decision_tree
from evaldsl.report.renderers.formats import render
from tests.report import picture_samples as samples
from tests.report.documents import document, pdf_pages
from tests.report.picture_samples import texts

pytestmark = pytest.mark.filterwarnings("error")

AWKWARD = ["$x^2$ $", "<script>&", "_x", "a\x1b[0m\x00", "決定木", "long " * 500 + "end", "שלום"]


def every_kind(names):
    classes = (*names, *"abcdefghijklm")
    shares = [
        samples.estimate(name, folds=1, repeats=3, share=share) for share in (0.1, 0.5) for name in names[:6]
    ]
    return [
        *samples.all_charts([samples.estimate(name, classes=classes, curve=4) for name in names[:3]]),
        *samples.all_charts([samples.estimate(names[0])])[:1],
        *samples.all_charts(shares)[:1],
        *difference_charts(samples.comparisons(names)),
        *selection.for_ranking(samples.ranking(names)),
        *selection.for_description(
            samples.description(samples.fork(names[0], **{n: TreeNode(n, 3, 1) for n in names}))
        ),
        histogram_chart("Marks", names[1], [(0, 4), (1.5, 0)]),
    ]


def assert_within_its_frame(svg):
    root = ElementTree.fromstring(svg)
    _, _, width, height = map(float, root.get("viewBox").split())
    assert float(root.get("width").removesuffix("pt")) <= 468
    assert float(root.get("height").removesuffix("pt")) <= 600
    for text in root.iterfind(".//{*}text"):
        span = text_metrics.width(text.text, float(text.get("font-size", 8)))
        before = span * {"start": 0, "middle": 0.5, "end": 1}[text.get("text-anchor", "start")]
        x, y = float(text.get("x")), float(text.get("y"))
        box = (
            (x - 5, x, y + before - span, y + before)
            if text.get("transform")
            else (x - before, x - before + span, y - 5, y)
        )
        assert -0.1 <= box[0] <= box[1] <= width + 0.1, text.text
        assert -0.1 <= box[2] <= box[3] <= height + 0.1, text.text


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_picture_is_only_paths_and_text_that_fit_its_frame(language):
    pictures = every_kind(AWKWARD)
    assert len(pictures) == 15
    for picture in pictures:
        svg = picture.draw(language, False)
        elements = list(ElementTree.fromstring(svg).iter())
        assert {element.tag.partition("}")[2] for element in elements} == {"svg", "g", "path", "text"}
        assert not {"id", "style", "class", "href"} & {
            name for element in elements for name in element.attrib
        }
        assert "currentColor" in svg and "#000" not in svg and "#fff" not in svg and "nan" not in svg
        assert translate(picture.caption, language) and translate(picture.description, language)
        assert_within_its_frame(svg)
        if picture.adapts:
            assert_within_its_frame(picture.draw(language, True))


def test_labels_stay_text():
    written = texts(samples.all_charts([samples.estimate(name) for name in AWKWARD])[0])
    assert {"$x^2$ $", "<script>&", "_x", "a\ufffd[0m\ufffd", "決定木", "שלום\u200e"} <= set(written)
    (long,) = (text for text in written if "…" in text)
    assert long.startswith("long long") and long.endswith("end")


@given(st.lists(st.text(st.characters(), max_size=80), min_size=3, max_size=3, unique=True))
@settings(max_examples=25)
def test_any_names_can_be_drawn(names):
    assert_within_its_frame(selection.for_ranking(samples.ranking(names))[0].draw("en", False))


def test_the_bytes_owe_nothing_to_the_users_settings_and_those_are_left_alone():
    picture = samples.all_charts([samples.estimate()])[0]
    plain = picture.draw("en", False)
    own = {
        "font.size": 30,
        "text.usetex": True,
        "axes.grid": True,
        "text.color": "red",
        "figure.autolayout": True,
    }
    with matplotlib.rc_context(own):
        before = matplotlib.rcParams.copy()
        assert picture.draw("en", False) == plain
        assert dict.__eq__(matplotlib.rcParams, before)


def test_a_chart_is_drawn_again_only_if_what_it_shows_has_changed():
    def drawn(*names, language="en"):
        [picture] = interval_charts([samples.estimate(name) for name in names])
        return picture.draw(language, False)

    first = drawn("one", "two")
    assert drawn("one", "two") is first
    assert "three" in drawn("one", "three")
    assert drawn("one", "two", language="es") != first


def test_each_tree_gets_its_own_drawing():
    for label in map(str, range(100, 150)):
        [picture] = decision_tree("tree", TreeNode(label, 5, 0))
        assert label in texts(picture)


def test_matplotlib_waits_for_the_drawing_and_pyplot_is_never_loaded():
    code = """
import sys
from evaldsl.report.charts.selection import for_ranking
from tests.report.picture_samples import ranking
(picture,) = for_ranking(ranking(["a", "b", "c"]))
print("matplotlib" in sys.modules)
picture.draw("en", False)
print("matplotlib" in sys.modules, "matplotlib.pyplot" in sys.modules)
"""
    printed = subprocess.run(
        [sys.executable, "-c", code],
        capture_output=True,
        text=True,
        check=True,
        cwd=Path(__file__).parents[3],
    )
    assert printed.stdout.split() == ["False", "True", "False"]


def test_spanish_axes_have_spanish_words_and_a_decimal_comma():
    intervals, _, roc, *_ = samples.all_charts([samples.estimate("a"), samples.estimate("bb")])
    assert "Tasa de error" in texts(intervals, "es")
    assert {"0,2", "Tasa de falsos positivos"} <= set(texts(roc, "es"))
    assert not [text for text in texts(intervals, "es") + texts(roc, "es") if "." in text]


def test_the_labels_are_text_in_a_pdf(pdf_engine):
    chart = selection.for_ranking(samples.ranking(["Puntuación", "b", "c"]))[0]
    (page,) = pdf_pages(render(document(chart._replace(caption="Rangos")), ".pdf", pdf_engine=pdf_engine))
    assert "Puntuación" in "".join(page.split())


@pytest.mark.parametrize("bars", [[(0, 0)], [(mark, mark * 90) for mark in range(21)]])
def test_a_bar_chart_of_any_size_fits(bars):
    assert_within_its_frame(histogram_chart("Marks", "Points", bars).draw("es", False))


def test_bars_are_as_tall_as_their_counts():
    picture = histogram_chart("Marks", "Puntos", [(0, 3), (0.5, 0), (1, 12)])
    assert texts(picture, "es") == ["Puntos", "0", "3", "0,5", "1", "12"]
    ends = re.findall(r"M\S+ (\d+)V([\d.]+)", picture.draw("es", False))
    few, none, many = (float(foot) - float(top) for foot, top in ends)
    assert (none, many / few) == (0, 4)


def test_large_results_stay_small_and_say_what_was_cut():
    names = [f"model_{number}" for number in range(60)]
    estimates = [
        samples.estimate(name, 1 + at / 50, rows=900, folds=300, curve=3) for at, name in enumerate(names)
    ]
    wide = samples.fork("town", **{f"town {number}": TreeNode("yes", number, 0) for number in range(5000)})
    pictures = [
        *samples.all_charts(estimates),
        *difference_charts(samples.comparisons(names)),
        *selection.for_ranking(samples.ranking(names)),
        *selection.for_description(samples.description(samples.bushy_tree(2000))),
        *selection.for_description(samples.description(wide)),
    ]
    assert len(pictures) == 10
    for picture in pictures:
        svg = picture.draw("en", False)
        assert len(svg) < 70_000
        assert "only" in translate(picture.caption, "en").lower()
        assert_within_its_frame(svg)


def test_a_chart_does_not_depend_on_the_charts_drawn_before_it(monkeypatch):
    monkeypatch.setattr(common, "_recent_drawing", common._drawing)
    pictures = every_kind(list("abcdefg"))
    alone = []
    for picture in pictures:
        canvas._svg_figure.cache_clear()
        alone.append(picture.draw("en", False))
    assert [picture.draw("en", False) for picture in reversed(pictures)] == alone[::-1]
    assert [picture.draw("en", False) for picture in pictures] == alone


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("align", ["left", "center", "right"])
def test_a_label_is_where_matplotlib_puts_it(align, rotation):
    def direct(surface):
        surface.text(50, 30, "Año", align, size=7, rotation=rotation, alpha=0.5)

    def by_matplotlib(surface):
        surface.figure.text(
            *(50, canvas.FIGURE_SIZE - 30, "Año"),
            **{"ha": align, "va": "center_baseline", "rotation": rotation, "rotation_mode": "anchor"},
            size=7,
            alpha=0.5,
            transform=None,
        )

    ours = canvas.draw_svg(direct, 100, "en")
    try:
        assert "Año" in ours and ours == canvas.draw_svg(by_matplotlib, 100, "en")
    finally:
        canvas._svg_figure.cache_clear()
