"""Help for puzzle setters. Each suggestion is confirmed by deciding the changed reading afresh."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from rmath_agent.checker.loop import decide
from rmath_agent.checker.oracle import Holding
from rmath_agent.checker.verdict import QuestionResult, Verdict
from rmath_agent.explain.effort import ADVICE, MeteredOracle
from rmath_agent.explain.model import Mend, Quoted, Settlement
from rmath_agent.explain.quoting import Quoter
from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import Lit
from rmath_agent.logic.expand import expand
from rmath_agent.logic.printer import show
from rmath_agent.logic.problem import Problem, Question
from rmath_agent.logic.symbols import fold

CLUES_TRIED = 6
_DECISION, _DECIDED_TERM = 50_000, 30


class Setter:
    def __init__(self, problem: Problem, verdict: Verdict, quoter: Quoter) -> None:
        self.problem, self.verdict, self.quoter = problem, verdict, quoter
        self.oracle = MeteredOracle(problem, ADVICE)
        self.clues = [clue.lit for clue in problem.clues]
        self.oracle.consistent(self.clues)
        self.price = _DECISION + _DECIDED_TERM * problem.circuit.size + 3 * self.oracle.solver_work()
        """Of deciding a changed reading, which happens outside the metered oracle."""
        # Removing a statement changes what the rules count, and removing a rule what someone would say.
        nodes = (node for line in problem.reading for node in s.walk(line.body))
        entangled = any(isinstance(node, s.WouldSay) for node in nodes)
        said = {claim.constraint.line for claim in problem.claims}
        self.plain = set() if entangled else {clue.line for clue in problem.clues} - said
        """Lines whose removal only takes their own literal away, so that one query can rule them out."""

    def mends(self) -> list[Mend]:
        found = []
        for clue in self.problem.clues:
            if clue.line in self.plain and not self.oracle.consistent(self._others(clue.line)):
                continue
            if (verdict := self._without(clue.line)) and not verdict.conflict:
                first, text = verdict.questions[0], self.quoter.quote(clue.line, exact=True)
                found.append(Mend(line=clue.line, text=text, status=first.status, answer=first.answer))
        return found

    def unneeded(self) -> list[Quoted]:
        world = self.oracle.world(self.clues) or set()
        direct = [question for question in self.problem.questions if not question.options]
        answered = self.problem.circuit.all([self._outcome(question, world) for question in direct])
        answers = [question.answer for question in self.verdict.questions]
        found = []
        for clue in self.problem.clues:
            if clue.line in self.plain and self.oracle.consistent([*self._others(clue.line), -answered]):
                continue
            verdict = self._without(clue.line)
            if verdict and [question.answer for question in verdict.questions] == answers:
                found.append(Quoted(line=clue.line, text=self.quoter.quote(clue.line, exact=True)))
        return found

    def settlements(self) -> list[Settlement]:
        found: list[Settlement] = []
        for index, result in enumerate(self.verdict.questions):
            if result.status == "ambiguous":
                found += [*islice(self._by_distinctness(index), 1), *islice(self._by_clue(index), 1)]
        return found

    def _others(self, line: int) -> list[Lit]:
        return [clue.lit for clue in self.problem.clues if clue.line != line]

    def _without(self, line: int) -> Verdict | None:
        return self._decide(self.problem.reading[: line - 1] + self.problem.reading[line:])

    def _decide(self, reading: Sequence[s.Line]) -> Verdict | None:
        """None where the changed reading makes no sense, as when a clue names a speaker who is gone."""
        self.oracle.charge(self.price)
        try:
            return decide(expand(tuple(reading)))
        except s.NotationError:
            return None

    def _solved(self, index: int, reading: Sequence[s.Line]) -> QuestionResult | None:
        verdict = self._decide(reading)
        return verdict.questions[index] if verdict and verdict.questions[index].status == "solved" else None

    def _outcome(self, question: Question, world: Holding) -> Lit:
        """The literal that says the question is answered as it is in this world."""
        cells = [choice for cell in self.problem.cells_for(question) for choice in cell.choices]
        lits = [lit for _, lit in (cells if question.kind == "table" else question.candidates)]
        return self.problem.circuit.all(lit if lit in world else -lit for lit in lits)

    def _by_distinctness(self, index: int) -> Iterator[Settlement]:
        say, reading = self.quoter.say, self.problem.reading
        bodies = (line.body for line in reading)
        loose = [body for body in bodies if isinstance(body, s.Declaration) and body.kind == "each"]
        for chosen in [[body] for body in loose] + [loose] * (len(loose) > 1):
            strict: dict[s.Body, s.Body] = {body: replace(body, kind="match") for body in chosen}
            changed = [replace(line, body=strict.get(line.body, line.body)) for line in reading]
            if solved := self._solved(index, changed):
                labels = say.any(body.label for body in chosen)
                text = say(f"Say that no two have the same {labels}.", f"说明各自的{labels}互不相同。")
                yield Settlement(
                    question=solved.line,
                    kind="distinct",
                    text=text,
                    notation=list(map(show, strict.values())),
                    answer=solved.answer or "",
                )

    def _by_clue(self, index: int) -> Iterator[Settlement]:
        say, formulas = self.quoter.say, self._possible_clues()
        for lits in islice(self._promising(self.problem.questions[index], list(formulas)), CLUES_TRIED):
            added = [formulas[lit] for lit in lits]
            if solved := self._solved(index, [*self.problem.reading, *(s.Line(s.Clue(f)) for f in added)]):
                told = say.clauses(map(self.quoter.words.formula, added))
                yield Settlement(
                    question=solved.line,
                    kind="clue",
                    text=say(f"Add the clue that {told}.", f"增加线索：{told}。"),
                    notation=list(map(show, added)),
                    answer=solved.answer or "",
                )

    def _promising(self, question: Question, lits: list[Lit]) -> Iterator[list[Lit]]:
        """Small sets of facts that fix the answer. Single ones that do not give it away come first."""
        targets: list[tuple[Holding, Lit]] = []
        given = list(self.clues)
        while len(targets) < CLUES_TRIED and (world := self.oracle.world(given)):
            targets.append((world, self._outcome(question, world)))
            given.append(-targets[-1][1])
        if question.kind in ("must", "cannot"):
            sign = 1 if question.kind == "must" else -1
            wanted = [sign * lit for _, lit in question.candidates]
            targets = [
                (found, lit) for lit in wanted if (found := self.oracle.world([*self.clues, lit]))
            ] + targets
        asked = {lit for _, lit in question.candidates}
        for lit in sorted(lits, key=lambda lit: (lit in asked, -lit in asked, lit > 0)):
            for world, outcome in targets:
                if lit in world and not self.oracle.consistent([*self.clues, lit, -outcome]):
                    yield [lit]
                    break
        for world, outcome in targets:
            true = [lit for cell in self.problem.cells for _, lit in cell.choices if lit in world]
            true += [
                lit
                for claim in self.problem.claims
                for lit in (claim.truth, -claim.truth)
                if lit in world and lit in lits
            ]
            if not self.oracle.consistent([*self.clues, *true, -outcome]):
                yield self.oracle.core(true, [*self.clues, -outcome])

    def _possible_clues(self) -> dict[Lit, s.Formula]:
        """Clues that give one entry of the table or cross one value off, or say whether a speaker lies."""
        cells = self.problem.cells
        names = {(cell.label, value) for cell in cells if not cell.yes_no for value, _ in cell.choices}
        names |= {("", name) for cell in cells for name in (cell.subject, cell.label) if name}
        uses = Counter(fold(name) for _, name in names)
        found: dict[Lit, s.Formula] = {}
        for cell in cells:
            label = s.Name(cell.label)
            for value, lit in cell.choices[:1] if cell.yes_no else cell.choices:
                if cell.yes_no and cell.subject is None:
                    found[lit], found[-lit] = s.Fact(label), s.Not(s.Fact(label))
                    continue
                name = s.Name(value, cell.label if cell.subject and uses[fold(value)] > 1 else None)
                left = s.Name(cell.subject) if cell.subject else label
                right = label if cell.yes_no else name
                found[lit], found[-lit] = s.Compare(left, "=", right), s.Compare(left, "!=", right)
        speakers = Counter(claim.speaker for claim in self.problem.claims)
        for claim in self.problem.claims:
            if claim.speaker and speakers[claim.speaker] == 1:
                for value_, lit in ((True, claim.truth), (False, -claim.truth)):
                    found[lit] = s.Compare(s.Name(claim.speaker), "=", s.Truth(value_))
        return found
