"""`evaldsl check`."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from evaldsl.api.running import SCRIPT_SUFFIX
from evaldsl.cli.run import planned, script_of
from evaldsl.cli.telling import DONE, FAULT, tell
from evaldsl.diagnostics import LANGUAGES, Message, told_in
from evaldsl.engine.plan import Plan
from evaldsl.engine.scripts import TABLE_SUFFIXES


def command(options: Namespace) -> int:
    source = script_of(options)
    if isinstance(source, Path) and source.suffix.lower() not in (SCRIPT_SUFFIX, *TABLE_SUFFIXES):
        from evaldsl.classroom.proofreading import answers_in

        if (text := answers_in(source)) is not None:
            return _check_answers(text, source, options.language)
    plan = planned(options)
    if plan.questions:
        _check_fairness(plan, source)
    tell(Message("call.sound", file=plan.script_name), plan.language)
    return DONE


def warn(warnings: Iterable[Message], language: str) -> None:
    for warning in warnings:
        tell(Message("assign.told.warning", warning=warning), language)


def _check_answers(text: str, path: Path, language: str | None) -> int:
    from evaldsl.classroom.proofreading import proofread

    proof = proofread(text, str(path))
    language = language or proof.language or LANGUAGES[0]
    for place, remark in proof.remarks:
        tell(Message("marking.proof.at", place=str(place), remark=remark), language)
    tell(Message("marking.proof.mend" if proof.unreadable else "marking.proof.sound"), language)
    return FAULT if proof.unreadable else DONE


def _check_fairness(plan: Plan, source: Path | str) -> None:
    from evaldsl.classroom.assignment import Assignment
    from evaldsl.classroom.drawing import Deck
    from evaldsl.classroom.fairness import unfairness
    from evaldsl.engine.surroundings import Surroundings
    from evaldsl.language.parsing import parse

    folder = source.parent if isinstance(source, Path) else Path()
    with told_in(plan.language):
        assignment = Assignment(
            parse(plan.script, plan.script_name), Surroundings(folder, None, plan.language)
        )
        warn(unfairness(Deck(assignment)), plan.language)
