"""Random puzzles with their meaning in plain Python, and the paper's nine steps run literally over them.

Nothing here shares code with the product: a formula is a pair of its notation and a function of a world.
"""

from dataclasses import dataclass
from itertools import permutations, product

PEOPLE = ("Ada", "José", "张三")
PETS = ("gecko", "parrot", "pony")
YEARS = (1990, 1994, 2002)


@dataclass(frozen=True)
class World:
    pet: dict
    year: dict
    won: dict
    thief: str


def _tables(rows):
    return [dict(zip(PEOPLE, row, strict=True)) for row in rows]


WORLDS = [
    World(*parts)
    for parts in product(
        _tables(permutations(PETS)), _tables(permutations(YEARS)), _tables(product((0, 1), repeat=3)), PEOPLE
    )
]
DECLARATIONS = [
    f"who {', '.join(PEOPLE)}",
    f"match pet: {', '.join(PETS)}",
    f"order year: {', '.join(map(str, YEARS))}",
    "property won",
    f"one thief: {', '.join(PEOPLE)}",
]
COUNTS = {
    "exactly": lambda n, k: n == k,
    "at least": lambda n, k: n >= k,
    "at most": lambda n, k: n <= k,
    "more than": lambda n, k: n > k,
    "fewer than": lambda n, k: n < k,
}
CONNECTIVES = {
    "({}) and ({})": lambda p, q: p and q,
    "({}) or ({})": lambda p, q: p or q,
    "({}) xor ({})": lambda p, q: p != q,
    "if ({}) then ({})": lambda p, q: q or not p,
    "({}) if ({})": lambda p, q: p or not q,
    "({}) only if ({})": lambda p, q: q or not p,
    "({}) unless ({})": lambda p, q: p or q,
    "({}) iff ({})": lambda p, q: p == q,
}


def person(w, ref):
    if ref == "thief":
        return w.thief
    return ref if ref in PEOPLE else next(name for name in PEOPLE if w.pet[name] == ref)


def atom(rng):
    a, b, c = rng.sample([*PEOPLE, *PETS, "thief"], 3)
    name, other = rng.sample(PEOPLE, 2)
    pet, spare = rng.sample(PETS, 2)
    k, gap, word = rng.randint(0, 3), rng.choice((4, 8, 12)), rng.choice(list(COUNTS))

    def year(w, ref):
        return w.year[person(w, ref)]

    def rank(w, ref):
        return YEARS.index(year(w, ref))

    return rng.choice(
        [
            (f"{name} = {pet}", lambda w: w.pet[name] == pet),
            (f"{pet} != {name}", lambda w: w.pet[name] != pet),
            (f"{name} = thief", lambda w: w.thief == name),
            (f"thief != {pet}", lambda w: w.pet[w.thief] != pet),
            (f"{a} = won", lambda w: w.won[person(w, a)] == 1),
            (f"{a} != 1994", lambda w: year(w, a) != 1994),
            (f"{a} < {b}", lambda w: year(w, a) < year(w, b)),
            (f"{a} >= {b}", lambda w: year(w, a) >= year(w, b)),
            (f"{a} > 1992", lambda w: year(w, a) > 1992),
            (f"{a} = {b} - {gap}", lambda w: year(w, a) == year(w, b) - gap),
            (f"{a} = {b} + 1 step", lambda w: rank(w, a) == rank(w, b) + 1),
            (f"{a} = @-1", lambda w: rank(w, a) == 2),
            (f"{a} next to {b}", lambda w: abs(rank(w, a) - rank(w, b)) == 1),
            (f"gap ({a}, {b}) = 1", lambda w: abs(rank(w, a) - rank(w, b)) == 2),
            (f"distance ({a}, {b}) >= {gap}", lambda w: abs(year(w, a) - year(w, b)) >= gap),
            (f"{a} between ({b}, {c})", lambda w: (rank(w, a) - rank(w, b)) * (rank(w, a) - rank(w, c)) < 0),
            (f"differ ({name}, {pet}, thief)", lambda w: len({name, person(w, pet), w.thief}) == 3),
            (f"same ({name}, {other}) by won", lambda w: w.won[name] == w.won[other]),
            (
                f"pair ({name}, {other}) with ({pet}, {spare})",
                lambda w: {w.pet[name], w.pet[other]} == {pet, spare},
            ),
            (f"{word} {k} = won", lambda w: COUNTS[word](sum(w.won.values()), k)),
            (
                f"{word} {k} ({name}, {pet}) != won",
                lambda w: COUNTS[word](2 - w.won[name] - w.won[person(w, pet)], k),
            ),
            ("all not thief = won", lambda w: all(w.won[p] for p in PEOPLE if p != w.thief)),
        ]
    )


def formula(rng, depth=1):
    if not depth or rng.random() < 0.5:
        return atom(rng)
    (left, p), (right, q) = formula(rng, depth - 1), formula(rng, depth - 1)
    if rng.random() < 0.15:
        return f"not ({left})", lambda w: not p(w)
    shape = rng.choice(list(CONNECTIVES))
    return shape.format(left, right), lambda w: CONNECTIVES[shape](p(w), q(w))


@dataclass
class Puzzle:
    notation: str
    class_a: list
    class_b: list
    hypotheses: list
    class_c: dict


def random_puzzle(rng):
    facts = [formula(rng, 2) for _ in range(rng.randint(0, 4))]
    statements = [formula(rng) for _ in range(rng.choice((0, 3, 4)))]
    if statements and rng.random() < 0.3:
        statements[-1] = statements[0]
    lines = [*DECLARATIONS, *(text for text, _ in facts)]
    lines += [f"{PEOPLE[index // 2]} says {text}" for index, (text, _) in enumerate(statements)]
    hypotheses = list(product((True, False), repeat=len(statements)))
    if len(statements) == 4 and rng.random() < 0.4:
        lines.append("all speakers = half true")
        hypotheses = [h for h in hypotheses if h[0] != h[1] and h[2] != h[3]]
    elif statements:
        count, value = rng.randint(1, len(statements) - 1), rng.random() < 0.5
        lines.append(f"exactly {count} = {str(value).lower()}")
        hypotheses = [h for h in hypotheses if h.count(value) == count]
    text, holds = formula(rng)
    question, class_c = rng.choice(
        [
            ("ask thief", {p: lambda w, p=p: w.thief == p for p in PEOPLE}),
            ("ask pet(José)", {pet: lambda w, pet=pet: w.pet["José"] == pet for pet in PETS}),
            ("ask who = pony", {p: lambda w, p=p: w.pet[p] == "pony" for p in PEOPLE}),
            (f"ask {text}", {"yes": holds, "no": lambda w: not holds(w)}),
        ]
    )
    notation = "\n".join([*lines, question])
    return Puzzle(notation, [f for _, f in facts], [f for _, f in statements], hypotheses, class_c)


def nine_steps(puzzle):
    """For each Class C candidate, the furthest step at which a hypothesis fell, or 9 if one fits."""
    class_a = {index for index, w in enumerate(WORLDS) if all(fact(w) for fact in puzzle.class_a)}
    truths = [tuple(bool(statement(w)) for statement in puzzle.class_b) for w in WORLDS]
    outcome = {}
    for answer, holds in puzzle.class_c.items():  # step 2
        class_c = {index for index, w in enumerate(WORLDS) if holds(w)}
        reached = [3]
        if class_a & class_c:  # step 3
            for hypothesis in puzzle.hypotheses:  # steps 4 and 8
                class_b = {index for index, values in enumerate(truths) if values == hypothesis}
                if not class_b:
                    reached.append(5)
                elif not class_b & class_a:
                    reached.append(6)
                else:
                    reached.append(9 if class_b & class_a & class_c else 7)
        outcome[answer] = max(reached)
    return outcome
