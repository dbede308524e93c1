"""An open model run in this process. torch and transformers are imported when it loads."""

from moot.models.embedded.chat_model import DEFAULT_MODEL, EmbeddedChatModel

__all__ = ["DEFAULT_MODEL", "EmbeddedChatModel"]
