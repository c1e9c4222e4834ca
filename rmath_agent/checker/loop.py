"""The paper's loop, run to the end: every Class C candidate is tested against A, then against B."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Literal

from rmath_agent.checker.oracle import Holding, Oracle
from rmath_agent.checker.verdict import Candidate, Decided, QuestionResult, Verdict
from rmath_agent.checker.worlds import table_of, world_of
from rmath_agent.logic.circuit import Lit
from rmath_agent.logic.limits import LISTED_ANSWERS
from rmath_agent.logic.problem import Problem, Question

Fit = tuple[str, Holding]


def decide(problem: Problem, oracle: Oracle | None = None) -> Verdict:
    loop = Loop(problem, oracle)
    return Verdict(
        questions=[loop.answer(question) for question in problem.questions], conflict=loop.conflict()
    )


class Loop:
    def __init__(self, problem: Problem, oracle: Oracle | None = None) -> None:
        self.problem = problem
        self.circuit = problem.circuit
        self.oracle = oracle or Oracle(problem.circuit, (rule.lit for rule in problem.background))
        self.class_a = [clue.lit for clue in problem.class_a]
        self.class_b = [clue.lit for clue in problem.class_b]
        self.clues = self.class_a + self.class_b
        first = self.oracle.world(self.clues)
        self.seen = [] if first is None else [first]
        """Worlds that satisfy every clue. Empty when the clues clash."""

    def conflict(self) -> list[int]:
        if self.seen:
            return []
        lines = {clue.lit: clue.line for clue in reversed(self.problem.clues)}
        return sorted(lines[lit] for lit in self.oracle.core([clue.lit for clue in self.problem.clues]))

    def witness(self, lit: Lit) -> Holding | None:
        """A world that satisfies every clue and this literal."""
        if not self.seen:
            return None
        world = next((world for world in self.seen if lit in world), None)  # misses gates newer than it
        if world is None and (world := self.oracle.world([*self.clues, lit])):
            self.seen = [*self.seen[:LISTED_ANSWERS], world]
        return world

    def answer(self, question: Question) -> QuestionResult:
        if question.kind in ("must", "could", "cannot"):
            return self._choose(question)
        fits: list[Fit] = []
        candidates: list[Candidate] = []
        if question.kind == "table":
            lits = [lit for cell in self.problem.cells_for(question) for _, lit in cell.choices]
            others = self.distinct(lits, [])
        else:
            # Step 2: this candidate is true and the rest are false.
            lits = [lit for _, lit in question.candidates]
            alone = self.circuit.exactly(lits, 1)
            for text, lit in question.candidates:
                world = self._test(text, self.circuit.both(lit, alone), candidates)
                fits += [(text, world)] if world else []
            others = self.distinct(lits, [-alone])
        found = islice(others, max(0, LISTED_ANSWERS + 1 - len(fits)))
        for text, world in sorted((self._describe(question, world), world) for world in found):
            fits.append((text, world))
            candidates.append(Candidate(answer=text, fits=True, step=9))
        return self._result(question, fits, candidates, len(fits) == 1)

    def _test(self, text: str, lit: Lit, record: list[Candidate]) -> Holding | None:
        """Steps 3 to 9 for one candidate. Z3 stands in for the walk over Class B's combinations."""
        world = self.witness(lit)
        step: Literal[3, 5, 6, 7, 9] = 9
        if world is None:
            survives_a = bool(self.class_b) and self.oracle.consistent([*self.class_a, lit])
            step = self._step_in_b if survives_a else 3
        record.append(Candidate(answer=text, fits=world is not None, step=step))
        return world

    @cached_property
    def _step_in_b(self) -> Literal[5, 6, 7]:
        """The furthest step that any Class B hypothesis reaches, for a candidate that falls."""
        if self.seen:
            return 7
        return 6 if self.oracle.consistent(self.class_b) else 5

    def distinct(self, lits: list[Lit], given: list[Lit]) -> Iterator[Holding]:
        """Worlds that differ from one another in these literals."""
        given = list(given)
        world = self.witness(self.circuit.all(given))
        while world:
            yield world
            given.append(-self.circuit.all(lit if lit in world else -lit for lit in lits))
            world = self.oracle.world([*self.clues, *given])

    def _describe(self, question: Question, world: Holding) -> str:
        if question.kind == "table":
            return "\n".join(" | ".join(row) for row in table_of(self.problem, question, world))
        holding = [text for text, lit in question.candidates if lit in world]
        return ", ".join(holding) or ("nobody" if question.kind == "who" else "none")

    def _choose(self, question: Question) -> QuestionResult:
        """Multiple choice: one option must hold in every world, in some world, or in none."""
        sign = -1 if question.kind == "cannot" else 1
        candidates: list[Candidate] = []
        tested = [
            (text, sign * lit, self._test(text, sign * lit, candidates)) for text, lit in question.candidates
        ]
        possible = [(text, lit, world) for text, lit, world in tested if world]
        proved = [
            (text, world)
            for text, lit, world in possible
            if question.kind == "could" or not self.witness(-lit)
        ]
        result = self._result(
            question, proved or [(t, w) for t, _, w in possible], candidates, len(proved) == 1
        )
        if self.seen and not proved:
            result.note = (
                "No option is certain." if possible else "The clues agree, but they rule out every option."
            )
        return result

    def _result(
        self, question: Question, fits: list[Fit], candidates: list[Candidate], solved: bool
    ) -> QuestionResult:
        status: Decided = "solved" if solved else "ambiguous" if fits else "contradictory"
        listed = fits[:LISTED_ANSWERS]
        return QuestionResult(
            line=question.line,
            status=status,
            answer=fits[0][0] if solved else None,
            answers=[text for text, _ in listed],
            worlds=[world_of(self.problem, question, world) for _, world in listed],
            candidates=candidates,
            table=table_of(self.problem, question, fits[0][1])
            if solved and question.kind == "table"
            else None,
            truncated=len(fits) > LISTED_ANSWERS,
        )
