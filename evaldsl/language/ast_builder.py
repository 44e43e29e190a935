"""Builds the AST node of one statement from Lark's parse tree."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any, TypeAlias

from lark import Token
from lark.visitors import Transformer_NonRecursive, v_args

from evaldsl.diagnostics import Diagnostic, Message
from evaldsl.language import nodes
from evaldsl.language.nodes import BooleanOperation, Clause, Clauses, Condition, Inequality, Predicate, Word
from evaldsl.language.number_literals import parse_fraction, range_ends
from evaldsl.language.source_text import ScriptText
from evaldsl.language.statement_splitter import split_lines
from evaldsl.language.syntax_errors import decimal_comma, too_deep
from evaldsl.runtime import limits

_INEQUALITIES: dict[str, Inequality] = {"<": "<", "<=": "<=", "≤": "<=", ">": ">", ">=": ">=", "≥": ">="}
_GivenValues: TypeAlias = tuple[nodes.GivenForm, bool, tuple[Word, ...]]
"""The fields `form`, `of_accuracy` and `values` of a `Given`."""
_EXCLUSIVE = {"lower": "upper", "unstratified": "stratified", "ordered": "stratified"}


def _of_type(kind: type, parts: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(part for part in parts if isinstance(part, kind))


@v_args(inline=True)
class NodeBuilder(Transformer_NonRecursive[Token, nodes.Node]):
    """Each public method is named for a grammar rule, and receives the children of that rule."""

    def __init__(self, script: ScriptText, tokens: list[Token]) -> None:
        super().__init__(visit_tokens=False)
        self.script, self.tokens = script, tokens
        self.faults: list[Diagnostic] = []

    # The children of these rules are already the arguments of a constructor.
    ask = nodes.Ask
    cost = nodes.Cost
    relation = str
    reset = nodes.Reset
    vary = nodes.Vary
    vary_sample = nodes.VarySample
    vary_seed = nodes.VarySeed

    # Words

    def word(self, token: Token) -> Word:
        as_number = token.replace("−", "-")
        return Word(
            str(token) if parse_fraction(as_number) is None else as_number, self.script.location(token)
        )

    def percentage(self, token: Token, percent: Token) -> Word:
        """Keep the percent sign in the text, because this value is compared with cells."""
        return Word(self.word(token).text + percent, self.script.location(token, percent))

    def quoted(self, token: Token) -> Word:
        if token.type == "TABLE":
            return Word(token[3:-3], self.script.location(token)._replace(width=3), "table")
        return Word(token[1:-1], self.script.location(token), "quoted")

    text = quoted

    def flags(self, token: Token) -> Word:
        return Word(str(token), self.script.location(token))

    def placeholder(self, token: Token) -> Word:
        return Word(token[1:-1], self.script.location(token), "placeholder")

    def source(self, token: Token) -> Word:
        return self.word(token) if token.type == "WORD" else self.quoted(token)

    def number(self, token: Token, percent: Token | None) -> Word:
        word = self.word(token) if token.type == "WORD" else self.placeholder(token)
        return word._replace(percent=percent is not None, location=self.script.location(token, percent))

    def comma(self, token: Token) -> None:
        """Report a comma in a list of numbers that could be taken for a decimal mark."""
        if not self.faults:
            at = bisect_left(self.tokens, token.start_pos or 0, key=lambda each: each.start_pos or 0)
            if fault := decimal_comma(self.tokens[at - 1], token, self.tokens[at + 1], self.script):
                self.faults.append(fault)

    def _reference(self, *words: Word) -> nodes.Reference:
        parts = [part for word in words for part in _split_at_dots(word)]
        first, last = words[0].location, words[-1].location
        width = (last.column or 0) + last.width - (first.column or 0)
        typed = "".join(f'"{word.text}"' if word.form == "quoted" else word.text for word in words)
        return nodes.Reference(tuple(parts), Word(typed, first._replace(width=width), words[0].form))

    def operand(self, *parts: Any) -> nodes.Reference:
        reference = self._reference(*parts[:-1])
        if len(parts) > 2 and all(word.form == "bare" for word in parts[:-1]):
            found = parts[1]
            hint = Message("expressions.spaces") if found.text[0] in "+-/" else None
            self.faults.append(
                Diagnostic(Message("syntax.unexpected", found=found.text), hint, found.location)
            )
        return reference._replace(whole=reference.whole._replace(percent=parts[-1] is not None))

    # Clauses

    def clause(self, head: Token, *values: Any) -> Clause | tuple[Clause, Clause]:
        clause = Clause(self.word(head), _of_type(Word, values))
        return (clause, values[0]) if values and isinstance(values[0], Clause) else clause

    training = clause

    def _clauses(self, parts: Iterable[Any]) -> Clauses:
        clauses: dict[str, Clause] = {}
        for clause in _of_type(Clause, parts):
            key = _EXCLUSIVE.get(clause.head.keyword, clause.head.keyword)
            if key in clauses:
                self._report_repeat(clause.head, clauses[key].head)
            clauses[key] = clause
        return {clause.head.keyword: clause for clause in clauses.values()}

    def _options(self, parts: Iterable[Any]) -> tuple[nodes.Option, ...]:
        options: dict[str, nodes.Option] = {}
        for option in _of_type(nodes.Option, parts):
            if option.name.keyword in options:
                self._report_repeat(option.name, option.name)
            options[option.name.keyword] = option
        return tuple(options.values())

    def _report_repeat(self, word: Word, earlier: Word) -> None:
        key = "syntax.twice" if word.keyword == earlier.keyword else "syntax.exclusive"
        cause = Message(key, option=word.text, other=earlier.text)
        self.faults.append(Diagnostic(cause, Message("syntax.keep_one"), word.location))

    # Conditions

    def compared(self, column: Word, relation: str, value: Word) -> Condition:
        if relation in _INEQUALITIES:
            return Predicate(column, _INEQUALITIES[relation], (value,))
        return self.among(column, value) if relation in ("=", "==") else self.not_among(column, value)

    def among(self, column: Word, *values: Word) -> Condition:
        return Predicate(column, "in", values)

    def not_among(self, column: Word, *values: Word) -> Condition:
        return BooleanOperation("not", (Predicate(column, "in", values),))

    def is_missing(self, column: Word) -> Condition:
        return Predicate(column, "missing")

    def is_known(self, column: Word) -> Condition:
        return BooleanOperation("not", (Predicate(column, "missing"),))

    def bracketed(self, condition: Condition) -> Condition:
        return condition._replace(depth=condition.depth + 1)

    def negated(self, condition: Condition) -> Condition:
        return BooleanOperation("not", (condition,), condition.depth + 1)

    def all_of(self, *parts: Condition) -> Condition:
        return BooleanOperation("and", parts, max(part.depth for part in parts))

    def any_of(self, *parts: Condition) -> Condition:
        return BooleanOperation("or", parts, max(part.depth for part in parts))

    def _within_limit(self, condition: Condition) -> Condition:
        if condition.depth > limits.NESTING:
            self.faults.append(too_deep(self.script.location(self.tokens[0])))
        return condition

    # Models

    def label(self, target: Word | None, label: Word) -> nodes.Rule:
        return nodes.Rule(None, label, target)

    def rule(self, condition: Condition, conclusion: nodes.Rule) -> nodes.Rule:
        return conclusion._replace(condition=self._within_limit(condition))

    def otherwise(self, conclusion: nodes.Rule) -> nodes.Rule:
        return conclusion

    def otherwise_majority(self) -> nodes.Rule:
        return nodes.Rule(None, None)

    def rules_model(self, name: Word, *rules: nodes.Rule) -> nodes.RulesModel:
        inside = self.tokens[[token.type for token in self.tokens].index("LBRACE") + 1 : -1]
        statements = (
            nodes.Statement(rule, self.script.location(tokens[0]), self.script.between(tokens[0], tokens[-1]))
            for rule, tokens in zip(rules, (line.tokens for line in split_lines(inside)), strict=True)
        )
        return nodes.RulesModel(name, tuple(statements))

    def sequence(self, *items: nodes.OptionValue) -> nodes.OptionValue:
        return list(items)

    def option(self, name: Word, value: nodes.OptionValue) -> nodes.Option:
        is_range = isinstance(value, Word) and value.form == "bare" and range_ends(value.text) is not None
        return nodes.Option(name, (value,), listed=is_range)

    def option_list(self, name: Word, best: Word | None, *values: nodes.OptionValue) -> nodes.Option:
        if best and best.keyword != "best":
            hint = Message("common.did_you_mean", name="best")
            self.faults.append(Diagnostic(Message("syntax.unexpected", found=best.text), hint, best.location))
        return nodes.Option(name, values, listed=True, tuned=best is not None)

    def learner_model(self, name: Word | None, learner: Word, *parts: Any) -> nodes.LearnerModel:
        flags = _of_type(Word, parts)
        return nodes.LearnerModel(name, learner, self._options(parts), self._clauses(parts), *flags)

    def elsewhere_model(self, name: Word, *parts: Any) -> nodes.PrecomputedModel:
        return nodes.PrecomputedModel(name, self._options(parts), self._clauses(parts))

    # Settings, data and tests

    def setting(self, name: Token, value: Word) -> nodes.Setting:
        return nodes.Setting(name.lower(), value)

    def measures(self, *names: Word) -> nodes.Measures:
        return nodes.Measures(names)

    def display(self, keyword: Token, *parts: Word | Token) -> nodes.Display:
        return nodes.Display(keyword.lower() == "show", _of_type(Word, parts))

    def credit(self, *parts: Clause) -> nodes.Credit:
        return nodes.Credit(self._clauses(parts))

    def join(self, source: Word, *keys: Word) -> nodes.Join:
        return nodes.Join(source, keys)

    def data(self, *parts: Any) -> nodes.Data:
        where = parts[-1] and self._within_limit(parts[-1])
        return nodes.Data(_of_type(Word, parts), _of_type(nodes.Join, parts), self._clauses(parts), where)

    def test(self, strategy: Any, *parts: Any) -> nodes.Test:
        strategy, *training = (strategy,) if isinstance(strategy, Clause) else strategy
        return nodes.Test(strategy, self._clauses([*training, *parts]))

    # Given values

    def counts(self, count: Word, what: Token, _: Token, rows: Word) -> _GivenValues:
        return "counts", what.type == "CORRECT", (count, rows)

    def rate(self, what: Token, rate: Word, _: Token, rows: Word) -> _GivenValues:
        return "rate", what.type == "ACCURACY", (rate, rows)

    def fold_rates(self, _: Token, what: Token | None, *rates: Any) -> _GivenValues:
        return "fold_rates", what is not None and what.type == "ACCURACY", _of_type(Word, rates)

    def tabulated(self, what: Token, source: Word) -> _GivenValues:
        return "confusion" if what.type == "CONFUSION" else "scores", what.type == "ACCURACIES", (source,)

    def earlier_run(self, _: Token, file: Word) -> _GivenValues:
        return "results", False, (file,)

    def given(self, name: Word, stated: _GivenValues, *parts: Any) -> nodes.Given:
        form, of_accuracy, values = stated
        return nodes.Given(name, form, of_accuracy, values, self._clauses(parts))

    def plan(self, *parts: Any) -> nodes.Plan:
        return nodes.Plan(self._clauses(parts))

    # Conclusions

    def compare(self, *parts: Any) -> nodes.Compare:
        return nodes.Compare(_of_type(Word, parts), self._clauses(parts))

    def describe(self, *parts: Any) -> nodes.Describe:
        return nodes.Describe(_of_type(Word, parts), self._clauses(parts))

    def describe_data(self, *parts: Any) -> nodes.Describe:
        return nodes.Describe(None, self._clauses(parts))

    def predict(self, source: Word, *parts: Any) -> nodes.Predict:
        return nodes.Predict(source, self._clauses(parts))

    def require(self, value: nodes.Expression, relation: Token, bound: nodes.Expression) -> nodes.Require:
        middle = next(position for position, token in enumerate(self.tokens) if token is relation)
        left = self.script.between(self.tokens[1], self.tokens[middle - 1])
        right = self.script.between(self.tokens[middle + 1], self.tokens[-1])
        return nodes.Require(value, _INEQUALITIES[relation], bound, (left, right))

    # Expressions

    def call(self, function: Word, *operands: nodes.Expression) -> nodes.Call:
        depth = 1 + max(each.depth if isinstance(each, nodes.Call) else 0 for each in operands)
        if depth == limits.NESTING + 1:
            self.faults.append(too_deep(function.location))
        return nodes.Call(function, operands, depth)

    def arithmetic(self, left: nodes.Expression, sign: Token, right: nodes.Expression) -> nodes.Call:
        return self.call(Word(sign.replace("−", "-"), self.script.location(sign)), left, right)

    def negative(self, sign: Token, operand: nodes.Expression) -> nodes.Call:
        zero = Word("0", self.script.location(sign))
        return self.arithmetic(nodes.Reference((zero,), zero), sign, operand)

    # Assignments

    def value_key(self, value: nodes.Expression, within: Word | None) -> nodes.AnswerKey:
        return nodes.AnswerKey("value", value, amount=within)

    def either_key(self, *alternatives: nodes.AnswerKey) -> nodes.AnswerKey:
        return nodes.AnswerKey("either", alternatives=alternatives)

    def choice_key(self, *parts: Any) -> nodes.AnswerKey:
        return nodes.AnswerKey(
            "choice", options=_of_type(Word, parts), right=tuple(map(tuple, _of_type(list, parts)))
        )

    def right(self, *numbers: Word) -> list[Word]:
        return list(numbers)

    def slips_key(self, reference: nodes.Reference) -> nodes.AnswerKey:
        return nodes.AnswerKey("slips", reference)

    def rules_key(self, source: Word, *parts: Any) -> nodes.AnswerKey:
        return nodes.AnswerKey("rules", subject=source, amount=parts[-1], clauses=self._clauses(parts))

    def script_key(self, test: Word) -> nodes.AnswerKey:
        return nodes.AnswerKey("script", subject=test)

    def manual_key(self, model_answer: Word | None) -> nodes.AnswerKey:
        return nodes.AnswerKey("manual", subject=model_answer)


def _split_at_dots(word: Word) -> list[Word]:
    """Split a bare word into the parts of a reference, each with its own location."""
    if word.form != "bare":
        return [word]
    parts, column = [], word.location.column or 1
    for text in word.text.split("."):
        if text:
            parts.append(Word(text, word.location._replace(column=column, width=len(text))))
        column += len(text) + 1
    return parts
