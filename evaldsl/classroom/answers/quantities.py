"""The words by which students say what a number is."""

import re
from collections.abc import Iterable

from evaldsl.classroom.answers.tokens import WrittenNumber

LEVELS = (0.68, 0.8, 0.85, 0.9, 0.95, 0.975, 0.98, 0.99, 0.995, 0.999)

_THINGS = (
    r"folds?|pliegues|particiones|rows|filas|cases|casos|instances|instancias|examples|ejemplos|samples|muestras"
    r"|values|valores|datos|errors|errores|mistakes|fallos|aciertos|positiv[eo]s|negativ[eo]s|patients|pacientes"
    r"|decimals|decimales|degrees|grados|d\.?f|g\.? ?l|gdl|dof|colas|tails"
)
_LEVEL, _ALPHA = r"(?:9\d(?:[.,]\d)? ?%|0[.,]9[059]\b)", r"(?:(?:10|5|1) ?%|0?[.,](?:05|01|10?)\b)"
_SETTING = re.compile(
    rf"(?<![\w.,/*^+])(?:(?<![-+*/^=] )\d+[ -](?:[a-z]{{4,9}} )?(?:{_THINGS})\b(?! ?[/*])"
    r"|n ?(?:= ?\d+ ?)?> ?30\b|(?:k|n|df|ddof|g\.?l\.?|[tvf][pn]) ?= ?\d+(?![.,]?\d| ?[-+*/^%=])"
    r"|divid\w+ (?:\w+ )?(?:by|entre|por) \d+(?= [a-z]\D{0,60}\d)"
    r"|(?:formula|equation|ecuacion|section|seccion|table|tabla|page|pagina|tema|group|grupo"
    r"|parte?|slide|diapositiva|modelo?|classifier|clasificador)"
    r" (?:\d+|[1-9]\d?[./]\d)\b(?![.,]?\d)"
    r"(?= ?[):,;]| [a-z]|\.?$)"
    r"|(?:compar\w+ (?:it |this )?(?:with|to|against|con)|(?:use|using|uso|usando|usamos) [zt] ?=)"
    r" ?\d[.,]\d++(?! ?[-+*/^%=±])"
    rf"|(?:alpha|alfa|α|significan(?:ce level|cia)|significacion)(?: ?=| of| del?)? ?{_ALPHA}"
    rf"|{_ALPHA} (?:level|significance|de significa)"
    rf"|{_LEVEL} (?:de )?(?:confi(?:anza|dence|dent)|ci\b|interval)"
    rf"|(?:confianza|confidence(?: level)?|significant|significativ[oa]s?) "
    rf"(?:del?|of|at|al|=) ?(?:{_LEVEL}|{_ALPHA}))"
    rf"|(?:^|(?<=[\d%)\]])),? ?\(?(?:al|at|para el|con un) (?:9[059]|5) ?%"
)

# The phrases for a quantity, and the fields of a result that they may name. No question asks for a `step`.
_PHRASES = {
    "error, err, e, misclassification": "error fold_mean errors",
    "accuracy, acc, acierto, acierta, exactitud": "accuracy fold_mean",
    "mean, average, media, medio, promedio, xbar": "fold_mean error accuracy difference",
    "variance, varianza, cuasivarianza, var, s^2, s2, σ^2, sigma^2, error variance": "fold_variance",
    "s, sd, std, σ, sigma, deviation, desviacion, cuasidesviacion": "fold_sd standard_error",
    "standard error, error estandar, error tipico": "standard_error",
    "root": "fold_sd standard_error margin",
    "margin, margen, semiamplitud, error margin": "margin",
    "lower, low, inferior": "low bound",
    "upper, high, superior": "high bound",
    "bound, cota, limit, limite": "bound",
    "cota inferior, limite inferior": "low bound",
    "cota superior, limite superior": "high bound",
    "precision": "precision accuracy",  # In Spanish it is a common word for either.
    "ppv, vpp": "precision",
    "recall, sensitivity, sensibilidad, exhaustividad, cobertura, tpr": "recall",
    "specificity, especificidad, tnr": "specificity",
    "fpr, tfp, fp rate, false positive rate, tasa de falsos positivos": "fpr",
    "f1, f measure, f score, medida f": "f1",
    "kappa, κ": "kappa",
    "auc": "auc",
    "difference, diferencia, d, dbar, mean difference": "difference",
    "t, z, statistic, estadistico, chi2, χ^2": "statistic",
    "p value, p valor, valor p, pvalue": "p p_adjusted",
    "p": "p p_adjusted error accuracy precision",
    "gain, ganancia": "information_gain",
    "critical, critico, t critical, t critico, z critical, z critico": "step",
    "sum, summed, added, add up, adding up, suma, suman, sumamos, sumo, sumando": "step",
    "interval, intervalo, ci, ic": "step",
}
_NAMES = {phrase: frozenset(names.split()) for key, names in _PHRASES.items() for phrase in key.split(", ")}
# These words name a quantity only in a question on a count. Elsewhere they may be the errors of the folds.
_COUNT_NAMES = dict.fromkeys(
    ["errors", "errores", "fallos", "mistakes", "misclassified"], frozenset({"errors"})
)
_COUNT_NAMES |= dict.fromkeys(["correct", "correctly", "aciertos"], frozenset({"correct"}))
COUNTS = frozenset().union(*_COUNT_NAMES.values())
KNOWN_NAMES = COUNTS.union(*_NAMES.values())


def without_settings(text: str) -> str:
    """Replace by a word each number that describes the exercise, such as `10 folds` or `al 95 %`."""
    return _SETTING.sub(" w", text) if re.search("[a-zα]", text) else text


def names_in(words: Iterable[str], *, counts: bool = False) -> frozenset[str]:
    """Return the fields that the first quantity among the words may be. The longest phrase counts."""
    listed, known = list(words), _NAMES | _COUNT_NAMES if counts else _NAMES
    for start in range(len(listed)):
        for length in (4, 3, 2, 1):
            if names := known.get(" ".join(listed[start : start + length])):
                return names
    return frozenset()


def is_confidence_level(number: WrittenNumber | None) -> bool:
    return number is not None and number.percent and number.value in LEVELS
