from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.site import chromium, signed_in

expect.set_options(timeout=15_000)


@pytest.fixture
def database_url(sqlite_url):
    """The page holds no SQL of its own, so one database serves."""
    return sqlite_url


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def open_page(browser, make_world):
    """`open_page(world, "/path")` signs in and goes there."""
    with ExitStack() as stack:

        def open_page(world, path=None, **options):
            page = stack.enter_context(signed_in(browser, world, **options))
            if path:
                page.goto(path)
            return page

        yield open_page
