"""The answer in a sentence: a published gold answer, or a model's own reply."""

import re
from difflib import get_close_matches

from rmath_agent.datasets import Item
from rmath_agent.evaluation.answers import is_table, named, yes_or_no
from rmath_agent.evaluation.choices import Choices
from rmath_agent.evaluation.words import Words, negations, words

_MARKER = re.compile(r"(?i)(?:(?<!\bno )\banswer\b|答案|答)[ *_]*(?:[:：]|is\b:?|是[:：]?|为[:：]?)[ *_]*")
_SENTENCE_END = re.compile(
    r"(?<=[.?!])(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bMrs\.)(?<!\bNo\.)\s+|(?<=[。？！\n])"
)
_REASON = re.compile(r"(?i)\b(?:because|since)\b|因为|\s\(|（")
_FLAWS = {
    "declined": r"not a (?:logic )?puzzle|不是.{0,4}(?:谜|推理)题",
    "contradictory": r"contradictory|inconsistent|no solution|no answer fits"
    r"|无解|没有符合条件的答案|^(?:条件|题目)?(?:相互|自相)?矛盾",
    "ambiguous": r"ambiguous|undetermined|can(?:not|'t) (?:be )?(?:determine|tell)|not enough information"
    r"|several answers fit|no answer is certain|多个答案|没有确定的答案|无法(?:确定|判断)|不能确定|不唯一",
}
_DOUBTS = frozenset(
    words(
        "or either if maybe perhaps possibly might may could assume suppose except last left before after "
        "say said claim lie lied lying liar false wrong truth truthful know whether unclear "
        "或 如 假 谎 错 说 倒"
    )
)
"""Words that make a mention something other than the answer, unless the question has them too."""
_FUNCTION = frozenset(words("who what which is was it that does did do can so 谁 是 的 了 有 吗 人"))
_NAME = re.compile(r"(?<![A-Za-z])[A-Z][a-z]*(?![A-Za-z])|[甲乙丙丁戊]|[小阿][\u4e00-\u9fff]")
_OPENER = re.compile(
    r"^\W*(?:(?:So|Therefore|Thus|Hence|Then|Finally|It|The|This"
    r"|I (?:think|believe|conclude)(?: that)?)\b\W*)+"
)


def conclusion(reply: str, truncated: bool = False) -> str | None:
    """What follows the last "Answer:", or else the last sentence of a reply that was not cut off."""
    *before, after = _MARKER.split(reply)
    if truncated and (not before or "\n" not in after.lstrip()):
        return None
    lines = [line for line in after.strip().splitlines() if line.strip(" `")]
    if rows := [line for line in lines if "|" in line]:
        return "\n".join(rows)
    sentences = _sentences("\n".join(lines))
    return sentences[0 if before else -1].strip("*_` ") if sentences else None


def flaw_in(sentence: str) -> str | None:
    """ambiguous, contradictory or declined, where the sentence says so of the puzzle."""
    claim = _REASON.split(sentence)[0]
    if re.search(r"(?i)\b(?:not |un)(?:ambiguous|contradictory)", claim):
        return None
    return next((flaw for flaw, pattern in _FLAWS.items() if re.search(pattern, claim, re.I)), None)


def answer_in(item: Item, sentence: str) -> str | None:
    """The option that the sentence gives as its answer. Without options, the sentence is the answer."""
    if not item.options or is_table(sentence):
        return sentence
    options = Choices(item.options)
    if names := named(sentence, options):
        return ", ".join(sorted(names))
    claim = _OPENER.sub("", _REASON.split(sentence)[0])
    question = _question(item)
    if _is_yes_no(item):
        return _yes_no(item, claim, question)
    if (letter := re.match(r"\(?([A-Z])\)", claim)) and letter[1] in item.options:
        return None if re.search(r"\b[A-Z]\)", claim[letter.end() :]) else letter[1]
    if not _DOUBTS.intersection(words(claim)) <= set(question):
        return None
    affirmed, denied = set(), set()
    for clause in re.split(r"[,;，；]|\bbut\b|而|但", claim):
        found = words(clause)
        mentions = options.mentions(found)
        if len(asked := options.mentions(question)) == 1 and len(mentions) > 1:
            mentions = [mention for mention in mentions if mention[2] != asked[0][2]]  # "Bo is next to Ada"
        for start, end, name in mentions:
            rest = (*found[:start], *found[end:])
            if not _agrees(rest, question) or (negations(question) and _denies(found[:start], found[end:])):
                denied.add(name)
            elif not _about_another(item, clause, {*question, *found[start:end]}):
                affirmed.add(name)
    return affirmed.pop() if len(affirmed) == 1 and not affirmed & denied else None


def published_answer(item: Item) -> str | None:
    """As a short value. The published sentence is trusted to answer the question, typos and all."""
    if item.gold is None or item.record is None:
        return item.answers[0] if item.gold and item.answers and is_table(item.answers[0]) else item.gold
    if item.status == "sound":
        return item.answers[0]
    found = words(item.gold)
    if _is_yes_no(item):
        return _option_for(item, negations(found) % 2 == 0)
    options = Choices(item.options)
    names = {name for _, _, name in options.mentions(found)}
    if not names:
        known = [word for option in item.options for word in words(option)]
        mended = tuple(next(iter(get_close_matches(word, known, 1, 0.8)), word) for word in found)
        names = {name for _, _, name in options.mentions(mended)}
    if len(names) > 1:
        names -= {name for _, _, name in options.mentions(_question(item))}
    return names.pop() if len(names) == 1 else None


def _sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if re.search(r"\w", sentence)]


def _question(item: Item) -> Words:
    pieces = re.split(r"[.!。．！\n]|(?<=[?？])", re.sub(r"\b(Mrs?|Ms|Dr|No)\.", r"\1", item.text))
    sentences = [piece for piece in pieces if re.search(r"\w", piece)] or [""]
    return words(next((found for found in reversed(sentences) if re.search("[?？]", found)), sentences[-1]))


def _is_yes_no(item: Item) -> bool:
    return {yes_or_no(option) for option in item.options} == {True, False}


def _option_for(item: Item, yes: bool) -> str:
    return next(option for option in item.options if yes_or_no(option) == yes)


def _yes_no(item: Item, claim: str, question: Words) -> str | None:
    """A leading yes or no, or the question said back as a statement."""
    if (lead := yes_or_no(re.split("[,，]", claim)[0])) is not None:
        return _option_for(item, lead)
    found = words(claim)
    content, asked = (
        {word for word in part if not negations([word])} - _FUNCTION for part in (found, question)
    )
    if len(content & asked) < 2 or not (content <= asked or asked <= content) or "not" in question:
        return None
    if _DOUBTS & (content - asked) or _about_another(item, claim, asked):
        return None
    return _option_for(item, negations(found) % 2 == 0)


def _agrees(rest: Words, question: Words) -> bool:
    """ "Ada did not win" answers only "Who did not win?", and "Ada won" does not answer it."""
    if negations(rest):
        return negations(rest) == negations(question) == 1
    return not negations(question) or _FUNCTION.issuperset(rest)


def _denies(before: Words, after: Words) -> bool:
    """ "not Ada", "Ada is not the one who did not win"."""
    return bool(negations(before[-2:])) and _FUNCTION.issuperset(after)


def _about_another(item: Item, clause: str, expected: set[str]) -> bool:
    """Whether the clause names someone of the puzzle whom the question does not."""
    cast = set(_NAME.findall(item.text))
    return any(name in cast and not expected >= set(words(name)) for name in _NAME.findall(clause))
