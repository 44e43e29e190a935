"""Finds where a student takes back what they wrote, as in `0.3, no wait, 0.225`."""

import re

_CORRECTION = re.compile(
    r"(?<=[^\w'’])(?:no,? wait|wait,? no|hang on|actually(?=,? (?:no|yes|it['’]?s|it is)\b)"
    r"|i meant|(?:sorry|no),? i mean|sorry(?=, | \w+\W*$)|w?h?oops|scratch that|my (?:bad|mistake)"
    r"|(?:edit|correction|correcci[oó]n)(?=:)|no,? espera|espera,? no|(?<!que )digo|quer[ií]a decir"
    r"|mejor dicho|perd[oó]n(?=[,:])|corrijo|rectifico|ups"
    r"|me (?:he (?:liado|equivocado|confundido)|equivoqu[eé]))\b[\s,.:;!…]*",
    re.IGNORECASE,
)


def corrected(text: str) -> str | None:
    """Return what follows the last correction, or None if there is no correction."""
    before, *after = _CORRECTION.split(text)
    if not after or not any(map(str.isalnum, before)):
        return None
    last = after[-1].strip()
    return last.removesuffix(")") if last.count(")") > last.count("(") and "(" in before else last
