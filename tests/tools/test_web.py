import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from moot.errors import InputError, RunError
from moot.tools.base import ToolInput
from moot.tools.web import WebTool, WikipediaTool

ARTICLE = "The town lies on a river. " * 40 + "Its library reopened in 2024."


def searx(asked):
    hit = {"title": "Library", "engines": ["x"], "category": "general"}
    results = [
        {**hit, "url": f"https://example.org/{n}", "content": "It reopened." * bool(n)} for n in range(9)
    ]
    return {"results": results if "library" in asked["q"] else [], "answers": []}


def wiki(asked):
    if "srsearch" in asked:
        titles = ["Gone", "Several", "Town"] if "library" in asked["srsearch"] else []
        return {"query": {"search": [{"title": title} for title in titles]}}
    pages = {
        "Gone": {"missing": ""},
        "Several": {"pageprops": {}, "revisions": [{"*": "<li><a>Town</a></li>"}]},
        "Town": {
            "fullurl": "https://example.org/Town",
            "extract": ARTICLE,
            "revisions": [{"revid": 2, "parentid": 1}],
        },
    }
    return {"query": {"pages": {"1": {"title": asked["titles"], **pages[asked["titles"]]}}}}


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked.append(asked := dict(parse_qsl(url.query)))
        answer = {"/searx": searx, "/wiki": wiki}.get(url.path)
        self.send_response(200 if answer else 403)
        self.end_headers()
        self.wfile.write(json.dumps(answer(asked)).encode() if answer else b"Forbidden")

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    pytest.importorskip("wikipedia")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


async def test_web(site, monkeypatch):
    monkeypatch.setenv("SEARX_HOST", f"{site.url}/searx")
    tool = WebTool(top=2, engines=["a", "b"])
    tool.check(None)
    assert site.asked == []
    evidence = await tool.run(ToolInput("!!g :fr library\n& more"), None)
    assert site.asked == [{"q": "g fr library & more", "format": "json", "language": "en", "engines": "a,b"}]
    assert evidence.passed
    assert evidence.data["passages"] == [
        {"source": f"https://example.org/{n}", "text": "Library: It reopened."} for n in (1, 2)
    ]
    assert not (await tool.run(ToolInput("zebra"), None)).passed


async def test_wikipedia(site, recwarn):
    tool = WikipediaTool(url=f"{site.url}/wiki")
    tool.check(None)
    assert site.asked == []
    evidence = await tool.run(ToolInput("When did the library reopen?"), None)
    [passage] = evidence.data["passages"]
    assert evidence.passed and passage["source"] == "https://example.org/Town"
    assert passage["text"].endswith("reopened in 2024.") and len(passage["text"].split()) <= 80
    assert not (await tool.run(ToolInput("zebra"), None)).passed
    assert "127.0.0.1" not in sys.modules["wikipedia.wikipedia"].API_URL
    assert not [each for each in recwarn if "sunset" in str(each.message) or "parser" in str(each.message)]


async def test_a_refusal_is_an_error_and_not_an_empty_result(site):
    with pytest.raises(RunError, match=r"search\.formats"):
        await WebTool(host=site.url).run(ToolInput("library"), None)
    with pytest.raises(OSError, match="403"):
        await WikipediaTool(url=site.url).run(ToolInput("library"), None)


def test_check_names_what_is_missing(site, monkeypatch):
    monkeypatch.delenv("SEARX_HOST", raising=False)
    with pytest.raises(InputError, match="SEARX_HOST"):
        WebTool().check(None)
    for name in ("searx_search", "wikipedia"):
        monkeypatch.setitem(sys.modules, f"langchain_community.utilities.{name}", None)
    for tool in (WebTool(host=site.url), WikipediaTool(url=site.url)):
        with pytest.raises(InputError, match=r"\.\[web\]"):
            tool.check(None)
