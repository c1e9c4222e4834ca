"""The notation read aloud: lines, formulas and a world's entries as plain English or Chinese."""

import re
from collections.abc import Sequence
from contextlib import suppress

from rmath_agent.explain.language import Language, Voice
from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import Circuit
from rmath_agent.logic.printer import counts_up
from rmath_agent.logic.problem import Cell, Problem, Question
from rmath_agent.logic.scales import Scale
from rmath_agent.logic.symbols import Symbol, Symbols

_OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_BY_SIZE = {
    "=": ("", "等于"),
    "!=": ("not ", "不等于"),
    "<": ("less than ", "小于"),
    ">": ("more than ", "大于"),
    "<=": ("at most ", "不大于"),
    ">=": ("at least ", "不小于"),
}
_BY_PLACE = {
    "<": ("comes before", "排在{}之前"),
    ">": ("comes after", "排在{}之后"),
    "<=": ("does not come after", "不排在{}之后"),
    ">=": ("does not come before", "不排在{}之前"),
}
_QUANTITIES = {
    "exactly": "恰有",
    "at least": "至少有",
    "at most": "至多有",
    "more than": "多于",
    "fewer than": "少于",
    "all": "全部",
    "no": "没有一个",
    "half": "有一半",
}


class Words:
    def __init__(self, problem: Problem, language: Language, text: str = "") -> None:
        """The puzzle's text, if there is one, shows which properties read as adjectives."""
        self.problem, self.say, self._text = problem, Voice(language), text
        self._symbols = Symbols(Circuit())
        declared = [line.body for line in problem.reading if isinstance(line.body, s.Declaration)]
        for declaration in sorted(declared, key=lambda found: found.kind != "who"):
            self._symbols.declare(declaration)
        self._blank = ""
        """What `who` stands for."""

    def line(self, number: int) -> str:
        say = self.say
        match self.problem.reading[number - 1].body:
            case s.Declaration() as declaration:
                return self._declaration(declaration)
            case s.Statement(speaker, formula):
                said = self.formula(formula)
                if speaker is None:
                    return say(f"it is claimed that {said}", f"有人说：{said}")
                if speaker.text.isdecimal():
                    return say(f"statement {speaker.text} says that {said}", f"第{speaker.text}句说：{said}")
                return say(f"{speaker.text} says that {said}", f"{speaker.text}说：{said}")
            case s.Clue(formula) | s.Option(_, formula):
                return self.formula(formula)
            case s.AskValue() | s.AskFormula() | s.AskCount() | s.AskTable() | s.AskWhich() as ask:
                return self._question(ask)
        return ""

    def candidate(self, question: Question, answer: str, holds: bool = True) -> str:
        """The proposition that this is the answer, or that it is not."""
        at = [text for text, _ in question.candidates].index(answer)
        match self.problem.reading[(question.options[at] if question.options else question.line) - 1].body:
            case s.Option(_, formula):
                return self.formula(formula, holds)
            case s.AskCount(test):
                return self.formula(s.Quantified(s.Quantity("exactly", int(answer)), test), holds)
            case s.AskValue(label, term) if self._kind(label, label=True) == "attribute":
                return self._has(self._term(term), label.text, answer, holds)
            case s.AskValue(label, term):
                return self._equal(term, label, holds == (answer == "yes"))
            case s.AskFormula(s.Fact(label)) if self._kind(label, label=True) != "fact":
                return self._equal(s.Name(answer), label, holds)
            case s.AskFormula(formula) if question.kind == "who":
                return self._filled(formula if holds else s.Not(formula), answer)
            case s.AskFormula(formula):
                return self.formula(formula, holds == (answer == "yes"))
        return answer

    def entry(self, cell: Cell, values: Sequence[str], holds: bool = True) -> str:
        """That a cell has one of these values, or none of them."""
        if cell.yes_no:
            holds = holds == (values[0] == "yes")
            if cell.subject is None:
                return self._fact(cell.label, holds)
            return self._property(cell.subject, cell.label, holds)
        return self._has(cell.subject, cell.label, self.say.any(values), holds)

    def link(self, label: str, value: str, other_label: str, others: Sequence[str], holds: bool) -> str:
        """That whoever has a value has one of some others too, or none of them."""
        verb = self.say(" goes with ", "对应") if holds else self.say(" does not go with ", "不对应")
        return self._values(label, [value]) + verb + self._values(other_label, others)

    def _values(self, label: str, values: Sequence[str]) -> str:
        """With their set's label where they would mean little alone."""
        listed = self.say.any(values)
        unclear = self._kind(s.Name(values[0])) != "value" or re.fullmatch(r"[\d.]+", values[0])
        return self.say(f"{label} {listed}", label + listed) if unclear else listed

    def owner(self, subject: str | None, label: str) -> str:
        if subject is None:
            return self.say(f"the {label}", label)
        if subject.startswith("the "):
            return self.say(f"the {label} of {subject}", f"{subject}的{label}")
        return self.say(f"{subject}'s {label}", f"{subject}的{label}")

    def formula(self, node: s.Formula, holds: bool = True) -> str:
        say = self.say
        match node:
            case s.Not(inner):
                return self.formula(inner, not holds)
            case s.Fact(name):
                return self._fact(name.text, holds)
            case s.Compare(left, op, s.Truth() as truth) if not truth.quantity or holds == (op == "="):
                return self._truthful(left, truth, holds == (op == "="))
            case s.Compare(left, op, s.Truth() as truth):
                return self._denied(self._truthful(left, truth, True))
            case s.Compare(left, op, right, by) if not isinstance(right, s.Truth):
                return self._compare(left, op if holds else _OPPOSITE[op], right, by)
            case s.Relation() if holds or len(node.terms) == 2 or node.kind == "between":
                return self._relation(node, holds)
            case _ if not holds:
                return self._denied(self.formula(node))
            case s.Apart(kind, terms, op, amount, by):
                both, size = say.all(map(self._term, terms)), f"{say(*_BY_SIZE[op])}{amount:f}"
                if kind == "gap":
                    told = say(f"the number of places between {both} is {size}", f"{both}之间的位置数{size}")
                else:
                    told = say(f"the distance between {both} is {size}", f"{both}的差距{size}")
                return told + self._by(by)
            case s.Pair(left, right):
                both, (one, other) = say.all(map(self._term, left)), map(self._bare, right)
                return say(
                    f"of {both}, one goes with {one} and the other with {other}",
                    f"{both}中，一个对应{one}，另一个对应{other}",
                )
            case s.Quantified(quantity, test):
                return self._counted(self._quantity(quantity), test, quantity.number == 1)
            case s.CountOf(quantity, parts):
                listed, count = say.semicolon.join(map(self.formula, parts)), self._quantity(quantity)
                verb = "holds" if quantity.number == 1 else "hold"
                return say(f"{count} of these {verb} ({listed})", f"以下各项{count}成立（{listed}）")
            case s.WouldSay(speaker, inner):
                said = self._part(inner)
                return say(f"{speaker.text} would say that {said}", f"{speaker.text}会说{said}")
            case s.Junction("and", parts):
                return say(" and ", "，并且").join(map(self._part, parts))
            case s.Junction(op, parts):
                either = say(" or ", "，或者").join(map(self._part, parts))
                return (
                    either if op == "or" else say(f"either {either}, but not both", f"{either}，二者只居其一")
                )
            case s.Conditional(op, left, right):
                a, b = self._part(left), self._part(right)
                return {
                    "if": say(f"if {a}, then {b}", f"如果{a}，那么{b}"),
                    "only if": say(f"{a} only if {b}", f"只有{b}，才有{a}"),
                    "unless": say(f"{a} unless {b}", f"除非{b}，否则{a}"),
                    "iff": say(f"{a} exactly when {b}", f"{a}，当且仅当{b}"),
                }[op]
        raise TypeError(f"cannot put {node!r} into words")

    def _declaration(self, node: s.Declaration) -> str:
        say, label = self.say, node.label
        sized = zip(node.members, node.sizes, strict=True)
        members = [member + (say.aside(str(size)) if size > 1 else "") for member, size in sized]
        if counts_up(node.members) and max(node.sizes) == 1:
            members = [say(f"{members[0]} to {members[-1]}", f"{members[0]}至{members[-1]}")]
        either, listed = say.any(members), say.series(members)
        match node.kind:
            case "who":
                return say(f"the puzzle is about {say.all(members)}", f"对象有{listed}")
            case "property":
                return say(f"yes or no for each: {listed}", f"各自是否：{listed}")
            case "fact":
                return say(f"true or false: {listed}", f"或真或假：{listed}")
            case "one":
                return say(f"the {label} is exactly one of {listed}", f"{label}恰是{listed}中的一个")
            case "each":
                return say(
                    f"each one's {label} is {either}, repeats allowed", f"各自的{label}是{either}，可以相同"
                )
            case _ if max(node.sizes) > 1:
                return say(
                    f"each one's {label} is {either}, in those numbers",
                    f"各自的{label}是{either}，括号内为个数",
                )
        rule = say(f"each has a different {label}: {either}", f"各自的{label}互不相同：{either}")
        order = {
            "order": say(", in that order", "，依此为序"),
            "circle": say(", clockwise", "，顺时针围成一圈"),
        }
        return rule + order.get(node.kind, "")

    def _question(self, ask: s.Ask) -> str:
        say = self.say
        match ask:
            case s.AskWhich(mode):
                chinese = {"must": "一定", "could": "可能", "cannot": "不可能"}[mode]
                return say(f"Which option {mode} be true?", f"哪个选项{chinese}为真？")
            case s.AskCount(test):
                return say("Find N, where ", "求N：") + self._counted(
                    say("exactly N", "恰有N个"), test, False
                )
            case s.AskValue(label, term) if self._kind(label, label=True) == "attribute":
                owner = self.owner(self._term(term), label.text)
                return say(f"What is {owner}?", f"{owner}是什么？")
            case s.AskValue(label, term):
                asked = self._equal(term, label, True)
            case s.AskFormula(s.Fact(label)) if self._kind(label, label=True) == "one":
                return say(f"Which is the {label.text}?", f"{label.text}是哪一个？")
            case s.AskFormula(s.Fact(label)) if self._kind(label, label=True) != "fact":
                return self._question(s.AskFormula(s.Compare(s.Who(), "=", label)))
            case s.AskFormula(formula) if s.Who() in s.walk(formula):
                blank = self._filled(formula, "X")
                return say(f"Who is X, where {blank}?", f"{blank}，X是谁？")
            case s.AskFormula(formula):
                asked = self.formula(formula)
            case s.AskTable(labels) if labels:
                columns = say.all(label.text for label in labels)
                return say(f"What is the table of {columns}?", f"{columns}的对应关系是什么？")
            case _:
                return say("What is the whole table?", "完整的对应关系是什么？")
        return say(f"Is it so that {asked}?", f"{asked}，对吗？")

    def _filled(self, formula: s.Formula, name: str) -> str:
        self._blank = name
        return self.formula(formula)

    def _symbol(self, term: s.Node, *, label: bool = False) -> Symbol | None:
        with suppress(s.NotationError):  # a value that two sets share, which its scale tells apart
            return self._symbols.find(term, label=label) if isinstance(term, s.Name) else None
        return None

    def _kind(self, term: s.Node, *, label: bool = False) -> str:
        symbol = self._symbol(term, label=label)
        return symbol.kind if symbol else "entity"

    def _bare(self, term: s.Term) -> str:
        return term.text if isinstance(term, s.Name) else self._term(term)

    def _term(self, term: s.Term) -> str:
        """Whoever the term refers to."""
        say = self.say
        match term:
            case s.Who():
                return self._blank
            case s.Place(1):
                return say("the first", "第一个")
            case s.Place(-1):
                return say("the last", "最后一个")
            case s.Place(index):
                end = say("start", "正数") if index > 0 else say("end", "倒数")
                return say(f"number {abs(index)} from the {end}", f"{end}第{abs(index)}个")
            case s.Offset(base, amount):
                side = say("after", "之后") if amount > 0 else say("before", "之前")
                size, start = f"{abs(amount):f}", self._term(base)
                return say(f"the one {size} {side} {start}", f"{start}{side}第{size}个")
        symbol = self._symbol(term)
        if symbol and symbol.attribute:
            label = symbol.attribute.text
            return say(f"the one whose {label} is {term.text}", f"{label}是{term.text}的那个")
        return say(f"the {term.text}", term.text) if symbol and symbol.kind == "one" else term.text

    def _has(self, subject: str | None, label: str, value: str, holds: bool) -> str:
        verb = self.say(" is ", "是") if holds else self.say(" is not ", "不是")
        return self.owner(subject, label) + verb + value

    def _fact(self, label: str, holds: bool) -> str:
        return self.say(f"“{label}” is {str(holds).lower()}", f"“{label}”{'成立' if holds else '不成立'}")

    def _property(self, subject: str, label: str, holds: bool) -> str:
        """Labels are free, so one is used as an adjective or a verb only where that is plain."""
        no = "" if holds else "not "
        if self.say.language == "zh":
            return f"{subject}{'' if holds else '不'}符合“{label}”"
        if used := re.search(
            rf"\b(is|are|was|were|be|been)(?:n't| not)? (an? )?{re.escape(label)}\b", self._text
        ):
            return f"{subject} {'was' if used[1][0] == 'w' else 'is'} {no}{used[2] or ''}{label}"
        if re.fullmatch(r"[a-z]{2,}[^e]ed|won", label):
            return f"{subject} {label}" if holds else f"{subject} has not {label}"
        return f"“{label}” is {no}true of {subject}"

    def _equal(self, left: s.Term, right: s.Term, holds: bool) -> str:
        rank = ["entity", "value", "one", "property"]
        left, right = sorted((left, right), key=lambda term: rank.index(self._kind(term)))
        symbol = self._symbol(right)
        if symbol and symbol.kind == "property":
            return self._property(self._term(left), symbol.text, holds)
        if symbol and symbol.kind == "one":
            return self._has(None, symbol.text, self._term(left), holds)
        other = self._symbol(left)
        if symbol and symbol.attribute and symbol.unique and other and other.attribute and other.unique:
            pairs = [(other.attribute.text, other.text), (symbol.attribute.text, symbol.text)]
            first, (label, value) = sorted(pairs, key=lambda pair: pair[1][0].isdecimal())
            return self.link(*first, label, [value], holds)
        if symbol and symbol.attribute:
            return self._has(self._term(left), symbol.attribute.text, symbol.text, holds)
        return (
            self._term(left)
            + (self.say(" is ", "是") if holds else self.say(" is not ", "不是"))
            + self._term(right)
        )

    def _compare(self, left: s.Term, op: str, right: s.Term, by: s.Name | None) -> str:
        say, placed = self.say, any(isinstance(term, s.Place | s.Offset) for term in (left, right))
        if op in ("=", "!=") and not placed and not by:
            return self._equal(left, right, op == "=")
        scale = self._scale((left, right), by)
        if scale and Scale.of(scale).amounts and not _counts_places(left) and not _counts_places(right):
            english, chinese = _BY_SIZE[op]
            return self._amount(left, scale) + say(f" is {english}", chinese) + self._amount(right, scale)
        here, there = (self._bare(t) if self._on(t, scale) else self._term(t) for t in (left, right))
        if op in ("=", "!="):
            verb = say(" is ", "是") if op == "=" else say(" is not ", "不是")
            told = here + verb + there
        else:
            english, chinese = _BY_PLACE[op]
            told = say(f"{here} {english} {there}", here + chinese.format(there))
        return told + self._by(s.Name(scale.text) if scale else by)

    def _scale(self, terms: Sequence[s.Term], by: s.Name | None) -> Symbol | None:
        if by:
            return self._symbol(by, label=True)
        sets = self._symbols.sets
        ordered = [x for x in sets if x.declaration and x.declaration.kind in ("order", "circle")]
        named = [self._symbol(node) for term in terms for node in s.walk(term)]
        subjects = {subject.text for subject in self._symbols.subjects}
        ones = [
            x for x in named if x and x.kind == "one" and not (ordered and subjects.issuperset(x.holders))
        ]
        return next(iter([*ones, *ordered]), None)

    def _on(self, term: s.Term, scale: Symbol | None) -> bool:
        """Whether the term is a value of the scale, and not someone who has one."""
        if not (scale and isinstance(term, s.Name)):
            return False
        return not self._symbol(term) or self._symbol(s.Name(term.text, scale.text)) is not None

    def _amount(self, term: s.Term, scale: Symbol) -> str:
        if isinstance(term, s.Offset):
            sign = self.say(" plus ", "加") if term.amount > 0 else self.say(" minus ", "减")
            return f"{self._amount(term.base, scale)}{sign}{abs(term.amount):f}"
        if self._on(term, scale) or (scale.kind == "one" and isinstance(term, s.Who)):
            return self._bare(term)
        return self._term(term) if self._symbol(term) is scale else self.owner(self._term(term), scale.text)

    def _by(self, label: s.Name | None) -> str:
        return self.say(f" by {label.text}", f"（按{label.text}）") if label else ""

    def _relation(self, node: s.Relation, holds: bool) -> str:
        say, names = self.say, [self._term(term) for term in node.terms]
        if node.kind in ("same", "differ"):
            listed, same = say.all(names), holds == (node.kind == "same")
            if node.by is None:
                return listed + (
                    say(" are the same", "是同一个") if same else say(" are different", "互不相同")
                )
            how = say("are alike", "相同") if same else say("differ", "互不相同")
            return say(f"{listed} {how} in {node.by.text}", f"{listed}的{node.by.text}{how}")
        others, no = say.all(names[1:]), "" if holds else say("not ", "不")
        chinese = {"next to": "与{}相邻", "opposite": "在{}的对面", "between": "在{}之间"}[node.kind].format(
            others
        )
        return say(f"{names[0]} is {no}{node.kind} {others}", names[0] + no + chinese) + self._by(node.by)

    def _quantity(self, quantity: s.Quantity) -> str:
        if quantity.number is None:
            return self.say("none" if quantity.kind == "no" else quantity.kind, _QUANTITIES[quantity.kind])
        return self.say(
            f"{quantity.kind} {quantity.number}", f"{_QUANTITIES[quantity.kind]}{quantity.number}个"
        )

    def _truthful(self, term: s.Term, truth: s.Truth, holds: bool) -> str:
        say, speaker = self.say, self._term(term)
        if speaker.isdecimal():
            return say(f"statement {speaker} ", f"第{speaker}句") + self._is(truth.value == holds, True)
        if truth.quantity:
            return f"{speaker}{say(' ', '')}{self._speech(truth, True)}"
        if holds or sum(claim.speaker == speaker for claim in self.problem.claims) == 1:
            return f"{speaker}{say(' ', '')}{self._speech(s.Truth(truth.value == holds), True)}"
        return self._denied(self._truthful(term, truth, True))

    def _is(self, value: bool, singular: bool) -> str:
        return self.say(f"{'is' if singular else 'are'} {str(value).lower()}", "为真" if value else "为假")

    def _speech(self, truth: s.Truth, singular: bool) -> str:
        say, ending = self.say, "s" if singular else ""
        if truth.quantity is None or truth.quantity.kind == "all":
            only = truth.quantity is not None
            if truth.value:
                return say(f"tell{ending} {'only ' * only}the truth", "说的都是真话" if only else "说真话")
            return say(f"{'always ' * only}lie{ending}", "说的都是假话" if only else "说假话")
        count, value = self._quantity(truth.quantity), str(truth.value).lower()
        if truth.quantity.kind == "no":
            count = say("no", count)
        noun = "statement" if truth.quantity.number == 1 else "statements"
        return say(f"make{ending} {count} {value} {noun}", f"的话中{count}{self._is(truth.value, True)}")

    def _counted(self, count: str, test: s.Test, singular: bool) -> str:
        say, target = self.say, test.target
        spoken = isinstance(target, s.Truth)
        every = count == self._quantity(s.Quantity("all"))
        match test.group:
            case s.Listed(terms):
                group = say.all(map(self._term, terms))
            case s.Having(name, negated):
                symbol, no = self._symbol(name), say("not ", "不") if negated else ""
                if symbol and symbol.attribute:
                    label = symbol.attribute.text
                    group = say(f"those whose {label} is {no}{name.text}", f"{label}{no}是{name.text}者")
                else:
                    group = say(f"those who are {no}“{name.text}”", f"{no}符合“{name.text}”者")
            case None if isinstance(target, s.Truth) and target.quantity is None:
                verb = self._is(target.value != test.negated, singular)
                return say(f"{count} of the statements {verb}", f"这些话中{count}{verb}")
            case _:
                group = say("the speakers", "说话者") if spoken or test.group else say("them", "他们")
        members = say(f"{count} of {group}", f"{group}中{count}")
        if every:
            members, singular = say(f"each of {group}", f"{group}每一个"), True
        if isinstance(target, s.Truth):
            no = say("does not " if singular else "do not ", "并非") if test.negated else ""
            return members + say(" ", "") + no + self._speech(target, singular and not no)
        symbol = self._symbol(target)
        if symbol and symbol.attribute:
            label, no = symbol.attribute.text, say("not ", "不") if test.negated else ""
            return say(
                f"for {members}, the {label} is {no}{target.text}", f"{members}的{label}{no}是{target.text}"
            )
        no = say("not ", "不") if test.negated else ""
        return say(f"“{target.text}” is {no}true of {members}", f"{members}{no}符合“{target.text}”")

    def _part(self, node: s.Formula) -> str:
        text = self.formula(node)
        return self.say.aside(text).strip() if isinstance(node, s.Junction | s.Conditional) else text

    def _denied(self, text: str) -> str:
        return self.say(f"it is not so that ({text})", f"并非（{text}）")


def _counts_places(term: s.Term) -> bool:
    return any(isinstance(n, s.Place) or (isinstance(n, s.Offset) and n.steps) for n in s.walk(term))
