"""Fixtures that several areas share."""

import gc
import os
import shutil
from urllib.parse import urlsplit

import pytest

# Where confinement fails, a test must not fetch an image instead.
os.environ["FITMARK_CONTAINER"] = "none"
# As the command does for itself. Every core already has a test to run.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(50_000)

LOOPBACK = ("127.0.0.1", "localhost", "::1")
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1, EXCLUDE ::1",
]


def is_local(url):
    address = urlsplit(url)
    return address.scheme in ("file", "data") or address.hostname in LOOPBACK


# Not for the whole session: while Playwright runs, its event loop stops others (a kernel client's,
# for one) from starting in this thread.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH; install it to run the browser tests")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=OFFLINE_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page that reaches only files and loopback. `page.blocked` lists what it refused."""
    blocked = []

    def refuse(route):
        blocked.append(route.request.url)
        route.abort()

    context = browser.new_context(service_workers="block")
    context.route(lambda url: not is_local(url), refuse)
    page = context.new_page()
    page.blocked = blocked
    yield page
    context.close()
