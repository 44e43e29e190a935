"""Gives the statement that was meant by words from other tools, or from Spanish."""

import re
from collections.abc import Callable

from evaldsl.diagnostics import Message

_TEST = r"(?:(?:test|prueba|probar|evaluate|evaluar|eval) (?:with |using |by |con )?)?"
_NUMBER = r"\d{1,9}(?:\.\d{1,9})?|\.\d{1,9}"
_SPLIT = re.compile(rf"({_NUMBER}) ?%? ?[-/: ] ?({_NUMBER}) ?%?")
_CROSS_VALIDATION = (
    r"(?:stratified[ _-]?|\d+[ -]?folds? )?"
    r"(?:cross[ _-]?val\w*|x?val\b|cv(?![a-z])|validaci[oó]n[ _-]?cruzada|k[ _-]?folds?)"
    r"|\d+[ -]?(?:fold|cv\b)"
)
_HOLDOUT = (
    r"(?:percentage[ _-]?|train[ _/-]?test[ _-]?)?split|hold[ _-]?out|partici[oó]n|divisi[oó]n|dividir"
    r"|train(?:ing)?(?= \d)|(?=[\d.]+ ?[%/:])"
)
_LEARNER = (
    r"(?:j48|zeror|oner|naivebayes|ibk|majority|bayes|tree|knn|smo|jrip|logistic|randomforest"
    r"|multilayerperceptron|(?:weka|sklearn|xgboost|lightgbm)\.[\w.]+)(?: .*)?"
)
_OTHER_KEYWORDS = {
    "data": "load read open import dataset read_csv read.csv input",
    "model": "classifier learner algorithm fit train",
    "test": "evaluate eval validate",
    "predict": "classify",
    "describe": "summary summarize summarise",
    "require": "assert",
    "show": "plot display print draw",
    "measure": "measures metric metrics scoring",
    "seed": "random_state random_seed set.seed",
}
_SPANISH_KEYWORDS = {
    "data": "datos cargar carga leer abrir",
    "model": "modelo clasificador entrenar",
    "test": "prueba probar evaluar",
    "compare": "comparar compara",
    "predict": "predecir clasificar",
    "describe": "describir",
    "require": "exigir requerir",
    "show": "mostrar muestra ver",
    "hide": "ocultar oculta",
    "rule": "regla",
    "given": "dado dados",
    "cost": "coste costo",
    "title": "titulo título",
    "author": "autor autora",
    "section": "seccion sección",
    "note": "nota",
    "picture": "imagen figura",
    "language": "idioma",
    "measure": "medida medidas metrica métrica",
    "seed": "semilla",
    "confidence": "confianza",
    "vary": "variar",
    "ask": "pregunta preguntar",
}


def holdout_for_split(text: str) -> str | None:
    """Return the strategy meant by two parts of a whole, such as `70/30`. The larger part is for training."""
    if not (found := _SPLIT.fullmatch(text)):
        return None
    smaller, larger = sorted(map(float, found.groups()))
    return f"holdout train {round(100 * larger / (smaller + larger), 1):g}%" if smaller else None


def _holdout(text: str) -> str | None:
    numbers = re.search(rf"(?:{_NUMBER}).*?(?=\)?$| [a-z])", text)
    if numbers is None:
        return "holdout train 70%"
    if not (number := re.fullmatch(rf"({_NUMBER}) ?(%?)", numbers[0])):
        return holdout_for_split(numbers[0])
    percent = float(number[1]) * (1 if number[2] or float(number[1]) >= 1 else 100)
    # Weka's percentage split gives the training set, and scikit-learn's `test_size` the test set.
    named = re.search(r"\b(train|test)(?:ing|_size)? ?=? ?[\d.]", text)
    trains = named[1] == "train" if named else percent > 50 and not text.startswith("hold")
    return f"holdout {'train ' * trains}{percent:g}%" if 0 < percent < 100 else None


def _kfold(text: str) -> str:
    if repeated := re.search(r"(\d+) ?[x×*] ?(\d+)", text):
        return f"kfold {repeated[2]} repeat {repeated[1]}"
    numbers = re.findall(r"\d+", text) or ["10"]
    repeats = re.search(r"(?:repeat|repet)\D*(\d+)", text)
    return f"kfold {numbers[0]}" + (f" repeat {repeats[1]}" if repeats else "")


_STRATEGIES: tuple[tuple[str, Callable[[str], str | None]], ...] = (
    (r"leave[ _-]?one[ _-]?out|loo(?:cv)?\b|dejar? uno fuera", lambda _: "loo"),
    (rf"{_CROSS_VALIDATION}|\d+ ?[x×*] ?\d|\d+$", _kfold),
    (_HOLDOUT, _holdout),
)


def intended_statement(statement: str) -> Message | None:
    """Return a hint that spells out the statement, given one with single spaces that failed to parse."""
    prefix = re.match(_TEST, statement, re.IGNORECASE)
    assert prefix is not None
    rest = statement[prefix.end() :].lower()
    # An error in the options of a well-formed test has its own hint.
    if re.match(
        r"test (?:loo\b|kfold [\d{][\w}]*(?: [a-z]{2}|$)|holdout [^,]*[\d%] [a-z])", statement.lower()
    ):
        return None
    if prefix[0] or not rest[:1].isdigit() or re.search("fold|cv", rest):
        for pattern, strategy in _STRATEGIES:
            if re.match(pattern, rest) and (meant := strategy(rest)):
                return _write(f"test {meant}", statement)
    if re.fullmatch(_LEARNER, statement, re.IGNORECASE):
        return _write(f"model {statement}", statement)
    if table := re.fullmatch(
        r'test (?:supplied |set |file )*("[^"]+"|\S+\.\w{3,7})', statement, re.IGNORECASE
    ):
        return _write(f'test on "{table[1].strip(chr(34))}"', statement)
    return _with_keyword(statement)


def _with_keyword(statement: str) -> Message | None:
    if not (found := re.fullmatch(r"([\w.]+)(?: ?\((.*)\)| (?:= )?(.*))?", statement)):
        return None
    word, rest = found[1].lower(), found[2] or found[3] or ""
    for key, keywords in (("write", _OTHER_KEYWORDS), ("write_in_english", _SPANISH_KEYWORDS)):
        for keyword, words in keywords.items():
            if word in words.split():
                if keyword == "data" and re.fullmatch(r"(?:[^\s\"']+\.\w+)?", rest):
                    rest = f'"{rest or "file.csv"}"'
                return Message(f"hints.{key}", statement=f"{keyword} {rest}".strip())
    return None


def _write(meant: str, typed: str) -> Message | None:
    return None if meant.lower() == typed.lower() else Message("hints.write", statement=meant)
