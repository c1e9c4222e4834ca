"""The model that answers by itself, under `direct` and `nine-step`."""

from pathlib import Path

from rmath_agent.errors import InputError
from rmath_agent.models import ChatModel, open_model
from rmath_agent.models.adapter import read_adapter
from rmath_agent.models.embedded import EmbeddedModel
from rmath_agent.resources import bundled

REPLY_TOKENS = {"direct": 384, "nine-step": 1024}
"""For the embedded model, which often loops until it is stopped."""


def open_answerer(
    method: str, spec: str, *, base_url: str | None, cache: bool, slots: int
) -> tuple[ChatModel, tuple[str, ...]]:
    """The model, and what the summary should say about it."""
    kind, _, folder = (part.strip() for part in spec.partition(":"))
    if kind.lower() != "embedded" or base_url:
        opened = open_model(spec, base_url=base_url, cache=cache, slots=slots)
        if not isinstance(opened, ChatModel):
            raise InputError(f"{opened.identity} cannot chat, which the {method} method needs.")
        return opened, ()
    notes = [f"Replies are cut off at {REPLY_TOKENS[method]:,} tokens."]
    if folder:
        model = EmbeddedModel(Path(folder).expanduser(), slots=slots)
    else:
        translator = bundled("data", "adapter")
        base = [read_adapter(translator).base] if translator.is_dir() else []
        model = EmbeddedModel.untuned(*base, slots=slots)
        notes.append("The embedded model ran untuned, since its adapter only translates.")
    model.reply_tokens = REPLY_TOKENS[method]
    return model, tuple(notes)
