"""One call's progress from prompt to reply."""

from concurrent.futures import Future, InvalidStateError
from contextlib import suppress

import torch
from torch import Tensor

from moot.errors import CallError
from moot.models.embedded.codec import Codec
from moot.models.embedded.jobs import Completion, FinishReason, Job
from moot.models.embedded.kv import Chunk, KeyValues
from moot.models.embedded.sampling import sample


class Generation:
    def __init__(self, job: Job, codec: Codec, max_tokens: int, capacity: int) -> None:
        self.job = job
        # Never marked as running, so that the caller can cancel it at any time.
        self.future: Future[Completion] = Future()
        self.kv = KeyValues(capacity)
        self._codec = codec
        self._max_tokens = max_tokens
        self._generator = torch.Generator().manual_seed(job.seed % 2**64)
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
        return Chunk(self.kv, self.job.prompt[done : done + prompt_budget], is_prompt=True)

    def advance(self, logits: Tensor) -> None:
        """Take the logits that follow the last chunk."""
        job = self.job
        if len(self.kv.tokens) < len(job.prompt):
            return
        token = sample(logits, job.temperature, job.top_p, self._generator)
        self._tokens.append(token)
        if token in self._codec.end_tokens:
            self._finish(self._codec.decode(self._tokens[:-1]), "stop")
            return
        text = self._codec.decode(self._tokens)
        if stops := [text.index(stop) for stop in job.stop if stop in text]:
            self._finish(text[: min(stops)], "stop")
            return
        # A token can end halfway through a character.
        if job.on_text and (whole := text.rstrip("\ufffd")) != self._shown:
            self._shown = whole
            job.on_text(whole)
        if job.stop_when and "\n" in self._codec.decode([token]) and job.stop_when(text):
            self._finish(text, "stop")
        elif len(self._tokens) == self._max_tokens:
            self._finish(text, "length")

    def fail(self, cause: BaseException) -> None:
        error = CallError(f"The embedded model failed on this call: {type(cause).__name__}: {cause}")
        error.__cause__ = cause
        with suppress(InvalidStateError):
            self.future.set_exception(error)

    def _finish(self, text: str, reason: FinishReason) -> None:
        reply = Completion(text, reason, len(self.job.prompt), self._cached, len(self._tokens))
        with suppress(InvalidStateError):
            self.future.set_result(reply)
