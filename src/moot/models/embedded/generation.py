"""One call's progress from prompt to reply."""

from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

import torch
from torch import Tensor

from moot.errors import CallError
from moot.models.embedded.codec import Codec
from moot.models.embedded.kv import Chunk, KeyValues
from moot.models.embedded.request import FinishReason, Reply, Request
from moot.models.embedded.sampling import sample


class Generation:
    def __init__(self, request: Request, codec: Codec, max_tokens: int, capacity: int) -> None:
        self.request = request
        # Never marked as running, so that the caller can cancel it at any time.
        self.future: Future[Reply] = Future()
        self.kv = KeyValues(capacity)
        self._codec = codec
        self._max_tokens = max_tokens
        self._generator = torch.Generator().manual_seed(request.seed % 2**64)
        self._cached = 0
        self._tokens: list[int] = []
        self._shown = ""

    def start(self, kv: KeyValues) -> None:
        self.kv = kv
        self._cached = len(kv.tokens)

    def next_chunk(self, prompt_budget: int) -> Chunk:
        if self._tokens:
            return Chunk(self.kv, self._tokens[-1:], is_prompt=False)
        done = len(self.kv.tokens)
        return Chunk(self.kv, self.request.prompt[done : done + prompt_budget], is_prompt=True)

    def advance(self, logits: Tensor) -> None:
        """Take the logits that follow the last chunk."""
        request = self.request
        if len(self.kv.tokens) < len(request.prompt):
            return
        token = sample(logits, request.temperature, request.top_p, self._generator)
        self._tokens.append(token)
        if token in self._codec.end_tokens:
            self._finish(self._codec.decode(self._tokens[:-1]), "stop")
            return
        text = self._codec.decode(self._tokens)
        if stops := [text.index(stop) for stop in request.stop if stop in text]:
            self._finish(text[: min(stops)], "stop")
            return
        # A token can end halfway through a character.
        if request.on_text and (whole := text.rstrip("\ufffd")) != self._shown:
            self._shown = whole
            request.on_text(whole)
        if request.stop_when and "\n" in self._codec.decode([token]) and request.stop_when(text):
            self._finish(text, "stop")
        elif len(self._tokens) == self._max_tokens:
            self._finish(text, "length")

    def fail(self, cause: BaseException) -> None:
        error = CallError(f"The embedded model failed on this call: {type(cause).__name__}: {cause}")
        error.__cause__ = cause
        with suppress(InvalidStateError):
            self.future.set_exception(error)

    def _finish(self, text: str, reason: FinishReason) -> None:
        reply = Reply(text, reason, len(self.request.prompt), self._cached, len(self._tokens))
        with suppress(InvalidStateError):
            self.future.set_result(reply)
