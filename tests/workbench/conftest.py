"""A workbench on a loopback port of its own, and one Chromium for the tests that need it."""

import shutil
import threading

import pytest

from rulespec.cli.serve import open_project
from rulespec.workbench.bench import Bench
from rulespec.workbench.server import Server

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


@pytest.fixture
def open_bench(tmp_path):
    """A bundled game's variant is saved in `tmp_path / "mine"`."""
    benches = []

    def open_(game, players=None):
        folder = tmp_path / "mine" if isinstance(game, str) else None
        benches.append(Bench(open_project(str(game), players, [], {}, folder)))
        return benches[-1]

    yield open_
    for bench in benches:
        bench.close()


@pytest.fixture
def serve(open_bench):
    running = []

    def start(game, players=None):
        server = Server(open_bench(game, players))
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return server

    yield start
    for server, thread in running:
        server.stop()
        thread.join()


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        pytest.skip("the workbench's page is not tested: there is no Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def visit(serve, browser):
    """Fails the test if the page throws, or asks anything of another address."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
    context.set_default_timeout(60_000)
    troubles = []

    def open_(game, view="table", players=None):
        address, page = serve(game, players).address, context.new_page()
        own = (address, "data:", "blob:")
        page.on("pageerror", lambda error: troubles.append(error.message))
        page.on("request", lambda r: r.url.startswith(own) or troubles.append(r.url))
        page.goto(f"{address}#{view}")
        page.wait_for_selector(f"#{view}")
        return page

    yield open_
    context.close()
    assert troubles == []
