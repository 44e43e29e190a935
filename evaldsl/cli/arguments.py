"""The commands and their options."""

import argparse
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

from evaldsl.diagnostics import LANGUAGES, Message, translate, user_error
from evaldsl.version import VERSION

AddOption = Callable[..., None]
"""Takes the catalogue key of an option's help, followed by the arguments of `add_argument`."""


def _run_options(add: AddOption) -> None:
    add("run.script", "script", nargs="?", type=Path, metavar="SCRIPT")
    add("run.text", "-e", dest="text", metavar="TEXT")
    add(
        "run.output", "-o", "--output", dest="outputs", action="append", default=[], type=Path, metavar="FILE"
    )
    add("run.figures", "--figures", type=Path, metavar="DIR")
    add("run.json", "--json", action="store_true")
    add("jobs", "--jobs", type=int, metavar="N")
    add("run.cluster", "--cluster", metavar="ADDRESS")
    add("run.watch", "--watch", action="store_true")
    _rendering_options(add)


def _check_options(add: AddOption) -> None:
    add("check.file", "script", nargs="?", type=Path, metavar="FILE")
    add("run.text", "-e", dest="text", metavar="TEXT")


def _new_options(add: AddOption) -> None:
    add("new.table", "table", type=Path, metavar="DATAFILE")
    add("new.target", "--target", metavar="COLUMN")
    add("new.output", "-o", "--output", type=Path, metavar="FILE")


def _assign_options(add: AddOption) -> None:
    add("assign.script", "script", type=Path, metavar="SCRIPT")
    add("assign.roster", "--roster", type=Path, metavar="FILE")
    add("assign.versions", "--versions", type=int, metavar="N")
    add("assign.quiz", "--moodle-quiz", type=int, metavar="N")
    _classroom_options(add)


def _grade_options(add: AddOption) -> None:
    add("assign.script", "script", type=Path, metavar="SCRIPT")
    add("grade.submissions", "submissions", type=Path, metavar="SUBMISSIONS")
    add("grade.roster", "--roster", type=Path, metavar="FILE")
    add("grade.variants", "--variants", type=Path, metavar="FILE")
    add("grade.column", "--column", metavar="NAME")
    _classroom_options(add)


def _ui_options(add: AddOption) -> None:
    add("ui.folder", "folder", nargs="?", type=Path, default=Path(), metavar="FOLDER")
    add("ui.port", "--port", type=int, default=0, metavar="N")
    add("ui.no_browser", "--no-browser", action="store_true")


def _classroom_options(add: AddOption) -> None:
    add("assign.output", "-o", "--output", type=Path, metavar="DIR", required=True)
    add("jobs", "--jobs", type=int, metavar="N")
    _rendering_options(add)


def _rendering_options(add: AddOption) -> None:
    add("templates", "--templates", type=Path, metavar="DIR")
    add("pdf_engine", "--pdf-engine", type=str.lower, choices=("weasyprint", "plutoprint"))


COMMANDS = {
    "run": _run_options,
    "check": _check_options,
    "new": _new_options,
    "assign": _assign_options,
    "grade": _grade_options,
    "ui": _ui_options,
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise user_error(Message("call.wrong", reason=message), Message("call.see_help", command=self.prog))


def language_in(arguments: Sequence[str]) -> str | None:
    """Find `--language` before parsing, since the help and the usage errors are written in it."""
    named = [value for option, value in pairwise(arguments) if option == "--language"]
    named += [
        argument.removeprefix("--language=") for argument in arguments if argument.startswith("--language=")
    ]
    return next((language for language in named if language in LANGUAGES), None)


def parse_arguments(arguments: Sequence[str], language: str) -> argparse.Namespace:
    def help_text(key: str) -> str:
        return translate(Message(f"help.{key}"), language)

    def option_adder(parser: argparse.ArgumentParser) -> AddOption:
        def add(key: str, *names: str, **settings: Any) -> None:
            parser.add_argument(*names, help=help_text(key), **settings)

        add("language", "--language", choices=LANGUAGES)
        return add

    layout: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    parser = _Parser(prog="evaldsl", description=help_text("about"), epilog=help_text("examples"), **layout)
    parser.add_argument("--version", action="version", version=f"evaldsl {VERSION}")
    option_adder(parser)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, add_options in COMMANDS.items():
        about = help_text(f"{name}.about")
        examples = help_text(f"{name}.examples")
        subparser = commands.add_parser(name, help=about, description=about, epilog=examples, **layout)
        add_options(option_adder(subparser))
    if arguments and "." in arguments[0] and not arguments[0].startswith("-"):
        raise user_error(Message("call.no_command"), Message("call.say_run", file=arguments[0]))
    options = parser.parse_args(arguments or ["--help"])
    options.language = language_in(arguments)
    return options
