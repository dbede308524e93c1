"""Messages to tokens, and tokens to text."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any, cast

from jinja2 import TemplateError
from transformers import PreTrainedTokenizerBase

from moot.errors import CallError

Message = dict[str, Any]


class Codec:
    def __init__(self, tokenizer: PreTrainedTokenizerBase, end_tokens: Iterable[int | None]) -> None:
        self._tokenizer = tokenizer
        self.end_tokens = {tokenizer.eos_token_id, *end_tokens} - {None}

    def encode(self, messages: list[Message]) -> list[int]:
        if not messages:
            raise CallError("The request has no messages.")
        try:
            prompt = self._render(messages)
        except TemplateError as error:
            raise CallError(f"The model's chat template refused the messages: {error}") from error
        return list(self._tokenizer.encode(prompt, add_special_tokens=False, verbose=False))

    def decode(self, tokens: list[int]) -> str:
        text = self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return cast(str, text)

    def _render(self, messages: list[Message]) -> str:
        # Some templates raise on a system role or on two user messages in a row; others drop the text.
        try:
            prompt = self._apply_template(messages)
        except TemplateError:
            return self._apply_template(_alternating(messages))
        if all(str(m["content"]).strip() in prompt for m in messages if m["role"] == "system"):
            return prompt
        return self._apply_template(_alternating(messages))

    def _apply_template(self, messages: list[Message]) -> str:
        prompt = self._tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        return cast(str, prompt)


def _alternating(messages: list[Message]) -> list[Message]:
    """The same text in user and assistant messages that take turns."""
    runs = groupby(messages, lambda m: "assistant" if m["role"] == "assistant" else "user")
    return [{"role": role, "content": "\n\n".join(str(m["content"]) for m in run)} for role, run in runs]
