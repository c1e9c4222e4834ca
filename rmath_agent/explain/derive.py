"""Finding a proof: a greedy sequence of minimal cores, easiest first, cut down to what the goals need.

The method is that of step-wise explanation (Bogaerts, Gamba and Guns). An inference is easier when it needs
fewer clues, and then fewer known facts. When no single clue gives anything new, one case is supposed and
followed, in the same way, until it breaks a clue.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rmath_agent.checker.oracle import Holding
from rmath_agent.explain.effort import MeteredOracle
from rmath_agent.explain.facts import Facts
from rmath_agent.explain.model import EntryFact, LinkFact
from rmath_agent.logic.circuit import FALSE, TRUE, Lit
from rmath_agent.logic.problem import Constraint

EASY = 4
"""A round takes the easiest inferences, and those that need one more known fact, up to this many."""
CASE_DEPTH = 2
CASES_WEIGHED = 60
CASES_FOLLOWED = 6

Clues = dict[Lit, int]
"""The line of each clue."""


@dataclass(frozen=True)
class Inference:
    fact: Lit
    """FALSE for a contradiction."""
    lines: tuple[int, ...]
    uses: tuple[Lit, ...]
    kind: Literal["core", "elimination", "obvious"] = "core"
    """An obvious fact, such as that Bo lacks the pet that Ada has, is never stated: its sources are."""
    case: "tuple[Inference, ...]" = ()
    """What follows from supposing the opposite of the fact, ending in a contradiction."""

    @property
    def leap(self) -> int:
        """The most clues that it takes together at any one point."""
        return max(part.leap for part in self.case) if self.case else len(self.lines)


Offer = tuple[Lit, list[Inference]]
"""A clue, and what follows from it."""


def derive(
    facts: Facts, oracle: MeteredOracle, clues: Iterable[Constraint], goals: Sequence[Lit]
) -> list[Inference]:
    """The inferences that lead to the goals, which the clues must entail. The goal FALSE asks for a clash."""
    lines: Clues = {}
    for clue in clues:
        lines.setdefault(clue.lit, clue.line)
    search = _Search(facts, oracle, lines, [])
    if solution := oracle.world(list(lines)):
        search.worlds.append(solution)
    while not all(goal in search.known for goal in goals):
        search.advance(clashing=FALSE in goals, depth=CASE_DEPTH)
    return search.needed_for(goals)


class _Search:
    def __init__(self, facts: Facts, oracle: MeteredOracle, clues: Clues, given: Sequence[Lit]) -> None:
        self.facts, self.oracle, self.clues, self.given = facts, oracle, clues, given
        self.known: dict[Lit, Inference] = {}
        self.worlds: list[Holding] = []
        """Worlds that fit what is known. Each shows at no cost that some facts do not follow from a clue."""
        self.learn(*(Inference(lit, (), ()) for lit in given))

    def learn(self, *inferences: Inference) -> None:
        """Add facts, and fill in whatever the grid's own rules then give."""
        known, waiting = self.known, deque(inference.fact for inference in inferences)
        known.update((inference.fact, inference) for inference in inferences)
        while waiting:
            lit = waiting.popleft()
            rules = [*((-lit, -rival) for rival in self.facts.rivals(lit)), *self.facts.rules.get(lit, ())]
            self.oracle.charge(10 * len(rules))
            for clause in rules:
                left = [part for part in clause if -part not in known]
                if len(left) == 1 and left[0] not in known:
                    known[left[0]] = self._by_rule(left[0], [-part for part in clause if part != left[0]])
                    waiting.append(left[0])

    def _by_rule(self, fact: Lit, reasons: list[Lit]) -> Inference:
        positive, sources = self.facts.is_positive, self._sources(reasons)
        if positive(fact) and not any(map(positive, reasons)):
            return Inference(fact, (), sources, "elimination")
        stated = positive(fact) and not isinstance(self.facts.meaning[fact], LinkFact)
        return Inference(fact, (), sources, "core" if stated else "obvious")

    def _sources(self, lits: Iterable[Lit]) -> tuple[Lit, ...]:
        found = (self.known[lit] for lit in lits)
        return tuple(
            dict.fromkeys(lit for f in found for lit in (f.uses if f.kind == "obvious" else [f.fact]))
        )

    def _premises(self) -> list[Lit]:
        """The stated facts, less the crossings-off that a later fact has made pointless."""
        self.oracle.charge(len(self.known))
        return [
            lit
            for lit, inference in self.known.items()
            if inference.kind != "obvious"
            and not any(rival in self.known for rival in self.facts.rivals(-lit))
        ]

    def _open(self) -> list[Lit]:
        worth = self.facts.worth_stating(candidates=not self.given)
        return [lit for lit in worth if lit not in self.known and -lit not in self.known]

    def _cite(self, clues: Iterable[Lit]) -> tuple[int, ...]:
        return tuple(sorted(self.clues[lit] for lit in clues if lit != TRUE))

    def _infer(self, fact: Lit, clues: Sequence[Lit], premises: Sequence[Lit]) -> Inference:
        return Inference(fact, self._cite(clues), tuple(self.oracle.core(premises, [*clues, -fact])))

    def advance(self, *, clashing: bool, depth: int) -> None:
        """Learn something, nesting cases no deeper than this. `clashing`: the clues cannot all hold."""
        if clash := self._plain_clash():
            self.learn(clash)
        elif offers := self._offers():
            easiest = len(offers[0][1][0].uses)
            self._accept(offers, easiest + 1 if easiest < EASY else easiest)
        else:
            self.learn((self._by_cases(clashing, depth) if depth else None) or self._clash())

    def _plain_clash(self) -> Inference | None:
        """The contradiction, if what is known breaks the set-up or a single clue."""
        premises = self._premises()
        self.worlds = [world for world in self.worlds if world.issuperset(premises)]
        if not self._fits(TRUE, premises):
            return self._infer(FALSE, [], premises)
        clashes = [
            self._infer(FALSE, [clue], premises) for clue in self.clues if not self._fits(clue, premises)
        ]
        return min(clashes, key=self._cost, default=None)

    def _offers(self) -> list[Offer]:
        """What follows from the set-up, and from each clue alone, with the easiest first."""
        premises, open_, offers = self._premises(), self._open(), []
        for clue in dict.fromkeys([TRUE, *self.clues]):
            if found := self._follows(open_, [clue], premises):
                offers.append(
                    (clue, sorted((self._infer(f, [clue], premises) for f in found), key=self._cost))
                )
            if clue == TRUE:
                open_ = [lit for lit in open_ if lit not in found]
        return sorted(offers, key=lambda offer: self._cost(offer[1][0]))

    def _accept(self, offers: list[Offer], hardest: int) -> None:
        for clue, inferences in offers:
            for inference in inferences:
                if len(inference.uses) <= hardest and inference.fact not in self.known:
                    if not self._fits(clue, self._premises()):
                        return  # the next round names the clash
                    self.learn(inference)

    def _cost(self, inference: Inference) -> tuple[int, bool]:
        return len(inference.uses), inference.fact != FALSE and not self.facts.is_positive(inference.fact)

    def _fits(self, clue: Lit, premises: list[Lit]) -> bool:
        given = [*premises, clue]
        return any(world.issuperset(given) for world in self.worlds) or self.oracle.consistent(given)

    def _follows(self, lits: list[Lit], clues: list[Lit], premises: list[Lit]) -> list[Lit]:
        fitting = [world for world in self.worlds if world.issuperset(clues)]
        before = len(fitting)
        found = self.oracle.forced(lits, [*premises, *clues], fitting)
        self.worlds += fitting[before:]
        return found

    def _by_cases(self, clashing: bool, depth: int) -> Inference | None:
        """Rule out the case that needs the fewest clues, preferring one that goes a clue at a time."""
        premises, clues, facts = self._premises(), list(self.clues), self.facts
        refutable = self._open() if clashing else self._follows(self._open(), clues, premises)
        asked = {lit for question in facts.problem.questions for _, lit in question.candidates}

        def oddness(fact: Lit) -> int:
            """People suppose an answer first, then any other value, and seldom the lack of one."""
            supposed = facts.opposite(fact)
            if not facts.is_positive(supposed):
                return 3
            return (
                0
                if supposed in asked
                else 1
                if isinstance(facts.meaning[supposed], EntryFact | LinkFact)
                else 2
            )

        weighed = sorted(refutable, key=oddness)[:CASES_WEIGHED]
        cores = {fact: self.oracle.core(clues, [*premises, -fact]) for fact in weighed}
        ranked = sorted(cores, key=lambda fact: len(cores[fact]) + oddness(fact))
        # Among clashing clues every case has the same core, which tells nothing about the easy ones.
        trials = [(fact, 0) for fact in ranked[: CASES_FOLLOWED * (3 if clashing else 1)]]
        followed = []
        for fact, inner in trials + [(fact, depth - 1) for fact in ranked[:1] if depth > 1]:
            followed.append(self._refute(fact, cores[fact], premises, inner))
            if followed[-1].leap <= 1:
                return followed[-1]
        return None if clashing else min(followed, key=lambda found: found.leap)

    def _refute(self, fact: Lit, core: list[Lit], premises: list[Lit], depth: int) -> Inference:
        inference = self._infer(fact, core, premises)
        given = [*inference.uses, self.facts.opposite(fact)]
        case = _Search(self.facts, self.oracle, {lit: self.clues[lit] for lit in core}, given)
        while FALSE not in case.known:
            case.advance(clashing=True, depth=depth)
        return replace(inference, case=tuple(case.needed_for([FALSE])))

    def _clash(self) -> Inference:
        """A contradiction in one go, however many clues it takes."""
        premises = self._premises()
        return self._infer(FALSE, self.oracle.core(list(self.clues), premises), premises)

    def needed_for(self, goals: Sequence[Lit]) -> list[Inference]:
        stated = {goal for goal in goals if goal == FALSE or self.facts.is_positive(goal)}
        needed, kept = stated | set(self._sources(set(goals) - stated)), []
        for lit, inference in reversed(self.known.items()):
            if lit in needed and lit not in self.given:
                if not inference.lines and not inference.case:
                    inference = replace(inference, uses=tuple(self.oracle.core(inference.uses, [-lit])))
                needed.update(inference.uses)
                kept.append(inference)
        return kept[::-1]
