from pathlib import Path

import pytest

from support.browser import chromium, visiting


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    with visiting(browser) as visit:
        yield lambda path: visit(Path(path).absolute().as_uri())
