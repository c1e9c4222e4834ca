"""Inferences to numbered steps in words."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rmath_agent.explain.derive import Inference
from rmath_agent.explain.facts import Facts
from rmath_agent.explain.model import CandidateFact, EntryFact, Fact, LinkFact, StatementFact, Step
from rmath_agent.explain.quoting import Quoter
from rmath_agent.logic.circuit import FALSE, Lit

SENTENCES_IN_A_STEP = 4
FACTS_RESTATED = 4
"""A sentence that rests on more facts than this gives only their steps' numbers."""

Move = list[Inference]
"""Inferences that one sentence makes."""


def narrate(inferences: Sequence[Inference], facts: Facts, quoter: Quoter) -> list[Step]:
    narrator = _Narrator(facts, quoter)
    return [narrator.step(number, moves) for number, moves in enumerate(_grouped(inferences, quoter), 1)]


def _grouped(inferences: Sequence[Inference], quoter: Quoter) -> list[list[Move]]:
    """A step is one use of a sentence, or one case, with whatever the grid then gives."""

    def continues(first: Inference, inference: Inference) -> bool:
        if not inference.lines:
            return not inference.case
        plain = len(first.lines) == len(inference.lines) == 1 and not first.case and not inference.case
        return plain and quoter.quote(first.lines[0]) == quoter.quote(inference.lines[0])

    steps: list[list[Move]] = []
    for inference in inferences:
        step = steps[-1] if steps and continues(steps[-1][0][0], inference) else []
        if step and _joins(step[-1], inference):
            step[-1].append(inference)
        elif step and len(step) < SENTENCES_IN_A_STEP:
            step.append([inference])
        else:
            steps.append([[inference]])
    return steps


def _joins(move: Move, inference: Inference) -> bool:
    first, uses = move[0], {lit for part in (*move, inference) for lit in part.uses}
    if first.case or first.kind != inference.kind or bool(first.lines) != bool(inference.lines):
        return False
    if first.kind == "elimination":
        return len(move) < FACTS_RESTATED
    independent = inference.fact != FALSE and uses.isdisjoint(part.fact for part in move)
    return independent and (len(uses) <= 2 or uses == set(first.uses))


class _Narrator:
    def __init__(self, facts: Facts, quoter: Quoter) -> None:
        self.facts, self.quoter, self.words, self.say = facts, quoter, quoter.words, quoter.say
        self.cells = {(cell.subject, cell.label): cell for cell in facts.problem.cells}
        self.questions = {question.line: question for question in facts.problem.questions}
        self.order = {lit: at for at, lit in enumerate(facts.meaning)}
        self.step_of: dict[Lit, int] = {}
        self.quoted: set[str] = set()

    def step(self, number: int, moves: list[Move]) -> Step:
        inferences = [inference for move in moves for inference in move]
        lines = sorted({line for inference in inferences for line in inference.lines})
        opens = len(inferences[0].lines) == 1 and not inferences[0].case and inferences[0].fact != FALSE
        sentences = [self._quote(lines[0])] if opens else []
        for at, move in enumerate(moves):
            if at and move[0].lines and not moves[at - 1][0].lines:
                label = self.quoter.label(move[0].lines)
                sentences.append(self.say(f"Back to {label}.", f"再看{label}。"))
            if move[0].case:
                sentences += self._case(move[0])
            elif not (opens and not at and self._is_restated(move, sentences[0])):
                sentences.append(self._move(move, bool(sentences)))
        uses = self._steps(lit for inference in inferences for lit in inference.uses)
        self.step_of.update((inference.fact, number) for inference in inferences)
        return Step(
            number=number,
            text=self.say.paragraph(sentences),
            quotes=[self._quote(line) for line in lines if self.quoter.quote(line) not in self.quoted],
            lines=lines,
            uses=uses,
            conclusions=[self.facts.meaning[found.fact] for found in inferences if found.fact != FALSE],
            contradiction=inferences[-1].fact == FALSE,
        )

    def _is_restated(self, move: Move, quote: str) -> bool:
        """Whether the move only says again, word for word, what its clue says."""
        told = self.say.sentence(self.say.clauses(self._told([inference.fact for inference in move])))
        return not move[0].uses and quote.partition("] ")[2] == told

    def _quote(self, line: int) -> str:
        self.quoted.add(text := self.quoter.quote(line))
        return text

    def _steps(self, lits: Iterable[Lit]) -> list[int]:
        return sorted({self.step_of[lit] for lit in lits if lit in self.step_of})

    def _see(self, lits: Iterable[Lit]) -> str:
        if not (steps := self._steps(lits)):
            return ""
        say, noun = self.say, "step" if len(steps) == 1 else "steps"
        return say.aside(say(f"{noun} {say.series(steps)}", f"第{say.series(steps)}步"))

    def _grounds(self, uses: Sequence[Lit]) -> str:
        """The earlier facts that a sentence rests on."""
        return self.say.clauses(self._told(uses)) + self._see(uses)

    def _recalled(self, uses: Sequence[Lit]) -> str:
        if len(self._told(uses)) > FACTS_RESTATED:
            return self.say(f"Take what is known{self._see(uses)}.", f"结合已知{self._see(uses)}。")
        return (
            self.say(f"We know that {self._grounds(uses)}.", f"已知{self._grounds(uses)}。") if uses else ""
        )

    def _move(self, move: Move, follows: bool) -> str:
        say, first = self.say, move[0]
        uses = list(dict.fromkeys(lit for inference in move for lit in inference.uses))
        if first.fact == FALSE:
            return say.paragraph([self._recalled(uses), self._broken(first, bool(uses))])
        concluded = [inference.fact for inference in move]
        brief = bool(uses) and not first.lines  # the grounds then spell an option out already
        found = say.clauses(self._told(concluded, in_order=first.kind == "elimination", brief=brief))
        if first.kind == "elimination":
            return say(f"By elimination{self._see(uses)}, {found}.", f"由排除法{self._see(uses)}，{found}。")
        if len(self._told(uses)) > FACTS_RESTATED:
            return say(
                f"With what is known{self._see(uses)}, {found}.", f"结合已知{self._see(uses)}，{found}。"
            )
        if uses:
            return say(f"Since {self._grounds(uses)}, {found}.", f"因为{self._grounds(uses)}，所以{found}。")
        return (
            say(f"So {found}.", f"所以{found}。")
            if follows
            else say(f"By the set-up, {found}.", f"由设定，{found}。")
        )

    def _case(self, inference: Inference) -> Iterator[str]:
        say, (*chain, end) = self.say, inference.case
        yield self._recalled(inference.uses)
        supposed, found = self._either_way(inference)
        opening = True
        if not chain or chain[0].case:
            opening = False
            yield say(f"Suppose that {supposed}.", f"假设{supposed}。")
        for nested, run in groupby(chain, key=lambda part: bool(part.case)):
            if nested:
                yield from map(self._inner_case, run)
                continue
            for layer in map(self._layer, _layers(list(run))):
                lead = (
                    say(f"If {supposed}, then ", f"如果{supposed}，那么") if opening else say("Then ", "于是")
                )
                opening = False
                yield say.sentence(lead + layer)
        yield self._broken(end, True)
        yield say(f"So {found}.", f"所以{found}。")

    def _inner_case(self, inference: Inference) -> str:
        say, (*chain, end) = self.say, inference.case
        supposed, found = self._either_way(inference)
        path = "".join(say(f"then {layer}, ", f"则{layer}，") for layer in map(self._layer, _layers(chain)))
        broken = self.quoter.label(end.lines) or say("the set-up", "设定")
        path += say("which" if path else "that", "")
        return say(
            f"In that case {found} (for if {supposed}, {path} goes against {broken}).",
            f"这时{found}（因为若{supposed}，{path}就违反了{broken}）。",
        )

    def _either_way(self, inference: Inference) -> tuple[str, str]:
        """What a case supposes, and what it proves."""
        return self._told([self.facts.opposite(inference.fact)])[0], self._told([inference.fact])[0]

    def _layer(self, layer: Sequence[Inference]) -> str:
        groups: dict[object, list[Inference]] = {}
        for inference in layer:
            fact = self.facts.meaning[inference.fact]
            groups.setdefault(fact.holds if isinstance(fact, StatementFact) else inference.lines, []).append(
                inference
            )
        parts = []
        for group in groups.values():
            label = self.quoter.label(line for inference in group for line in inference.lines)
            parts.append(f"{self.say.clauses(self._told([found.fact for found in group]))} {label}".rstrip())
        return self.say.clauses(parts)

    def _broken(self, clash: Inference, after: bool) -> str:
        say, lines = self.say, clash.lines
        if len(lines) > 1:
            label = self.quoter.label(lines)
            if after:
                return say(
                    f"But then no arrangement fits {label} together.",
                    f"但这样无论怎么安排，{label}都不能同时成立。",
                )
            return say(f"No arrangement fits {label} together.", f"无论怎么安排，{label}都不能同时成立。")
        clue = self._quote(lines[0]) if lines else say("the set-up.", "设定。")
        if after:
            return say(f"But that goes against {clue}", f"但这违反了{clue}")
        return say(f"Nothing in the set-up fits {clue}", f"在设定之下无法满足{clue}")

    def _told(self, lits: Sequence[Lit], *, in_order: bool = False, brief: bool = False) -> list[str]:
        """Clauses for the facts, with those that differ only in their last word said together."""
        groups: dict[object, list[Fact]] = {}
        for lit in lits if in_order else sorted(lits, key=self.order.__getitem__):
            match fact := self.facts.meaning[lit]:
                case EntryFact(holds=False):
                    key: object = (fact.subject, fact.label)
                case LinkFact(holds=False):
                    key = (fact.label, fact.value, fact.other_label)
                case StatementFact():
                    key = ("statement", fact.holds)
                case _:
                    key = fact
            groups.setdefault(key, []).append(fact)
        return [self._clause(group, brief) for group in groups.values()]

    def _clause(self, group: list[Fact], brief: bool) -> str:
        say = self.say
        match first := group[0]:
            case EntryFact():
                values = [fact.value for fact in group if isinstance(fact, EntryFact)]
                return self.words.entry(self.cells[first.subject, first.label], values, first.holds)
            case LinkFact():
                values = [fact.other_value for fact in group if isinstance(fact, LinkFact)]
                return self.words.link(first.label, first.value, first.other_label, values, first.holds)
            case StatementFact():
                names = [
                    self.quoter.statement(fact.line) for fact in group if isinstance(fact, StatementFact)
                ]
                if len(names) > 1 and all(name.endswith("'s statement") for name in names):
                    names = [*(name.removesuffix(" statement") for name in names[:-1]), f"{names[-1]}s"]
                verb = {1: say(" is ", "是"), 2: say(" are both ", "都是")}.get(
                    len(names), say(" are all ", "都是")
                )
                return say.all(names) + verb + (say("true", "真的") if first.holds else say("false", "假的"))
            case CandidateFact():
                question = self.questions[first.line]
                told = self.words.candidate(question, first.answer, first.holds)
                if not question.options:
                    return told
                value = say("true", "成立") if first.holds else say("false", "不成立")
                verdict = say(f"option {first.answer} is {value}", f"选项{first.answer}{value}")
                return verdict if brief else verdict + say.aside(told)


def _layers(chain: Sequence[Inference]) -> list[list[Inference]]:
    """Each inference goes in the layer after the last one that it uses."""
    depth: dict[Lit, int] = {}
    layers: dict[int, list[Inference]] = {}
    for inference in chain:
        depth[inference.fact] = 1 + max((depth.get(lit, 0) for lit in inference.uses), default=0)
        layers.setdefault(depth[inference.fact], []).append(inference)
    return [layers[level] for level in sorted(layers)]
