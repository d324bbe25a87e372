import os

import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import console_link, signed_in


@pytest.fixture(scope="module")
def lab(copy_home):
    cli = copy_home("persona")
    yield cli
    cli("stop")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path="/usr/bin/chromium", chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def link(lab):
    with console_link(lab) as url:
        yield url


@pytest.fixture
def page(browser, link):
    with signed_in(browser, link) as opened:
        yield opened
