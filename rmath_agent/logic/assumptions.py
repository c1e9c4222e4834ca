"""What expansion takes for granted, in words."""

from collections.abc import Iterator

from rmath_agent.logic import syntax as s
from rmath_agent.logic.formulas import Formulas


def assumptions(reading: s.Reading, formulas: Formulas) -> Iterator[str]:
    for line in reading:
        if isinstance(line.body, s.Declaration) and line.body.label:
            yield _declared(line.body)
    for scale in formulas.scales_used.values():
        shape = "goes clockwise" if scale.circular else "runs from low to high"
        yield f"{scale.label}: the order {shape} as {', '.join(value.text for value in scale.values)}."
    nodes = [node for line in reading for node in s.walk(line.body)]
    ops = {node.op for node in nodes if isinstance(node, s.Junction | s.Conditional)}
    if "or" in ops:
        yield '"Or" allows both.'
    if ops & {"if", "only if", "unless"}:
        yield "A conditional is true whenever its condition fails."
    if formulas.spoken and not any(isinstance(node, s.Truth) for node in nodes):
        yield "Nothing says which statements are true, so each may be either."


def _declared(declaration: s.Declaration) -> str:
    sized = zip(declaration.members, declaration.sizes, strict=True)
    members = ", ".join(member + (f" ({size})" if size > 1 else "") for member, size in sized)
    if declaration.kind == "one":
        return f"{declaration.label}: it is exactly one of {members}."
    if declaration.kind == "each":
        return f"{declaration.label}: each has one of {members}, and several may have the same."
    shared = "in those numbers" if max(declaration.sizes) > 1 else "and no two have the same"
    return f"{declaration.label}: each has one of {members}, {shared}."
