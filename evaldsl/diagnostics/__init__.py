"""What the program says, as data: messages, faults and notices."""

from evaldsl.diagnostics.catalogue import LANGUAGES, Message, Text, say, spans
from evaldsl.diagnostics.faults import EvaldslError, Fault, Notice, Place, refusal, told_in
from evaldsl.diagnostics.hints import closest, folded, suggestion
from evaldsl.diagnostics.numerals import numeral

__all__ = [
    "LANGUAGES",
    "EvaldslError",
    "Fault",
    "Message",
    "Notice",
    "Place",
    "Text",
    "closest",
    "folded",
    "numeral",
    "refusal",
    "say",
    "spans",
    "suggestion",
    "told_in",
]
