"""Noticing a reading that cites the wrong sentences.

An assistant counts the sentences itself. If it skips a heading, each line cites its neighbour's sentence,
and the faithfulness checks compare it with the wrong words.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rmath_agent.logic import syntax as s
from rmath_agent.logic.printer import show
from rmath_agent.logic.symbols import fold
from rmath_agent.translate.faithful import Fault
from rmath_agent.translate.vocabulary import Vocabulary

_CLEAR_LIKENESS = 0.6
_CLEAR_GAIN = 0.3


def miscounted(reading: s.Reading, sentences: Sequence[str]) -> list[Fault]:
    """Signs of wrong numbers in a reading whose citations are all in range.

    Too low a count leaves a sentence uncited. Any other slip moves two lines or more, whereas one odd line is
    usually a paraphrase.
    """
    moved = list(_misplaced(reading, sentences))
    cited = {number for line in reading for number in line.sentences}
    uncited = [
        Fault("uncovered", f"no line cites sentence {number}: check the numbers, and cite every one", number)
        for number in range(1, len(sentences) + 1)
        if number not in cited
    ]
    return moved + uncited if uncited or len(moved) > 1 else []


def _misplaced(reading: s.Reading, sentences: Sequence[str]) -> Iterator[Fault]:
    """Lines whose names clearly fit another sentence better than their own, and better than its lines do.

    Asking for both spares a correct line whose sentence uses pronouns.
    """
    groups: dict[tuple[int, ...], list[s.Line]] = defaultdict(list)
    for line in reading:
        if line.sentences and _names([line]):
            groups[line.sentences].append(line)
    every = _names(reading)
    found = {
        number: set(filter(Vocabulary(sentence).mentions, every))
        for number, sentence in enumerate(sentences, 1)
    }
    found = {number: {fold(name) for name in names} for number, names in found.items()}
    used = {cited: {fold(name) for name in _names(lines)} for cited, lines in groups.items()}
    fit = {cited: _likeness(used[cited], set().union(*(found[n] for n in cited))) for cited in groups}
    taken = {number: max((fit[c] for c in groups if number in c), default=0.0) for number in found}
    for cited, lines in groups.items():
        likeness = {number: _likeness(used[cited], found[number]) for number in found if number not in cited}
        rivals = [
            number
            for number, value in likeness.items()
            if value >= max(_CLEAR_LIKENESS, fit[cited] + _CLEAR_GAIN, taken[number] + _CLEAR_GAIN)
            and len(used[cited] & found[number]) > 1
        ]
        if rivals:
            rival = min(rivals, key=lambda number: (-likeness[number], abs(number - cited[0])))
            both = ",".join(map(str, sorted({*cited, rival})))
            reason = (
                f"`{show(lines[0].body)}` cites sentence {cited[0]}, but its names are those of sentence "
                f"{rival}: check the numbers, or write [{both}] if it draws on both"
            )
            yield Fault("citation", reason, cited[0])


def _names(lines: Sequence[s.Line]) -> set[str]:
    return {node.text for line in lines for node in s.walk(line.body) if isinstance(node, s.Name)}


def _likeness(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second)
