"""Simulated students of the two example assignments.

They work from the figures on their handout, with textbook formulas and SciPy's tables. Nothing here uses
evaldsl's statistics or its marking.
"""

from decimal import ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from fractions import Fraction
from functools import cache
from math import sqrt

from scipy import stats

RULES = {
    "en": [
        "\nrule light=shade -> no\nrule soil=clay -> no\notherwise yes",
        "if light = sun and soil in (loam, sand) then yes",
        "rule Light=Sun and soil != clay → thrives=yes; otherwise no",
    ],
    "es": [
        "\nrule luz=sombra -> no\nrule suelo=arcilla -> no\notherwise sí",
        "rule luz=sol and not suelo=arcilla -> si\notherwise no",
    ],
}
SCRIPTS = [
    '\ndata "table.arff"\nmodel tree\ntest kfold 10 repeat 10',
    'data "t.csv"; model mine = J48; test kfold 10 seed 7 repeat 10 as cv',
    "\n```\nMODEL c45 = tree pruned=yes\ntest kfold 10 stratified repeat 10\n```",
]
SLIPS = {
    "en": {
        "variance-over-k": "q2",
        "deviation-for-variance": "q2",
        "wrong-degrees-of-freedom": "q3",
        "z-for-t": "q3",
        "no-square-root-of-k": "q3",
        "variance-for-deviation": "q3",
        "one-sided": "q3",
        "no-critical-value": "q4",
        "accuracy-for-error": "q1",
        "added-deviations": "q5",
        "transposed-matrix": "q7",
        "other-positive-class": "q8",
        "rounded-early": "q3",
        "too-few-digits": "q2",
    },
    "es": {
        "variance-over-k": "q2",
        "wrong-degrees-of-freedom": "q3",
        "z-for-t": "q3",
        "no-square-root-of-k": "q3",
        "variance-for-deviation": "q5",
        "one-sided": "q5",
        "accuracy-for-error": "q4",
        "rounded-early": "q3",
        "too-few-digits": "q4",
    },
}
"""The question on which each slip first shows."""
HABITS = ("calculator", "steps", "operations", "other grouping", "two digits")


def significant(value, digits, halves=ROUND_HALF_UP):
    number = Decimal(f"{value:.12g}")
    return number.quantize(Decimal(1).scaleb(number.adjusted() + 1 - digits), halves)


@cache
def table(tail, degrees=None):
    """As printed, to three decimals."""
    return round(float(stats.norm.isf(tail) if degrees is None else stats.t.isf(tail, degrees)), 3)


class Student:
    def __init__(self, random, language, habit="calculator", slip=None):
        self.random, self.language, self.habit, self.slip = random, language, habit, slip
        self.halves = random.choice([ROUND_HALF_UP, ROUND_HALF_EVEN])
        self.digits = 2 if habit == "two digits" else random.choice([3, 4]) if habit == "calculator" else 3
        self.is_telling = True
        """False where rounding too much happened to do no harm, and so is no slip."""
        self.work = {}
        """The intermediate results, for a student who shows them."""

    def answers(self, dealt):
        given = {name: [float(Fraction(value)) for value in values] for name, values in dealt.items()}
        answers = self.on_folds(given["errs"])
        answers += self.in_english(given) if self.language == "en" else self.in_spanish(given)
        return [*answers, self.random.choice(RULES[self.language]), self.random.choice(SCRIPTS)]

    def sheet(self, dealt, code):
        answers = self.answers(dealt)
        label = self.random.choice(["q{}: ", "Q{}:", "q{} = ", "Q{}) "])
        lines = [f"variant: {code}", *(label.format(n) + answer for n, answer in enumerate(answers, 1))]
        return self.random.choice(["\n", "\r\n"]).join(lines)

    # Working

    def step(self, value):
        if self.slip == "rounded-early":
            return float(significant(value, 2))
        return value if self.habit in ("calculator", "two digits") else self.three(value)

    def operation(self, value):
        return self.three(value) if self.habit in ("operations", "other grouping") else value

    def three(self, value):
        return float(significant(value, 3, self.halves))

    def quantile(self, tail, degrees=None):
        if self.habit == "two digits":
            return float(stats.norm.isf(tail) if degrees is None else stats.t.isf(tail, degrees))
        return self.step(table(tail, degrees))

    def on_folds(self, rates):
        k, slip = len(rates), self.slip
        if slip == "accuracy-for-error" and self.language == "en":
            rates = [1 - rate for rate in rates]
        mean = self.step(sum(rates) / k)
        squares = self.operation(sum(self.operation(self.operation(rate - mean) ** 2) for rate in rates))
        variance = self.step(squares / (k if slip == "variance-over-k" else k - 1))
        mistakes_root = slip == "variance-for-deviation" and self.language == "en"
        deviation = variance if mistakes_root else self.step(sqrt(variance))
        error = self.step(deviation / (1 if slip == "no-square-root-of-k" else self.operation(sqrt(k))))
        if self.habit == "other grouping" and slip in (None, "z-for-t", "wrong-degrees-of-freedom"):
            error = self.step(sqrt(self.operation(variance / k)))
        degrees = {"z-for-t": None, "wrong-degrees-of-freedom": k}.get(slip, k - 1)
        tail = 0.05 if slip == "one-sided" and self.language == "en" else 0.025
        margin = self.quantile(tail, degrees) * error
        self.work |= {"rates": rates, "mean": mean, "squares": squares, "variance": variance, "error": error}
        self.work |= {"deviation": deviation, "t": self.quantile(tail, degrees), "degrees": degrees}
        if slip == "rounded-early":
            return self.rounded_early(rates, mean, margin)
        second = self.number(deviation if slip == "deviation-for-variance" else variance, is_rate=False)
        if slip == "too-few-digits" and self.language == "en":
            second = self.one_digit(variance)
        return [self.number(mean), second, self.interval(mean, self.step(margin))]

    def rounded_early(self, rates, mean, margin):
        true = table(0.025, len(rates) - 1) * stats.sem(rates)
        typed = significant(margin, 3)
        self.is_telling = abs(float(typed) / true - 1) > 0.015 and typed != significant(true, 2)
        first, second = self.number(sum(rates) / len(rates)), self.number(stats.tvar(rates), is_rate=False)
        return [first, second, f"{significant(mean, 2)} ± {typed}"]

    def one_digit(self, value):
        self.is_telling = abs(float(significant(value, 1)) - value) > 10 ** (Decimal(value).adjusted() - 1)
        return self.written(significant(value, 1))

    def spread(self, rate, rows):
        return self.operation(self.operation(rate * self.operation(1 - rate)) / rows)

    def in_spanish(self, given):
        errors = int(given["fallos"][0])
        rate = self.step(errors / 80)
        variance = self.spread(rate, 80)
        deviation = self.step(variance if self.slip == "variance-for-deviation" else sqrt(variance))
        bound = rate + self.step(self.quantile(0.025 if self.slip == "one-sided" else 0.05) * deviation)
        self.work |= {"errors": errors, "rate": rate, "spread": deviation}
        first = self.fraction(80 - errors if self.slip == "accuracy-for-error" else errors, 80)
        form = self.random.choice(["{}", "≤ {}", "[0; {}]", "como mucho {}"])
        first = self.one_digit(errors / 80) if self.slip == "too-few-digits" else first
        return [first, form.format(self.written(significant(bound, self.digits)))]

    def in_english(self, given):
        first, second, tp, fn, fp, tn = (
            int(given[name][0]) for name in ("first", "second", "tp", "fn", "fp", "tn")
        )
        a, b = self.step(first / 120), self.step(second / 170)
        margin = self.step(sqrt(self.spread(a, 120)))
        margin = self.step(margin * (1 if self.slip == "no-critical-value" else self.quantile(0.025)))
        deviation = self.step(sqrt(self.step(self.spread(a, 120) + self.spread(b, 170))))
        if self.slip == "added-deviations":
            deviation = self.step(sqrt(self.spread(a, 120)) + sqrt(self.spread(b, 170)))
        z = self.step(a - b) / deviation
        winner = "neither" if abs(z) < 1.96 else "A" if z < 0 else "B"
        if self.slip == "transposed-matrix":
            fn, fp = fp, fn
        forms = [
            "\n{} {}\n{} {}",
            "[[{}, {}], [{}, {}]]",
            "TP={} FN={} FP={} TN={}",
            "\nspam {} {}\nham {} {}",
        ]
        hits, misses = (tn, fn) if self.slip == "other-positive-class" else (tp, fp)
        self.work |= {"first": first, "a": a, "b": b, "pooled": deviation, "z": z, "winner": winner}
        self.work |= {"counts": (tp, fn, fp, tn), "hits": hits, "misses": misses}
        return [
            self.interval(a, margin),
            self.random.choice(["{}", "z = {}"]).format(significant(z, self.digits)),
            self.random.choice(["{}", "{}.", "{}, because of the p-value"]).format(winner),
            self.random.choice(forms).format(tp, fn, fp, tn),
            self.fraction(hits, hits + misses),
        ]

    # Typing

    def written(self, number):
        text = f"{number:f}"
        return text.replace(".", ",") if self.language == "es" else text

    def number(self, value, is_rate=True):
        number = significant(value, self.digits, self.halves)
        text = self.written(number)
        forms = [text, f"≈ {text}", f"p = {text}", self.written(number.normalize())]
        if self.language == "en":
            forms.append(text.removeprefix("0"))
        if is_rate:
            forms += [f"{self.written(number.scaleb(2))} %", f"{self.written(number.scaleb(2))}%"]
        return self.random.choice(forms)

    def fraction(self, part, whole):
        result = self.written(significant(part / whole, self.digits))
        return self.random.choice(
            [f"{part}/{whole}", f"{part}/{whole} = {result}", self.number(part / whole)]
        )

    def interval(self, centre, margin):
        values = (centre, margin, centre - margin, centre + margin, max(centre - margin, 0))
        numbers = [significant(value, self.digits, self.halves) for value in values]
        centre, margin, low, high, cut = map(self.written, numbers)
        percent = [self.written(number.scaleb(2)) for number in numbers]
        link = "; " if self.language == "es" else ", "
        return self.random.choice(
            [
                f"{centre} ± {margin}",
                f"{centre} +- {margin}",
                f"[{low}{link}{high}]",
                f"({cut}{link}{high})",
                f"{percent[0]} % ± {percent[1]} %",
                f"[{percent[4]}%{link}{percent[3]}%]",
            ]
        )
