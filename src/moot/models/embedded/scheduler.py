"""Continuous batching: one thread runs all the calls to a model, a token at a time."""

import atexit
import threading
from concurrent.futures import Future
from queue import SimpleQueue

import torch

from moot.errors import CallError, ContextOverflow
from moot.models.embedded.codec import Codec
from moot.models.embedded.generation import Generation
from moot.models.embedded.jobs import Completion, Job
from moot.models.embedded.kv import Chunk, shared_length
from moot.models.embedded.network import Network
from moot.models.embedded.prefix_cache import PrefixCache

MAX_BATCH = 32
# A call waits a pass for another's prompt only if that saves at least this many tokens.
_WORTH_SHARING = 8


class Scheduler:
    def __init__(self, network: Network, codec: Codec, cache_bytes: int, max_batch: int = MAX_BATCH) -> None:
        self.codec = codec
        self._network = network
        self._cache_tokens = cache_bytes // network.bytes_per_token
        self._max_batch = max_batch
        # Prompt tokens per pass: enough to keep the kernels busy, few enough that replies keep coming.
        self._prompt_budget = 256 if network.device.type == "cpu" else 2048
        self._inbox: SimpleQueue[Generation | None] = SimpleQueue()
        self._waiting: list[Generation] = []
        self._running: list[Generation] = []
        self._prefixes = PrefixCache()
        self._closing = threading.Lock()
        self._thread = threading.Thread(target=self._serve, name="moot-embedded", daemon=True)
        self._thread.start()
        # A daemon thread that is inside torch when the interpreter ends aborts the process.
        atexit.register(self.close)

    def submit(self, job: Job) -> Future[Completion]:
        """Queue a call, from any thread. Cancel the future to take it out of the batch."""
        length, limit = len(job.prompt), self._network.context_length
        if length >= limit:
            raise ContextOverflow(
                f"The prompt has {length} tokens, which leaves no room for a reply in the model's context "
                f"length of {limit}. Shorten it, or use a model with a longer context."
            )
        max_tokens = min(job.max_tokens, limit - length)
        call = Generation(job, self.codec, max_tokens, self._network.capacity_for(length + max_tokens))
        with self._closing:
            if self._network.halt.is_set():
                raise CallError("The embedded model was shut down.")
            self._inbox.put(call)
        return call.future

    def close(self) -> None:
        """Fail the calls in flight and end the thread."""
        atexit.unregister(self.close)
        with self._closing:
            self._network.halt.set()
            self._inbox.put(None)
        self._thread.join()

    @torch.inference_mode()
    def _serve(self) -> None:
        while self._receive():
            try:
                self._admit()
                self._step()
                self._retire()
            except Exception as error:
                # The thread must live on, or later calls would wait for ever.
                for call in self._running:
                    call.fail(error)
                self._running.clear()
                self._prefixes.shrink(0)
        for call in self._waiting + self._running:
            call.fail(InterruptedError("the model was shut down"))

    def _receive(self) -> bool:
        """Take new calls, waiting for one when idle. False once closed."""
        while not self._inbox.empty() or not (self._waiting or self._running):
            if (call := self._inbox.get()) is None:
                return False
            self._waiting.append(call)
        return True

    def _admit(self) -> None:
        self._waiting = [call for call in self._waiting if not call.future.done()]
        for call in list(self._waiting):
            room = self._cache_tokens - self._reserved() - call.kv.capacity
            # A call that is larger than the whole budget runs alone.
            if self._running and (room < 0 or len(self._running) >= self._max_batch):
                return
            if self._should_wait(call.job.prompt):
                continue
            self._waiting.remove(call)
            try:
                running = [other.kv for other in self._running]
                call.start(self._prefixes.start(call.job.prompt, call.kv.capacity, running))
            except Exception as error:
                call.fail(error)
            else:
                self._running.append(call)
            self._prefixes.shrink(room)

    def _should_wait(self, prompt: list[int]) -> bool:
        """Whether a running call is about to compute part of this prompt."""
        return self._network.is_packed and any(
            shared_length(other.job.prompt, prompt) >= len(other.kv.tokens) + _WORTH_SHARING
            for other in self._running
            if len(other.kv.tokens) < len(other.job.prompt)
        )

    def _step(self) -> None:
        budget = self._prompt_budget
        batch = []
        for call in self._running:
            chunk = call.next_chunk(budget)
            if chunk.tokens:
                batch.append((call, chunk))
                budget -= len(chunk.tokens) if chunk.is_prompt else 0
        if batch and self._network.is_packed:
            self._run(batch)
        else:
            for member in batch:
                self._run([member])

    def _run(self, batch: list[tuple[Generation, Chunk]]) -> None:
        try:
            logits = self._network.forward([chunk for _, chunk in batch])
        except Exception as error:
            if len(batch) == 1:
                batch[0][0].fail(error)
                return
            # Only the call that caused the error should fail.
            for member in batch:
                self._run([member])
            return
        for (call, _), row in zip(batch, logits, strict=True):
            try:
                call.advance(row)
            except BaseException as error:  # A callback may raise CancelledError or SystemExit.
                call.fail(error)

    def _retire(self) -> None:
        for call in [call for call in self._running if call.future.done()]:
            self._running.remove(call)
            if call.future.cancelled() or call.future.exception() is None:
                self._prefixes.keep(call.kv)
                self._prefixes.shrink(self._cache_tokens - self._reserved())

    def _reserved(self) -> int:
        return sum(call.kv.capacity for call in self._running)
