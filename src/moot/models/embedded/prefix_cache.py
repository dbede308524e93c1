"""Keeps the keys and values of finished calls for prompts that start the same way."""

from collections.abc import Iterable

from moot.models.embedded.kv import KeyValues, shared_length

# Bounds the search, which is linear.
_MAX_ENTRIES = 256


class PrefixCache:
    def __init__(self) -> None:
        self._entries: list[KeyValues] = []  # Least recently used first.

    @property
    def size(self) -> int:
        """In tokens."""
        return sum(entry.capacity for entry in self._entries)

    def start(self, prompt: list[int], capacity: int, running: Iterable[KeyValues]) -> KeyValues:
        """Keys and values for a new call, filled with the longest known start of its prompt."""
        # The last token is always computed, since its logits are needed.
        wanted = prompt[:-1]
        known = [(shared_length(kv.tokens, wanted), kv) for kv in [*self._entries, *running] if kv.layers]
        length, source = max(known, key=lambda match: match[0], default=(0, KeyValues(0)))
        # Nearly all prompts share a few tokens of template, which must not keep an entry alive.
        if source in self._entries and 2 * length > len(source.tokens):
            self._entries.remove(source)
            self._entries.append(source)
        return source.prefix(length, capacity)

    def keep(self, kv: KeyValues) -> None:
        if kv.layers:
            self._entries = [old for old in self._entries if old.tokens != kv.tokens[: len(old.tokens)]]
            # Copying is slow, so the unused room is trimmed only when there is much of it.
            used = len(kv.tokens)
            self._entries.append(kv if 2 * used >= kv.capacity else kv.prefix(used, used))

    def shrink(self, tokens: int) -> None:
        while self._entries and (self.size > tokens or len(self._entries) > _MAX_ENTRIES):
            del self._entries[0]
