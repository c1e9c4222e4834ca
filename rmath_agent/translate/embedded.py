"""Reading a puzzle with the embedded model: the declarations first, then a sentence at a time."""

from collections.abc import Callable, Sequence

from rmath_agent.models.base import TunedModel
from rmath_agent.result import Attempt, Result
from rmath_agent.translate.sentences import Sentence


class EmbeddedReader:
    def __init__(
        self, model: TunedModel, sentences: Sequence[Sentence], record: Callable[[Attempt], None]
    ) -> None:
        self.model, self.sentences, self.record = model, sentences, record

    def run(self, repairs: int) -> Result:
        raise NotImplementedError
