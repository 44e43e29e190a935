"""Writes a first script for a data file, for `evaldsl new` and for the web interface."""

import os
from pathlib import Path
from typing import NamedTuple

from evaldsl.data.io.reader import read_table
from evaldsl.data.io.sources import File, ReadOptions
from evaldsl.data.table import Table
from evaldsl.data.target_guessing import TargetGuess, guess_target
from evaldsl.diagnostics import Diagnostic, EvaldslError, Message, Text
from evaldsl.engine.starter_script import starter_script


class Decisions(NamedTuple):
    """What the user has said about the file."""

    target: str | None = None
    reading: ReadOptions = ReadOptions()


class Starter(NamedTuple):
    text: str
    name: str
    """The name of the table."""
    guess: TargetGuess


class AmbiguousFile(EvaldslError):
    """The file can be read in several ways. `choices` has a label and the decisions for each."""

    choices: list[tuple[Text, Decisions]]
    question: Message


def start_script(file: File, folder: Path, language: str, decisions: Decisions) -> Starter:
    """Return a script for the file, which is to be saved in `folder`."""
    table, reading = _read(file, decisions)
    try:
        guess = guess_target(table, decisions.target, has_header=reading.header != 0)
    except EvaldslError as error:
        choices: list[tuple[Text, Decisions]] = [(name, Decisions(name, reading)) for name in table.names]
        raise _ambiguous_file(error.faults[0], Message("starter.ask.target"), choices) from None
    text = starter_script(table, guess, _relative_path(folder, file.path), reading, language)
    return Starter(text, table.name, guess)


def _read(file: File, decisions: Decisions) -> tuple[Table, ReadOptions]:
    """Read the table. Where an error asks for an option that loses no data, try again with that option."""
    options = decisions.reading
    while True:
        try:
            return read_table(file, options), options
        except EvaldslError as error:
            fault = error.faults[0]
            column = str(fault.message.values.get("column"))
            if fault.message.key == "data.header.absent":
                options = options._replace(header=0)
            elif fault.message.key == "data.ambiguous_case" and column not in options.keep:
                options = options._replace(keep=(*options.keep, column))
            elif readings := _readings(fault, options):
                choices = [(label, decisions._replace(reading=reading)) for label, reading in readings]
                raise _ambiguous_file(fault, Message("starter.ask.reading"), choices) from None
            else:
                raise


def _readings(fault: Diagnostic, options: ReadOptions) -> list[tuple[Text, ReadOptions]]:
    """Return the options between which the error's hint lets the user choose."""
    match fault.hint:
        case Message(key="data.choose_decimal", values=numbers):
            return [
                (Message("starter.ask.point", number=numbers["point"]), options._replace(decimal=".")),
                (Message("starter.ask.comma", number=numbers["comma"]), options._replace(decimal=",")),
            ]
        case Message(key="tool_output.choose_header", values={"lines": list(lines)}):
            return [(Message("starter.ask.line", line=line), options._replace(header=line)) for line in lines]
    return []


def _ambiguous_file(
    fault: Diagnostic, question: Message, choices: list[tuple[Text, Decisions]]
) -> AmbiguousFile:
    error = AmbiguousFile([fault])
    error.question, error.choices = question, choices
    return error


def _relative_path(folder: Path, table: Path) -> str:
    try:
        return Path(os.path.relpath(table.parent.resolve() / table.name, folder.resolve())).as_posix()
    except ValueError:  # The table is on another drive.
        return table.resolve().as_posix()
