"""Reads an answer as yes or no, or as the better of some models. Reasons may follow the verdict."""

import re
from collections.abc import Collection, Sequence
from itertools import permutations

from evaldsl.classroom.answers.readings import Reading
from evaldsl.classroom.answers.spelling import word_set
from evaldsl.classroom.answers.verdicts import is_significant, mentions_significance
from evaldsl.diagnostics import Message, normalize_name

_YES = re.compile(
    r"y|s|t|v|si|yes|yep|yeah|true|verdader[oa]|verdad|ciert[oa]|claro que si|of course|si lo (?:es|son)"
    r"|(?:yes )?(?:it does|they do)|yes (?:it is|they are)"
)
_NO = re.compile(
    r"n|f|no|nope|false|fals[oa]|not (?:true|at all)|no es (?:ciert[oa]|verdad)|no lo (?:es|son)|para nada"
    r"|(?:no )?(?:it|they)(?: is| does| are| do|'s)(?: not|n't)|(?:claro que|of course) not?|en absoluto"
)
_INTRODUCTION = re.compile(
    r"^(?:(?:(?:the|my|la|mi) )?(?:answer|respuesta|solucion|conclusion|statement|claim|afirmacion)"
    r"(?: is| es|$)"
    r"|(?:yo )?(?:creo|diria|pienso) que|i (?:think|would say)|i'd say"
    r"|(?:it|this|that)(?: is|'s)(?!n't| not$)|es(?= verd| ciert| fals)) ?"
)
_REASON = re.compile(
    r"[,;:.!](?=\s|$)|[()\n→⇒]|\s[-–—]+\s|[-=]>|\b(?:because|since|porque|pues|puesto que|ya que|dado que"
    r"|so|therefore|thus|hence|luego|entonces|asi que|por (?:lo )?(?:tanto|que))\b"
)
_BEFORE_CONCLUSION = re.compile(
    r"(?s)^.*(?:\n|\b(?:so|therefore|asi que|por (?:lo )?tanto|luego)\b,?|[-=]>|[→⇒])"
)
_SIGNS = {"no": "no", "not": "no", "yes": "yes", "si": "yes"}
_AUXILIARIES = word_set("it they is are does do que lo")
_BUT = re.compile(r"\b(?:but|pero|aunque|although|however|sin embargo)\b")
_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|quizas?|tal vez|depends|(?<!no )(?<!si )depende|not sure)\b|\bno (?:lo )?se\W*$|\?"
)
_CONDITION = re.compile(
    r"\b(?:if|unless|when|whether|would|cuando|salvo)\b"
    r"|\bsi(?:  ;| (?!(?:se|es|son|hay|existen?|que|lo|porque|ya)\b)\S)"
)
_ALTERNATIVE = re.compile(r"\b(?:or|o)\b(?! equal| igual| sea)")
_FIGURES = re.compile(
    r"(?:\b(?:as|como|with|con) )?(?<![\w|.,-])[\w|.,-]+(?: ?[=<>≈≤≥]=? ?[-−]?[\d.,]*\d(?: ?%)?)+"
)
_FEWER_ERRORS = re.compile(r"\b(?:(?:lower|less|menor|menos) error|(?:higher|mayor) (?:accuracy|acierto))")
_NEITHER = re.compile(
    r"\b(?:neither|none|ningun[oa]?|tie|empate|empatan|(?<!no )son iguales|equivalent(?:es)?)\b"
    r"|\b(?:can't|cannot|no (?:se puede|podemos)) \w+ (?:that |que )?(?:one|either|which|uno|cual)\b"
    r"|\bno (?:model|classifier) (?:\w+ ){1,4}better$"
    r"|\b(?:not enough|insufficient|no) evidence (?:to \w+ )?that (?:either|one)\b"
    r"|\bno (?:hay |existe )?(?:una )?(?:significant |clear )?(?:differences?|diferencias?|winner|ganador)\b"
)
_AGAINST = re.compile(
    r"\b(?:no|not|ni|nor|worse|worst|peor|loses|pierde|higher|mayor|more|mas|less|menos|lower|menor)\b|n['’]t\b|[<>]"
)
_BETWEEN = re.compile(r" (?:between|entre) (?:models? |(?:el|los) modelos? )?\w+ (?:and|y|e) \w+")
_WORSE = (
    r" (?:is|es|makes|comete) (significantly |significativamente |)(?:worse|peor|more errors|mas errores)\b"
)
_IN_FAVOUR = r"\b(?:a favor del?|in favou?r of) "
_UNCLEAR = ""
_BETTER = re.compile(r"\b(?:better|best|beats|outperforms|wins|winner|superior|mejor|gana|ganador|supera)\b")
_ONLY_A_NAME = word_set("""
    the model classifier is i we choose pick prefer think clearly definitely and or also too both
    el la modelo clasificador es elijo elegimos prefiero me quedo con creo que claramente sin duda y o tambien
""")
_BEATS = re.compile(r"\b(?:better than|beats|outperforms|mejor que|supera al?|gana al?)\b")
_A_AS_A_WORD = re.compile(
    r"(?<!model )(?<!modelo )(?<!classifier )(?<!clasificador )(?<!\bel )\ba "
    r"(?!(?:is|es|has|tiene|beats|supera|outperforms|was|fue|wins|gana|seems|parece|performs|resulta|better|mejor|clearly|claramente)\b)\w"
)
"""Matches `a` in `a real difference` or `a la vista de…`, where it does not name a model called A."""


def read_yes_no(text: str, compared: Sequence[str] = ()) -> Reading[bool]:
    """Read `yes`, `No.` or `Sí, porque…`.

    If the question is whether the `compared` models differ significantly, `we reject H0` is a yes too. Any
    other sentence needs review, as its meaning depends on the question.
    """
    text = _plain(text)
    verdict, *reasons = _clauses(text)
    answer = _yes_or_no(verdict)
    if answer is None:  # The verdict may follow a title or the working, on a line of its own or after `so`.
        answer = _yes_or_no(_clauses(_BEFORE_CONCLUSION.sub("", text))[0])
    said = {_yes_or_no(re.sub(r"^(?:or|o) ", "", clause)) for clause in reasons if len(clause) > 1}
    conclusions = _conclusions(text, [*map(normalize_name, compared)]) if compared else set()
    if answer is None and conclusions and None not in conclusions:
        answer = next(iter(conclusions))
    elif _BUT.search(text):
        answer = None
    if (
        answer is None
        or (verdict == "si" and text.startswith("si  ;"))
        or (not answer) in said | conclusions
        or _HEDGE.search(text)
    ):
        return Reading((), Message("answers.no_yes_or_no"))
    return Reading((answer,))


def _yes_or_no(clause: str) -> bool | None:
    return True if _YES.fullmatch(clause) else False if _NO.fullmatch(clause) else None


def with_echo_as_verdict(text: str, question: str) -> str:
    """Rewrite `It does not depend on the seed` as `no`, if the question is whether it depends on the seed."""
    first, *reasons = _clauses(_plain(text))
    words = re.findall(r"\w+", first.replace("n't", " not"))
    asked = re.findall(r"\w+", normalize_name(question))
    signs = [word for word in words if word in _SIGNS]
    if len(signs) != 1 or not question.endswith("?") or not _SIGNS.keys().isdisjoint(asked) or "?" in text:
        return text
    if signs == ["si"] and reasons and "sí" not in text.lower():
        return text  # It may mean "if".
    echoed = [word.removesuffix("s") for word in words if word not in _SIGNS and word not in _AUXILIARIES]
    verb, *others = (word.removesuffix("s") for word in asked or [""])
    remaining = iter(others)
    # A question puts its verb first. Its other words keep their order, or the claim may be another one.
    is_echo = echoed and all(word == verb or word in remaining for word in echoed)
    return ", ".join([_SIGNS[signs[0]], *reasons]) if is_echo else text


def read_winner(text: str, names: Sequence[str]) -> Reading[str | None]:
    """Return the model that an answer picks, as spelled in `names`, or None for neither."""
    text = _plain(text)
    spellings = {normalize_name(name): name for name in names}
    if text in spellings:
        return Reading((spellings[text],))
    alternatives = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\w)(?:{alternatives})(?!\w)")
    text = re.sub(r"\w+-\w+", lambda found: _without_hyphen(found[0], spellings), text)
    text = re.sub(rf"{_IN_FAVOUR}({pattern.pattern})", r"; \1 is better", text)
    text = re.sub(rf"\bmejor (?:el )?({pattern.pattern}) que\b", r"\1 mejor que", text)
    if len(spellings) == 2:
        for one, other in permutations(spellings):
            worse = rf"(?<!\w){re.escape(one)}{_WORSE}(?: (?:than|que) {re.escape(other)}(?!\w)|(?=[.,;]|$))"
            text = re.sub(worse, other.replace("\\", r"\\") + r" is \1better", text)
    clauses, conclusions = _clauses(text), _conclusions(text, spellings)
    if True in conclusions:  # Without a significant difference, a lower error is only an observation.
        clauses = [_FEWER_ERRORS.sub("better", clause) for clause in clauses]
    verdicts = set().union(*(_verdicts(clause, pattern, spellings) for clause in clauses))
    if conclusions == {False} and (verdicts or not pattern.search(_BETWEEN.sub("", text))):
        verdicts.add(None)
    is_withdrawn = _BUT.search(text) and not (verdicts == {None} and conclusions <= {False})
    is_contradicted = (None in verdicts and True in conclusions) or (
        None in conclusions and None not in verdicts
    )
    if len(verdicts) != 1 or _UNCLEAR in verdicts or is_withdrawn or is_contradicted or _HEDGE.search(text):
        return Reading((), Message("answers.no_winner", names=list(names)))
    return Reading(tuple(verdicts))


def _without_hyphen(word: str, names: Collection[str]) -> str:
    """Spell `k-nn` as `knn`, if that is the name of a model."""
    joined = word.replace("-", "")
    return joined if joined in names and word not in names else word


def _verdicts(clause: str, pattern: re.Pattern[str], spellings: dict[str, str]) -> set[str | None]:
    """Return the models that a clause picks. One that only describes a model picks none."""
    subject = _BEATS.split(clause)[0]
    picked: set[str | None] = {spellings[name] for name in pattern.findall(subject)}
    words = pattern.sub(" ", clause)
    if _NEITHER.search(words):
        return {None} | (picked if _ALTERNATIVE.search(words) else set())
    if not picked or not (_BETTER.search(words) or _ONLY_A_NAME.issuperset(words.split())):
        return set()
    may_be_article = spellings.get("a") in picked and _A_AS_A_WORD.search(subject)
    return {_UNCLEAR} if may_be_article or _AGAINST.search(words) else picked


def _conclusions(text: str, names: Collection[str] = ()) -> set[bool | None]:
    """Return what each clause about significance concludes. None stands for one that is unclear."""
    if not mentions_significance(text) and "dif" not in text and "distint" not in text:
        return set()
    parts = _BUT.split(_BETWEEN.sub("", text))
    clauses = [
        each for part in parts for clause in _clauses(part) for each in re.split(r" (?:and|y|as) ", clause)
    ]
    read = ((clause, is_significant(clause, names)) for clause in clauses)
    conclusions = {said for clause, said in read if said is not None or mentions_significance(clause)}
    is_qualified = (len(parts) > 1 and not mentions_significance(parts[-1])) or re.search(
        r"\b(?:not at|no al) \d", text
    )
    if conclusions and (is_qualified or _CONDITION.search(text) or _ALTERNATIVE.search(text)):
        return {None}
    return conclusions


def _plain(text: str) -> str:
    """Return the text without accents, emphasis or figures such as `p = 0.09 > 0.05`."""
    return _FIGURES.sub(" ; ", re.sub(r"[*`$]", "", normalize_name(text)).replace("’", "'"))


def _clauses(text: str) -> list[str]:
    clauses = (" ".join(part.split()).strip(" _\"'“”«»¡-") for part in _REASON.split(text))
    return [rest for clause in clauses if (rest := _INTRODUCTION.sub("", clause))] or [""]
