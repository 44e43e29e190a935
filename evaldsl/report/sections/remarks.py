"""Merges the warnings and remarks of several results, so that each is stated once."""

from collections.abc import Iterable, Iterator, Sequence

from evaldsl.diagnostics import Message, Text, WarningRecord
from evaldsl.report.document import Block, Paragraph, paragraph
from evaldsl.report.grouping import group_pairs
from evaldsl.results.records import Result

MAX_SIMILAR = 3
"""The number of similar warnings or notes that are written in full."""


def attribute_remarks(remarks: Iterable[tuple[str, Message]], subject_count: int = 1) -> list[Message]:
    """Return each distinct remark once, naming its subjects unless it applies to all of them."""
    found = []
    for message, names in group_pairs((message, name) for name, message in remarks).items():
        distinct = list(dict.fromkeys(names))
        is_general = len(distinct) >= subject_count or "" in distinct
        found.append(message if is_general else Message("report.about", names=distinct, remark=message))
    return found


def warning_paragraphs(
    notices: Iterable[tuple[str, WarningRecord]], subject_count: int = 1
) -> Iterator[Paragraph]:
    """Yield one paragraph for each warning code, given (subject, warning) pairs."""
    for same_code in group_pairs((notice.code, (name, notice.message)) for name, notice in notices).values():
        kinds = group_pairs((message.key, (name, message)) for name, message in same_code)
        yield Paragraph(
            tuple(text for similar in kinds.values() for text in _merge_similar(similar, subject_count)),
            "warning",
        )


def _merge_similar(similar: Sequence[tuple[str, Message]], subject_count: int) -> list[Message]:
    """Return the first of several warnings with one message key, and a list of the others' subjects."""
    sentences = attribute_remarks(similar, subject_count)
    first = similar[0][1]

    def subject(name: str, message: Message) -> str:
        return ": ".join(
            filter(None, (name if subject_count > 1 else "", str(message.values.get("column", ""))))
        )

    others = (subject(name, message) for name, message in similar if message != first)
    names = [name for name in dict.fromkeys(others) if name not in ("", subject(*similar[0]))]
    return [sentences[0], Message("report.likewise", names=names)] if names else truncate_sentences(sentences)


def result_warnings(results: Iterable[Result]) -> Iterator[Paragraph]:
    return warning_paragraphs(("", notice) for result in results for notice in result.notices)


def truncate_sentences(sentences: Sequence[Message], limit: int = MAX_SIMILAR) -> list[Message]:
    if len(sentences) <= limit + 1:
        return list(sentences)
    return [*sentences[:limit], Message("report.more_alike", count=len(sentences) - limit)]


def aside(sentences: Sequence[Text]) -> list[Block]:
    return [paragraph(*sentences, tone="aside")] if sentences else []
