"""Translatable messages, errors and warnings, spelling suggestions, and number formatting."""

from evaldsl.diagnostics.catalogue import LANGUAGES, Message, Text, translate, translate_spans
from evaldsl.diagnostics.errors import (
    Diagnostic,
    EvaldslError,
    Location,
    WarningRecord,
    check_language,
    error_language,
    error_location,
    user_error,
)
from evaldsl.diagnostics.number_format import format_number
from evaldsl.diagnostics.suggestions import (
    closest_match,
    misspelt_term,
    normalize_name,
    suggestion,
    term_suggestion,
)

__all__ = [
    "LANGUAGES",
    "Diagnostic",
    "EvaldslError",
    "Location",
    "Message",
    "Text",
    "WarningRecord",
    "check_language",
    "closest_match",
    "error_language",
    "error_location",
    "format_number",
    "misspelt_term",
    "normalize_name",
    "suggestion",
    "term_suggestion",
    "translate",
    "translate_spans",
    "user_error",
]
