"""The one grammar of the notation, in Lark syntax. The parser and constrained decoding derive from it."""

import re

RULES = r"""
line: cite? body (";" body)*
cite: "[" INT ("," INT)* span? "]"
span: "@" INT "-" INT
?body: declaration | entry
?entry: clue | statement | claim | question | option | mark

?declaration: names_set | values_set
names_set: names_kind words ("," words)*
values_set: values_kind words ":" member ("," member)*
!names_kind: "who" | "property" | "fact"
!values_kind: "match" | "each" | "order" | "circle" | "one"
?member: sized | run
sized: words ("*" INT)?
run: RANGE

clue: formula
statement: speaker "says" formula
speaker: name
claim: "claim" formula
option: "option" words ":" formula
!mark: "setup" | "filler" | "unsupported" | "nonpuzzle"
?question: ask_value | ask_formula | ask_count | ask_table | ask_which
ask_value: "ask" name "(" term ")"
ask_formula: "ask" formula
ask_count: "ask" "count" test
ask_table: "ask" "table" ("(" words ("," words)* ")")?
!ask_which: "ask" "which" ("could" | "cannot")?

?formula: if_then | conditional | choice
if_then: "if" choice "then" formula
conditional: choice connective choice
!connective: "if" | "only" "if" | "unless" | "iff"
?choice: either | xor
xor: both "xor" both
?either: both ("or" both)*
?both: unary ("and" unary)*
?unary: negation | "(" formula ")" | atom
negation: "not" unary
?atom: fact | compare | beside | between | alike | apart | pair | quantified | count_of | would_say

fact: name
compare: term comparison (term | truth) by?
beside: term side term by?
!side: "next" "to" | "opposite"
between: term "between" two by?
alike: likeness terms by?
!likeness: "same" | "differ"
apart: spacing two bound NUMBER by?
!spacing: "gap" | "distance"
pair: "pair" two "with" two
quantified: quantity test
count_of: quantity "of" "(" formula ("," formula)* ")"
would_say: name "would" "say" "(" formula ")"

test: group? equality (name | truth)
?group: speakers | listed | having
speakers: "speakers"
listed: terms
!having: "not"? name
!quantity: ("exactly" | "at" "least" | "at" "most" | ("more" | "fewer") "than") INT | "all" | "no" | "half"
!truth: quantity? ("true" | "false")
!equality: "=" | "!="
!comparison: "=" | "!=" | "<" | ">" | "<=" | ">="
!bound: "=" | "!=" | "<" | ">" | "<=" | ">="
by: "by" name

terms: "(" term ("," term)* ")"
two: "(" term "," term ")"
?term: point | offset
!offset: point ("+" | "-") NUMBER ("step" | "steps")?
?point: name | place | who
!place: "@" "-"? INT
who: "who"
name: words ("[" words "]")?
words: WORD+ | STRING
"""

_SYMBOLS = r',:;()\[\]=!<>+*#@"'
WORD = rf"[^\s\x00-\x1f{_SYMBOLS}\-][^\s\x00-\x1f{_SYMBOLS}]*"

TERMINALS = rf"""
WORD: /{WORD}/
STRING: /"([^"\\\x00-\x1f]|\\["\\\/bfnrt]|\\u[0-9a-fA-F]{{4}})+"/
RANGE.2: /[0-9]{{1,9}}\.\.[0-9]{{1,9}}/
INT: /[0-9]{{1,9}}/
NUMBER: /[0-9]{{1,12}}(\.[0-9]{{1,6}})?/
%ignore /\s+/
%ignore /#.*/
"""

_SECOND_WORDS = {"least", "most", "to", "say", "could", "cannot", "step", "steps", "with", "of", "than"}
KEYWORDS = (frozenset(re.findall(r'"([a-z]+)"', RULES)) - _SECOND_WORDS) | {"format"}
"""Words that a bare name may not hold. The second word of a phrase can never be mistaken for one."""
