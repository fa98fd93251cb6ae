"""Headless Chromium for the page and web app tests."""

import shutil

import pytest

_FLAGS = "gpu quic background-networking component-update sync"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("browser tests need chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--no-first-run", *(f"--disable-{name}" for name in _FLAGS.split())]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def new_page(browser):
    """Opens pages, and fails the test if one threw an error, broke its own policy or asked another host."""
    pages, faults = [], []

    def note(text, is_fault):
        faults.extend([text] * is_fault)

    def open_page(**options):
        page = browser.new_page(**options)
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: note(error.message, True))
        page.on("console", lambda message: note(message.text, "Content Security Policy" in message.text))
        page.on("request", lambda r: note(r.url, not r.url.startswith(("file:", "data:", "http://127.0.0.1:"))))
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
