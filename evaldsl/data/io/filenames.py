"""Turns text, such as a student's id, into file names that are safe on Windows, macOS and Linux."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from evaldsl.diagnostics import normalize_name

MAX_NAME_BYTES = 80
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")


def safe_name(text: str, signs: str = ".@-") -> str:
    """Return a name of letters, digits and these signs, to which a suffix may be added."""
    text = unicodedata.normalize("NFC", text)
    name = "".join(c if unicodedata.category(c)[0] in "LMN" or c in signs else "_" for c in text[:500])
    name = re.sub("_+", "_", name).lstrip("._-@ ")
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").rstrip("._ ")
    return f"_{name}" if not name or _WINDOWS_DEVICE.match(normalize_name(name)) else name


def unique_names(texts: Iterable[str]) -> dict[str, str]:
    """Map each text to a safe name. Names differ by more than case or accents, whatever the order."""
    names = {text: safe_name(text) for text in texts}
    uses = Counter(map(normalize_name, names.values()))
    return {
        text: name if uses[normalize_name(name)] == 1 else f"{name}~{fingerprint(text)}"
        for text, name in names.items()
    }


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]
