"""Is a simulated class marked fairly, and how long does it take from the zip to the roster and the PDFs?"""

from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.scoreboard import Scoreboard, Verdict, at_most, megabytes, seconds
from benchmarks.timing import Job, Taken
from benchmarks.workshop import Workshop
from evaldsl.classroom.assignment import Assignment
from evaldsl.classroom.lms.students import Student as Enrolled
from evaldsl.classroom.variants.dealing import assign_variants
from evaldsl.classroom.variants.generator import VariantGenerator
from evaldsl.classroom.variants.store import VariantStore, new_variants
from tests.classroom import downloads
from tests.classroom.handed_in import WRITERS
from tests.classroom.loose_writing import LooseStudent
from tests.classroom.simulation import SCRIPTS, simulate, simulate_documents
from tests.classroom.students import HABITS, SLIPS, Student

STUDENTS, QUICK_STUDENTS = 300, 30
TIMES_LARGER = 10
MOST_REVIEWED = 0.02
MOST_REVIEWED_IN_PROSE = 0.03
GROWTH_ALLOWED = 1.1
BARE_PAGES = """
import sys, weasyprint
for number in range(int(sys.argv[1])):
    weasyprint.HTML(string=f"<p>Student {number}</p>").write_pdf()
"""


def run(shop: Workshop) -> None:
    size = QUICK_STUDENTS if shop.quick else STUDENTS
    fairness(shop.board, size)
    fairness_in_documents(shop.board, size // len(WRITERS))
    speed(shop, size)


def fairness(board: Scoreboard, size: int) -> None:
    columns = "right answers", "marked down", "slips", "given full marks", "named", "sent to review"
    board.table(f"{size} variants, each answered in every way", "example", *columns)
    for language in SCRIPTS:
        right, slips, _ = simulate(language, size)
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


def fairness_in_documents(board: Scoreboard, size: int) -> None:
    columns = "right answers", "marked down", "wrong answers", "given full marks", "sent to review"
    board.table(f"{size} variants, each written up in loose prose", "example and file", *columns)
    for language in SCRIPTS:
        for suffix, (right, wrong, _) in simulate_documents(language, size).items():
            down, full = right["slip"] + right["wrong"] + right["missing"], wrong["right"] + wrong["follows"]
            reviewed = (right["review"] + wrong["review"]) / (right.total() + wrong.total())
            board.row(
                f"{SCRIPTS[language].name}, {suffix}",
                f"{right.total():,}",
                Verdict(str(down), not down),
                f"{wrong.total():,}",
                Verdict(str(full), not full),
                Verdict(f"{reviewed:.2%}", reviewed < MOST_REVIEWED_IN_PROSE),
            )


def speed(shop: Workshop, size: int) -> None:
    board, times = shop.board, TIMES_LARGER
    from weasyprint.text.ffi import harfbuzz_subset

    # fontTools takes most of a bare page's time, so the ratio depends on which of the two is at work.
    subsetter = "HarfBuzz" if harfbuzz_subset else "fontTools"
    board.table(
        f"From the zip to the roster and the PDFs, with {subsetter} subsetting fonts",
        "job",
        "time",
        "memory",
        "ratio",
    )
    with TemporaryDirectory() as name:
        folder = Path(name)
        classes = {language: _dealt(language, size) for language in SCRIPTS}
        jobs = [_grading(shop, *each, size, folder / each[0]) for each in classes.items()]
        (letterhead := folder / "templates").mkdir()
        (letterhead / "letterhead.html").write_text("<p>School of Computing</p>")
        jobs.append(_grading(shop, "en", classes["en"], size, folder / "own", "--templates", letterhead))
        bare, *small, with_templates = shop.side_by_side(
            lambda: shop.python("-c", BARE_PAGES, size), *jobs, rounds=5
        )
        board.row(f"{size} bare pages in one process", seconds(bare), megabytes(bare), "")
        ratio = at_most(with_templates.seconds / bare.seconds, 1)
        name = f"{size} students, {SCRIPTS['en'].name}, with `--templates`"
        board.row(name, seconds(with_templates), megabytes(with_templates), ratio)
        for (language, variants), taken in zip(classes.items(), small, strict=True):
            script, ratio = SCRIPTS[language].name, at_most(taken.seconds / bare.seconds, 1)
            board.row(f"{size} students, {script}", seconds(taken), megabytes(taken), ratio)
            large = _grading(shop, language, variants, size * times, folder / f"large-{language}")()
            ratio = at_most(large.seconds / taken.seconds, times * GROWTH_ALLOWED)
            board.row(f"{size * times:,} students, {script}", seconds(large), megabytes(large), ratio)
        for language, variants in classes.items():
            mixed = _grading(shop, language, variants, size, folder / f"mixed-{language}", mixed=True)()
            name = f"{size} students, {SCRIPTS[language].name}, in {len(WRITERS)} kinds of file"
            board.row(name, seconds(mixed), megabytes(mixed), "")


def _dealt(language: str, size: int) -> VariantStore:
    assignment = Assignment.read(SCRIPTS[language])
    variants = new_variants(assignment)._replace(secret="benchmark")
    for _ in assign_variants(
        VariantGenerator(assignment), variants, [Enrolled(str(number)) for number in range(size)]
    ):
        pass
    return variants


def write_class(language: str, dealt: VariantStore, size: int, folder: Path, mixed: bool = False) -> None:
    """Half the class makes a slip. A larger class takes the same figures in turn, under codes of its own."""
    folder.mkdir()
    people, random, files, variants = downloads.made_up_class(size), Random(1), {}, []
    for location, person in enumerate(people):
        variant = dealt.variants[location % len(dealt.variants)]
        variants.append(variant._replace(id=person.email, name=person.name, aliases=[], code=f"C-{location}"))
        slip = random.choice(list(SLIPS[language])) if location % 2 else None
        student = (LooseStudent if mixed else Student)(random, language, random.choice(HABITS[:4]), slip)
        if mixed:
            suffix, write = list(WRITERS.items())[location % len(WRITERS)]
            files[downloads.moodle_entry(person, f"work{suffix}")] = write(student.homework(variant.dealt))
        else:
            files[downloads.moodle_entry(person)] = student.sheet(variant.dealt, variants[-1].code)
    dealt._replace(variants=variants).save(folder / "variants.json")
    downloads.write_csv(folder / "roster.csv", downloads.worksheet_rows(people, language))
    downloads.write_zip(folder / "in.zip", files)


def _grading(
    shop: Workshop,
    language: str,
    dealt: VariantStore,
    size: int,
    folder: Path,
    *options: object,
    mixed: bool = False,
) -> Job:
    write_class(language, dealt, size, folder, mixed)
    given = "--roster", folder / "roster.csv", "--variants", folder / "variants.json", *options

    def job() -> Taken:
        """Into an empty folder each time."""
        with TemporaryDirectory(dir=folder) as output:
            taken = shop.evaldsl("grade", SCRIPTS[language], folder / "in.zip", *given, "-o", output)
            if len(list(Path(output).glob("feedback/*.pdf"))) != size:
                raise ChildProcessError("some feedback is missing")
        return taken

    return job
