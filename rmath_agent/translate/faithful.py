"""Whether a reading is faithful: each line cites a sentence, and nothing is made up or passed over."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from rmath_agent.logic import syntax as s
from rmath_agent.logic.printer import counts_up, show
from rmath_agent.logic.symbols import fold
from rmath_agent.translate.numbers import numbers_in
from rmath_agent.translate.sentences import without_letter
from rmath_agent.translate.vocabulary import Vocabulary


@dataclass(frozen=True)
class Fault:
    kind: Literal["citation", "name", "number", "uncovered"]
    message: str
    sentence: int | None = None

    def __str__(self) -> str:
        return self.message


def faults(reading: s.Reading, sentences: Sequence[str]) -> list[Fault]:
    """Every way in which the reading departs from the sentences. Empty when it is faithful."""
    whole = Vocabulary("\n".join(sentences))
    subjects = sum(len(d.members) for d in declarations(reading) if d.kind == "who")
    found: list[Fault] = []
    sets = [d.members for d in declarations(reading) if d.kind not in ("property", "fact")]
    for line in reading:
        if isinstance(line.body, s.Declaration):
            found += _declaration_faults(line.body, whole, subjects)
        elif not line.sentences:
            found.append(Fault("citation", f"`{show(line.body)}` cites no sentence: start it with [number]"))
        if wrong := [number for number in line.sentences if not 1 <= number <= len(sentences)]:
            reason = f"`{show(line.body)}` cites sentence {wrong[0]}, but the text has {len(sentences)}"
            found.insert(0, Fault("citation", reason))  # a miscount explains the faults that follow
        elif line.sentences:
            found += _line_faults(
                line, whole, Vocabulary("\n".join(sentences[n - 1] for n in line.sentences))
            )
            found += _stray_names(line, reading, sentences, sets)
    cited = {number for line in reading for number in line.sentences}
    names = declared_names(reading)
    for number, sentence in enumerate(sentences, 1):
        if number not in cited and any(map(Vocabulary(sentence).mentions, names)):
            reason = f"sentence {number} is neither translated nor marked `setup` or `filler`: {sentence}"
            found.append(Fault("uncovered", reason, number))
    return found


def doubtful_filler(reading: s.Reading, sentences: Sequence[str]) -> list[int]:
    """The sentences left as filler although they mention two declared names or labels, as a clue would."""
    names = {*declared_names(reading), *(found.label for found in declarations(reading) if found.label)}
    filler = {n for line in reading if line.body == s.Mark("filler") for n in line.sentences}
    filler -= {n for line in reading if line.body != s.Mark("filler") for n in line.sentences}
    return [n for n in sorted(filler) if sum(map(Vocabulary(sentences[n - 1]).mentions, names)) > 1]


def declarations(reading: s.Reading) -> list[s.Declaration]:
    return [line.body for line in reading if isinstance(line.body, s.Declaration)]


def declared_names(reading: s.Reading) -> list[str]:
    return list(dict.fromkeys(member for found in declarations(reading) for member in found.members))


def _declaration_faults(declaration: s.Declaration, text: Vocabulary, subjects: int) -> Iterator[Fault]:
    members = declaration.members
    if declaration.kind in ("property", "fact"):
        return
    # Places and ranks are implied by the cast's size, and a range by its ends.
    values = [numbers_in(member) for member in members]
    ranks = all(Decimal(rank) in value for rank, value in enumerate(values, 1))
    if ranks and (len(members) == subjects or Decimal(len(members)) in text.numbers):
        members = tuple(re.sub(r"^\S+", "", m, count=1).strip() if m.isascii() else "" for m in members)
    elif counts_up(members) or _is_calendar_run(members):
        members = (members[0], members[-1])
    for member in members:
        if member and not text.has(member):
            yield Fault("name", f"the name {member!r} is not in the text: use the text's own words")
    for size in set(declaration.sizes) - {1}:
        if Decimal(size) not in text.numbers and sum(declaration.sizes) != subjects:
            yield Fault("number", f"the size {size} in `{show(declaration)}` is not in the text")


def _is_calendar_run(members: Sequence[str]) -> bool:
    """Days or months in a row, which a text may give by their ends ("Monday to Friday")."""
    runs = (
        "mon tue wed thu fri sat sun " * 2,
        "jan feb mar apr may jun jul aug sep oct nov dec " * 2,
        "周一 周二 周三 周四 周五 周六 周日 星期一 星期二 星期三 星期四 星期五 星期六 星期日 ",
    )
    return len(members) > 2 and any(" ".join(member[:3].lower() for member in members) in run for run in runs)


def _line_faults(line: s.Line, whole: Vocabulary, cited: Vocabulary) -> Iterator[Fault]:
    body, sentence = line.body, line.sentences[0]
    speaker = body.speaker.text if isinstance(body, s.Statement) and body.speaker else None
    # Speakers without names ("another said") are told apart by number.
    if speaker and not re.fullmatch("[1-9]", speaker) and not whole.has(speaker):
        yield Fault("name", f"the speaker {speaker!r} is not in the text", sentence)
    for node in s.walk(body):
        match node:
            case s.Quantity(number=int(number)) | s.Place(index=number):
                amount = Decimal(abs(number))
            case s.Offset() | s.Apart():
                amount = abs(node.amount)
            case _:
                continue
        # None and one have too many names ("nobody", "only", "next") to look for.
        if amount > 1 and amount not in cited.numbers:
            reason = f"the number {amount} in `{show(body)}` is not in sentence {sentence}: use its own"
            yield Fault("number", reason, sentence)


def _stray_names(
    line: s.Line, reading: s.Reading, sentences: Sequence[str], sets: Sequence[Sequence[str]]
) -> Iterator[Fault]:
    """Names that the cited sentence does not support, as in an invented, garbled or misnumbered clue."""
    body, number = line.body, line.sentences[0]
    if not isinstance(body, s.Clue | s.Statement | s.Option):
        return
    cited = Vocabulary("\n".join(sentences[n - 1] for n in line.sentences))
    siblings = [other.body for other in reading if not set(other.sentences).isdisjoint(line.sentences)]
    used = {fold(node.text) for other in siblings for node in s.walk(other) if isinstance(node, s.Name)}
    unlettered = Vocabulary("\n".join(without_letter(sentences, n - 1) for n in line.sentences))
    speaker = body.speaker if isinstance(body, s.Statement) else None
    asked = Vocabulary(_question_before(number, reading, sentences) if isinstance(body, s.Option) else "")
    for name in sorted({n.text for n in s.walk(body.formula) if isinstance(n, s.Name) and n != speaker}):
        peers = [m for members in sets if name in members for m in members]
        if not peers or numbers_in(name) or cited.hints_at(name):
            continue
        # An option's own letter would pass for an initial.
        if not isinstance(body, s.Option) and _by_initial(name, peers, unlettered):
            continue
        # A value may be paraphrased, but not swapped for one that the sentence does name.
        swapped = any(fold(peer) not in used and cited.mentions(peer) for peer in peers)
        proper = not name[0].islower()
        if not swapped and asked.mentions(name):
            continue
        if (swapped and not proper) or (proper and not cited.refers_back):
            reason = f"`{show(body)}` uses {name!r}, which sentence {number} does not mention"
            yield Fault("name", f"{reason}: correct the line, or cite every sentence that it needs", number)


def _by_initial(name: str, peers: Sequence[str], cited: Vocabulary) -> bool:
    """Whether the sentence has the name's initial, as "B" for Bob, and no peer shares it."""
    initial = name[0]
    own = initial.isupper() and initial != "I" and sum(peer[0] == initial for peer in set(peers)) == 1
    return own and cited.has_initial(initial)


def _question_before(number: int, reading: s.Reading, sentences: Sequence[str]) -> str:
    """The nearest `ask which` sentence. Its options may leave out the names that it gives."""
    asking = (n for line in reading if isinstance(line.body, s.AskWhich) for n in line.sentences)
    nearest = max((n for n in asking if 1 <= n <= number <= len(sentences)), default=0)
    return sentences[nearest - 1] if nearest else ""
