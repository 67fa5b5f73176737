import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
]


@contextmanager
def chromium(*arguments):
    path = shutil.which("chromium")
    assert path, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, *arguments])


@contextmanager
def visiting(browser):
    """Yields a function that opens an address. Afterwards, checks that the page asked for nothing
    outside that address, and had no errors."""
    trouble = []
    with browser.new_page() as page:
        page.on("pageerror", lambda error: trouble.append(error))

        def visit(url):
            page.on("request", lambda sent: sent.url.startswith(url) or trouble.append(sent.url))
            page.goto(url)
            return page

        yield visit
    assert not trouble
