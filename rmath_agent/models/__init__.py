"""Language models: in-process, behind an endpoint, or replayed. Their libraries load on first use."""

from rmath_agent.models.base import ChatModel, Grammar, Message, Reply, TunedModel
from rmath_agent.models.replay import ReplayMissError
from rmath_agent.models.select import open_model

__all__ = ["ChatModel", "Grammar", "Message", "ReplayMissError", "Reply", "TunedModel", "open_model"]
