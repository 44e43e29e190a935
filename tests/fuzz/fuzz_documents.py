"""Feeds the readers of submitted documents damaged files, to find tracebacks, hangs and stray output.

python -m tests.fuzz.fuzz_documents SECONDS [SEED]
"""

import faulthandler
import io
import random
import re
import sys
import time
import zipfile
from collections import Counter

from pypdf import PdfWriter

from evaldsl.classroom.grading.submitted_answers import submitted_answers
from evaldsl.classroom.lms.download_archive import DownloadedFile
from evaldsl.classroom.lms.submissions import Submission
from evaldsl.classroom.lms.text_extraction import extract_text
from evaldsl.diagnostics import LANGUAGES, translate
from tests.classroom.handed_in import WRITERS, Block, package

HANG_SECONDS, SLOW_SECONDS = 120, 10
BLOCKS = [
    Block("heading", "Ejercicio 1"),
    Block("item", "⟦23|30⟧ = 7.67 × 10⌜-1⌝"),
    Block("item", r"$\sqrt{\frac{1}{2}} \pm x_{1}^2 \begin{pmatrix}1&2\\3&4\end{pmatrix}$"),
    Block("table", [["Question", "Answer"], ["q3", "⟦1 + 2|√5⟧"], ["4", "sí"]]),
    Block("code", "model tree\ntest kfold 10"),
]
PIECES = [
    *"<>/\"'&{}[]()$\\^_|#*-0 9\n\tñ\ufffd\ufdd0\uf0b1",
    *(
        "9" * 30,
        "-1",
        "null",
        "\\\\frac",
        "\\\\begin{matrix}",
        "\\\\(",
        "$$",
        "&#x0;",
        "\\ud800",
        "<table>",
        "[…]",
    ),
    *(" 0 0 99 1 re f ", " 1e9 ", " 0 Tf ", " q ", " 0 0 0 0 0 0 cm "),
]
_ELEMENT = re.compile(r"<([\w:]+)[^<>]*?(?:/>|>.*?</\1>)", re.DOTALL)


def mutated(chance, text):
    """Insert stray pieces, or repeat, move or drop whole elements so that the XML often stays well formed."""
    for _ in range(chance.randint(1, 3)):
        at, times = chance.randrange(len(text) + 1), 3000 if chance.random() < 0.05 else 1
        element, value = (
            _ELEMENT.search(text, at),
            re.compile(r'(?<==")[^"]*|(?<=>)[^<]+|\d+').search(text, at),
        )
        if element and chance.random() < 0.5:
            other = _ELEMENT.search(text, chance.randrange(len(text))) or element
            piece = chance.choice(["", element[0], other[0]])[:2000]
            text = text[: element.start()] + piece * (times + 1) + text[element.end() :]
        else:
            start, end = value.span() if value and chance.random() < 0.7 else (at, at + chance.randint(0, 3))
            text = text[:start] + chance.choice(PIECES) * times + text[end:]
    return text


def damaged(chance, suffix, raw):
    if chance.random() < 0.15:
        at = chance.randrange(len(raw))
        return raw[:at] + chance.choice([b"", chance.randbytes(4) + raw[at + 4 :]])
    if suffix == ".pdf":
        writer, file = PdfWriter(clone_from=io.BytesIO(raw)), io.BytesIO()
        content = writer.pages[0]["/Contents"].get_object()
        content.set_data(mutated(chance, content.get_data().decode("latin-1")).encode("latin-1", "replace"))
        writer.write(file)
        return file.getvalue()
    if suffix == ".ipynb":
        return mutated(chance, raw.decode()).encode()
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = chance.choice(
        [name for name in parts if re.search("document.xml|content|numbering|manifest", name)]
    )
    return package(parts | {name: mutated(chance, parts[name].decode())})


def outcome(suffix, raw):
    text = extract_text(DownloadedFile((f"fuzz{suffix}",), len(raw), lambda limit: raw[:limit]))
    if not isinstance(text, str):
        assert all(translate(text, language) for language in LANGUAGES)
        return "refused"
    text.encode()
    submitted_answers(Submission(None, (), text), ["1a", "q2", "q3", "4"])
    return "read"


def fuzz(seconds, seed):
    seeds = {suffix: write(BLOCKS) for suffix, write in WRITERS.items() if suffix != ".txt"}
    chance, end, counts = random.Random(seed), time.monotonic() + seconds, Counter()
    while time.monotonic() < end:
        suffix = chance.choice(list(seeds))
        raw, start = damaged(chance, suffix, seeds[suffix]), time.monotonic()
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        try:
            counts[outcome(suffix, raw)] += 1
            assert time.monotonic() - start < SLOW_SECONDS, "a small file was slow to read"
        except BaseException:
            print(f"failed on file {counts.total()} of seed {seed}, a {suffix}", file=sys.stderr)
            raise
    faulthandler.cancel_dump_traceback_later()
    print(f"{counts.total()} files, {counts['read']} read and the rest refused: no traceback, no hang")


if __name__ == "__main__":
    fuzz(float(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1)
