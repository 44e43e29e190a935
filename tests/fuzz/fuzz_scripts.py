"""Mutates sound scripts, and runs them: `python -m tests.fuzz.fuzz_scripts SECONDS [SEED]`.

Anything but results or a worded fault is a failure, and so is a script that is slow to check.
"""

import random
import re
import sys
import time
import traceback
from collections import Counter
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

import evaldsl
from evaldsl.api import scripts
from evaldsl.classroom.documents import exam_paper, handouts, solutions
from evaldsl.classroom.grading.keys import Key
from evaldsl.engine.caller_inputs import Environment
from evaldsl.engine.variant_sampler import VariantSampler
from evaldsl.language.grammar import spellings
from evaldsl.report.renderers.formats import report_files
from evaldsl.stats.measures import MEASURES
from tests.classroom.solved_variants import assignment_of, marks

SLOW_SECONDS = 5
TABLE = (
    '"""\nid g f x s p c\n1 u 1 1.5 0.9 yes yes\n2 u 2 ? 0.2 no no\n3 v 1 3 0.4 yes no\n'
    '4 v 2 4 0.7 no yes\n5 w 1 2 0.6 yes ?\n6 w 2 0 0.1 no no\n"""'
)
SCRIPTS = [
    "rule outlook=rainy -> yes; test kfold 6 confidence 95",
    'title "T"; language es; data weather.numeric positive no ignore windy\n'
    "if humidity >= 80 and not (outlook in (sunny, rainy) or windy is missing) then play=no\n"
    "otherwise majority; model J48 pruned=no; model knn k=[1, 3]; model b = bayes ignore humidity\n"
    "test holdout 34%, 50% stratified repeat 2 curve 3 as h; compare by f1 as c\n"
    'require h."34%".b.error < h."50%".b.interval.high; describe J48; describe data',
    "data weather.nominal, weather.numeric; cost actual no predicted yes = 5; model oner\n"
    "model n = bayes decide=cost; model knn k=best [1, 3]; test loo upper; compare as r; require r.p < 5%",
    f"data {TABLE} target c group g; model a = column p score s; model b = score s threshold 0.5\n"
    "model r = rules { rule x < 2 -> yes; otherwise no }; test folds f as t; compare a b by auc\n"
    "test all; compare",
    f"rule x < 2 -> yes; test on {TABLE} method wilson lower; reset; data {TABLE}; model tree\n"
    f'test on {TABLE}; test resubstitution; predict {TABLE} to "out.csv"',
    "given a = 12 errors in 40; given b = accuracy 85% in 30 method wald; compare a b\n"
    "plan margin 5% error 15%\n"
    "given c = folds 0.8, 0.9 0.7; given d = folds accuracy 10% 20% 5%; compare c d confidence 99",
    'given m = confusion """\nactual a b\na 8 1\nb 2 0\n""" positive a; require m.confusion.a.b <= 1\n'
    'given e = errors """\nset p q r\nu .1 .2 .3\nv .2 .2 .1\nw .3 .1 .2\n"""; compare e',
    "vary e 3 values from 0.1 to 0.4 step 0.05; given cv = folds e method t\n"
    'ask q1 "{e}" 1 point = cv.interval\n'
    "data weather.nominal; vary sample 10; vary seed; model tree; test kfold 2 as w\n"
    'ask q2 "r" 2 points = rules on weather.nominal error below 15%; ask q3 "s" 1 point = script like w',
    'data "t.csv" target c time d only x, g impute discretize 2 rows 2 to 23 where x > 0 or g = u\n'
    "measure f1, recall; model bayes threshold for recall 80%; model knn k=best 1..3 select=1\n"
    "test rolling 2 by g, x as r; show classes, thresholds, mistakes; hide folds\n"
    "test holdout 30% ordered; require r.bayes.slices.g.u.error + 1 > sqrt(abs(r.knn.f1 - 1)) ^ 2",
    'data "t.csv" target c duplicates grouped; cost actual yes predicted no = 3; measure cost, auc\n'
    "model a = score s threshold best by cost; model b = column p confidence q; model z = score p_yes, p_no\n"
    "model tree only x discretize=[no, 2, mdl]; test bootstrap 3 as t; show roc, calibration, tuning\n"
    "compare against a by error, kappa as e; compare a z method bayesian rope 2%; show working, script",
    'given last = results "old.json"; model J48 -C 0.1 -M [1, 2]; model IBk threshold 0.4 -K 3\n'
    'data "t.csv" target c ignore s, q, p, p_yes, p_no duplicates allowed; test kfold 2 as cv; show all\n'
    "require cv.IBk.error <= min(last.old.error * 2, 1) / ln(2); compare by mcc method influence",
    "data weather.numeric; show working; describe data as d; model OneR; model NaiveBayes; model IBk\n"
    "describe OneR as r\n"
    'predict """\noutlook temperature humidity windy\nsunny 70 ? TRUE\n""" with IBk as p\n'
    'ask 1a "e" 1 point = r.attributes.windy.errors; ask 1b "g" 2 points = d.columns.outlook.gain_ratio\n'
    'ask 2 "n" 1 point = p.instances.1.neighbours.1.distance within 0.01; ask 3 "v" 0 points = r.attribute',
    'vary e from 30 to 70; given m = confusion """\nactual a b\na {e} 12\nb 5 140\n""" positive a\n'
    'section "S"; note "{m}"; table """\nModel Time\ntree {e}\n"""; picture "p.png"\n'
    'credit follows 75% slip 25%; ask q1 "p" 1 point = m.precision or m.recall\n'
    'ask q2 "f" 1 point = 1 - m.specificity * e; ask q3 "y" 1 point = no\n'
    'ask q4 "m" 2 points = manual "{e}"\n'
    'ask q5 "c" 1 point = choice ["a", "{e}", "c"] right 1, 3 or 2; ask q6 "o" 1 point = choice of m.f1',
    "given a = folds 0.1 0.3 0.2 method t; given b = folds 0.2 0.35 0.4; compare a b method paired-t as d\n"
    'ask q1 "b" 1 point = d.better; ask q2 "s" 1 point = d.significant\n'
    'ask q3 "i" 1 point = choice of a.interval',
]
ANSWERS = ("0.25", "b", "yes", "[0.1, 0.4]", "rule outlook=rainy -> yes", "model tree; test kfold 2", "a, c")
TOKEN = re.compile(r'"""|"[^"\n]*"|\{\w+\}|[-.]?\w[\w.]*(?:-\w+)?|->|[<>!=]=|\n|\S')
WORDS = sorted(
    {*spellings().values(), *(word for script in SCRIPTS for word in TOKEN.findall(script))}
    | {
        "0",
        "-1",
        "1e99",
        "1e-99",
        "100%",
        "0%",
        "0,5",
        "nan",
        "inf",
        "{e}",
        "“",
        "'",
        "#",
        ".",
        "..",
        '""',
        "\t",
        "≠",
        "١",
    }
)
NUMBERS = ("0", "1", "2", "3", "7", "0.5", "0.999", "-1", "1/3", "24", "1e99", "1e-99", "{e}")
KINDS = (
    " ".join(MEASURES),
    "folds matrix intervals measures classes working roc pr lift calibration decision tuning all script",
    "kfold rolling bootstrap",
    "bayes tree knn oner majority J48 IBk OneR NaiveBayes ZeroR",
    "d g x s q p c p_yes",
    "mcnemar delong influence paired-t corrected-t bayesian wilcoxon z fisher t wilson exact final-model",
    "sqrt abs min max ln log2",
    "+ - * / ^",
)
SIMILAR = {word: kind.split() for kind in KINDS for word in kind.split()}
"""Swapping a word for one of its own kind gives a script that gets past the parser."""


def mutated(chance):
    words = TOKEN.findall(chance.choice(SCRIPTS))
    for _ in range(chance.choice((1, 1, 1, 2, 3, 8))):
        at, move = chance.randrange(len(words) + 1), chance.random()
        if move < 0.3 and at < len(words):
            words[at] = chance.choice(
                SIMILAR.get(words[at]) or (NUMBERS if words[at][0].isdigit() else WORDS)
            )
        elif move < 0.45:
            words[at : at + 1] = [chance.choice(WORDS)]
        elif move < 0.6:
            del words[at : at + chance.choice((1, 2, 3))]
        elif move < 0.7:
            words.insert(at, chance.choice(WORDS))
        else:
            ends = [i for i, word in enumerate(words) if word in ";\n"] or [0]
            statement = chance.choice(re.split("[;\n]", chance.choice(SCRIPTS)))
            words.insert(
                chance.choice(ends), f"; {statement}" if move < 0.85 else statement.split(" ", 3)[-1]
            )
    return " ".join(words)


def write_inputs():
    """Write the files that the scripts read into the working folder."""
    chance, lines = random.Random(0), ["d,g,x,s,q,p,p_yes,p_no,c"]
    for day in range(1, 25):
        score, group, actual = chance.randrange(1, 100) / 100, chance.choice("uvw"), ("yes", "no")[day % 2]
        predicted = "yes" if score >= 0.5 else "no"
        shares = f"{score},{max(score, 1 - score):.2f},{predicted},{score},{1 - score:.2f}"
        lines.append(f"2025-01-{day:02},{group},{day % 7 + day % 2 or '?'},{shares},{actual}")
    Path("t.csv").write_text("\n".join(lines), encoding="utf-8")
    Image.new("RGB", (4, 3)).save("p.png")
    evaldsl.run("given old = 12 errors in 40").save("old.json")


def set_and_mark(script, language):
    """Solve a variant of an assignment, write its documents, and mark some answers."""
    solved = assignment_of(script).solved_variant(VariantSampler(random.Random(1)))
    keys = [key for question in solved.questions for key in question.computed_keys]
    if any(isinstance(key, Key) and not key.figure.is_defined for key in keys):
        return  # `assign` refuses such a variant before it writes anything.
    for document in (
        handouts.handout(solved, ""),
        solutions.key_document(solved, ""),
        exam_paper.exam_paper(solved, "A"),
        exam_paper.exam_solutions(solved, "A"),
    ):
        report_files(document._replace(language=language), Path("report.md"))
    for answer in ANSWERS:
        marks(solved, *[answer] * len(solved.questions))


def outcome(script):
    """Return "ran" or "refused", or else what went wrong with the program on this script."""
    try:
        start = time.process_time()
        try:
            plan = scripts.build_plan(script, Environment())
            if time.process_time() - start > SLOW_SECONDS:
                return "slow"
            results = scripts.execute(plan, jobs=1)
            results.to_json(), str(results), results.to_polars()
            report_files(results.document(), Path("report.md"))
            if re.search(r"(^|[;\n]) *ask ", script):
                set_and_mark(script, plan.language)
        except evaldsl.EvaldslError as error:
            texts = [fault.format(language) for fault in error.faults for language in ("en", "es")]
            return "refused" if texts and all(texts) else "a refusal with no fault"
    except Exception:
        return traceback.format_exc()
    return "ran"


def main(seconds, seed=0):
    chance, end, counts, found = random.Random(seed), time.time() + seconds, Counter(), {}
    with TemporaryDirectory() as folder, chdir(folder):
        write_inputs()
        while time.time() < end:
            script = mutated(chance)
            counts[result := outcome(script)] += 1
            if result not in ("ran", "refused") and found.setdefault(result[-300:], script) is script:
                print(script, result, sep="\n", flush=True)
    print(
        f"{counts.total()} scripts: {counts['ran']} ran, {counts['refused']} refused, {len(found)} failures"
    )
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
