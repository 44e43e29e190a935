"""The `evaldsl assign` command."""

from argparse import Namespace
from pathlib import Path

from evaldsl.api.assignments import QUIZ_FILE, AssignmentSession
from evaldsl.classroom.assign import answer_table_name
from evaldsl.cli.console import ExitStatus, print_message, print_warnings
from evaldsl.cli.progress import progress_bar
from evaldsl.diagnostics import Message, user_error


def command(options: Namespace) -> ExitStatus:
    if [options.roster, options.versions, options.moodle_quiz].count(None) != 2:
        raise user_error(Message("assign.roster_or_quiz"), Message("call.see_help", command="evaldsl assign"))
    session = open_session(options)
    language = session.language
    if options.moodle_quiz is not None:
        path = _quiz_path(options.output)
        with progress_bar(Message("assign.told.printing"), language):
            warnings = session.write_quiz(path, options.moodle_quiz)
        print_warnings(warnings, language)
        print_message(Message("call.wrote", file=str(path)), language)
    else:
        with progress_bar(Message("assign.told.printing"), language) as progress:
            outcome = session.assign(options.roster or options.versions, options.output, progress)
        print_warnings(outcome.warnings, language)
        dealt, written = (
            ("assign.told.dealt", "assign.told.private")
            if options.roster
            else ("paper.dealt", "paper.written")
        )
        print_message(Message(dealt, new=outcome.new, kept=outcome.kept), language)
        print_message(
            Message(written, folder=str(options.output), table=answer_table_name(language)), language
        )
    return ExitStatus.SUCCESS


def open_session(options: Namespace) -> AssignmentSession:
    return AssignmentSession(
        options.script, options.language, options.jobs, options.templates, options.pdf_engine
    )


def _quiz_path(output: Path) -> Path:
    return output if output.suffix.lower() == ".xml" else output / QUIZ_FILE
