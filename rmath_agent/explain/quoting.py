"""How an explanation names a clue: by its number, with the puzzle's own sentence where there is one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from rmath_agent.explain.language import Voice
from rmath_agent.explain.words import Words
from rmath_agent.logic import syntax as s

LONGEST_QUOTE = 200
"""A longer sentence is cited by its number, with just what the clue's line says."""


def ranks(speakers: Sequence[str | None]) -> list[int]:
    """Each statement's place among its speaker's, or 0 where the speaker's name is enough."""
    total, found = Counter(speakers), []
    seen: Counter[str | None] = Counter()
    for speaker in speakers:
        seen[speaker] += 1
        found.append(seen[speaker] if speaker is None or total[speaker] > 1 else 0)
    return found


def statement_name(say: Voice, speaker: str | None, rank: int) -> str:
    if speaker is None:
        return say(f"claim {rank}", f"说法{rank}")
    if rank:
        ending = "th" if 10 < rank % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(rank % 10, "th")
        return say(f"{speaker}'s {rank}{ending} statement", f"{speaker}的第{rank}句话")
    if speaker.isdecimal():
        return say(f"statement {speaker}", f"第{speaker}句")
    return say(f"{speaker}'s statement", f"{speaker}的话")


class Quoter:
    def __init__(self, words: Words, sentences: Sequence[str]) -> None:
        self.words, self.say, self._sentences = words, words.say, sentences
        problem = words.problem
        self._reading = problem.reading
        lines = [self._reading[clue.line - 1] for clue in problem.clues]
        self._by_sentence = all(line.sentences for line in lines)
        self._uses = Counter(number for line in lines for number in line.sentences)
        self._speakers = {claim.constraint.line: claim.speaker for claim in problem.claims}
        self._ranks = dict(zip(self._speakers, ranks(list(self._speakers.values())), strict=True))

    def label(self, lines: Iterable[int]) -> str:
        """Such as "[2, 5]": sentences, or lines of the notation where it cites no sentences."""
        lines = sorted(set(lines))
        if self._by_sentence:
            numbers = {number for line in lines for number in self._reading[line - 1].sentences}
            return f"[{', '.join(map(str, sorted(numbers)))}]" if numbers else ""
        listed, noun = ", ".join(map(str, lines)), "line" if len(lines) == 1 else "lines"
        return self.say(f"[{noun} {listed}]", f"[第{listed}行]") if lines else ""

    def sentence(self, line: int) -> str | None:
        cited = self._reading[line - 1].sentences
        text = self.say.paragraph(self._sentences[n - 1] for n in cited if 1 <= n <= len(self._sentences))
        return text if 0 < len(text) <= LONGEST_QUOTE else None

    def quote(self, line: int, *, exact: bool = False) -> str:
        """The label and the clue. An exact quote leaves out the other clues that share its sentence."""
        say, body, sentence = self.say, self._reading[line - 1].body, self.sentence(line)
        shared = any(self._uses[number] > 1 for number in self._reading[line - 1].sentences)
        if shared and (exact or isinstance(body, s.Statement)):
            sentence = None
        text = say(f"“{sentence}”", f"「{sentence}」") if sentence else say.sentence(self.words.line(line))
        if isinstance(body, s.Statement) and self._ranks[line]:
            said = text if sentence else self.words.formula(body.formula) + say(".", "。")
            text = re.sub("^claim", "Claim", self.statement(line)) + say.colon + said
        return f"{self.label([line])} {text}"

    def statement(self, line: int) -> str:
        return statement_name(self.say, self._speakers[line], self._ranks[line])
