"""What is shown of a result, and in what order. The terminal and the HTML page lay out the same outline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rmath_agent.checker.verdict import QuestionResult, World
from rmath_agent.explain.language import Voice, language_of
from rmath_agent.explain.model import Entry, Explanation, Mend
from rmath_agent.explain.quoting import ranks, statement_name
from rmath_agent.logic.parser import parse
from rmath_agent.logic.printer import show
from rmath_agent.logic.syntax import Clue, Statement
from rmath_agent.result import Result

RIVALS_SHOWN = 4
OPEN_VALUES_SHOWN = 3
_CHINESE = {"yes": "是", "no": "否", "nobody": "没有人", "none": "没有"}


@dataclass(frozen=True)
class Item:
    text: str
    marker: str = "-"
    details: Sequence[str] = ()
    code: Sequence[str] = ()
    """Lines of notation."""


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Code:
    lines: Sequence[str]


Block = str | Item | Table | Code


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    blocks: Sequence[Block]


class Outline:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.explanation = result.explanation or Explanation(language=language_of(" ".join(result.sentences)))
        self.say = Voice(self.explanation.language)

    def sections(self) -> list[Section]:
        say, trace = self.say, self.result.trace
        why = say("Why", "推理")
        if self.result.status == "ambiguous" and len(self.result.questions) == 1:
            why = say("What is certain", "可以确定的部分")
        parts = {
            "verdict": ("", self._verdict()),
            "draft": (say("Best draft, not trusted", "最好的草稿（不可信）"), self._draft()),
            "correct": (say("To correct it", "如何更正"), self._correction()),
            "clash": (say("These clues cannot all hold", "这些线索不能同时成立"), self._clash()),
            "rivals": (say("Rival solutions, where they differ", "几种解的不同之处"), self._rivals()),
            "settle": (say("To settle it", "如何使答案唯一"), self._settlements()),
            "proof": (why, self._proof()),
            "table": (say("Table", "表格"), self._table()),
            "statements": (say("Who lied or was wrong", "谁说了假话"), self._statements()),
            "mend": (say("To mend it, remove one clue", "删去一条线索即可消除矛盾"), self._mends()),
            "unneeded": (say("Clues not needed", "多余的线索"), self._unneeded()),
            "reading": (self._reading_title(), self._reading()),
            "assumed": (
                say("Assumed", "假定"),
                map(Item, self.explanation.assumptions or self.result.assumptions),
            ),
            "trace": (say("The nine steps", "九步推理"), [Code(trace.split("\n"))] if trace else []),
        }
        sections = (Section(name, title, list(blocks)) for name, (title, blocks) in parts.items())
        return [section for section in sections if section.blocks]

    def _word(self, value: str) -> str:
        return self.say(value, _CHINESE.get(value, value))

    def _answer(self, answer: str, line: int) -> str:
        """On one line, however many rows it has."""
        return self._word(answer).replace("\n", "; ") if self._asks_table(line) else self._word(answer)

    def _asked(self, line: int) -> str:
        asked = self.result.annotation.class_c if self.result.annotation else []
        return next((question.formula for question in asked if question.line == line), "")

    def _asks_table(self, line: int) -> bool:
        return self._asked(line).partition(" (")[0] == "ask table"

    def _numbered(self, line: int) -> str:
        lines = [question.line for question in self.result.questions]
        number = lines.index(line) + 1
        return self.say(f"Question {number}. ", f"第{number}问：") if len(lines) > 1 else ""

    def _verdict(self) -> Iterator[Block]:
        result, say = self.result, self.say
        if not result.questions:
            first, *others = (result.message or "").split("\n")
            yield (
                say(result.status.capitalize(), "未能读懂" if result.status == "unread" else "出错")
                + say.colon
                + first
            )
            yield from map(Item, others)
            if (number := result.failed_sentence) and number <= len(result.sentences):
                failed = result.sentences[number - 1]
                yield say(
                    f"The sentence that failed: [{number}] {failed}", f"出问题的句子：[{number}] {failed}"
                )
        for at, question in enumerate(result.questions):
            yield self._numbered(question.line) + self._headline(question)
            if question.table:
                yield from self._grid(_entries(question.worlds[0]))
            if len(result.questions) > 1 and self.explanation.questions:
                yield Item(self.explanation.questions[at], marker="")

    def _headline(self, question: QuestionResult) -> str:
        say = self.say
        if question.answer is not None:
            return (
                say("Answer: ", "答案：") + ("" if question.table else self._word(question.answer))
            ).rstrip()
        if question.status == "contradictory":
            note = say(question.note, "线索本身不矛盾，但排除了所有选项。") if question.note else ""
            return say.paragraph([say("Contradictory: no answer fits.", "矛盾：没有符合条件的答案。"), note])
        if self._asks_table(question.line):
            count = f"{say('more than ', '超过') * question.truncated}{len(question.answers)}"
            return say(f"Ambiguous: {count} tables fit.", f"不唯一：有{count}种对应关系都符合条件。")
        listed = say.semicolon.join([*map(self._word, question.answers), *["..."] * question.truncated])
        if question.note:
            return say(
                f"Ambiguous: no option is certain. Still open: {listed}",
                f"不唯一：没有确定的选项。尚有可能：{listed}",
            )
        return say(f"Ambiguous: these answers all fit: {listed}", f"不唯一：这些答案都符合条件：{listed}")

    def _draft(self) -> Iterator[Block]:
        if self.result.draft:
            yield Code(self.result.draft.splitlines())

    def _correction(self) -> Iterator[Block]:
        if self.result.status != "unread":
            return
        if self.result.model is None:
            yield self.say("Edit the notation and run `check` again.", "修改记法后再运行 `check`。")
        else:
            yield self.say(
                "Run `solve` with `--save FILE`, edit the line in FILE, and run `rmath-agent check FILE`.",
                "运行 `solve` 时加上 `--save FILE`，修改其中出错的一行，再运行 `rmath-agent check FILE`。",
            )

    def _clash(self) -> Iterator[Block]:
        quoted = [clue.text for clue in self.explanation.clash]
        yield from map(Item, quoted or [clue.text or clue.notation for clue in self.result.conflict])

    def _rivals(self) -> Iterator[Block]:
        say = self.say
        for question in self.result.questions:
            worlds = question.worlds[:RIVALS_SHOWN]
            columns = [self._column(world) for world in worlds]
            rows = [[key[0], *(column[key] for column in columns)] for key in (columns[0] if columns else ())]
            if not (rows := [row for row in rows if len(set(row[1:])) > 1]):
                continue
            heads = [self._word(answer) for answer in question.answers[: len(worlds)]]
            if self._asks_table(question.line):
                heads = [say(f"solution {n}", f"解{n}") for n in range(1, len(worlds) + 1)]
            corner = self._numbered(question.line) + (
                "" if self._asks_table(question.line) else say("answer", "答案")
            )
            yield Table([corner.strip(), *heads], rows)
            if len(question.worlds) > len(worlds):
                yield say(f"Only the first {len(worlds)} are shown.", f"只列出前{len(worlds)}种。")

    def _column(self, world: World) -> dict[tuple[str, int], str]:
        """Each thing that a world decides, under its name and a number that keeps equal names apart."""
        say, column = self.say, {}
        for entry in _entries(world):
            name = entry.label if entry.subject is None else entry.subject + say.colon + entry.label
            column[name, 0] = self._word(entry.values[0])
        speakers = [statement.speaker for statement in world.statements]
        for statement, rank in zip(world.statements, ranks(speakers), strict=True):
            column[statement_name(say, statement.speaker, rank), statement.line] = self._truth(statement.true)
        return column

    def _truth(self, value: bool | None) -> str:
        return (
            self.say("either", "未定")
            if value is None
            else self.say("true", "真")
            if value
            else self.say("false", "假")
        )

    def _settlements(self) -> Iterator[Block]:
        say = self.say
        for found in self.explanation.settlements or ():
            answer = self._answer(found.answer, found.question)
            then = say(f"The answer is then {answer}.", f"这样答案就是{answer}。")
            if self._asks_table(found.question):
                then = say("Then one table fits.", "这样对应关系就唯一了。")
            yield Item(
                self._numbered(found.question) + say.paragraph([found.text, then]), code=found.notation
            )

    def _proof(self) -> Iterator[Block]:
        for step in self.explanation.steps:
            yield Item(step.text, f"{step.number}.", step.quotes)
        yield from self.explanation.notes
        for question in self.result.questions:
            if question.answer and self._asked(question.line) == "ask which could":
                label = question.answer
                shown = self.say(f"Option {label} can be true, as here:", f"选项{label}可以成立，例如：")
                yield self._numbered(question.line) + shown
                yield from self._grid(_entries(question.worlds[0]))

    def _table(self) -> Iterator[Block]:
        entries = self.explanation.table
        answered = not self.explanation.steps and any(question.table for question in self.result.questions)
        if answered or all(len(entry.values) > 1 for entry in entries):
            return
        yield from self._grid(entries)
        if any(len(entry.values) > 1 for entry in entries):
            yield self.say("? marks what the clues leave open.", "? 表示线索未能确定。")

    def _grid(self, entries: Sequence[Entry]) -> Iterator[Block]:
        rows: dict[str, dict[str, str]] = {}
        for entry in entries:
            if entry.subject is not None:
                rows.setdefault(entry.subject, {})[entry.label] = self._cell(entry)
        if rows:
            yield Table(
                ["", *next(iter(rows.values()))], [[name, *row.values()] for name, row in rows.items()]
            )
        if alone := [[entry.label, self._cell(entry)] for entry in entries if entry.subject is None]:
            yield Table([], alone)

    def _cell(self, entry: Entry) -> str:
        if len(entry.values) == 1:
            return self._word(entry.values[0])
        return (
            "?"
            if entry.yes_no or len(entry.values) > OPEN_VALUES_SHOWN
            else "? " + self.say.any(entry.values)
        )

    def _statements(self) -> Iterator[Block]:
        statements = self.explanation.statements
        if any(statement.true is not None for statement in statements):
            yield from (Item(statement.text, self._truth(statement.true)) for statement in statements)

    def _mends(self) -> Iterator[Block]:
        mends = self.explanation.mends
        if mends == []:
            yield self.say(
                "No single clue will do: at least two must change.", "只删一条不够：至少要改动两条线索。"
            )
        yield from (Item(mend.text, details=[self._mended(mend)]) for mend in mends or ())

    def _mended(self, mend: Mend) -> str:
        say, line = self.say, self.result.questions[0].line
        if mend.answer is not None:
            answer = self._answer(mend.answer, line)
            return self._numbered(line) + say(
                f"Without it the answer is {answer}.", f"删去后，答案是{answer}。"
            )
        if mend.status == "ambiguous":
            return self._numbered(line) + say("Without it the answer is left open.", "删去后，答案不唯一。")
        return self._numbered(line) + say(
            "Without it the clues agree, but no option fits.", "删去后线索不再矛盾，但没有选项符合。"
        )

    def _unneeded(self) -> Iterator[Block]:
        unneeded = self.explanation.unneeded or []
        yield from (Item(clue.text) for clue in unneeded)
        if len(unneeded) > 1:
            yield self.say(
                "Each can go alone, but not always all of them together.",
                "每一条都可以单独删去，但未必能同时删去。",
            )

    def _reading_title(self) -> str:
        if self.result.reading_checked or self.result.notation is None:
            return self.say("Read as", "题意") if self.result.notation else self.say("The text", "原文")
        return self.say("Read as (not checked against a text)", "题意（未与原文核对）")

    def _reading(self) -> Iterator[Block]:
        result = self.result
        reading = parse(result.notation) if result.notation else ()
        if not result.sentences:
            cited = all(line.sentences for line in reading if isinstance(line.body, Clue | Statement))
            for number, line in enumerate(reading, 1):
                marker = f"[{', '.join(map(str, line.sentences))}]" if line.sentences else ""
                yield Item("", marker if cited else str(number), code=[show(line.body)])
            return
        known = range(1, len(result.sentences) + 1)
        if loose := [show(line.body) for line in reading if not any(n in known for n in line.sentences)]:
            yield Item("", "", code=loose)
        for number, sentence in enumerate(result.sentences, 1):
            yield Item(sentence, f"[{number}]", code=[show(x.body) for x in reading if number in x.sentences])


def _entries(world: World) -> list[Entry]:
    rows: list[tuple[str | None, dict[str, str]]] = [*world.subjects.items(), (None, world.unknowns)]
    return [
        Entry(subject=subject, label=label, values=[value], yes_no=False)
        for subject, row in rows
        for label, value in row.items()
    ]
