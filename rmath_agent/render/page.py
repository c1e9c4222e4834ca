"""A result as one self-contained HTML page: no script, and nothing to fetch."""

from importlib.resources import files
from itertools import groupby

from jinja2 import Environment, StrictUndefined

from rmath_agent.render.outline import Outline
from rmath_agent.render.plain import one_line
from rmath_agent.result import Result

_BESIDE = ("reading", "assumed")


def page(result: Result) -> str:
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    environment.filters["runs"] = lambda blocks: groupby(blocks, key=lambda block: type(block).__name__)
    template = environment.from_string(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
    outline = Outline(result)
    verdict, *sections = outline.sections()
    statuses = [question.status for question in result.questions if question.status != "solved"]
    return template.render(
        language=outline.say("en", "zh-Hans"),
        status=statuses[0] if statuses else result.status,
        asked=outline.explanation.questions if len(result.questions) == 1 else [],
        verdict=verdict,
        main=[section for section in sections if section.name not in _BESIDE],
        beside=[section for section in sections if section.name in _BESIDE],
    )
