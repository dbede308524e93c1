import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import serving

from moot.models.options import Options
from moot.server.guard import Access
from moot.server.studio import studio_app

AXE = Path(__file__).parents[2] / "studio/node_modules/axe-core/axe.min.js"


@pytest.fixture
def studio(workspace, server):
    with serving(studio_app(workspace, Options.of(base_url=server.url), Access())) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    found = [shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome")]
    if not (path := os.environ.get("MOOT_TEST_BROWSER") or next(filter(None, found), None)):
        pytest.skip("needs Chromium on PATH, or in MOOT_TEST_BROWSER")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def page(browser, studio):
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.message))
    context.route(
        lambda url: url.startswith("http") and not url.startswith(studio),
        lambda route: faults.append(route.request.url) or route.abort(),
    )
    page.goto(studio)
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def axe():
    if not AXE.exists():
        pytest.skip("needs `npm ci` in studio/")

    def serious(page):
        page.evaluate(AXE.read_text())
        found = page.evaluate("axe.run(document, {iframes: false})")["violations"]
        return [
            (fault["id"], [node["html"][:200] for node in fault["nodes"][:3]])
            for fault in found
            if fault["impact"] in ("serious", "critical")
        ]

    return serious
