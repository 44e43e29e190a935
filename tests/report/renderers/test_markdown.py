import string

from bs4 import BeautifulSoup
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evaldsl.report.renderers.markdown import render_markdown
from tests.report.documents import everywhere

READER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read(text):
    return BeautifulSoup(READER.render(render_markdown(everywhere(text))), "html.parser")


PLAIN_TAGS = [tag.name for tag in read("plain").find_all()]


@given(st.text(string.punctuation + "a1 ", min_size=1, max_size=14).map(str.strip).filter(bool))
@example("<script>")
@example("{{ x }} $a$ | `b`")
@example("![a](b.png)")
@example("1. ```")
@example("---")
def test_text_stays_text(text):
    page = read(text)
    assert [tag.name for tag in page.find_all()] == PLAIN_TAGS
    assert {page.h1.text, page.h2.text, page.li.text, page.th.text, page.td.text, page.code.text} == {text}
    assert page.pre.text == text + "\n"


def test_figures_are_set_to_the_right():
    cells = read("label").find_all("td")[:2]
    assert [(cell.text, cell.get("style")) for cell in cells] == [
        ("label", None),
        ("50.0% [25.0%, 75.0%]", "text-align:right"),
    ]
