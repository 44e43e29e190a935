"""Simulated students who ignore the answer sheet and write their homework up in their own way.

The wordings were written by a language model, to imitate students. They are not taken from the answer parser,
and one that it cannot read stays here.
"""

from math import sqrt

from tests.classroom.handed_in import Block
from tests.classroom.students import Student, significant

OPENINGS = {
    "en": [
        "Homework 3",
        "Ada Sample, student no. 4711",
        "Machine Learning – Assignment 3\nAda Sample\n12 March 2026",
    ],
    "es": ["Tarea 3", "Ana Ejemplo, grupo 2", "Aprendizaje Automático – Práctica 3\nAna Ejemplo\n12/03/2026"],
}
HEADINGS = {
    "en": ["Question {}", "Exercise {}", "Q{}", "Problem {}", "QUESTION {}:"],
    "es": ["Ejercicio {}", "Pregunta {}", "EJERCICIO {}.", "Cuestión {}", "P{}"],
}
LABELS = {
    "en": ["q{}: ", "{}) ", "{}. ", "Q{}. ", "Question {}: "],
    "es": ["q{}: ", "{}) ", "{}.- ", "Pregunta {}: "],
}
# `{x}` is the answer as the student would put it on the sheet. A wording without it is left unevaluated.
WORDINGS = {
    "en": {
        1: [
            "The estimated error is {x}.",
            "{x} (the mean of the 6 folds)",
            "mean = ⟦{sum}|6⟧ = {x}",
            "⟦{sum}|6⟧",
            "I add the six errors and divide by 6:\n{total} / 6 = {x}",
            "Sum of errors = {total}\nMean error = {x}",
        ],
        2: [
            "The variance is {x}",
            "s⌜2⌝ = ⟦{squares}|{k}⟧ = {x}",
            "{x} (sample variance)",
            "Sum of squared deviations: {squares}\nDivide by {k}\nVariance = {x}",
            "⟦{squares}|{k}⟧",
            "s² = {mantissa} × 10⌜{exponent}⌝",
        ],
        3: [
            "The 95% confidence interval is {x}.",
            "CI = {x}",
            "{mean} ± {t} × {error}",
            "{mean} ± {t} · ⟦{deviation}|√6⟧ = {x}",
            "t = {t} ({degrees} df)\nSE = {error}\nInterval: {x}",
            "{x}, using t with {degrees} degrees of freedom",
            "With 95% confidence the error is between {low} and {high}.",
        ],
        4: [
            "{x} (Wald)",
            "e = ⟦{first}|120⟧ = {a}\n95% CI: {x}",
            "The interval for A is {x}",
            "{a} ± 1.96*sqrt({a}*(1-{a})/120)",
        ],
        5: [
            "z = ⟦{a} - {b}|{pooled}⟧ = {z}",
            "The test statistic is {z}.",
            "z ≈ {z} (two-sided test)",
            "d = {d}\nσ = {pooled}\nz = d/σ = {z}",
        ],
        8: [
            "Precision = TP/(TP+FP) = {x}",
            "⟦{hits}|{hits} + {misses}⟧",
            "The precision is {x}.",
            "precision = ⟦{hits}|{both}⟧ ≈ {share}",
            "{x}, so most of what it stops really is spam",
        ],
    },
    "es": {
        1: [
            "La tasa de error estimada es {x}.",
            "{x} (media de los 6 pliegues)",
            "media = ⟦{sum}|6⟧ = {x}",
            "⟦{sum}|6⟧",
            "Sumo los errores y divido entre 6:\n{total} / 6 = {x}",
            "Me sale {x}",
        ],
        2: [
            "La varianza es {x}",
            "s⌜2⌝ = ⟦{squares}|{k}⟧ = {x}",
            "{x} (cuasivarianza)",
            "Suma de cuadrados = {squares}\nDividimos entre {k}\nVarianza = {x}",
            "⟦{squares}|{k}⟧",
            "s² = {mantissa}·10⌜{exponent}⌝",
        ],
        3: [
            "El intervalo de confianza al 95 % es {x}.",
            "IC = {x}",
            "{mean} ± {t}·{error}",
            "{mean} ± {t} · ⟦{deviation}|√6⟧ = {x}",
            "t = {t} ({degrees} g.l.)\nerror típico = {error}\nPor tanto, IC 95 %: {x}",
            "{x} (t de Student con {degrees} grados de libertad)",
            "El error está entre {low} y {high} con una confianza del 95 %.",
        ],
        4: [
            "La tasa de error es {x}.",
            "e = ⟦{errors}|80⟧",
            "Falla {errors} de 80, es decir, {x}",
            "{x} aprox.",
        ],
        5: [
            "Cota superior: {x}",
            "{rate} + 1,645·{spread}",
            "z = 1,645 (una cola)\nσ = {spread}\ncota = {x}",
            "Con un 95 % de confianza, el error no supera {bound}.",
        ],
    },
}
VERDICTS = {
    "winner": [
        "Model {0} is better.",
        "{0}, since |z| > 1.96",
        "We reject H0, so {0} is significantly better than {1}.",
        "The difference is significant: model {0} has the lower error.",
        "{0} is the better model at the 95% level",
    ],
    "neither": [
        "Neither, the difference is not significant.",
        "We cannot reject H0, so neither model is shown to be better.",
        "No significant difference",
        "|z| < 1.96, so we can't say that one is better",
    ],
}
REASONS = {"en": "The model has already seen those rows.", "es": "El modelo ya ha visto esos datos."}


class LooseStudent(Student):
    """`blunder` is the number of a question whose answer is plainly wrong, with no known slip behind it."""

    def __init__(self, random, language, habit="calculator", slip=None, blunder=None):
        super().__init__(random, language, habit, slip)
        self.blunder = blunder

    def homework(self, dealt, questions=()):
        """Return the blocks of a document. `questions` holds the texts that a student may copy."""
        choose, answers = self.random.choice, self.answers(dealt)
        parts = [self.write_up(number, answer) for number, answer in enumerate(answers, 1)]
        parts.append([Block("line", REASONS[self.language])])
        blocks = [Block("line", line) for line in choose(OPENINGS[self.language]).split("\n")]
        layout = choose(["headings", "headings", "copied questions", "labels", "labels", "list", "table"])
        heading, label = choose(HEADINGS[self.language]), choose(LABELS[self.language])
        if layout == "table":
            short = [[str(n), part[0].content] for n, part in enumerate(parts[:5], 1) if len(part) == 1]
            header = ["Question", "Answer"] if self.language == "en" else ["Pregunta", "Respuesta"]
            blocks.append(Block("table", [header, *short]))
        for number, (first, *others) in enumerate(parts, 1):
            if layout == "table" and number <= 5 and not others:
                continue
            if layout in ("labels", "list"):
                kind, start = ("item", "") if layout == "list" else ("line", label.format(number))
                is_inline = first.kind == "line"
                blocks += [Block(kind, start + (first.content if is_inline else "")), *[first][is_inline:]]
            else:
                copied = [
                    Block("line", text)
                    for text in questions[number - 1 : number]
                    if layout == "copied questions"
                ]
                blocks += [Block("heading", heading.format(number)), *copied, first]
            blocks += others
        return blocks

    def write_up(self, number, answer):
        if number in WORDINGS[self.language]:
            text = self.wording(number, answer)
        elif (self.language, number) == ("en", 6):
            winner = self.work["winner"]
            if self.blunder == number:
                winner = self.random.choice([each for each in ("A", "B", "neither") if each != winner])
            forms = VERDICTS["neither" if winner == "neither" else "winner"]
            text = self.random.choice(forms).format(winner, "B" if winner == "A" else "A")
        elif (self.language, number) == ("en", 7):
            tp, fn, fp, tn = map(str, self.work["counts"])
            fn = str(int(fn) + 31) if self.blunder == number else fn
            corner, before, beside = self.random.choice(
                [("", "", ""), ("", "Predicted ", "Actual "), ("actual", "", "")]
            )
            rows = [
                [corner, f"{before}spam", f"{before}ham"],
                [f"{beside}spam", tp, fn],
                [f"{beside}ham", fp, tn],
            ]
            return [Block("table", rows)]
        else:
            return [Block("code", answer.replace("```", "").strip())]
        return [Block("line", line) for line in text.split("\n")]

    def wording(self, number, answer):
        forms, figures = WORDINGS[self.language][number], self.figures()
        answer = answer.removeprefix("p = ").removeprefix("≈ ")
        if self.blunder == number:
            answer = figures["z"] = self.plainly_wrong(number)
        if self.blunder == number or self.slip:
            # Only these wordings give the student's own result, and not the right one beside it.
            forms = [form for form in forms if ("{x}" in form or "{z}" in form) and "{errors}" not in form]
        return self.random.choice(forms).format(x=answer, **figures)

    def plainly_wrong(self, number):
        if (self.language, number) in (("en", 3), ("es", 3), ("en", 4)):
            return self.interval(0.61, 0.117)
        if (self.language, number) == ("en", 5):
            return self.written(significant(self.work["z"] * 3.3 - 7, 3))
        return self.written(significant(0.0913 if number in (2, 8) else 0.937, 3))

    def figures(self):
        """Return the intermediate results as the student would type them, with four digits."""
        work = dict(self.work)
        margin = work["t"] * work["error"]
        work |= {"low": work["mean"] - margin, "high": work["mean"] + margin, "total": sum(work["rates"])}
        work["margin"] = margin
        work |= {"k": 6 if self.slip == "variance-over-k" else 5, "degrees": work["degrees"] or 5}
        if self.language == "en":
            both = work["hits"] + work["misses"]
            work |= {"both": both, "share": work["hits"] / both, "d": work["a"] - work["b"]}
        else:
            work["bound"] = work["rate"] + 1.645 * sqrt(work["rate"] * (1 - work["rate"]) / 80)
        mantissa, exponent = f"{work['variance']:.2e}".split("e")
        work |= {"mantissa": float(mantissa), "exponent": int(exponent)}
        figures = {name: self.short(value) for name, value in work.items() if isinstance(value, int | float)}
        return figures | {"sum": " + ".join(map(self.short, work["rates"]))}

    def short(self, value):
        return self.written(significant(value, 4).normalize())
