"""Sorting a server's failures: try again, give up on the call, or give up on the endpoint."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import aiohttp
import openai

from moot.errors import CallError, ContextOverflow, EndpointError
from moot.models.backend import PassingFault, Unreachable

_QUOTA = re.compile(r"insufficient_quota|exceeded your current quota|insufficient (credit|balance)", re.I)
_OVERFLOW = re.compile(r"context.(length|size|window)|maximum model length|too long|too many tokens", re.I)


def _retry_after(header: str) -> float | None:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    return None


def _never_connected(error: BaseException | None) -> bool:
    while error is not None and not isinstance(error, aiohttp.ClientConnectorError):
        error = error.__cause__
    return error is not None


def diagnose(
    error: Exception, url: str, model: str | None, key_variable: str | None, key: str, has_answered: bool
) -> Exception:
    """The error to raise in place of a client's, with the fix and without the key."""
    # First, because the aiohttp transport reports a refused connection as a timeout.
    if _never_connected(error):
        # A server that has answered before may be restarting; one that never has is a wrong address.
        fault = Unreachable if has_answered else EndpointError
        return fault(f"Cannot connect to {url}. Start the server, or correct --base-url or OPENAI_BASE_URL.")
    if isinstance(error, openai.APITimeoutError):
        return PassingFault(f"{url} did not reply in time. Raise --timeout, or lower --concurrency.")
    if isinstance(error, openai.APIConnectionError):
        return PassingFault(f"The connection to {url} was dropped. Check the server's log.")
    if not isinstance(error, openai.APIStatusError):
        return PassingFault(f"{url} sent something that is not a chat reply. Check that it is the API's URL.")

    status = error.status_code
    said = str(error.body.get("message", error.body) if isinstance(error.body, dict) else error.message)
    said = " ".join((said.replace(key, "***") if len(key) > 3 else said).split())[:300].rstrip(".")
    if status in (401, 403):
        fix = (
            f"Set {key_variable} to a valid key" if key_variable else "Give it an `api_key_env` in moot.yaml"
        )
        return EndpointError(f"{url} refused the API key (HTTP {status}). {fix}.")
    if status == 402 or _QUOTA.search(error.message):
        return EndpointError(f"The quota at {url} is spent: {said}. Add credit, or use another endpoint.")
    if status in (404, 405):
        fix = f"Check the model's name ('{model}') and" if model else "Name the model with -m, or check"
        return EndpointError(
            f"{url} answered HTTP {status}: {said}. {fix} the URL, which mostly ends in /v1."
        )
    if "cannot be greater than max_model_len" in said:
        return EndpointError(f"{url} allows no reply that long: {said}. Lower --reply-tokens.")
    if "tool-call-parser" in said:
        return EndpointError(f"{url} is not set up for tool calls: {said}. Restart it with those flags.")
    if _OVERFLOW.search(said) and status != 429:
        return ContextOverflow(
            f"The prompt does not fit the model's context: {said}. "
            "Use fewer agents or rounds, a lower --reply-tokens, or a longer context."
        )
    if status in (408, 409, 429) or status >= 500:
        fix = "Lower --concurrency" if status == 429 else "Check the server's log"
        wait = _retry_after(error.response.headers.get("retry-after", ""))
        return PassingFault(f"{url} answered HTTP {status}: {said}. {fix}.", wait)
    return CallError(f"{url} refused the request (HTTP {status}): {said}. Check the agent's settings.")
