"""Recognises the words that label an axis of a confusion matrix, and the totals at its end."""

import re
from collections.abc import Sequence
from itertools import pairwise

from evaldsl.diagnostics import Message, normalize_name, user_error

TOTALS = ("total", "totals", "totales", "sum", "suma", "all", "∑", "σ")
"""Orange heads its totals with a summation sign, which may also be typed as a Greek sigma."""
_AXIS = (
    r"(?<![a-z])(?:(?P<predicted>y?pred(?:s|ic[a-z]*)?|y_?hat|clasificad[ao]s?|classified)"
    r"|real(?:es|idad)?|actuals?|y?true|truth|ref(?:erence|erencia)?|verdader[ao]s?|obs(?:erved|ervad[ao]s?)?"
    r"|y_?test|target|gold)(?![a-z])"
)
_FILLER = (
    r"class?(es?)?|labels?|values?|valor(es)?|etiquetas?|condition|outcomes?|diagnosis|status|category"
    rf"|ground|standard|as|como|{'|'.join(TOTALS)}"
)
_LINK = rf"{_FILLER}|are|is|in|the|show|son|en|el|las?|los|por"
_DIRECTION = r"(?P<rows>rows?|filas?)|columns?|cols|columnas?"
_R_TABLE_CALL = r"\btable\(([^(),]+),([^(),]+)\)"
_LONGEST_HEADING = 3
OPPOSITE = {"actual": "predicted", "predicted": "actual"}


def axes_named(text: str) -> list[str]:
    """Return `actual` or `predicted` for each word of the text that names an axis."""
    return [found.lastgroup or "actual" for found in re.finditer(_AXIS, normalize_name(text))]


def axis_of_heading(text: str) -> str | None:
    """Return the axis of a heading such as `Truth`, `True class` or `pred_rf`. A title names none."""
    words = [word for word in normalize_name(text).split() if re.search(r"\w", word)]
    fillers = [word for word in words if re.fullmatch(rf"\W*({_FILLER})\W*", word)]
    axes = set(axes_named(text))
    is_heading = all(word in fillers or axes_named(word) for word in words)
    return axes.pop() if is_heading and len(axes) == 1 else None


def rows_axis(top: str, left: str, corner: str) -> str | None:
    """Return the axis of the rows, if the text above the columns or beside the rows settles it."""
    if len(set(axes_named(corner))) > 1:
        return None  # The corner names both axes itself.
    across, down = axis_of_heading(top), axis_of_heading(left)
    if down and down == across:
        cause = Message("tool_output.same_axis", above=top, beside=left)
        raise user_error(cause, Message("tool_output.name_axes"))
    if down or across:
        return down or OPPOSITE[str(across)]
    may_be_heading = axes_named(top) == ["actual"] and len(top.split()) <= _LONGEST_HEADING
    if may_be_heading and not axes_named(corner) and not rows_axis_in_caption(top):
        raise user_error(Message("tool_output.title_or_heading", above=top), Message("tool_output.name_axes"))
    return None


def rows_axis_in_caption(text: str) -> str | None:
    """Return the axis of the rows, if a caption such as `rows: predicted, columns: actual` states it."""
    if call := re.search(_R_TABLE_CALL, text):  # R puts the first argument in the rows.
        down, across = (axes_named(argument)[-1:] for argument in call.groups())
        if down != across:
            return down[0] if down else OPPOSITE[across[0]]
    words = [word for word in re.findall(r"\w+", normalize_name(text)) if not re.fullmatch(_LINK, word)]
    for pair in pairwise(words):
        for direction, name in (pair, pair[::-1]):
            if (found := re.fullmatch(_DIRECTION, direction)) and (axis := axis_of_heading(name)):
                return axis if found["rows"] else OPPOSITE[axis]
    return None


def strip_axis_name(names: Sequence[str]) -> tuple[tuple[str, ...], str | None]:
    """Split names such as `Pred. Sí` and `Pred. No` into the classes and the axis that they name."""
    parts = [found for name in names if (found := re.fullmatch(r"([^\W_]+)[\s.:=_]+(.+)", name))]
    words = {normalize_name(found[1]) for found in parts}
    if len(parts) == len(names) and len(words) == 1 and (axis := re.fullmatch(_AXIS, words.pop())):
        return tuple(found[2] for found in parts), axis.lastgroup or "actual"
    return tuple(names), None
