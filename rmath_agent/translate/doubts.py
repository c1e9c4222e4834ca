"""Signs that a valid row does not say what its English sentence does.

None is proof, and none translates anything: a doubt only makes the embedded model's row harder to trust.
"""

import re
from collections.abc import Sequence
from itertools import chain

from rmath_agent.logic import syntax as s
from rmath_agent.logic.symbols import fold
from rmath_agent.translate.numbers import numbers_in
from rmath_agent.translate.truth_rules import is_truth_rule
from rmath_agent.translate.vocabulary import Vocabulary

_NO_NAME = re.compile(r"^A (?=[a-z]+ [a-z])|^Q:|\bI\b")
_SPEECH = re.compile(r"""\b[A-Z]\w* (?:said|says)(?::|, *["“'‘])""")
_DENIAL = re.compile(r"n['’]t\b|\b(?:not|never|neither|nor|cannot)\b", re.IGNORECASE)
_SUPPOSING = re.compile(r"\b(?:if|when|given|suppos\w+|assum\w+)\b", re.IGNORECASE)
_CONDITION = re.compile(r"[\W\d]*(?:if|unless)\b", re.IGNORECASE)
_JUST_ONE = re.compile(
    r"(?<!not )(?<!than )(?<!least )\b(?:(?:only|exactly|just|and) one|one of (?:them|us|whom|these|the))\b",
    re.IGNORECASE,
)
_SHARING = re.compile(
    r"\b(?:may|can|could|might|allowed to)(?: (?!not\b|never\b)\w+){0,3} (?:the same|together|repeat|share)"
    r"|\b(?:not necessarily|need not be) (?:all )?(?:different|distinct)\b",
    re.IGNORECASE,
)
_OPEN = re.compile(r"\b(?:who|whom|whose|what|which|where|when|how)\b", re.IGNORECASE)
_CLOSED = re.compile(
    r"\b(?:whether|if|true|false|right|correct|yes)\b|(?:^|[,:.;-])\W*(?:(?:so|then|and|but|now)\W+)?"
    r"(?:is|are|was|were|do|does|did|can|could|will|would|has|have|had|must|should|am|may)\b",
    re.IGNORECASE,
)


def doubt(sentence: str, row: Sequence[s.Body], declarations: Sequence[s.Declaration]) -> str | None:
    """Why the row may misread the sentence, if there is a reason."""
    sets = [found.members for found in declarations if found.kind not in ("property", "fact")]
    text = Vocabulary(_NO_NAME.sub("", sentence))
    named = [[name for name in members if not numbers_in(name) and _names(text, name)] for members in sets]
    # A sentence that runs through a set is introducing it.
    picked = [
        names for names, members in zip(named, sets, strict=True) if 0 < len(names) < min(3, len(members))
    ]
    if all(isinstance(body, s.Mark) for body in row):
        related = len({names[0] for names in picked}) > 1 and sum(map(bool, named)) == len(picked)
        return "it reads like a clue, and was passed over" if related else None
    if len(set(row)) < len(row):
        return "its reading repeats a line"
    speeches = len(_SPEECH.findall(sentence))
    if speeches > max(1, sum(isinstance(body, s.Statement) for body in row)):
        return f"it quotes {speeches} speakers, and its reading fewer"
    used = _names_in(row)
    facts = [name for found in declarations if found.kind == "fact" for name in found.members]
    # Options may supply their question's names, but not a supposition that it makes.
    left_to_options = any(isinstance(body, s.AskWhich) for body in row) and not _SUPPOSING.search(sentence)
    for name in chain(*picked, filter(text.mentions, facts)):
        if not left_to_options and not any(fold(name) in other for other in used):
            return f"it mentions {name!r}, which its reading leaves out"
    for value in (name for members in sets for name in members if name in used and name.islower()):
        if not (numbers_in(value) or text.hints_at(value)):
            return f"its reading uses {value!r}, which it does not mention"
    return _lost_connective(sentence, row) or _other_question(sentence, row)


def firm_doubt(sentence: str, row: Sequence[s.Body], reading: Sequence[s.Body]) -> str | None:
    """A reason that right readings so seldom give that it holds however sure the model is."""
    declarations = [body for body in reading if isinstance(body, s.Declaration)]
    used = _names_in(row)
    for name in _listed_peers(sentence, row, [found.members for found in declarations]):
        if fold(name) not in used:
            return f"it lists {name!r} with others, and its reading leaves that one out"
    open_count = {found.kind for found in declarations} == {"who", "property"} and not any(
        map(_counts, reading)
    )
    if open_count and _JUST_ONE.search(sentence) and all(isinstance(body, s.Mark) for body in row):
        return "it singles out one, and the reading allows any number"
    if _may_share(sentence, row, declarations):
        return "it suggests that values may be shared, and the reading allows one each"
    return None


def _may_share(sentence: str, row: Sequence[s.Body], declarations: Sequence[s.Declaration]) -> bool:
    """Whether a set-up allows repeats, or a clue says what could never be news if there were none."""
    apart = {found.label for found in declarations if found.kind == "match" and set(found.sizes) == {1}}
    if all(isinstance(body, s.Mark) for body in row):
        only = sum(found.kind != "who" for found in declarations) == len(apart) > 0
        return only and bool(_SHARING.search(sentence)) and not _DENIAL.search(_SHARING.sub("", sentence))
    cast = {name for found in declarations if found.kind == "who" for name in found.members}
    return any(
        node.by and node.by.text in apart and _names_of(node.terms) < cast
        for body in row
        for node in s.walk(body)
        if isinstance(node, s.Relation) and node.kind in ("same", "differ")
    )


def _names_of(terms: Sequence[s.Term]) -> set[str]:
    return {term.text if isinstance(term, s.Name) else "" for term in terms}


def _names(text: Vocabulary, name: str) -> bool:
    """As it was declared, or with its words run together: "Xiaomei" for "Xiao Mei"."""
    return text.mentions(name) or text.mentions(name.replace(" ", ""))


def _names_in(row: Sequence[s.Body]) -> set[str]:
    return {fold(node.text) for body in row for node in s.walk(body) if isinstance(node, s.Name)}


def _counts(body: s.Body) -> bool:
    """Whether a line limits how many subjects have a property."""
    nodes = s.walk(body) if isinstance(body, s.Clue) else ()
    return any(
        isinstance(node, s.Quantified) and node.quantity.number and isinstance(node.test.target, s.Name)
        for node in nodes
    )


def _listed_peers(sentence: str, row: Sequence[s.Body], sets: Sequence[Sequence[str]]) -> list[str]:
    """Whom the sentence names, where its truth rule lists speakers. Initials may run together: "P and QR"."""
    nodes = (node for body in filter(is_truth_rule, row) for node in s.walk(body))
    terms = (term for node in nodes if isinstance(node, s.Listed) for term in node.terms)
    listed = {term.text for term in terms if isinstance(term, s.Name)}
    text = Vocabulary(re.sub(r"\b[A-Z]{2,}\b", lambda run: ", ".join(run[0]), _NO_NAME.sub("", sentence)))
    return [name for members in sets if listed & set(members) for name in members if text.mentions(name)]


def _lost_connective(sentence: str, row: Sequence[s.Body]) -> str | None:
    formulas = [body.formula for body in row if isinstance(body, s.Clue)]
    if (
        _CONDITION.match(sentence)
        and len(formulas) == len(row)
        and isinstance(formulas[0], s.Compare | s.Fact)
    ):
        return "it sets a condition, and its reading states a fact"
    if _DENIAL.search(sentence) and len(row) == 1 and isinstance(row[0], s.Clue | s.Statement):
        plain = all(
            isinstance(node, s.Name | s.Place) or _is_equality(node) for node in s.walk(row[0].formula)
        )
        return "it denies something, and its reading does not" if plain else None
    return None


def _other_question(sentence: str, row: Sequence[s.Body]) -> str | None:
    asked = [body.formula for body in row if isinstance(body, s.AskFormula)]
    closed = any(not isinstance(formula, s.Fact) and s.Who() not in s.walk(formula) for formula in asked)
    if closed and not _CLOSED.search(sentence):
        return "it does not ask for yes or no"
    if any(s.Who() in s.walk(formula) for formula in asked) and _CLOSED.match(sentence):
        return None if _OPEN.search(sentence) or "?" not in sentence else "it asks for yes or no"
    return None


def _is_equality(node: s.Node) -> bool:
    return isinstance(node, s.Compare) and node.op == "="
