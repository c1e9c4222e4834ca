"""The paper's nine steps, worked through in words for a puzzle's first question.

Every remark comes from a query to the checker. Unlike the paper, the walk goes on after the first candidate
that fits, since a second one may fit too.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from rmath_agent.checker.loop import Loop
from rmath_agent.checker.verdict import QuestionResult
from rmath_agent.explain.effort import TRACE, MeteredOracle
from rmath_agent.explain.language import Language
from rmath_agent.explain.words import Words
from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import Lit
from rmath_agent.logic.limits import LISTED_ANSWERS
from rmath_agent.logic.problem import Problem

WALKED = 8
"""The most combinations of Class B truth values that are walked one by one."""

Combination = tuple[Lit, ...]


def nine_steps(problem: Problem, lang: Language) -> str:
    """The last line is "Answer: " and the checker's answer, or says that several answers fit, or none.

    Raises SolverError for a puzzle whose trace would take too long.
    """
    return "\n".join(_Trace(problem, lang).lines())


class _Trace:
    def __init__(self, problem: Problem, language: Language) -> None:
        self.problem, self.question = problem, problem.questions[0]
        self.words = Words(problem, language)
        self.say = self.words.say
        self.loop = Loop(problem)
        self.oracle = MeteredOracle(problem, TRACE)
        self.claims = [claim for claim in problem.claims if claim.settled is None]
        said = [claim.constraint for claim in self.claims]
        self.rules = [rule for rule in problem.class_b if rule not in said]
        self.classes = {"A": list(problem.class_a), "B": said, "R": self.rules}
        self.names = {
            clue.lit: f"{letter}{number}"
            for letter, clues in self.classes.items()
            for number, clue in enumerate(clues, 1)
        }
        self.combinations = self._combinations()
        self.walked = False
        """Steps 5 and 6 do not depend on the candidate, so what they rule out is not walked again."""

    def lines(self) -> Iterator[str]:
        result = self.loop.answer(self.question)
        yield from self._input()
        if self.question.kind == "table":
            yield from self._entries()
        elif self.question.options:
            yield from self._options()
        else:
            yield from self._candidates()
        yield from self._output(result)

    def _step(self, number: int | str, text: str) -> str:
        noun = "Step" if isinstance(number, int) else "Steps"
        return self.say(f"{noun} {number}. ", f"第{number}步：") + text

    def _input(self) -> Iterator[str]:
        say, words = self.say, self.words
        yield self._step(1, say("List the propositions.", "列出命题。"))
        reading = enumerate(self.problem.reading, 1)
        sets = [words.line(number) for number, line in reading if isinstance(line.body, s.Declaration)]
        yield say("Set-up: ", "设定：") + say.semicolon.join(sets) + say(".", "。")
        headings = {
            "A": say("Class A (known):", "A类（已知）："),
            "B": say("Class B (uncertain):", "B类（真假待定）："),
            "R": say("Rules for Class B:", "B类的规则："),
        }
        for letter, clues in self.classes.items():
            if clues or letter != "R":
                yield headings[letter] + ("" if clues else say(" none.", "无。"))
            yield from (f"{letter}{n}. {say.sentence(words.line(c.line))}" for n, c in enumerate(clues, 1))
        heading = say("Class C (candidates):", "C类（候选答案）：")
        if self.question.kind == "table":
            heading += say(" each value of each entry in the table.", "表中每一项的每个取值。")
        yield heading
        for number, (answer, _) in enumerate(self.question.candidates, 1):
            label = say(f"Option {answer}: ", f"选项{answer}：") if self.question.options else ""
            yield f"C{number}. {label}{say.sentence(words.candidate(self.question, answer))}"

    def _candidates(self) -> Iterator[str]:
        say, circuit = self.say, self.problem.circuit
        lits = [lit for _, lit in self.question.candidates]
        alone = circuit.exactly(lits, 1)
        for number, lit in enumerate(lits, 1):
            yield self._step(2, say(f"Assume C{number} alone is true.", f"假设只有C{number}为真。"))
            yield from self._test(circuit.both(lit, alone))
        if not self.oracle.consistent([-alone]):
            return
        others = list(islice(self.loop.distinct(lits, [-alone]), LISTED_ANSWERS + 1))
        for world in others[:LISTED_ANSWERS]:
            true = say.all(f"C{number}" for number, lit in enumerate(lits, 1) if lit in world)
            assumed = say(f"Assume just {true} are true.", f"假设只有{true}为真。")
            yield self._step(
                2, assumed if true else say("Assume no candidate is true.", "假设C类命题都为假。")
            )
            yield from self._test(circuit.all(lit if lit in world else -lit for lit in lits))
        if len(others) <= LISTED_ANSWERS:
            yield say(
                "Every other choice of true candidates ends in a contradiction.",
                "C类的其他真假组合都导致矛盾。",
            )

    def _options(self) -> Iterator[str]:
        say, must = self.say, self.question.kind == "must"
        for number, (_, lit) in enumerate(self.question.candidates, 1):
            name, tested = f"C{number}", -lit if must else lit
            value = say("false", "假") if must else say("true", "真")
            yield self._step(2, say(f"Assume {name} is {value}.", f"假设{name}为{value}。"))
            yield from self._test(tested)
            if self.loop.witness(tested):
                yield say(f"So {name} could be {value}.", f"所以{name}可能为{value}。")
            else:
                yield say(f"So {name} cannot be {value}.", f"所以{name}不可能为{value}。")

    def _entries(self) -> Iterator[str]:
        say = self.say
        yield self._step("2-8", say("Assume each value in turn.", "依次假设每个取值。"))
        for cell in self.problem.cells_for(self.question):
            outcomes = [
                value + say(" ", "") + (self._clash(self.loop.clues, [lit]) or say("fits", "不矛盾"))
                for value, lit in cell.choices
            ]
            head = self.words.owner(cell.subject, cell.label)
            yield say.sentence(head + say.colon + say.semicolon.join(outcomes))

    def _test(self, assumed: Lit) -> Iterator[str]:
        """Steps 3 to 8."""
        say = self.say
        if clash := self._clash(self.loop.class_a, [assumed]):
            yield self._step(3, say(f"This {clash}. Reject it.", f"这{clash}，排除。"))
            return
        if self.problem.class_a or not self.claims:
            yield self._step(3, say("This agrees with Class A.", "这与A类不矛盾。"))
        if not self.claims:
            return
        if self.combinations is None:
            yield from self._summary(assumed)
        else:
            yield from self._walk(self.combinations, assumed)

    def _walk(self, combinations: list[Combination], assumed: Lit) -> Iterator[str]:
        say, count = self.say, len(combinations)
        lead = say("Combinations left for Class B", "B类剩余的真假组合")
        if not self.walked:
            lead = say("Combinations that the rules allow for Class B", "规则允许的B类真假组合")
        yield self._step(4, say.sentence(f"{lead}{say.colon}{count}"))
        self.walked, fits = True, False
        for combination in list(combinations):
            if clash := self._clash(self.loop.class_b, combination, among=True):
                outcome = self._step(5, clash)
            elif clash := self._clash(self.loop.class_a, [*self.loop.class_b, *combination]):
                outcome = self._step(6, say(f"This {clash}", f"这{clash}"))
            elif self.oracle.consistent([*self.loop.clues, *combination, assumed]):
                outcome, fits = self._step("5-7", say("No contradiction", "没有矛盾")), True
            else:
                blamed = self._clash(self.loop.clues, [*combination, assumed])
                outcome = self._step(7, say(f"The assumption then {blamed}", f"此时假设{blamed}"))
            if clash:
                combinations.remove(combination)
            yield "- " + say.paragraph([say.sentence(self._values(combination)), say.sentence(outcome)])
        yield self._closing(fits)

    def _summary(self, assumed: Lit) -> Iterator[str]:
        say = self.say
        if not self.walked:
            many = say(
                f"Class B has over {WALKED} combinations: take them together.", "B类的组合较多，合并检验。"
            )
            yield self._step(4, many)
        self.walked = True
        if world := self.oracle.world([*self.loop.clues, assumed]):
            values = self._values(tuple(c.truth if c.truth in world else -c.truth for c in self.claims))
            yield self._step("5-7", say(f"No contradiction with {values}.", f"{values}时没有矛盾。"))
        else:
            clash = self._clash(self.loop.clues, [assumed])
            yield self._step("5-7", say(f"In each combination this {clash}.", f"在每种组合下，这都{clash}。"))
        yield self._closing(world is not None)

    def _closing(self, fits: bool) -> str:
        if fits:
            return self._step(8, self.say("The assumption fits.", "假设可以成立。"))
        return self._step(8, self.say("No combination works. Reject it.", "所有组合都矛盾，排除。"))

    def _combinations(self) -> list[Combination] | None:
        """The truth values that the rules allow, whatever the statements say. None when they are many."""
        given = [rule.lit for rule in self.rules]
        found: list[Combination] = []
        while self.claims and (world := self.oracle.world(given)):
            found.append(tuple(c.truth if c.truth in world else -c.truth for c in self.claims))
            if len(found) > WALKED:
                return None
            given.append(-self.problem.circuit.all(found[-1]))
        return sorted(found, key=lambda combination: [lit < 0 for lit in combination])

    def _values(self, combination: Combination) -> str:
        say, parts = self.say, []
        for value, word in ((True, say(" true", "为真")), (False, say(" false", "为假"))):
            if names := [f"B{n}" for n, lit in enumerate(combination, 1) if (lit > 0) == value]:
                parts.append(say.series(names) + word)
        return say.semicolon.join(parts)

    def _clash(self, clues: Sequence[Lit], given: Sequence[Lit], *, among: bool = False) -> str | None:
        """Which of the clues the given literals contradict, if any."""
        if self.oracle.consistent([*clues, *given]):
            return None
        say = self.say
        names = sorted((self.names[lit] for lit in self.oracle.core(clues, given)), key=_by_class)
        listed = say.all(names) or say("the set-up", "设定")
        if among:
            return say(f"These values are impossible for {listed}", f"{listed}不可能这样取值")
        return say(f"contradicts {listed}", f"与{listed}矛盾")

    def _output(self, result: QuestionResult) -> Iterator[str]:
        say = self.say
        answers = [answer.replace("\n", "; ") for answer in result.answers]
        if result.status == "solved":
            yield self._step(9, say("Exactly one answer is left.", "只剩一个答案。"))
            yield f"Answer: {answers[0]}"
        elif result.status == "contradictory":
            yield self._step(9, say("No candidate is left.", "没有剩下的候选答案。"))
            yield say("No answer fits.", "没有符合条件的答案。")
        elif result.note:
            yield self._step(9, say("No option is proved.", "没有哪个选项得到证明。"))
            yield say("No answer is certain. Still open: ", "没有确定的答案。尚有可能：") + " / ".join(
                answers
            )
        else:
            yield self._step(9, say("More than one answer is left.", "剩下不止一个答案。"))
            listed = " / ".join([*answers, *["..."] * result.truncated])
            yield say("Several answers fit: ", "多个答案都符合：") + listed


def _by_class(name: str) -> tuple[str, int]:
    return name[0], int(name[1:])
