"""Which cells are missing, and which spellings are one value."""

import unicodedata
from collections.abc import Collection, Sequence

ALWAYS_MISSING = ("", "?")
MISSING_AMONG_NUMBERS = frozenset({
    "na", "n/a", "n.a.", "nan", "null", "none", "nil", "<na>", "nd", "n/d", "n.d.", "s/d", "\\n",
    "-", "--", "–", "—", ".",
    "#n/a", "#n/d", "#div/0!", "#¡div/0!", "#value!", "#¡valor!", "#num!", "#¡num!", "#ref!", "#¡ref!",
})  # fmt: skip
_SHORT_WORDS = ("no", "sí")
_UNSEEN = {0x200B: None, 0xFEFF: None, 0xA0: " ", 0x202F: " "}


def means_missing(cell: str) -> bool:
    """In a column that is otherwise numeric."""
    return cell in ALWAYS_MISSING or cell.lower() in MISSING_AMONG_NUMBERS


def trimmed(cell: str) -> str:
    """The cell without what cannot be seen, and without the quotes of Weka's CSV and Excel's `="007"`."""
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).translate(_UNSEEN)
    cell = cell.strip()
    if len(cell) > 2 and cell[0] == cell[-1] == "'":
        return cell[1:-1].strip()
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        return cell[2:-1].strip()
    return cell.replace("\r\n", "\n")


def all_trimmed(cells: Sequence[str]) -> list[str]:
    """Most columns need no more than stripping, which is far quicker."""
    joined = "".join(cells)
    is_plain = joined.isascii() and not any(sign in joined for sign in "'=\r")
    return list(map(str.strip if is_plain else trimmed, cells))


def variants(words: Collection[str]) -> list[list[str]]:
    """The sets of distinct words that differ only in case, each in order of appearance."""
    lower = set(map(str.lower, words))
    if len(lower) == len(words) and not {"si", "sí"} <= lower:
        return []
    alike: dict[str, list[str]] = {}
    for word in words:
        alike.setdefault(_value(word), []).append(word)
    return [spellings for spellings in alike.values() if len(spellings) > 1]


def is_code(word: str) -> bool:
    """Whether case may matter, as in `Aa` and `aa`."""
    return sum(map(str.isalpha, word)) <= 2 and _value(word) not in _SHORT_WORDS


def _value(word: str) -> str:
    lower = word.lower()
    return "sí" if lower == "si" else lower
