"""`evaldsl grade`."""

from argparse import Namespace

from evaldsl.classroom.grading import Handed, grade
from evaldsl.cli.assign import opened
from evaldsl.cli.check import warn
from evaldsl.cli.telling import DONE, tell
from evaldsl.diagnostics import Message

MOST_WARNINGS = 10


def command(options: Namespace) -> int:
    handed = Handed(options.submissions, options.roster, options.variants, options.column)
    with opened(options) as (assignment, printing):
        findings = grade(assignment, handed, options.output, printing)
    language = assignment.language
    warn(findings.warnings[:MOST_WARNINGS], language)
    for sentence in findings.state:
        tell(sentence, language)
    tell(Message("assign.told.summary", file=str(options.output / "summary.html")), language)
    return DONE
