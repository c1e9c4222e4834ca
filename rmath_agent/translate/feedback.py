"""The feedback loop for chat models.

A repair may change how a sentence is read, but a third of published puzzles are flawed, and a loop that
retries until something is solved invents answers for those. So:

- a repair that leaves a translated sentence untranslated is refused;
- an answer that appears only after the model was shown a flawed verdict stands only if a fresh reading, made
  without that feedback, allows the same worlds;
- a flawed verdict stands when the reading survives the feedback, or a fresh reading agrees with it;
- readings that keep changing end as unread.
"""

from collections.abc import Callable, Sequence
from typing import Literal

from rmath_agent.checker.agreement import same_worlds
from rmath_agent.logic import syntax as s
from rmath_agent.logic.decoding import reading_gbnf, reading_lark
from rmath_agent.models.base import ChatModel, Grammar, Message
from rmath_agent.result import Attempt, Result, Usage
from rmath_agent.translate import prompts
from rmath_agent.translate.changes import changed, dropped
from rmath_agent.translate.replies import notation_in
from rmath_agent.translate.review import Review, rejected, review
from rmath_agent.translate.sentences import Sentence


class FeedbackLoop:
    def __init__(
        self, model: ChatModel, sentences: Sequence[Sentence], record: Callable[[Attempt], None]
    ) -> None:
        self.model, self.sentences, self.record = model, sentences, record
        self.grammar = Grammar(reading_gbnf(), reading_lark())
        self.messages = prompts.opening(sentences)
        self.drafts: list[str] = []
        """Every reading that was not refused. What any of them translated must stay translated."""
        self.challenged: list[Review] = []
        """The flawed readings whose verdicts the model has been shown."""

    def run(self, repairs: int) -> Result:
        current, attempt = self._read(self.messages, "first")
        for remaining in range(repairs, -1, -1):
            if current.declined:
                return current.result
            if current.problem and (_is_solved(current) or not repairs or self._survived(current)):
                return self._confirmed(current)
            if not remaining:
                break
            if current.problem:
                self.challenged.append(current)
                attempt.feedback = prompts.about_verdict(current.result)
            else:
                attempt.feedback = prompts.about_faults(current.problems)
            self.messages += [
                Message("assistant", current.notation or "(empty)"),
                Message("user", attempt.feedback),
            ]
            current, attempt = self._read(self.messages, "repair")
        if current.problem and not self.challenged:
            self.challenged.append(current)
        return self._arbitrated(current) if self.challenged else current.result

    def _read(
        self, messages: list[Message], kind: Literal["first", "repair", "fresh"]
    ) -> tuple[Review, Attempt]:
        reply = self.model.chat(messages, self.grammar)
        notation = notation_in(reply.text)
        lost = sorted(
            {n for draft in self.drafts for n in dropped(draft, notation) if n <= len(self.sentences)}
        )
        if reply.refused or reply.truncated or not notation:
            cause = "was a refusal" if reply.refused else "was cut off" if reply.truncated else "was empty"
            found = rejected(notation, self.sentences, [f"the model's reply {cause}"])
        else:
            found = review(notation, self.sentences)
            if kind == "repair" and lost and not found.declined:
                refusals = [f"sentence {n} was translated before, and may not be dropped now" for n in lost]
                found = rejected(notation, self.sentences, refusals + found.problems, lost[0])
            elif kind != "fresh":
                self.drafts.append(notation)
        attempt = Attempt(
            kind=kind,
            notation=notation,
            status=found.result.status,
            answer=found.result.answer,
            problems=found.problems,
            usage=Usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens, calls=1),
        )
        self.record(attempt)
        return found, attempt

    def _survived(self, current: Review) -> bool:
        return bool(self.challenged) and not changed(self.challenged[-1].notation, current.notation)

    def _confirmed(self, current: Review) -> Result:
        """A reading stands by itself unless it proves an answer that the first flawed reading did not."""
        if self.challenged and not _answers(current) <= _answers(self.challenged[0]):
            return self._arbitrated(current)
        return current.result

    def _arbitrated(self, current: Review) -> Result:
        """Ask for a reading without any feedback, and keep the earlier reading that it agrees with."""
        first = self.challenged[0]
        differing = changed(first.notation, current.notation)
        focus = [f"sentence {number}" if number else "the set-up" for number in differing] or [
            "every sentence"
        ]
        labels = _labels(current if current.problem else first)
        messages = prompts.opening(self.sentences, "fresh", focus=", ".join(focus), labels=labels or "any")
        fresh, _ = self._read(messages, "fresh")
        for earlier in (current, *reversed(self.challenged)):
            if _agree(earlier, fresh):
                return earlier.result
        reason = "The readings kept changing, and a fresh reading agreed with none of them."
        blamed = next((number for number in differing if 0 < number <= len(self.sentences)), None)
        return rejected(first.notation, self.sentences, [reason], blamed).result


def _is_solved(found: Review) -> bool:
    return all(question.status == "solved" for question in found.result.questions)


def _answers(found: Review) -> set[tuple[int, str]]:
    return {(index, q.answer) for index, q in enumerate(found.result.questions) if q.answer is not None}


def _labels(found: Review) -> str:
    bodies = [line.body for line in found.problem.reading] if found.problem else []
    sets = [body for body in bodies if isinstance(body, s.Declaration) and body.kind != "who"]
    return ", ".join(label for body in sets for label in ([body.label] if body.label else body.members))


def _agree(one: Review, other: Review) -> bool:
    if one.problem is None or other.problem is None:
        return False
    if not changed(one.notation, other.notation):
        return True

    def outcome(result: Result) -> object:
        # Every contradictory reading allows the same worlds, none, so those must clash in the same place.
        clashing = {number for clue in result.conflict for number in clue.sentences}
        answers = [
            (q.status, None if q.table or q.truncated else sorted(q.answers)) for q in result.questions
        ]
        return clashing, answers

    return outcome(one.result) == outcome(other.result) and bool(same_worlds(one.problem, other.problem))
