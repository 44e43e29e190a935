"""Nothing runs off the page, in the PDF or in a real browser."""

import io

import pdfplumber
import pytest

import evaldsl
from evaldsl.report.document import Matrix
from evaldsl.report.renderers.formats import fragment, render
from tests.report.documents import document, everywhere
from tests.report.scripts import every_kind, table

LONG_NAMES = "; ".join(f"model WWW_a_long_name_{n} = knn k={n}" for n in range(1, 5))


def awkward():
    """Long names in wide tables, in the language with the longer words."""
    script = f"{LONG_NAMES}; test kfold 3; compare by auc; model bayes; describe bayes"
    labels = [f"Unbreakable_name_{n}" for n in range(6)] + ["long " * 30]
    report = evaldsl.run(script, data=table(labels, 210), language="es", jobs=1).document(brief=True)
    counts = Matrix("Counts", "Actual", "Predicted", ("W" * 80, *"BCDEFGHIJKL"), ((1_234_567,) * 12,) * 12)
    return report._replace(blocks=(*report.blocks, counts, *everywhere("W" * 70).blocks))


def test_no_text_passes_the_margin_of_a_pdf(pdf_engine):
    right_margin = (210 - 22) / 25.4 * 72
    with pdfplumber.open(io.BytesIO(render(awkward(), ".pdf", pdf_engine=pdf_engine))) as pdf:
        words = [word for page in pdf.pages for word in page.extract_words()]
        # PlutoPrint shrinks the whole document to fit its widest line.
        assert max(letter["size"] for letter in pdf.pages[0].chars) > 12
    assert len(words) > 500
    assert [word["text"] for word in words if word["x1"] > right_margin + 1] == []


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "report.html"
    path.write_bytes(render(every_kind("es").document(), ".html"))
    return path.as_uri()


@pytest.mark.parametrize("width", [360, 1200])
def test_the_page_fits_the_window_and_fetches_nothing(browser, report, width):
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert requests == [report]


def test_a_phone_gets_letters_that_it_can_read_and_charts_that_it_need_not_scroll(browser, report):
    page = browser.new_page(viewport={"width": 360, "height": 800})
    page.goto(report)
    sizes = "all => all.map(each => parseFloat(getComputedStyle(each).fontSize) * each.getScreenCTM().a)"
    assert min(page.locator("svg:visible > g > text:not([transform])").evaluate_all(sizes)) > 9
    hidden = page.locator(".adapts").evaluate_all(
        "all => all.map(each => each.scrollWidth - each.clientWidth)"
    )
    assert set(hidden) == {0}


def test_the_working_unfolds_and_everything_drawn_has_a_name(browser, report):
    page = browser.new_page()
    page.goto(report)
    assert not page.locator(".step").first.is_visible()
    page.locator("summary").first.click()
    assert " = " in page.get_by_role("math").first.get_attribute("aria-label")
    assert page.locator(".math[aria-label*='√']").count() > 0
    assert page.get_by_role("img").count() == page.locator("svg:visible").count() > 5
    assert all(page.get_by_role("img").evaluate_all("all => all.map(each => each.ariaLabel)"))
    assert page.get_by_role("table", name="Matriz de confusión").count() > 3


def test_dark_mode_reaches_the_pictures(browser, report):
    page = browser.new_page(color_scheme="dark")
    page.goto(report)

    def lightness(selector, name):
        colour = page.locator(selector).first.evaluate(f"each => getComputedStyle(each).{name}")
        return min(map(int, colour.removeprefix("rgb(").removesuffix(")").split(",")))

    assert lightness("body", "backgroundColor") < 40
    assert min(lightness("body", "color"), lightness("svg text", "fill")) > 200


def test_a_fragment_leaves_its_host_as_it_was(browser):
    page, host = browser.new_page(), "<h2>Host</h2><table class='wide'><tr><td class='n'>1</table>"
    look = "[...document.querySelectorAll('body, body > h2, body > table td')].map(each => {"
    look += "const style = getComputedStyle(each); return [style.font, style.padding, style.textAlign]})"
    page.set_content(host)
    before = page.evaluate(look)
    page.set_content(host + fragment(document()))
    assert page.evaluate(look) == before
