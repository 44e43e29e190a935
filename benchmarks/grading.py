"""Is a simulated class marked fairly, and how long does it take from the zip to the roster and the PDFs?

python -m benchmarks.grading [fairness] [speed]
"""

import argparse
import os
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.scoreboard import Scoreboard, Verdict, at_most, megabytes, seconds
from benchmarks.timing import Taken, timed
from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.drawing import Deck, deal
from evaldsl.classroom.lms.students import Student as Enrolled
from evaldsl.classroom.variants import Variants, new_variants
from tests.classroom import downloads
from tests.classroom.simulation import SCRIPTS, simulate
from tests.classroom.students import HABITS, SLIPS, Student

MOST_REVIEWED = 0.02
GROWTH_ALLOWED = 1.1
BARE_PAGES = """
import sys, weasyprint
for number in range(int(sys.argv[1])):
    weasyprint.HTML(string=f"<p>Student {number}</p>").write_pdf()
"""


def fairness(board: Scoreboard, options: argparse.Namespace) -> None:
    columns = "right answers", "marked down", "slips", "given full marks", "named", "sent to review"
    board.table(f"{options.students} variants, each answered in every way", "example", *columns)
    for language in options.languages:
        right, slips, _ = simulate(language, options.students)
        down, full = right["slip"] + right["wrong"] + right["missing"], slips["right"] + slips["follows"]
        reviewed = (right["review"] + slips["review"]) / (right.total() + slips.total())
        board.row(
            SCRIPTS[language].name,
            f"{right.total():,}",
            Verdict(str(down), not down),
            f"{slips.total():,}",
            Verdict(str(full), not full),
            f"{slips['named'] / slips.total():.1%}",
            Verdict(f"{reviewed:.2%}", reviewed < MOST_REVIEWED),
        )


def speed(board: Scoreboard, options: argparse.Namespace) -> None:
    size, times = options.students, options.times
    board.table("From the zip to the roster and the PDFs", "job", "time", "memory", "ratio")
    with TemporaryDirectory() as name:
        folder = Path(name)
        bare = timed([sys.executable, "-c", BARE_PAGES, size], folder, os.environ)
        board.row(f"{size} bare pages in one process", seconds(bare), megabytes(bare), "")
        for language in options.languages:
            variants, script = _dealt(language, size), SCRIPTS[language].name
            small = _graded(language, variants, size, folder / f"{language}-small")
            ratio = at_most(small.seconds / bare.seconds, 1)
            board.row(f"{size} students, {script}", seconds(small), megabytes(small), ratio)
            if times > 1:
                large = _graded(language, variants, size * times, folder / f"{language}-large")
                ratio = at_most(large.seconds / small.seconds, times * GROWTH_ALLOWED)
                board.row(f"{size * times} students, {script}", seconds(large), megabytes(large), ratio)


def _dealt(language: str, size: int) -> Variants:
    assignment = Assignment.read(SCRIPTS[language])
    variants = new_variants(assignment)._replace(secret="benchmark")
    for _ in deal(Deck(assignment), variants, [Enrolled(str(number)) for number in range(size)]):
        pass
    return variants


def write_class(language: str, dealt: Variants, size: int, folder: Path) -> None:
    """Half the class makes a slip. A larger class takes the same figures in turn, under codes of its own."""
    folder.mkdir()
    people, random, files, variants = downloads.made_up_class(size), Random(1), {}, []
    for place, person in enumerate(people):
        variant = dealt.variants[place % len(dealt.variants)]
        variants.append(variant._replace(id=person.email, name=person.name, aliases=[], code=f"C-{place}"))
        slip = random.choice(list(SLIPS[language])) if place % 2 else None
        student = Student(random, language, random.choice(HABITS[:4]), slip)
        files[downloads.moodle_entry(person)] = student.sheet(variant.dealt, variants[-1].code)
    dealt._replace(variants=variants).save(folder / "variants.json")
    downloads.write_csv(folder / "roster.csv", downloads.worksheet_rows(people, language))
    downloads.write_zip(folder / "in.zip", files)


def _graded(language: str, dealt: Variants, size: int, folder: Path) -> Taken:
    write_class(language, dealt, size, folder)
    call = ["grade", SCRIPTS[language], "in.zip", "--roster", "roster.csv", "-o", "."]
    taken = timed([sys.executable, "-m", "evaldsl", *call], folder, os.environ)
    if len(list(folder.glob("feedback/*.pdf"))) != size:
        raise ChildProcessError("some feedback is missing")
    return taken


def main() -> int:
    parts = {"fairness": fairness, "speed": speed}
    parser = argparse.ArgumentParser(prog="python -m benchmarks.grading", description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="|".join(parts))
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--times", type=int, default=10, help="how many times larger the large class is")
    parser.add_argument("--languages", nargs="+", default=list(SCRIPTS), choices=list(SCRIPTS))
    options, board = parser.parse_args(), Scoreboard()
    for part in options.parts:
        parts[part](board, options)
    return 1 if board.missed else 0


if __name__ == "__main__":
    sys.exit(main())
