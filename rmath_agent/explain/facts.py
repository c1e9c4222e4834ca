"""What a proof may conclude: the marks on a solver's paper grid, and the rules for filling that grid in."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, product
from math import comb

from rmath_agent.explain.model import CandidateFact, EntryFact, Fact, LinkFact, StatementFact
from rmath_agent.logic import syntax as s
from rmath_agent.logic.circuit import Lit
from rmath_agent.logic.problem import Cell, Problem, Question

MOST_TRIANGLES = 20_000
"""Beyond this many triples of values, the grid has no marks that link one value to another."""

MOST_SUBSETS = 200
"""Beyond this many ways to fill a value of a sized set, counting its holders is left to the solver."""

Clause = tuple[Lit, ...]
Column = dict[str, list[Lit]]
"""For each value of an attribute, whether each subject has it."""


class Facts:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.meaning: dict[Lit, Fact] = {}
        self.rules: dict[Lit, list[Clause]] = defaultdict(list)
        """Clauses that the declarations imply, under each literal that falsifies one of their parts."""
        self._groups: dict[Lit, list[Sequence[Lit]]] = defaultdict(list)
        self._other: dict[Lit, Lit] = {}
        for cell in problem.cells:
            self._add_cell(cell)
        for claim in problem.claims:
            self._add(claim.truth, StatementFact(line=claim.constraint.line, holds=True))
        self._add_columns()

    def add_goal(self, question: Question, answer: str, lit: Lit, holds: bool) -> Lit:
        """Make a candidate something that a proof can conclude, and return the literal to prove."""
        if question.options and lit in self.meaning:
            # A gate of its own that means the same, so that the proof ends by naming the option.
            lit = self.problem.circuit.at_least([lit] * 3, 2)
        self._add(lit, CandidateFact(line=question.line, answer=answer, holds=True))
        return lit if holds else -lit

    def is_positive(self, lit: Lit) -> bool:
        """Whether it says what is so, where a negative fact only crosses one value off."""
        fact = self.meaning[lit]
        return fact.holds or isinstance(fact, StatementFact | CandidateFact)

    def opposite(self, lit: Lit) -> Lit:
        """Its negation, which in a cell with two values is the other value."""
        return self._other.get(lit, -lit)

    def worth_stating(self, *, candidates: bool) -> list[Lit]:
        """Nobody says "not a knight" where "a knave" means the same."""
        return [
            lit
            for lit, fact in self.meaning.items()
            if -lit not in self._other and (candidates or not isinstance(fact, CandidateFact))
        ]

    def rivals(self, lit: Lit) -> Iterable[Lit]:
        """The facts that cannot hold together with this one, since they share a row or a column."""
        return (other for group in self._groups.get(lit, ()) for other in group if other != lit)

    def _add(self, lit: Lit, fact: Fact) -> None:
        self.meaning.setdefault(lit, fact)
        self.meaning.setdefault(-lit, fact.model_copy(update={"holds": False}))

    def _add_cell(self, cell: Cell) -> None:
        for value, lit in cell.choices:
            self.meaning[lit] = EntryFact(subject=cell.subject, label=cell.label, value=value, holds=True)
            self._add(lit, self.meaning[lit])
        if not cell.yes_no:
            lits = [lit for _, lit in cell.choices]
            self._add_group(lits, full=True)
            if len(lits) == 2:
                self._other.update(zip(lits, reversed(lits), strict=True))

    def _add_group(self, lits: Sequence[Lit], *, full: bool) -> None:
        """At most one of the literals holds, and in a full group exactly one."""
        for lit in lits:
            self._groups[lit].append(lits)
        if full:
            self._add_rule(tuple(lits))

    def _add_rule(self, clause: Clause) -> None:
        for lit in clause:
            self.rules[-lit].append(clause)

    def _add_quota(self, holders: Sequence[Lit], size: int, *, full: bool) -> None:
        """At most this many of the literals hold, and in a full set exactly this many."""
        if size == 1:
            self._add_group(holders, full=full)
        elif max(comb(len(holders), size + 1), comb(len(holders), size - 1)) <= MOST_SUBSETS:
            for too_many in combinations(holders, size + 1):
                self._add_rule(tuple(-lit for lit in too_many))
            for enough in combinations(holders, len(holders) - size + 1) if full else ():
                self._add_rule(enough)

    def _add_columns(self) -> None:
        """Ordered sets go last, so that a link reads as "Oslo goes with place 2"."""
        declared = (line.body for line in self.problem.reading if isinstance(line.body, s.Declaration))
        counted = [body for body in declared if body.kind in ("match", "order", "circle")]
        columns: dict[str, Column] = {}
        for body in sorted(counted, key=lambda found: found.kind != "match"):
            cells = [cell for cell in self.problem.cells if cell.label == body.label]
            column = {value: [cell.choices[at][1] for cell in cells] for at, value in enumerate(body.members)}
            for holders, size in zip(column.values(), body.sizes, strict=True):
                self._add_quota(holders, size, full=sum(body.sizes) == len(cells))
            if max(body.sizes) == 1:
                columns[cells[0].label] = column
        widest = max(map(len, columns.values()), default=0)
        count = len(columns)
        if widest**3 * (count + 1) * count * (count - 1) // 6 <= MOST_TRIANGLES:
            self._add_links(columns)

    def _add_links(self, columns: dict[str, Column]) -> None:
        circuit = self.problem.circuit
        links: dict[tuple[str, str, str, str], Lit] = {}
        for one, other in combinations(columns, 2):
            for (a, has_a), (b, has_b) in product(columns[one].items(), columns[other].items()):
                link = links[one, a, other, b] = circuit.any(map(circuit.both, has_a, has_b))
                self._add(link, LinkFact(label=one, value=a, other_label=other, other_value=b, holds=True))
                for pair in zip(has_a, has_b, strict=True):
                    self._add_triangle(link, *pair)
            for a in columns[one]:
                self._add_group(
                    [links[one, a, other, b] for b in columns[other]], full=_is_full(columns[one])
                )
            for b in columns[other]:
                self._add_group(
                    [links[one, a, other, b] for a in columns[one]], full=_is_full(columns[other])
                )
        for x, y, z in combinations(columns, 3):
            for a, b, c in product(columns[x], columns[y], columns[z]):
                self._add_triangle(links[x, a, y, b], links[y, b, z, c], links[x, a, z, c])

    def _add_triangle(self, one: Lit, two: Lit, three: Lit) -> None:
        """Any two of the three give the third."""
        for clause in ((-one, -two, three), (-one, two, -three), (one, -two, -three)):
            self._add_rule(clause)


def _is_full(column: Column) -> bool:
    return all(len(holders) == len(column) for holders in column.values())
