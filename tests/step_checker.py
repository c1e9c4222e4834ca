"""Checks a proof without Z3: its steps become clauses, which a small clause-learning search decides."""

from collections import Counter, defaultdict
from functools import cache

from rmath_agent.logic.expand import expand
from rmath_agent.logic.parser import parse


class StepChecker:
    def __init__(self, notation):
        self.problem = expand(parse(notation))
        self.clue = {clue.line: clue.lit for clue in self.problem.clues}
        self.background = [rule.lit for rule in self.problem.background]
        self.watch, self.last = defaultdict(list), len(self.problem.circuit.gates)
        for index, (op, inputs, bound) in enumerate(self.problem.circuit.gates[2:], 2):
            if op == "and":
                self.conjunction(inputs, index)
            elif op == "iff":
                a, b = inputs
                self.conjunction([-self.conjunction([a, -b]), -self.conjunction([-a, b])], index)
            elif op == "atleast":
                self.conjunction([self.at_least(inputs, bound)], index)

    def conjunction(self, lits, name=None):
        if name is None:
            name = self.last = self.last + 1
        for clause in [[name, *(-lit for lit in lits)], *([-name, lit] for lit in lits)]:
            for lit in clause:
                self.watch[-lit].append(set(clause))
        return name

    def at_least(self, lits, bound):
        @cache
        def from_(at, need):
            if need == 0 or need > len(lits) - at:
                return 1 if need == 0 else -1
            taking = self.conjunction([lits[at], from_(at + 1, need - 1)])
            return -self.conjunction([-taking, -from_(at + 1, need)])

        return from_(0, bound)

    def consistent(self, lits):
        """Decide variables in turn, and at each conflict learn a clause and start again."""
        self.blame = Counter()
        base = {}
        while self.propagate(base, [(lit, None) for lit in (1, *self.background, *lits)]) is None:
            true = dict(base)
            order = sorted(self.problem.circuit.variables, key=lambda variable: -self.blame[variable])
            for variable in order:
                if variable not in true and -variable not in true:
                    start = len(true)
                    if conflict := self.propagate(true, [(variable, None)]):
                        break
            else:
                return True
            clause = self.learn(true, start, conflict)
            for lit in clause:
                self.watch[-lit].append(clause)
            base, lits = {}, [*lits, *clause] if len(clause) == 1 else lits
        return False

    def propagate(self, true, waiting):
        """Extend `true`, which maps each literal to the clause that forced it. Returns a broken clause."""
        for lit, reason in waiting:
            if -lit in true:
                return reason or {lit}
            if lit not in true:
                true[lit] = reason
                for clause in self.watch[lit]:
                    left = [part for part in clause if -part not in true]
                    if not left:
                        return clause
                    if len(left) == 1 and left[0] not in true:
                        waiting.append((left[0], clause))
        return None

    def learn(self, true, start, conflict):
        """Resolve the conflict back until one literal of the last decision's consequences is left."""
        clause, recent = set(conflict), list(true)[start:]
        level = set(recent)
        for lit in reversed(recent):
            if -lit in clause:
                self.blame[abs(lit)] += 1
                if sum(-part in level for part in clause) == 1:
                    break
                clause = (clause | true[lit]) - {lit, -lit}
        return clause

    def entry(self, subject, label, value):
        cell = next(c for c in self.problem.cells if (c.subject, c.label) == (subject, label))
        return dict(cell.choices)[value]

    def lit(self, fact):
        if fact.kind == "entry":
            lit = self.entry(fact.subject, fact.label, fact.value)
        elif fact.kind == "link":
            subjects = {cell.subject for cell in self.problem.cells} - {None}
            pairs = ((fact.label, fact.value), (fact.other_label, fact.other_value))
            both = [self.conjunction([self.entry(who, *pair) for pair in pairs]) for who in subjects]
            lit = -self.conjunction([-lit for lit in both])
        elif fact.kind == "statement":
            lit = next(claim.truth for claim in self.problem.claims if claim.constraint.line == fact.line)
        else:
            lit = dict(next(q for q in self.problem.questions if q.line == fact.line).candidates)[fact.answer]
        return lit if fact.holds else -lit

    def faults(self, result):
        """Every way in which the result's proof fails. Empty for a sound, complete and lean one."""
        steps, found = result.explanation.steps, []
        concluded = {step.number: [self.lit(fact) for fact in step.conclusions] for step in steps}
        for step in steps:
            if any(used >= step.number for used in step.uses):
                found.append(f"step {step.number} uses a later step")
            given = [self.clue[line] for line in step.lines] + [x for n in step.uses for x in concluded[n]]
            for lit in concluded[step.number]:
                if self.consistent([*given, -lit]):
                    found.append(f"step {step.number} does not follow")
                given.append(lit)
            if step.contradiction and self.consistent(given):
                found.append(f"step {step.number} has no contradiction")
        if result.conflict:
            if not steps[-1].contradiction:
                found.append("the proof does not end in a contradiction")
            if {line for step in steps for line in step.lines} != {clue.line for clue in result.conflict}:
                found.append("the proof does not use just the clashing clues")
            return found
        known = [lit for lits in concluded.values() for lit in lits]
        for question, verdict in zip(self.problem.questions, result.questions, strict=True):
            if verdict.status == "solved":
                wanted = self.answer_lits(question, verdict)
                found += ["the answer is not reached" for lit in wanted if self.consistent([*known, -lit])]
        return found

    def answer_lits(self, question, verdict):
        if question.kind == "table":
            world = verdict.worlds[0]
            rows = [*world.subjects.items(), (None, world.unknowns)]
            return [self.entry(who, label, value) for who, row in rows for label, value in row.items()]
        chosen = verdict.answer.split(", ") if question.kind == "who" else [verdict.answer]
        true = [lit for text, lit in question.candidates if text in chosen]
        false = [-lit for text, lit in question.candidates if text not in chosen]
        return {"must": true, "cannot": [-lit for lit in true], "could": false}.get(
            question.kind, true + false
        )
