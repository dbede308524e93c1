"""JSON over HTTP, on one pool of connections for the process.

The `openai` client under ChatOpenAI takes more CPU for a call than all the rest of Moot, and reads a
body of any size. So Moot's own calls to a server go straight through aiohttp.
"""

import atexit
import json
import os
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from httpx import create_ssl_context

from moot.core import loop
from moot.errors import CallError

# Room for the longest reply that Moot takes, with every character written as two escapes.
MAX_BODY_BYTES = 16 << 20


@dataclass
class StatusError(Exception):
    status: int
    body: str
    retry_after: str


@cache
def _session(process: int) -> aiohttp.ClientSession:
    # uvicorn, which vLLM runs on, closes a connection that has been idle for 5 s.
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=4)
    session = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
    atexit.register(lambda: os.getpid() == process and loop.wait(session.close()))
    return session


class Client:
    def __init__(self, url: str, headers: dict[str, str], timeout: float | None) -> None:
        parts, proxies = urlsplit(url), getproxies()
        proxy = None if proxy_bypass(parts.netloc) else proxies.get(parts.scheme, proxies.get("all"))
        self._url = url
        self._settings: dict[str, Any] = {
            "headers": headers,
            "timeout": aiohttp.ClientTimeout(total=timeout),
            # aiohttp's `trust_env` would look these up again, in a thread, for each request.
            "proxy": proxy if proxy is None or "://" in proxy else f"http://{proxy}",
            "ssl": create_ssl_context() if parts.scheme == "https" else True,
        }

    async def request(self, path: str, body: dict[str, Any] | None = None) -> Any:
        """A POST if there is a body, or else a GET."""
        method, content = "POST" if body else "GET", bytearray()
        async with _session(os.getpid()).request(
            method, self._url + path, json=body, **self._settings
        ) as answer:
            async for chunk in answer.content.iter_any():
                content += chunk
                if len(content) > MAX_BODY_BYTES:
                    raise CallError(
                        f"{self._url} sent more than the limit of {MAX_BODY_BYTES >> 20} MB. Lower --reply-tokens."
                    )
        text = content.decode(errors="replace")
        if answer.status >= 400:
            raise StatusError(answer.status, text, answer.headers.get("Retry-After", ""))
        return json.loads(text)
