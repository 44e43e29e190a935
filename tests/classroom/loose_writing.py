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
    "en": [
        "Question {}",
        "Exercise {}",
        "Q{}",
        "Problem {}",
        "QUESTION {}:",
        "Task {}",
        "Part {}",
        "Answer {}",
    ],
    "es": [
        "Ejercicio {}",
        "Pregunta {}",
        "EJERCICIO {}.",
        "Cuestión {}",
        "P{}",
        "Problema {}",
        "Apartado {}",
        "Ej. {}",
    ],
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
            "Averaging over the folds gives an error rate of {x}.",
            "Answer: {x}",
            "e = (1/6)*({sum}) = {x}",
            "The errors add up to {total}, and there are 6 folds, so the average is {x}",
            "I got {x} (rounded to 3 s.f.)",
            "Mean error: {x}\nThis is our estimate of the true error.",
        ],
        2: [
            "The variance is {x}",
            "s⌜2⌝ = ⟦{squares}|{k}⟧ = {x}",
            "{x} (sample variance)",
            "Sum of squared deviations: {squares}\nDivide by {k}\nVariance = {x}",
            "⟦{squares}|{k}⟧",
            "s² = {mantissa} × 10⌜{exponent}⌝",
            "Var = Σ(e - {mean})⌜2⌝/(k-1)\n= {squares}/{k}\n= {x}",
            "Using the mean from Q1 ({mean}), the variance comes out as {x}.",
            "variance = {x}, sd = {deviation}",
            "{x} (I divided by {k})",
            "So the variance of the 6 errors is about {x}",
        ],
        3: [
            "The 95% confidence interval is {x}.",
            "CI = {x}",
            "{mean} ± {t} × {error}",
            "{mean} ± {t} · ⟦{deviation}|√6⟧ = {x}",
            "t = {t} ({degrees} df)\nSE = {error}\nInterval: {x}",
            "{x}, using t with {degrees} degrees of freedom",
            "With 95% confidence the error is between {low} and {high}.",
            "From the t table, t(0.025, {degrees}) = {t}.\nSo the interval is {x}",
            "Lower bound: {low}\nUpper bound: {high}",
            "{low} < error < {high}",
            "We are 95% confident that the true error lies in {x}.",
            "margin = {t} * {error} = {margin}\n=> {x}",
            "from {low} to {high}",
        ],
        4: [
            "{x} (Wald)",
            "e = ⟦{first}|120⟧ = {a}\n95% CI: {x}",
            "The interval for A is {x}",
            "{a} ± 1.96*sqrt({a}*(1-{a})/120)",
            "n = 120, z = 1.96\nCI: {x}",
            "A gets {first} of 120 wrong, so the 95% interval is {x}.",
            "error(A) ∈ {x}",
            "Using the normal approximation: {x}",
        ],
        5: [
            "z = ⟦{a} - {b}|{pooled}⟧ = {z}",
            "The test statistic is {z}.",
            "z ≈ {z} (two-sided test)",
            "d = {d}\nσ = {pooled}\nz = d/σ = {z}",
            "H0: both models have the same error\nz = {z}",
            "Z-score: {z}",
            "z = {z}, which I compare with 1.96",
            "The standard error of the difference is {pooled}, which gives z = {z}.",
        ],
        8: [
            "Precision = TP/(TP+FP) = {x}",
            "⟦{hits}|{hits} + {misses}⟧",
            "The precision is {x}.",
            "precision = ⟦{hits}|{both}⟧ ≈ {share}",
            "{x}, so most of what it stops really is spam",
            "TP = {hits}, FP = {misses}\nPrecision = {x}",
            "{hits} out of {both}",
            "P = {x} for the spam class",
            "Of the {both} messages stopped, {hits} are spam, so precision is {x}.",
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
            "Haciendo la media de los seis pliegues obtenemos {x}.",
            "Solución: {x}",
            "e = (1/6)·({sum}) = {x}",
            "Los errores suman {total} y hay 6 pliegues, así que la media es {x}",
            "Error medio: {x}\nEs nuestra estimación del error real.",
        ],
        2: [
            "La varianza es {x}",
            "s⌜2⌝ = ⟦{squares}|{k}⟧ = {x}",
            "{x} (cuasivarianza)",
            "Suma de cuadrados = {squares}\nDividimos entre {k}\nVarianza = {x}",
            "⟦{squares}|{k}⟧",
            "s² = {mantissa}·10⌜{exponent}⌝",
            "Var = Σ(e - {mean})⌜2⌝/(k-1)\n= {squares}/{k}\n= {x}",
            "Con la media del apartado anterior ({mean}), la varianza queda {x}.",
            "varianza = {x}; desviación típica = {deviation}",
            "{x} (he dividido entre {k})",
        ],
        3: [
            "El intervalo de confianza al 95 % es {x}.",
            "IC = {x}",
            "{mean} ± {t}·{error}",
            "{mean} ± {t} · ⟦{deviation}|√6⟧ = {x}",
            "t = {t} ({degrees} g.l.)\nerror típico = {error}\nPor tanto, IC 95 %: {x}",
            "{x} (t de Student con {degrees} grados de libertad)",
            "El error está entre {low} y {high} con una confianza del 95 %.",
            "Mirando en la tabla, t(0,025; {degrees}) = {t}.\nLuego el intervalo es {x}",
            "Límite inferior: {low}\nLímite superior: {high}",
            "{low} ≤ e ≤ {high}",
            "margen = {t} * {error} = {margin}\n=> {x}",
            "de {low} a {high}",
        ],
        4: [
            "La tasa de error es {x}.",
            "e = ⟦{errors}|80⟧",
            "Falla {errors} de 80, es decir, {x}",
            "{x} aprox.",
            "{errors} fallos de 80 casos",
            "Error = fallos/total = {x}",
            "R: {x}",
            "El clasificador tiene un error de {x} en el conjunto de prueba.",
        ],
        5: [
            "Cota superior: {x}",
            "{rate} + 1,645·{spread}",
            "z = 1,645 (una cola)\nσ = {spread}\ncota = {x}",
            "Con un 95 % de confianza, el error no supera {bound}.",
            "Como es unilateral uso z = 1,645 y sale {x}",
            "e + z·σ = {rate} + 1,645·{spread} = {bound}",
            "El error real es menor que {bound} (95 % de confianza)",
            "n = 80\nCota al 95 %: {x}",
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
        "{0} wins, the difference is statistically significant.",
        "Since z is outside [-1.96, 1.96], {0} is better.",
        "{1} is significantly worse than {0}",
        "Classifier {0} (p < 0.05)",
    ],
    "neither": [
        "Neither, the difference is not significant.",
        "We cannot reject H0, so neither model is shown to be better.",
        "No significant difference",
        "|z| < 1.96, so we can't say that one is better",
        "None of them.",
        "We fail to reject the null hypothesis.",
        "There is not enough evidence that either is better.",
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
