"""Reads the conclusion of a significance test from a clause, such as `no se rechaza H0`.

A clause is read only if each word up to and just after its verb or adjective is known, since one word, such
as `almost` or `hardly`, can change its meaning.
"""

import re
from collections.abc import Collection

from evaldsl.classroom.answers.spelling import word_set

_NEGATIONS = word_set("""
    no not non cannot never fail fails failed unable insufficient without ni sin tampoco insuficiente
    neither nor ninguno ninguna
""")
_NEUTRAL = word_set("""
    a an the it its this that there they we i you one is are was were be been being do does did can
    could must should has have had to of at in for with by any enough sufficient evidence say conclude
    claim find found shown shows show result results test difference differences error errors rates
    model models classifier classifiers two both observed level statistically better worse lower higher
    different than mejor peor menor mayor distintos diferentes between differ differs entre difieren
    clearly highly very indeed really considered seems confidence significance null hypothesis
    alternative h0 h1 conclusion decision answer yes el la lo los las un una al del de en con para se es
    son sea sean ser fue resulta resultan hay haya existe existen que podemos puede pueden puedo debe
    debemos tenemos suficiente suficientes evidencia evidencias afirmar decir concluir concluimos
    concluye considera observa observan resultado contraste diferencia diferencias errores modelo
    modelos clasificador clasificadores dos ambos nivel confianza estadisticamente claramente muy
    hipotesis nula alternativa respuesta si and y makes fewer comete
""")
_CLAIMS = {
    "reject": r"reject(?:s|ed)?|rechaz(?:a|o|amos|ar|ada|arse|arla)",
    "accept": r"accept(?:s|ed)?|retain(?:s|ed)?|acept(?:a|o|amos|ar|ada)|mant(?:iene|enemos)",
    "significant": r"significant(?:ly)?|significativ(?:[oa]s?|amente)",
    "insignificant": r"(?:in|non)significant|insignificantes?",
}
_CLAIM = re.compile("|".join(rf"\b(?P<{name}>{pattern})\b" for name, pattern in _CLAIMS.items()))
_NO_DIFFERENCE = re.compile(
    r"(?:there is )?no (?:hay |existen? )?(?:differences?|diferencias?)"
    r"|(?:(?:there is |we have )?(?:not enough|no|insufficient) evidence"
    r"|no (?:hay|existen?|tenemos) (?:suficientes? )?evidencias?(?: suficientes?)?"
    r"|we +(?:cannot|not)|no (?:podemos|se puede))"
    r"(?: to| para| of| de)?(?: say| conclude| claim| afirmar| decir| concluir)?(?: that| que)?"
    r"(?: a| they| the models| are| una| haya| sean| los modelos)* (?:differ|diferen|difier|distint)\w*"
)
_WHAT_H0_SAYS = re.compile(r"(?:(?<=null hypothesis)|(?<=hipotesis nula)|(?<=h0)) (?:that|of|de)\b.*")
_OTHER_CLAIM = re.compile(
    r"\b(?:hypothesis|hipotesis) (?:that|of|de)\b|\b(?:reject|rechaz|ac+ept)\w* (?:that|que)\b|^to be\b"
)


def mentions_significance(clause: str) -> bool:
    return bool(_CLAIM.search(clause))


def is_significant(clause: str, names: Collection[str] = ()) -> bool | None:
    """Return what a normalized clause concludes, or None if that is unclear. `names` are the models."""
    clause = _WHAT_H0_SAYS.sub("", re.sub(r"\bh ?_?\{?([01oa])\b\}?", _hypothesis, clause))
    clause = re.sub(r"(?:\bca)?n't\b", " not", clause).replace("'s ", " is ")
    if _NO_DIFFERENCE.fullmatch(clause.strip()):
        return False
    claims = list(_CLAIM.finditer(clause))
    if len(claims) != 1 or _OTHER_CLAIM.search(clause):
        return None
    claim = claims[0]
    before, after = (
        re.findall(r"[^\W\d]\w*", part) for part in (clause[: claim.start()], clause[claim.end() :])
    )
    negations = sum(word in _NEGATIONS for word in before)
    unknown = {*before, *after[:2]} - _NEUTRAL - _NEGATIONS - {*names}
    if unknown or negations > 1 or not _NEGATIONS.isdisjoint(after):
        return None
    significant = claim.lastgroup in ("reject", "significant")
    if claim.lastgroup in ("reject", "accept"):
        if {"difference", "diferencia"} & {*before, *after}:
            return None  # Something other than a hypothesis is rejected or accepted.
        significant ^= bool({"h1", "alternative", "alternativa"} & {*before, *after[:3]})
    return significant ^ bool(negations)


def _hypothesis(found: re.Match[str]) -> str:
    """Spell `H_0`, `Ho` and `H_a` as `h0` and `h1`. The Spanish verb `ha` stays."""
    return "h0" if found[1] in "0o" else "ha" if found[0] == "ha" else "h1"
