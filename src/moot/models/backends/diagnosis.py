"""Sorting a server's failures: try again, give up on the call, or give up on the endpoint."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import aiohttp
from httpx2 import TransportError

from moot.errors import CallError, ContextOverflow, EndpointError
from moot.models.backends.base import Busy, TimedOut, TransientError, Unreachable
from moot.models.backends.chat_openai import StatusError

_QUOTA = re.compile(r"insufficient_quota|exceeded your current quota|insufficient (credit|balance)", re.I)
_OVERFLOW = re.compile(
    r"context.(length|size|window)|maximum model length|(?<!took )too long|too many tokens", re.I
)
_NEVER_OVERFLOW = (408, 429, 502, 503, 504)  # some servers give 500 for one


def _retry_after(header: str) -> float | None:
    """The header holds seconds or a date."""
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError, TypeError):
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    return None


def _words(body: str) -> str:
    """An error's message, which servers nest in several ways."""
    with suppress(ValueError, AttributeError, RecursionError):
        found = json.loads(body)
        found = found.get("error", found)
        return str(found.get("message", found) if isinstance(found, dict) else found)
    return body


def diagnose(
    error: Exception, url: str, model: str | None, key_variable: str | None, key: str, has_answered: bool
) -> Exception:
    """The error to raise in place of a client's, with the fix and without the key."""
    if isinstance(error, CallError):
        return error
    if isinstance(error, TransportError) and isinstance(error.__cause__, Exception):
        error = error.__cause__  # aiohttp's own error, which says more
    if isinstance(error, aiohttp.ClientSSLError):
        return EndpointError(
            f"{url} failed its TLS check: {error.os_error}. Correct the URL, or set SSL_CERT_FILE."
        )
    if isinstance(error, aiohttp.ClientConnectorError):
        # A server that has answered before may be restarting; one that never has is a wrong address.
        fault = Unreachable if has_answered else EndpointError
        return fault(f"Cannot connect to {url}. Start the server, or correct --base-url or OPENAI_BASE_URL.")
    if isinstance(error, TimeoutError):
        return TimedOut(f"{url} did not reply in time. Raise --timeout, or lower --concurrency.")
    if isinstance(error, aiohttp.ClientConnectionError | aiohttp.ClientPayloadError):
        return TransientError(f"The connection to {url} was dropped. Check the server's log.")
    if not isinstance(error, StatusError):
        return TransientError(
            f"{url} sent something that is not a chat reply. Check that it is the API's URL."
        )

    status, said = error.status, _words(error.body)
    said = " ".join((said.replace(key, "***") if len(key) > 3 else said).split())[:300].rstrip(".")
    if status in (401, 403):
        fix = (
            f"Set {key_variable} to a valid key" if key_variable else "Give it an `api_key_env` in moot.yaml"
        )
        return EndpointError(f"{url} refused the API key (HTTP {status}). {fix}.")
    if status == 402 or _QUOTA.search(error.body):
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
    if _OVERFLOW.search(said) and status not in _NEVER_OVERFLOW:
        return ContextOverflow(
            f"The prompt does not fit the model's context: {said}. "
            "Use fewer agents or rounds, a lower --reply-tokens, or a longer context."
        )
    if status in (408, 409, 429) or status >= 500:
        fix = "Lower --concurrency" if status == 429 else "Check the server's log"
        # A proxy gives 502 while the server behind it restarts, and llama-server 503 while it loads.
        transient = Busy if status in (429, 502, 503) else TransientError
        return transient(f"{url} answered HTTP {status}: {said}. {fix}.", _retry_after(error.retry_after))
    return CallError(f"{url} refused the request (HTTP {status}): {said}. Check the agent's settings.")
